//! The lines that start with `TEST | `.

use core::fmt::{self, Display};

use crate::done::Done;
use crate::line::RESULT;
use crate::seed::Seed;

const NOT_SELECTED: &str = " (not selected)";
const MAX_NAME: usize = 1024;

/// A result line. The forms are HAMR's, and users' scripts read them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TestLine<'a> {
    /// A registered test.
    List {
        /// Its qualified name.
        name: &'a str,
        /// Whether this boot is to run it.
        selected: bool,
    },
    /// The named test starts.
    Begin(&'a str),
    /// The named test passed.
    Pass(&'a str),
    /// The running test failed, for this reason.
    Fail(&'a str),
    /// A check did not hold. The text is a [`Violation`](crate::Violation), unless it was cut.
    Violation(&'a str),
    /// A note. It is for people, unless it is a [`Note`].
    Info(&'a str),
    /// The run is over.
    Done(Done<&'a str>),
}

impl<'a> TestLine<'a> {
    /// Reads a whole line, if it is a result in a known and complete form.
    pub fn parse(line: &'a str) -> Option<Self> {
        // Editors and CI logs trim trailing spaces, so they must not carry meaning.
        let line = line.strip_prefix(RESULT)?.trim_end_matches(' ');
        if line == "INFO" {
            return Some(Self::Info(""));
        } else if let Some(what) = line.strip_prefix("VIOLATION ") {
            return Some(Self::Violation(what));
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
            "FAIL  " => Self::Fail(text),
            "INFO  " => Self::Info(text),
            "DONE  " => Self::Done(Done::parse(text)?),
            _ => return None,
        })
    }
}

/// A name is a Rust path, so a space or a bar in it is other output that ran into the line.
fn name(text: &str) -> Option<&str> {
    let foreign = |c: char| c.is_whitespace() || c.is_control() || c == '|';
    ((1..=MAX_NAME).contains(&text.len()) && !text.contains(foreign)).then_some(text)
}

impl Display for TestLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(RESULT)?;
        match self {
            Self::List { name, selected: true } => write!(f, "LIST  {name}"),
            Self::List { name, selected: false } => write!(f, "LIST  {name}{NOT_SELECTED}"),
            Self::Begin(name) => write!(f, "BEGIN {name}"),
            Self::Pass(name) => write!(f, "PASS  {name}"),
            Self::Fail(reason) => write!(f, "FAIL  {reason}"),
            Self::Violation(what) => write!(f, "VIOLATION {what}"),
            Self::Info(note) => write!(f, "INFO  {note}"),
            Self::Done(done) => write!(f, "DONE  {done}"),
        }
    }
}

/// The four notes that have a fixed form, because logs with no `DATA` lines have their facts
/// nowhere else: HAMR's logs, a run's saved standard output, and those of earlier releases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Note<'a> {
    /// The ID of this boot. It opens the output.
    Run(&'a str),
    /// A test that is left out for its `#[ignore]`.
    Ignored(&'a str),
    /// A further reason for which the last test failed.
    AlsoFailed(&'a str),
    /// The seed with which a property failed.
    Reproduce(Seed),
}

impl<'a> Note<'a> {
    /// Reads the text of an `INFO` line.
    pub fn parse(text: &'a str) -> Option<Self> {
        let seed = || text.strip_prefix("reproduce with PROPTEST_SEED=")?.parse().ok();
        (text.strip_prefix("run=").map(Self::Run))
            .or_else(|| text.strip_prefix("ignored: ").map(Self::Ignored))
            .or_else(|| text.strip_prefix("also failed: ").map(Self::AlsoFailed))
            .or_else(|| seed().map(Self::Reproduce))
    }
}

impl Display for Note<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Run(id) => write!(f, "run={id}"),
            Self::Ignored(test) => write!(f, "ignored: {test}"),
            Self::AlsoFailed(reason) => write!(f, "also failed: {reason}"),
            Self::Reproduce(seed) => write!(f, "reproduce with PROPTEST_SEED={seed}"),
        }
    }
}
