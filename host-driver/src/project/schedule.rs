//! The schedule that a generated tree or a manifest gives, which can differ from the model's.

use std::collections::HashMap;
use std::path::PathBuf;

use hyperstep_model::limits::MAX_SLOTS;
use hyperstep_model::{Slot, System, Thread, ThreadId, suggest};
use miette::{IntoDiagnostic, Result, bail, miette};
use regex::{Captures, Regex};

use super::manifest::{Manifest, SlotEntry, TimedSlot};
use super::tree::Tree;
use crate::files;

/// The domain of the kernel's padding, and that of HAMR's pacer.
const PADDING: u32 = 0;
const PACER: u32 = 1;
const NANOS_PER_MILLI: u64 = 1_000_000;

/// Each slot's domain and nanoseconds.
type Domains = Vec<(u32, u64)>;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// The file that has the tree's own schedule, if there is one, and its slots.
pub fn of_tree(
    tree: &Tree,
    system: &System,
    manifest: &Manifest,
) -> Option<(PathBuf, Result<Vec<Slot>>)> {
    let files = ["meta.py", "microkit.schedule.xml"].map(|name| tree.folder.join(name));
    let file = files.into_iter().find(|file| file.exists())?;
    let slots = files::read_text(&file).and_then(|text| {
        let is_python = file.ends_with("meta.py");
        let domains = if is_python { from_python(&text) } else { from_xml(&text) }?;
        let channels = channels(&text);
        let domain_of = |thread: &Thread| {
            channels.get(manifest.code_name(&thread.name)).copied().unwrap_or(thread.domain)
        };
        let slots = domains.into_iter().filter_map(|(domain, nanos)| {
            let thread =
                system.threads.iter().position(|one| domain_of(one) == domain).map(ThreadId);
            // Any other domain is a monitor's.
            (thread.is_some() || domain == PADDING).then_some(Slot { thread, nanos })
        });
        complete(slots.collect(), system)
    });
    Some((file, slots))
}

/// The channel that `meta.py` gives each thread.
pub fn channels(text: &str) -> HashMap<String, u32> {
    let assignments = pattern(r"(?m)^\s*channel_(\w+)_MON\s*=\s*(\d+)\s*$");
    let channel = |found: Captures<'_>| Some((found[1].to_owned(), found[2].parse().ok()?));
    assignments.captures_iter(text).filter_map(channel).collect()
}

pub fn of_manifest(entries: &[SlotEntry], system: &System) -> Result<Vec<Slot>> {
    let names = || system.threads.iter().map(|thread| thread.name.as_str());
    let find = |name: &String| {
        let help = || suggest(name, names(), "`hyperstep check` lists the threads");
        let index = names().position(|known| known == name);
        index.map(ThreadId).ok_or_else(|| miette!(help = help(), "there is no thread {name}"))
    };
    let slot = |entry: &SlotEntry| match entry {
        SlotEntry::Thread(name) => {
            let thread = Some(find(name)?);
            let own = system.schedule.iter().find(|slot| slot.thread == thread);
            Ok(*own.expect("the model's schedule has every thread"))
        }
        SlotEntry::Timed(TimedSlot { thread, ms }) => {
            let thread = thread.as_ref().map(find).transpose()?;
            Ok(Slot { thread, nanos: u64::from(*ms) * NANOS_PER_MILLI })
        }
    };
    complete(entries.iter().map(slot).collect::<Result<_>>()?, system)
}

/// The slots, if they fit and give every thread a turn.
fn complete(slots: Vec<Slot>, system: &System) -> Result<Vec<Slot>> {
    if slots.len() > MAX_SLOTS {
        bail!("it has {} slots, and the limit is {MAX_SLOTS}", slots.len());
    }
    for (index, Thread { name, domain, .. }) in system.threads.iter().enumerate() {
        if slots.iter().all(|slot| slot.thread != Some(ThreadId(index))) {
            bail!("it has no slot for {name}, in domain {domain}, so that thread would never run");
        }
    }
    Ok(slots)
}

