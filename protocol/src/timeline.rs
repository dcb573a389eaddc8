//! The last dispatches or actions before a test's failure.

use core::fmt::{self, Display};

use crate::reader::{Reader, words};

words! {
    /// What became of a thread's slot.
    Fate {
        /// The thread ran and returned.
        Completed = "completed",
        /// Its inputs broke its assumptions, so it did not run.
        Rejected = "rejected",
        /// It is sporadic, and had no event.
        Idle = "idle",
        /// It ran and never returned.
        Unfinished = "unfinished",
    }
}

words! {
    /// What a value is to its dispatch.
    Role {
        /// What an input port held.
        Input = "input",
        /// A state variable before the dispatch.
        Before = "before",
        /// A state variable after it.
        After = "after",
        /// What an output port held.
        Output = "output",
    }
}

/// What follows `DATA | timeline `. Each step is followed by its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Line<'a> {
    /// One slot.
    Step {
        /// The hyperperiod.
        hp: u32,
        /// The slot in it.
        slot: u32,
        /// What became of it.
        fate: Fate,
        /// Whether it had a fault, or a violation that was not expected.
        is_failure: bool,
        /// Its thread.
        thread: &'a str,
    },
    /// A port or a state variable.
    Value {
        /// What it is to the dispatch.
        role: Role,
        /// Its name.
        name: &'a str,
        /// Its value. This is empty for an absent event, or for state that is not exposed.
        text: &'a str,
    },
    /// One thing that a test did to a system of domains.
    Action {
        /// Whether the test failed in it.
        is_failure: bool,
        /// What it was, for people.
        text: &'a str,
    },
    /// The test passed this many more slots, or did this many more things, after the last step.
    Later(u64),
}

impl<'a> Line<'a> {
    pub(crate) fn read(text: &mut Reader<'a>) -> Option<Self> {
        Some(match text.word() {
            "step" => Self::Step {
                hp: text.value()?,
                slot: text.value()?,
                fate: text.value()?,
                is_failure: text.value()?,
                thread: text.word(),
            },
            "value" => Self::Value { role: text.value()?, name: text.word(), text: text.rest() },
            "action" => Self::Action { is_failure: text.value()?, text: text.rest() },
            "later" => Self::Later(text.value()?),
            _ => return None,
        })
    }
}

impl Display for Line<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Step { hp, slot, fate, is_failure, thread } => {
                write!(f, "step {hp} {slot} {fate} {is_failure} {thread}")
            }
            Self::Value { role, name, text } => write!(f, "value {role} {name} {text}"),
            Self::Action { is_failure, text } => write!(f, "action {is_failure} {text}"),
            Self::Later(count) => write!(f, "later {count}"),
        }
    }
}
