//! The last dispatches before a test's failure, as the controller printed them.

use serde::{Deserialize, Serialize};

/// The text of a `DATA | timeline` line that is this long was cut by the target.
const FULL_LINE: usize = 254 - "DATA | timeline ".len();

/// The dispatches that led to a failure.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Timeline {
    /// The oldest first.
    pub steps: Vec<Step>,
    /// How many more slots the test passed after them.
    pub later: u64,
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
    /// Takes in the text of a `DATA | timeline` line, unless it cannot be read.
    pub fn see(&mut self, line: &str) -> Option<()> {
        match line.split_once(' ')? {
            ("step", rest) => {
                let [hp, slot, fate, is_failure, thread] = Vec::from_iter(rest.split(' '))[..]
                else {
                    return None;
                };
                self.steps.push(Step {
                    thread: thread.to_owned(),
                    hp: hp.parse().ok()?,
                    slot: slot.parse().ok()?,
                    fate: fate.to_owned(),
                    is_failure: is_failure.parse().ok()?,
                    values: Vec::new(),
                });
            }
            ("value", rest) => {
                let mut words = rest.splitn(3, ' ').map(str::to_owned);
                let (role, name) = (words.next()?, words.next()?);
                let cut = if line.len() >= FULL_LINE { "…" } else { "" };
                let text = words.next().map(|text| text + cut);
                self.steps.last_mut()?.values.push(Value { role, name, text });
            }
            ("later", count) => self.later = count.parse().ok()?,
            _ => {}
        }
        Some(())
    }
}
