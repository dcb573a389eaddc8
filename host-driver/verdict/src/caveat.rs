//! What a run, a search, a proof or a console script left unchecked.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::printable;

/// Why something was not checked. Reports give it in `snake_case`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CaveatKind {
    /// The manifest's `allow` lets a fault pass.
    AllowedFault,
    /// A proof takes on trust something that it could have been asked to prove.
    Assumed,
    /// A layer of checks was off for the whole run.
    ChecksOff,
    /// What was tested or proved differs from what ships.
    NotAsShipped,
    /// There was no SDK, so the threads ran without seL4.
    NoKernel,
    /// A domain drives a real device, which no reset restores.
    RealDevice,
    /// The project has no tests, so the built-in ones ran.
    SmokeTests,
    /// A saved image ran beside sources that have changed since its build.
    StaleImage,
    /// A thread's code did not run.
    StandIn,
    /// A clause of the model cannot be checked.
    UncheckedClause,
    /// A proof left a question open, such as whether a loop ends.
    Undecided,
    /// A safeguard of the run, such as the checksum or the watchdog, was missing.
    Unguarded,
    /// Some tests did not run, such as those that the console saved in the project.
    UnrunTests,
    /// Stored seeds were not replayed.
    UnusedSeeds,
}

/// One thing that a pass does not cover. It displays as a line of standard output.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Caveat {
    kind: CaveatKind,
    message: String,
}

impl Caveat {
    /// The message says what was not checked, and why. It becomes one line.
    pub fn new(kind: CaveatKind, message: impl fmt::Display) -> Self {
        Self { kind, message: printable(&message.to_string()) }
    }

    /// Why it was not checked.
    pub fn kind(&self) -> CaveatKind {
        self.kind
    }

    /// The line without its `caveat: `.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "caveat: {}", self.message)
    }
}
