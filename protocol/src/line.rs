//! How lines start, how long they may be, and the line that carries a thread's output.

use core::fmt::{self, Display};

/// What starts a [`TestLine`](crate::TestLine).
pub const RESULT: &str = "TEST | ";
/// What starts a [`Data`](crate::Data) line.
pub const DATA: &str = "DATA | ";
/// What starts a [`LogLine`].
pub const LOG: &str = "LOG  | ";
/// What starts the report of an error from which the target cannot go on.
pub const FATAL: &str = "HYPERSTEP|FATAL";
/// The scheduler's line that says that every unit is waiting, and that none will be woken.
pub const END: &str = "HYPERSTEP|END";

/// The most bytes that the target prints in a line, without its end. It drops the rest.
pub const MAX_LINE: usize = 254;

/// Whether the target may have dropped the end of the `DATA` line that has this text.
pub fn may_be_cut(text: &str) -> bool {
    // A line is cut between characters, and a character has up to four bytes.
    DATA.len() + text.len() > MAX_LINE - 4
}

/// One line of a thread's output. Whatever it holds, it is never a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LogLine<'a> {
    /// The thread, or whatever else printed it.
    pub source: &'a str,
    /// What it printed.
    pub text: &'a str,
}

impl<'a> LogLine<'a> {
    /// Reads a whole line, if it is a log line.
    pub fn parse(line: &'a str) -> Option<Self> {
        let rest = line.strip_prefix(LOG)?;
        let trimmed = || Some((rest.strip_suffix(':')?, ""));
        let (source, text) = rest.split_once(": ").or_else(trimmed).unwrap_or(("", rest));
        Some(Self { source, text })
    }
}

impl Display for LogLine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{LOG}{}: {}", self.source, self.text)
    }
}
