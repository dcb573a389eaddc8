//! Lines become events.

use hyperstep_protocol::{DATA, Data, LogLine, Note, RESULT, TestLine};

use crate::console::{self, Fault, Sign, Stage};
use crate::lines::MAX_LINE;

/// The target's own account of a run.
pub type Done = hyperstep_protocol::Done<String>;

/// What one line of the console means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// A registered test.
    List {
        /// Its qualified name.
        name: String,
        /// Whether this boot is to run it.
        selected: bool,
    },
    /// The named test starts.
    Begin(String),
    /// The named test passed.
    Pass(String),
    /// The running test failed, for this reason.
    Fail(String),
    /// The run is over.
    Done(Done),
    /// A contract was violated. A test may take the violation and still pass.
    Violation(String),
    /// A note.
    Info(String),
    /// A line, given whole, that starts with `TEST | ` but is no known complete form.
    Malformed(String),
    /// A thread's captured output, which is never a result, a fault or a boot.
    Log {
        /// The thread.
        source: String,
        /// What it printed.
        text: String,
    },
    /// The text of a fact for the driver. It is no result.
    Data(String),
    /// A boot banner.
    Boot(Stage),
    /// A fault that nothing contained.
    Fault(Fault),
    /// Any other line.
    Other(String),
}

impl Event {
    /// Classifies a line from [`Lines`](crate::Lines).
    pub fn parse(line: &str) -> Self {
        if line.starts_with(RESULT) {
            let result = Some(line).filter(|_| line.len() <= MAX_LINE).and_then(Self::result);
            result.unwrap_or_else(|| Self::Malformed(line.to_owned()))
        } else if let Some(LogLine { source, text }) = LogLine::parse(line) {
            Self::Log { source: source.to_owned(), text: text.to_owned() }
        } else {
            Self::boot_or_fault(line).unwrap_or_else(|| match line.strip_prefix(DATA) {
                Some(text) => Self::Data(text.to_owned()),
                None => Self::Other(line.to_owned()),
            })
        }
    }

    /// The parsed contents of a `DATA` line, if this is one and it can be read.
    pub fn data(&self) -> Option<Data<'_>> {
        if let Self::Data(text) = self { Data::parse(text).ok() } else { None }
    }

    /// The parsed contents of an `INFO` line, if this is one of the notes that have a fixed form.
    pub fn note(&self) -> Option<Note<'_>> {
        if let Self::Info(text) = self { Note::parse(text) } else { None }
    }

    /// Whether the line starts with `TEST | `.
    pub fn is_result(&self) -> bool {
        !matches!(
            self,
            Self::Log { .. } | Self::Data(_) | Self::Boot(_) | Self::Fault(_) | Self::Other(_)
        )
    }

    /// The boot banner or the fault that stands anywhere in a line, if any does.
    pub fn boot_or_fault(line: &str) -> Option<Self> {
        console::search(line).map(|(sign, text)| match sign {
            Sign::Boot(stage) => Self::Boot(stage),
            Sign::Fault(origin) => Self::Fault(Fault { origin, text: text.to_owned() }),
        })
    }

    fn result(line: &str) -> Option<Self> {
        Some(match TestLine::parse(line)? {
            TestLine::List { name, selected } => Self::List { name: name.to_owned(), selected },
            TestLine::Begin(name) => Self::Begin(name.to_owned()),
            TestLine::Pass(name) => Self::Pass(name.to_owned()),
            TestLine::Fail(reason) => Self::Fail(reason.to_owned()),
            TestLine::Violation(what) => Self::Violation(what.to_owned()),
            TestLine::Info(note) => Self::Info(note.to_owned()),
            // `DONE` may have unknown fields, so a fault's text that ran into the line could pass
            // for one. Treat such a line as malformed.
            TestLine::Done(_) if console::search(line).is_some() => return None,
            TestLine::Done(done) => Self::Done(done.map(str::to_owned)),
        })
    }
}
