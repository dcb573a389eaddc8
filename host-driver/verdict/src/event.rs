//! Lines become events.

use crate::console::{self, Fault, Sign, Stage};
use crate::done::Done;
use crate::lines::MAX_LINE;

pub(crate) const RESULT_PREFIX: &str = "TEST | ";
const LOG_PREFIX: &str = "LOG  | ";
const DATA_PREFIX: &str = "DATA | ";
const NOT_SELECTED: &str = " (not selected)";
const MAX_NAME: usize = 1024;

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
    /// A figure that the controller measured. It is no result.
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
        if let Some(rest) = line.strip_prefix(RESULT_PREFIX) {
            Self::result(rest)
                .filter(|_| line.len() <= MAX_LINE)
                .unwrap_or_else(|| Self::Malformed(line.to_owned()))
        } else if let Some(rest) = line.strip_prefix(LOG_PREFIX) {
            let (source, text) = rest
                .split_once(": ")
                .or_else(|| Some((rest.strip_suffix(':')?, "")))
                .unwrap_or(("", rest));
            Self::Log { source: source.to_owned(), text: text.to_owned() }
        } else {
            Self::boot_or_fault(line).unwrap_or_else(|| match line.strip_prefix(DATA_PREFIX) {
                Some(figure) => Self::Data(figure.to_owned()),
                None => Self::Other(line.to_owned()),
            })
        }
    }

    /// Whether the line starts with `TEST | `.
    pub fn is_result(&self) -> bool {
        !matches!(
            self,
            Self::Log { .. } | Self::Data(_) | Self::Boot(_) | Self::Fault(_) | Self::Other(_)
        )
    }

    pub(crate) fn boot_or_fault(line: &str) -> Option<Self> {
        console::search(line).map(|(sign, text)| match sign {
            Sign::Boot(stage) => Self::Boot(stage),
            Sign::Fault(origin) => Self::Fault(Fault { origin, text: text.to_owned() }),
        })
    }

    fn result(line: &str) -> Option<Self> {
        // Editors and CI logs trim trailing spaces, so they must not carry meaning.
        let line = line.trim_end_matches(' ');
        if line == "INFO" {
            return Some(Self::Info(String::new()));
        }
        if let Some(what) = line.strip_prefix("VIOLATION ") {
            return Some(Self::Violation(what.to_owned()));
        }
        let (keyword, text) = line.split_at_checked("BEGIN ".len())?;
        Some(match keyword {
            "LIST  " => {
                let unselected = text.strip_suffix(NOT_SELECTED);
                Self::List {
                    name: name(unselected.unwrap_or(text))?,
                    selected: unselected.is_none(),
                }
            }
            "BEGIN " => Self::Begin(name(text)?),
            "PASS  " => Self::Pass(name(text)?),
            "FAIL  " => Self::Fail(text.to_owned()),
            "INFO  " => Self::Info(text.to_owned()),
            // An unknown field must not hide a fault that ran into it.
            "DONE  " if console::search(text).is_none() => Self::Done(Done::parse(text)?),
            _ => return None,
        })
    }
}

/// A name is a Rust path, so a space or a bar in it is other output that ran into the line.
fn name(text: &str) -> Option<String> {
    let foreign = |c: char| c.is_whitespace() || c.is_control() || c == '|';
    ((1..=MAX_NAME).contains(&text.len()) && !text.contains(foreign)).then(|| text.to_owned())
}
