//! Judges the console output of a system test run. Nothing here does I/O, and of
//! Hyperstep's crates it uses only `protocol`.
//!
//! [`Lines`] turns bytes into lines, [`Event::parse`] turns a line into an event, and a [`Judge`]
//! turns one boot's events into a [`Boot`], which gives the [`Verdict`].
//!
//! ```
//! use hyperstep_verdict::{Ending, Event, Judge, Lines};
//!
//! let log = b"TEST | LIST  a\nTEST | BEGIN a\nTEST | PASS  a\n\
//!             TEST | DONE  matched=1 passed=1 failed=0 init=ok";
//! let mut lines = Lines::default();
//! let mut judge = Judge::new(None);
//! for line in lines.push(log).into_iter().chain(lines.finish()) {
//!     judge.see(&Event::parse(&line));
//! }
//! let verdict = judge.finish(Ending::EndOfLog).verdict();
//! assert_eq!(verdict.to_string(), "OK: 1 of 1 tests passed");
//! ```

#![forbid(unsafe_code)]

mod boot;
mod caveat;
mod console;
mod event;
mod flaw;
mod judge;
mod lines;
mod noise;
mod resumed;
mod sharded;
mod table;
mod text;
mod verdict;

pub use boot::Boot;
pub use caveat::{Caveat, CaveatKind};
pub use console::{Fault, Origin, Stage};
pub use event::{Done, Event};
pub use judge::{Ending, Judge};
pub use lines::{Lines, MAX_LINE};
pub use resumed::resumed;
pub use sharded::sharded;
pub use table::{Listed, Outcome, Test};
pub use text::printable;
pub use verdict::{Status, Verdict};
