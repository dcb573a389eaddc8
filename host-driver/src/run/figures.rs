//! What the controller measured, added up over a run's boots.

use std::collections::BTreeMap;

use crate::output::status;

#[derive(Default)]
pub struct Figures {
    threads: BTreeMap<String, Tally>,
}

#[derive(Default)]
struct Tally {
    run: u64,
    checked: u64,
    rejected: u64,
}

impl Figures {
    /// Takes in the text of a `DATA` line: a kind, then `key=value` fields.
    pub fn add(&mut self, figure: &str) {
        let Some(fields) = figure.strip_prefix("thread ") else { return };
        let fields: BTreeMap<_, _> =
            fields.split(' ').filter_map(|field| field.split_once('=')).collect();
        let number = |key| fields.get(key).and_then(|value| value.parse::<u64>().ok()).unwrap_or(0);
        let Some(&name) = fields.get("name") else { return };
        let tally = self.threads.entry(name.to_owned()).or_default();
        tally.run += number("run");
        tally.checked += number("checked");
        tally.rejected += number("rejected");
    }

    pub fn print(&self) {
        if !self.threads.is_empty() {
            let sum = |part: fn(&Tally) -> u64| self.threads.values().map(part).sum::<u64>();
            let [run, checked, rejected] =
                [sum(|t| t.run), sum(|t| t.checked), sum(|t| t.rejected)];
            status("Dispatches", format_args!("{run} run, {checked} checked, {rejected} rejected"));
        }
    }
}
