//! Property tests, and what the assertions are made of.

use core::fmt::Arguments;

use hyperstep_protocol::RESULT;

use crate::line::Line;
pub use crate::property::run_property;
use crate::session;

/// Prints a line behind `TEST | `. Start a note with `INFO  `: a line of no known form makes the
/// run untrusted.
pub fn line(text: Arguments<'_>) {
    let line = Line::new(format_args!("{RESULT}{text}"));
    session::with(|session| session.ledger.say(line));
}

/// Fails the running test, which goes on.
pub fn fail_with(reason: Arguments<'_>) {
    let reason = Line::new(reason);
    session::with(|session| session.ledger.record().fail(reason));
}

/// Fails the running test for a condition at a place.
pub fn fail(file: &str, line: u32, condition: &str) {
    fail_with(format_args!("{file}:{line} {condition}"));
}
