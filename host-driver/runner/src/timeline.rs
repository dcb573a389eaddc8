//! The last dispatches before a test's failure, as the controller printed them.

use hyperstep_protocol::timeline::Line;
use serde::{Deserialize, Serialize};

/// The dispatches that led to a failure.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Timeline {
    /// The oldest first.
    pub steps: Vec<Step>,
    /// In a system of shipped domains, what the test did, in place of the steps.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub actions: Vec<Action>,
    /// How many more slots the test passed after them, or how many more things it did.
    pub later: u64,
}

/// One thing that a test did to a system of domains.
#[derive(Clone, Serialize, Deserialize)]
pub struct Action {
    /// What it was.
    pub text: String,
    /// Whether the test failed in it.
    pub is_failure: bool,
}

/// One dispatch.
#[derive(Clone, Serialize, Deserialize)]
pub struct Step {
    /// The thread's name.
    pub thread: String,
    /// The hyperperiod.
    pub hp: u32,
    /// The slot in it.
    pub slot: u32,
    /// `completed`, `rejected`, `idle` or `unfinished`.
    pub fate: String,
    /// Whether it had a fault, or a violation that was not expected.
    pub is_failure: bool,
    /// What the thread read, kept and wrote.
    pub values: Vec<Value>,
}

/// What a port or a state variable held at one dispatch.
#[derive(Clone, Serialize, Deserialize)]
pub struct Value {
    /// `input`, `before`, `after` or `output`.
    pub role: String,
    /// The name of the port or variable.
    pub name: String,
    /// There is none for an absent event, or for state that is not exposed.
    pub text: Option<String>,
}

impl Timeline {
    /// Takes in the next line, whose end the target may have cut off.
    pub fn see(&mut self, line: Line<'_>, is_cut: bool) {
        let mark = if is_cut { "…" } else { "" };
        match line {
            Line::Step { hp, slot, fate, is_failure, thread } => {
                let (thread, fate) = (thread.to_owned(), fate.to_string());
                self.steps.push(Step { thread, hp, slot, fate, is_failure, values: Vec::new() });
            }
            Line::Value { role, name, text } => {
                let text = (!text.is_empty()).then(|| format!("{text}{mark}"));
                let value = Value { role: role.to_string(), name: name.to_owned(), text };
                if let Some(step) = self.steps.last_mut() {
                    step.values.push(value);
                }
            }
            Line::Action { is_failure, text } => {
                self.actions.push(Action { text: format!("{text}{mark}"), is_failure })
            }
            Line::Later(count) => self.later = count,
        }
    }
}
