//! The description of a tree with domain scheduling: `microkit.system` and what it includes.

use std::collections::BTreeMap;
use std::path::Path;

use hyperstep_support::Inputs;
use hyperstep_support::files::FileContext;
use miette::{Report, Result, bail, miette};

use super::description::{DEFAULT_STACK_BYTES, Region, number};
use super::{Description, Map, Place, ProtectionDomain, Timeslice};

/// The levels of elements and included files that are followed. It also ends a cycle of includes.
const MAX_DEPTH: usize = 16;
/// A tick's length depends on the board. This is QEMU's, whose timer runs at 62.5 MHz.
const NANOS_PER_TICK: u64 = 16;

/// An element, with each `xi:include` under it replaced by what it includes.
struct Element {
    name: String,
    attributes: BTreeMap<String, String>,
    children: Vec<Element>,
    place: Place,
}

impl Element {
    fn read(file: &Path, depth: usize, inputs: &Inputs) -> Result<Self> {
        let text = inputs.read_text(file)?;
        let document = roxmltree::Document::parse(&text).about("read", file)?;
        let line_ends = Vec::from_iter(text.match_indices('\n').map(|(at, _)| at));
        let place = |at| Place::new(file, 1 + line_ends.partition_point(|&end| end < at));
        Self::of(document.root_element(), &place, depth, inputs)
    }

    fn of(
        node: roxmltree::Node,
        place_at: &dyn Fn(usize) -> Place,
        depth: usize,
        inputs: &Inputs,
    ) -> Result<Self> {
        let (name, place) = (node.tag_name().name().to_owned(), place_at(node.range().start));
        if depth == MAX_DEPTH {
            let Place { file, line } = place;
            bail!("{}:{line}: elements or includes are nested too deeply", file.display());
        }
        if let ("include", Some(href)) = (name.as_str(), node.attribute("href")) {
            return Self::read(&place.file.with_file_name("").join(href), depth + 1, inputs);
        }
        let attributes = node.attributes().map(|it| (it.name().to_owned(), it.value().to_owned()));
        let children = node.children().filter(roxmltree::Node::is_element);
        let children = children.map(|child| Self::of(child, place_at, depth + 1, inputs));
        Ok(Self {
            name,
            attributes: attributes.collect(),
            children: children.collect::<Result<_>>()?,
            place,
        })
    }

    fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.get(attribute).map(String::as_str)
    }

    fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    fn is_schedule(&self) -> bool {
        matches!(self.name.as_str(), "domains" | "domain_schedule")
    }

    fn is_not_like(&self, example: &str) -> Report {
        miette!("line {} is not like {example}", self.place.line)
    }
}

/// Fills in a description from its file. `lone_schedule` counts if that file has no schedule.
pub fn read(description: &mut Description, lone_schedule: &Path, inputs: &Inputs) -> Result<()> {
    let read = |file: &Path| file.exists().then(|| Element::read(file, 0, inputs)).transpose();
    let system = read(&description.file)?;
    let parts = system.as_ref().map_or(&[][..], |system| &system.children);
    let included = parts.iter().find(|part| part.is_schedule());
    let lone = if included.is_none() { read(lone_schedule)? } else { None };
    let schedule = included.or(lone.as_ref());
    description.schedule = schedule.map(|it| (it.place.file.clone(), timeslices(it)));
    for part in parts {
        match (part.name.as_str(), part.get("name")) {
            ("protection_domain", _) => add_domain(description, part, schedule),
            ("memory_region", Some(name)) => {
                let (place, bytes) = (part.place.clone(), part.get("size").and_then(number));
                description.regions.insert(name.to_owned(), Region { place, bytes });
            }
            _ => {}
        }
    }
    Ok(())
}

fn add_domain(description: &mut Description, element: &Element, schedule: Option<&Element>) {
    let (name, place) = (element.get("name").unwrap_or_default(), element.place.clone());
    if let Some(domain) = element.get("domain") {
        // A domain with no number has no slot, like the padding's.
        let number = domain_number(domain, schedule).unwrap_or(0);
        description.numbers.insert(name.to_owned(), (number, place.clone()));
    }
    let map = |map: &Element| Map {
        place: map.place.clone(),
        region: map.get("mr").unwrap_or_default().to_owned(),
        address: map.get("vaddr").and_then(number),
        // Microkit's default is `rw`.
        is_writable: map.get("perms").is_none_or(|perms| perms.contains('w')),
        variable: map.get("setvar_vaddr").map(str::to_owned),
    };
    let domain = ProtectionDomain {
        place,
        image: element.all("program_image").find_map(|it| it.get("path")).map(str::to_owned),
        stack_bytes: element.get("stack_size").map_or(Some(DEFAULT_STACK_BYTES), number),
        maps: element.all("map").map(map).collect(),
        unread: Vec::new(),
    };
    description.domains.insert(name.to_owned(), domain);
    element.all("protection_domain").for_each(|child| add_domain(description, child, schedule));
}

