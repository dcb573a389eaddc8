//! A failed test: its violations, and the dispatches that led to the first.

use hyperstep_model::{PortKind, System};

use crate::output::counted;
use crate::report::summary::TestEntry;
use crate::run::timeline::{Step, Value};

/// A violation that no test expected.
pub struct Finding<'a> {
    pub what: &'a str,
    pub clauses: Vec<Broken<'a>>,
}

pub struct Broken<'a> {
    pub name: &'a str,
    /// `<file>:<line>`.
    pub place: &'a str,
    /// Such as "does not hold".
    pub how: &'a str,
}

impl<'a> Broken<'a> {
    fn parse(note: &'a str) -> Option<Self> {
        let (name, rest) = note.strip_prefix("clause ")?.split_once(" (")?;
        let end = [") does not hold", ") is undefined"].iter().find_map(|how| rest.find(how))?;
        Some(Self { name, place: &rest[..end], how: &rest[end + 2..] })
    }
}

pub fn findings(output: &[String]) -> Vec<Finding<'_>> {
    let (mut findings, mut is_expected) = (Vec::new(), false);
    for line in output.iter().filter_map(|line| line.strip_prefix("TEST | ")) {
        if let Some(what) = line.strip_prefix("VIOLATION ") {
            findings.push(Finding { what, clauses: Vec::new() });
            is_expected = false;
        } else if let Some(note) = line.strip_prefix("INFO  ") {
            is_expected |= note.starts_with("expected violation: ");
            if let Some(finding) = findings.last_mut().filter(|_| !is_expected) {
                finding.clauses.extend(Broken::parse(note));
            }
        }
    }
    findings
}

pub struct Failure<'a> {
    pub test: &'a TestEntry,
    pub findings: Vec<Finding<'a>>,
    pub rows: Vec<Row<'a>>,
}

/// One dispatch of a timeline.
pub struct Row<'a> {
    pub step: &'a Step,
    /// Each port with its value.
    pub inputs: Vec<(&'a str, &'a str)>,
    /// Each variable with its value before the dispatch, and after it if it changed.
    pub state: Vec<(&'a str, &'a str, Option<&'a str>)>,
    pub outputs: Vec<(&'a str, &'a str)>,
}

impl<'a> Row<'a> {
    fn new(step: &'a Step, system: Option<&System>) -> Self {
        let values = |role| step.values.iter().filter(move |value| value.role == role);
        let text = |value: &'a Value| value.text.as_deref().unwrap_or("–");
        let state = values("before").map(|before| {
            let after = values("after").find(|it| it.name == before.name && it.text != before.text);
            (&*before.name, text(before), after.map(text))
        });
        let thread = system.and_then(|all| all.threads.iter().find(|it| it.name == step.thread));
        let port = |value: &'a Value| {
            // The byte that a pure event carries means nothing.
            let mut ports = thread.iter().flat_map(|thread| &thread.ports);
            let is_pure = ports.any(|it| it.name == value.name && it.kind == PortKind::Event);
            (&*value.name, if is_pure && value.text.is_some() { "event" } else { text(value) })
        };
        let [inputs, outputs] = ["input", "output"].map(|role| values(role).map(port).collect());
        Self { step, inputs, state: state.collect(), outputs }
    }
}

impl<'a> Failure<'a> {
    pub fn new(test: &'a TestEntry, system: Option<&System>) -> Self {
        let rows = test.timeline.steps.iter().map(|step| Row::new(step, system)).collect();
        Self { test, findings: findings(&test.output), rows }
    }

    /// The thread in whose dispatch the test failed, if it did so in one.
    pub fn culprit(&self) -> Option<&'a str> {
        let last = self.test.timeline.steps.last()?;
        (last.is_failure || last.fate == "unfinished").then_some(&last.thread)
    }

    pub fn findings_at(&self, step: &Step) -> Vec<&Finding<'a>> {
        let at = format!(" hp={} slot={}", step.hp, step.slot);
        self.findings.iter().filter(|it| step.is_failure && it.what.ends_with(&at)).collect()
    }

    pub fn sequel(&self) -> String {
        counted(self.test.timeline.later as usize, "more slot")
    }

    /// The input of a property that failed, as the controller words it.
    pub fn input(&self) -> Option<&'a str> {
        let mut notes = self.test.output.iter().filter_map(|it| it.strip_prefix("TEST | INFO  "));
        notes
            .find(|it| it.starts_with("minimal failing input: ") || it.starts_with("failing input"))
    }
}
