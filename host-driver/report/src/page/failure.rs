//! A failed test or a search's finding: its cause, and the dispatches that led to it.

use hyperstep_image::topology::Topology;
use hyperstep_protocol::{Position, ThreadCheck, Violation};
use hyperstep_runner::Finding;
use hyperstep_runner::timeline::{Step, Value};
use hyperstep_text::counted;

use crate::summary::{Discovery, Search, TestEntry};

pub struct Failure<'a> {
    pub test: &'a TestEntry,
    pub rows: Vec<Row<'a>>,
    /// The search that found it, if one did.
    pub search: Option<(&'a Search, &'a Discovery)>,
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
    fn new(step: &'a Step, system: Option<&Topology>) -> Self {
        let values = |role| step.values.iter().filter(move |value| value.role == role);
        let text = |value: &'a Value| value.text.as_deref().unwrap_or("–");
        let state = values("before").map(|before| {
            let after = values("after").find(|it| it.name == before.name && it.text != before.text);
            (&*before.name, text(before), after.map(text))
        });
        let thread = system.and_then(|all| all.domains.iter().find(|it| it.name == step.thread));
        let port = |value: &'a Value| {
            // The byte that a pure event carries means nothing.
            let mut ports = thread.iter().flat_map(|thread| &thread.ports);
            let is_pure = ports.any(|it| it.name == value.name && !it.has_data);
            (&*value.name, if is_pure && value.text.is_some() { "event" } else { text(value) })
        };
        let [inputs, outputs] = ["input", "output"].map(|role| values(role).map(port).collect());
        Self { step, inputs, state: state.collect(), outputs }
    }

    pub fn has_failed(&self) -> bool {
        self.step.is_failure || self.step.fate == "unfinished"
    }
}

impl<'a> Failure<'a> {
    pub fn new(test: &'a TestEntry, system: Option<&Topology>) -> Self {
        let rows = test.timeline.steps.iter().map(|step| Row::new(step, system)).collect();
        Self { test, rows, search: None }
    }

    pub fn of_search(search: &'a Search, system: Option<&Topology>) -> Option<Self> {
        let found = search.finding.as_ref()?;
        Some(Self { search: Some((search, found)), ..Self::new(&found.test, system) })
    }

    /// The dispatch in which the test failed, if it did so in one.
    pub fn last_dispatch(&self) -> Option<&Row<'a>> {
        self.rows.last().filter(|row| row.has_failed())
    }

    /// The thread in whose dispatch the test failed. With no timeline, it is the one that the first
    /// violation names, or else the one that was halted.
    pub fn culprit(&self) -> Option<&'a str> {
        match self.test.findings.first().and_then(Finding::violation) {
            _ if !self.rows.is_empty() => self.last_dispatch().map(|row| &*row.step.thread),
            Some(Violation::Thread { thread, .. }) => Some(thread),
            _ => self.test.halted.as_deref(),
        }
    }

    /// The violations that are the cause, and all the others. The cause is in the last dispatch.
    /// With no timeline, it is where the first violation is.
    pub fn findings(&self) -> (Vec<&'a Finding>, Vec<&'a Finding>) {
        let position = |finding: &Finding| finding.violation().map(Violation::position);
        let at = match self.last_dispatch() {
            Some(Row { step, .. }) => Some(Position::Slot { hp: step.hp, slot: step.slot }),
            None if self.rows.is_empty() => self.test.findings.first().and_then(position),
            None => None,
        };
        self.test.findings.iter().partition(|finding| position(finding) == at)
    }

    pub fn sequel(&self) -> String {
        let noun = if self.rows.is_empty() { "more step" } else { "more slot" };
        counted(self.test.timeline.later as usize, noun)
    }
}

/// What was violated, in words.
pub fn violated(finding: &Finding) -> String {
    match finding.violation() {
        Some(Violation::Thread { check: ThreadCheck::CepPre, thread, .. }) => {
            format!("An assumption of {thread} is broken")
        }
        Some(Violation::Thread { thread, .. }) => format!("{thread} broke its contract"),
        Some(Violation::Assertion { composition, property, .. }) => {
            format!("The property {composition}/{property} is broken")
        }
        Some(Violation::Schedule { composition, .. }) => {
            format!("The schedule does not fit {composition}")
        }
        None => "A check failed".to_owned(),
    }
}
