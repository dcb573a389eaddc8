//! Drives a live system by hand, or by a script.
//!
//! ```text
//! a line ──▶ command ──▶ session ──▶ link ──▶ the controller's built-in test
//!            names and   what was    checked
//!            values      done        messages
//! ```
//!
//! `threads` has the commands for a HAMR project, and `domains` those for any other Microkit system.
//! It may use `hamr`, and any crate below that.

#![forbid(unsafe_code)]

mod boot;
mod dialogue;
mod domains;
mod line;
mod link;
mod options;
mod prompt;
mod script;
mod subject;
mod tally;
mod threads;
mod trouble;

use boot::Setting;
use hyperstep_support::Context;
use hyperstep_verdict::Verdict;
use miette::Result;
pub use options::Options;

/// Builds and boots the project, and obeys the commands on standard input.
pub fn run(options: &Options, cx: &Context) -> Result<Verdict> {
    let setting = Setting::open(options, cx)?;
    if setting.dir.is_microkit() { domains::run(setting) } else { threads::run(setting) }
}
