//! The host's half of `hyperstep fuzz`: it chooses what to drive, follows what the `fuzzer`
//! crate prints on the target, and turns a finding into a test.
//!
//! It may use `hamr`, and any crate below that.

#![forbid(unsafe_code)]

mod account;
mod advice;
mod discards;
mod domains;
mod options;
mod ports;
mod record;
mod stages;
mod threads;

use hyperstep_project::ProjectDir;
use hyperstep_report::Summary;
use hyperstep_support::Context;
use hyperstep_support::cache::Cache;
use hyperstep_verdict::Verdict;
use miette::Result;
pub use options::Options;
use stages::Stages;

/// Searches, and confirms what it finds.
pub fn run(options: &Options, cx: &Context) -> Result<(Verdict, Summary)> {
    let (dir, cache) = (ProjectDir::find(&options.choice, &cx.inputs)?, Cache::open()?);
    let seed = options.seed.unwrap_or_else(|| fastrand::u32(..).into());
    let stages = Stages { options, cx, dir, cache, seed };
    if stages.dir.is_microkit() { domains::run(&stages) } else { threads::run(&stages) }
}
