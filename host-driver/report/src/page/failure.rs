//! A failed test: its violations, and the dispatches that led to the first.

use hyperstep_image::topology::Topology;
use hyperstep_protocol::Position;
use hyperstep_runner::Finding;
use hyperstep_runner::timeline::{Step, Value};
use hyperstep_text::counted;

use crate::summary::TestEntry;

pub struct Failure<'a> {
    pub test: &'a TestEntry,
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
}

impl<'a> Failure<'a> {
    pub fn new(test: &'a TestEntry, system: Option<&Topology>) -> Self {
        let rows = test.timeline.steps.iter().map(|step| Row::new(step, system)).collect();
        Self { test, rows }
    }

    /// The thread in whose dispatch the test failed, if it did so in one, or the domain that was halted.
    pub fn culprit(&self) -> Option<&'a str> {
        let Some(last) = self.test.timeline.steps.last() else {
            return self.test.halted.as_deref();
        };
        (last.is_failure || last.fate == "unfinished").then_some(&last.thread)
    }

    pub fn findings_at(&self, step: &Step) -> Vec<&'a Finding> {
        let at = Position::Slot { hp: step.hp, slot: step.slot };
        let is_here =
            |finding: &&Finding| finding.violation().is_some_and(|it| it.position() == at);
        self.test.findings.iter().filter(|it| step.is_failure && is_here(it)).collect()
    }

    pub fn sequel(&self) -> String {
        let noun = if self.rows.is_empty() { "more step" } else { "more slot" };
        counted(self.test.timeline.later as usize, noun)
    }
}