fn from_xml(text: &str) -> Result<Domains> {
    let document = roxmltree::Document::parse(text).into_diagnostic()?;
    let slots =
        document.root_element().children().filter(roxmltree::Node::is_element).map(|slot| {
            let domain =
                slot.attribute("name").and_then(|name| name.strip_prefix("domain_")?.parse().ok());
            let millis = slot.attribute("length").and_then(|length| length.parse::<u32>().ok());
            domain.zip(millis.map(|millis| u64::from(millis) * NANOS_PER_MILLI)).ok_or_else(|| {
                let line = document.text_pos_at(slot.range().start).row;
                miette!(r#"line {line} is not like <domain name="domain_2" length="50" />"#)
            })
        });
    slots.filter(|slot| !matches!(slot, Ok((PACER, _)))).collect()
}

/// Reads `user_schedule = schedule(...)` and the assignments that it names, and runs nothing.
fn from_python(text: &str) -> Result<Domains> {
    let text = pattern(r#"(?s:""".*?"""|'''.*?''')|#.*"#).replace_all(text, "");
    let values = python_values(&text);
    if !values.contains_key("user_schedule") {
        bail!("it has no `user_schedule = schedule(...)`");
    }
    let Some(entries) = values["user_schedule"].strip_prefix("schedule(") else {
        bail!("its last `user_schedule` is not a plain, unconditional `schedule(...)`");
    };
    let value = |word: &str| values.get(word).copied().unwrap_or(word).to_owned();
    let tuple = pattern(r"^\(\s*(\w+)\s*,\s*(\w+)\s*(?:,\s*\w+\s*)?,?\s*\)$");
    pattern(r"\([^()]*\)|[^,\s]+")
        .find_iter(entries.strip_suffix(')').unwrap_or(entries))
        .map(|entry| {
            let slot = value(entry.as_str());
            let fields = tuple
                .captures(&slot)
                .map(|found| found.extract::<2>().1.map(|word| value(word).replace('_', "")));
            let slot =
                fields.and_then(|[channel, nanos]| channel.parse().ok().zip(nanos.parse().ok()));
            slot.ok_or_else(|| {
                miette!(
                    "`{}` is not a (channel, nanoseconds) of plain numbers or their names",
                    entry.as_str()
                )
            })
        })
        .collect()
}

/// The text of each name's value. One that is in any doubt has its own name as its value.
fn python_values(text: &str) -> HashMap<&str, &str> {
    let plain =
        pattern(r"(?m)^([ \t]*)(\w+)[ \t]*=\s*((?:schedule)?\((?:[^()]|\([^()]*\))*\)|.*?)\s*?$");
    let mut values = HashMap::new();
    for found in plain.captures_iter(text) {
        let (start, [indent, name, value]) = (found.get_match().start(), found.extract().1);
        let is_outside = |line: &&str| {
            !line.trim().is_empty() && line.len() - line.trim_start().len() < indent.len()
        };
        let block = text[..start].lines().rev().find(is_outside).map(str::trim_start);
        let is_certain = block.is_none_or(|line| line.starts_with("def ") || line.starts_with(')'));
        // The last schedule counts, but a slot may have been made from any value of another name.
        let is_new = name == "user_schedule" || values.get(name).is_none_or(|&old| old == value);
        values.insert(name, if is_certain && is_new { value } else { name });
    }
    let other = pattern(r"(?m):[ \t]*(\w+)[ \t]*=[^=]|(\w+)[ \t]*[-+*/|]=|^[ \t]*(\w+)[ \t]*:.*=");
    for found in other.captures_iter(text) {
        let names = found.iter().skip(1).flatten();
        values.extend(names.map(|name| (name.as_str(), name.as_str())));
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn python_is_read_through_its_names_and_without_its_comments() {
        let text = "  channel_a = 3\r\n  pad = (0, 1_000, False)\n  a = (channel_a, 50, True) # a\n  \
                    user_schedule = schedule(\n pad,\n # a,\n (2, 7), a,\n)\n";
        assert_eq!(from_python(text).unwrap(), [(0, 1000), (2, 7), (3, 50)]);
    }

    #[test]
    fn python_that_computes_its_schedule_is_refused() {
        for call in ["*slots", "(2, 5 * 10, True)", "unknown"] {
            let error = from_python(&format!("user_schedule = schedule({call})")).unwrap_err();
            assert!(error.to_string().contains(call), "{error}");
        }
    }

    #[test]
    fn the_last_schedule_counts_unless_it_is_conditional() {
        let text = "user_schedule = schedule((2, 1))\nuser_schedule = schedule((3, 1))\n";
        assert_eq!(from_python(text).unwrap(), [(3, 1)]);
        for more in [
            "if x:\n  user_schedule = schedule((4, 1))",
            "user_schedule = other()",
            "user_schedule += (a,)",
            "user_schedule: tuple = a",
            "if x: user_schedule = a",
        ] {
            assert!(from_python(&format!("{text}{more}")).is_err(), "{more}");
        }
    }

    #[test]
    fn a_string_is_no_code_and_a_doubtful_value_is_refused() {
        let line = |channel| format!("user_schedule = schedule(({channel}, 1))\n");
        let text = format!("{}\"\"\"\n{}\"\"\"", line("2"), line("3"));
        assert_eq!(from_python(&text).unwrap(), [(2, 1)]);
        assert!(from_python(&format!("if x:\n {}else:\n {}", line("2"), line("3"))).is_err());
        assert!(from_python(&format!("c = 3\nc = 4\n{}", line("c"))).is_err());
    }

    #[test]
    fn xml_is_read_without_the_pacer_and_comments() {
        let text = r#"<domain_schedule><domain name="domain_1" length="30"/>
            <!-- <domain name="domain_9" length="1"/> --><domain name="domain_2" length="50"/></domain_schedule>"#;
        assert_eq!(from_xml(text).unwrap(), [(2, 50_000_000)]);
    }
}
