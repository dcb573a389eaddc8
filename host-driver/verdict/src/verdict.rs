//! The last line of a run, and its exit status.

use std::fmt;

use crate::caveat::Caveat;
use crate::text::printable;

/// How a run ended, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// Every selected test passed.
    Passed,
    /// The output is whole, and shows a failure or that no test ran.
    Failed,
    /// The output does not show what happened.
    Untrusted,
}

impl Status {
    /// The process's exit status. 2 is for bad usage, which no log can cause.
    pub fn code(self) -> u8 {
        match self {
            Self::Passed => 0,
            Self::Failed => 1,
            Self::Untrusted => 3,
        }
    }
}

/// A judgement. It displays as the last line of standard output.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Verdict {
    status: Status,
    message: String,
    caveats: Vec<Caveat>,
}

impl Verdict {
    pub(crate) fn new(status: Status, message: &str) -> Self {
        Self { status, message: printable(message), caveats: Vec::new() }
    }

    /// A pass of something other than tests, such as a search or a proof.
    pub fn passed(summary: &str) -> Self {
        Self::new(Status::Passed, summary)
    }

    /// A verdict for a cause that only the driver knows, such as a port that would not open.
    pub fn untrusted(cause: &str) -> Self {
        Self::new(Status::Untrusted, cause)
    }

    /// A failure, for a cause that only the driver knows, of a run whose output can be trusted.
    pub fn failed(cause: &str) -> Self {
        Self::new(Status::Failed, cause)
    }

    /// If there is a `cause`, turns a pass into a failure. Any other verdict stays as it is.
    pub fn unless(self, cause: Option<String>) -> Self {
        match cause {
            Some(cause) if self.status == Status::Passed => {
                Self { caveats: self.caveats, ..Self::failed(&cause) }
            }
            _ => self,
        }
    }

    /// Adds what was left unchecked. A caveat that it has already is not added again.
    pub fn with(mut self, caveats: impl IntoIterator<Item = Caveat>) -> Self {
        for caveat in caveats {
            if !self.caveats.contains(&caveat) {
                self.caveats.push(caveat);
            }
        }
        self
    }

    /// With `is_strict`, fails a pass that has a caveat. Call this once it has all its caveats.
    pub fn strict_if(self, is_strict: bool) -> Self {
        let cause = format!("{}, and --strict allows none", self.message());
        let fails = is_strict && !self.caveats.is_empty();
        self.unless(fails.then_some(cause))
    }

    /// What was left unchecked.
    pub fn caveats(&self) -> &[Caveat] {
        &self.caveats
    }

    /// How the run ended.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The line without its `OK: ` or `FAILED: `. It holds no control characters.
    /// A pass counts its caveats here.
    pub fn message(&self) -> String {
        match (self.status, self.caveats.len()) {
            (Status::Passed, 1) => format!("{}, with 1 caveat", self.message),
            (Status::Passed, count @ 2..) => format!("{}, with {count} caveats", self.message),
            _ => self.message.clone(),
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.status {
            Status::Passed => write!(f, "OK: {}", self.message()),
            Status::Failed | Status::Untrusted => write!(f, "FAILED: {}", self.message()),
        }
    }
}
