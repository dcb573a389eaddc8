//! The schedule that a generated tree ships, which can differ from the model's.

use std::collections::HashMap;
use std::path::Path;

use hyperstep_model::limits::MAX_SLOTS;
use hyperstep_model::{Slot, System, ThreadId};
use miette::{IntoDiagnostic, Result, WrapErr, bail, miette};
use regex::Regex;

use crate::files;

/// The domain of the kernel's padding, and that of HAMR's pacer.
const PADDING: u32 = 0;
const PACER: u32 = 1;

/// Each slot's domain and nanoseconds.
type Domains = Vec<(u32, u64)>;

pub fn of_tree(tree: &Path, system: &System) -> Result<Option<Vec<Slot>>> {
    let readers: [(_, fn(&str) -> Result<Domains>); 2] =
        [("meta.py", from_python), ("microkit.schedule.xml", from_xml)];
    let Some((file, read)) = readers
        .map(|(name, read)| (tree.join(name), read))
        .into_iter()
        .find(|(file, _)| file.exists())
    else {
        return Ok(None);
    };
    let slots = read(&files::read_text(&file)?).and_then(|domains| slots(&domains, system));
    slots.map(Some).wrap_err_with(|| format!("the schedule in {} cannot be used", file.display()))
}

fn slots(domains: &Domains, system: &System) -> Result<Vec<Slot>> {
    let mut slots = Vec::new();
    for &(domain, nanos) in domains {
        let thread = system.threads.iter().position(|thread| thread.domain == domain).map(ThreadId);
        // Any other domain is the pacer or a monitor, and neither is a thread.
        if thread.is_some() || domain == PADDING {
            slots.push(Slot { thread, nanos });
        }
    }
    let is_scheduled = |index| slots.iter().any(|slot| slot.thread == Some(ThreadId(index)));
    if let Some(index) = (0..system.threads.len()).find(|&index| !is_scheduled(index)) {
        let thread = &system.threads[index];
        bail!(
            "it has no slot for domain {}, so the thread {} would never run",
            thread.domain,
            thread.name
        );
    }
    if slots.len() > MAX_SLOTS {
        bail!("it has {} slots, and the limit is {MAX_SLOTS}", slots.len());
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
            domain.zip(millis.map(|millis| u64::from(millis) * 1_000_000)).ok_or_else(|| {
                let line = document.text_pos_at(slot.range().start).row;
                miette!(r#"line {line} is not like <domain name="domain_2" length="50" />"#)
            })
        });
    slots.filter(|slot| !matches!(slot, Ok((PACER, _)))).collect()
}

/// Reads `user_schedule = schedule(...)` and the assignments that it names, and runs nothing.
fn from_python(text: &str) -> Result<Domains> {
    let pattern = |pattern| Regex::new(pattern).expect("the pattern is valid");
    let text = pattern(r"#.*").replace_all(text, "");
    let calls = pattern(r"(?m)^\s*user_schedule\s*=\s*schedule\(((?:[^()]|\([^()]*\))*)\)\s*$");
    let mut calls = calls.captures_iter(&text);
    let (Some(call), None) = (calls.next(), calls.next()) else {
        bail!("it does not have exactly one `user_schedule = schedule(...)`");
    };
    let before = &text[..call.get_match().start()];
    let assignment = pattern(r"(?m)^\s*(\w+)\s*=\s*(\([^()]*\)|.*?)\s*$");
    let values: HashMap<_, _> =
        assignment.captures_iter(before).map(|found| found.extract::<2>().1.into()).collect();
    let value = |word: &str| values.get(word).copied().unwrap_or(word).to_owned();
    let tuple = pattern(r"^\(\s*(\w+)\s*,\s*(\w+)\s*,\s*\w+\s*,?\s*\)$");
    pattern(r"\([^()]*\)|[^,\s]+")
        .find_iter(&call[1])
        .map(|entry| {
            let slot = value(entry.as_str());
            let fields = tuple
                .captures(&slot)
                .map(|found| found.extract::<2>().1.map(|word| value(word).replace('_', "")));
            let slot =
                fields.and_then(|[channel, nanos]| channel.parse().ok().zip(nanos.parse().ok()));
            slot.ok_or_else(|| {
                miette!(
                    "`{}` is not a (channel, nanoseconds, flag) of plain numbers or their names",
                    entry.as_str()
                )
            })
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn python_is_read_through_its_names_and_without_its_comments() {
        let text = "  channel_a = 3\r\n  pad = (0, 1_000, False)\n  a = (channel_a, 50, True) # a\n\
                    user_schedule = schedule(\n pad,\n # a,\n (2, 7, True), a,\n)\n";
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
    fn xml_is_read_without_the_pacer_and_comments() {
        let text = r#"<domain_schedule><domain name="domain_1" length="30"/>
            <!-- <domain name="domain_9" length="1"/> --><domain name="domain_2" length="50"/></domain_schedule>"#;
        assert_eq!(from_xml(text).unwrap(), [(2, 50_000_000)]);
    }
}