/// The `N` of HAMR's `domain_N`. A domain with another name goes by its `id`.
fn domain_number(name: &str, schedule: Option<&Element>) -> Option<u32> {
    name.strip_prefix("domain_").and_then(|digits| digits.parse().ok()).or_else(|| {
        let declared = schedule?.all("domain").find(|it| it.get("name") == Some(name))?;
        number(declared.get("id")?)?.try_into().ok()
    })
}

/// The slots that run: from the `start_index` to the next end marker.
fn timeslices(root: &Element) -> Result<Vec<Timeslice>> {
    let list = match Vec::from_iter(root.all("domain_schedule"))[..] {
        [] if root.name == "domain_schedule" => root,
        [list] => list,
        _ => return Err(root.is_not_like("<domains> with one <domain_schedule>")),
    };
    let start = list.get("start_index").map_or(Some(0), number);
    let Some(start) = start.filter(|&start| start < list.children.len() as u64) else {
        bail!("the <domain_schedule> on line {} has no entry at its start", list.place.line);
    };
    let entries = list.children.iter().skip(start as usize);
    entries
        .take_while(|entry| entry.name != "schedule_end_marker")
        .map(|entry| timeslice(entry, root))
        .collect()
}

fn timeslice(entry: &Element, root: &Element) -> Result<Timeslice> {
    let times = |count: &str, nanos: u64| number(count)?.checked_mul(nanos);
    let (name, nanos, example) = if entry.name == "domain" {
        let nanos = entry.get("length").and_then(|millis| times(millis, 1_000_000));
        (entry.get("name"), nanos, r#"<domain name="domain_2" length="50" />"#)
    } else {
        let words = Vec::from_iter(entry.get("duration").unwrap_or_default().split_whitespace());
        let nanos = match words[..] {
            _ if entry.name != "schedule_entry" => None,
            [count, "us"] => times(count, 1000),
            [count, "ticks"] => times(count, NANOS_PER_TICK),
            _ => None,
        };
        (entry.get("domain"), nanos, r#"<schedule_entry domain="domain_2" duration="50000 us" />"#)
    };
    let (name, nanos) = name.zip(nanos).ok_or_else(|| entry.is_not_like(example))?;
    let is_declared =
        root.name != "domains" || root.all("domain").any(|it| it.get("name") == Some(name));
    match domain_number(name, Some(root)).filter(|_| is_declared) {
        Some(number) => Ok(Timeslice { number, nanos }),
        None => bail!("line {} names {name:?}, which is no <domain> with an id", entry.place.line),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each slot's number and nanoseconds.
    fn slots(text: &str) -> Result<Vec<(u32, u64)>> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        let slots = timeslices(&Element::read(file.path(), 0, &Inputs::default())?)?;
        Ok(slots.iter().map(|slot| (slot.number, slot.nanos)).collect())
    }

    fn domains(start: &str, entries: &str) -> String {
        format!(
            r#"<domains><domain name="domain_2" id="2"/><domain name="pump" id="0x3"/>
               <domain_schedule {start}>{entries}</domain_schedule></domains>"#
        )
    }

    #[test]
    fn the_older_form_is_read_without_its_comments() {
        let text = r#"<domain_schedule>
            <!-- <domain name="domain_9" length="1"/> --><domain name="domain_2" length="50"/>
            </domain_schedule>"#;
        assert_eq!(slots(text).unwrap(), [(2, 50_000_000)]);
    }

    #[test]
    fn a_schedule_runs_from_its_start_to_the_next_end_marker() {
        let entries = r#"<schedule_entry domain="domain_2" duration="1_000 us"/>
            <schedule_entry duration='5 ticks' domain='pump'></schedule_entry>
            <schedule_end_marker/>
            <schedule_entry domain="pump" duration="7 us"/>"#;
        let from = |start| slots(&domains(start, entries)).unwrap();
        assert_eq!(from(""), [(2, 1_000_000), (3, 80)]);
        assert_eq!(from(r#"start_index="1""#), [(3, 80)]);
        assert_eq!(from(r#"start_index="3""#), [(3, 7000)]);
    }

    #[test]
    fn a_schedule_that_microkit_would_refuse_is_an_error_with_its_line() {
        let good = r#"<schedule_entry domain="pump" duration="7 us"/>"#;
        for (start, entries) in [
            (r#"start_index="1""#, good.to_owned()),
            ("", good.replace("us", "ms")),
            ("", good.replace('7', "18446744073709551615")),
            ("", good.replace("pump", "domain_4")),
            ("", good.replace("schedule_entry", "entry")),
        ] {
            let error = slots(&domains(start, &entries)).unwrap_err().to_string();
            assert!(error.contains("line 2"), "{entries}: {error}");
        }
    }
}
