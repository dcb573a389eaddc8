//! Runs the two provers on a HAMR project or on a C file, explains what they find, and tries their
//! counterexamples on the real code.
//!
//! It uses `prover` and `prover-c`, `hamr`, and any crate below that.

#![forbid(unsafe_code)]

mod contracts;
mod counterexamples;
mod emit;
mod evidence;
mod explain;
mod file;
mod finding;
mod job;
mod options;
mod preprocess;
mod project;
mod replay;
mod sources;
mod threads;
mod watchdog;

use std::sync::{Arc, Mutex};
use std::time::Instant;

use hyperstep_prover::Limits;
use hyperstep_report::{Command, Summary};
use hyperstep_support::{Context, tool};
use hyperstep_verdict::{Status, Verdict};
use job::{BrokenSolver, Job, Results};
use miette::Result;
pub use options::{CFile, Options};

/// Does a proof.
///
/// Work that outlasts its time limit is left running, so the process must end after an error.
pub fn run(options: Options, cx: &Context) -> Result<(Verdict, Summary)> {
    let (limits, started) = (Limits::new(options.timeout, options.resource_limit), Instant::now());
    let job = Arc::new(Job { options, limits, cx: cx.clone(), sources: Mutex::default() });
    let shared = Arc::clone(&job);
    let work = move || {
        let mut results = Results::default();
        let ending = match &shared.options.file {
            Some(file) => file::attempt(&shared, file, &mut results.proof),
            None => project::attempt(&shared, &mut results),
        };
        (ending, results)
    };
    let (ending, Results { proof, evidence, topology }) = watchdog::watch(&job.limits, work)?;
    let verdict = ending.or_else(|error| match error.downcast_ref::<BrokenSolver>() {
        Some(broken) => Ok(Verdict::untrusted(&broken.to_string())),
        None => Err(error),
    })?;
    let verdict = verdict.strict_if(job.options.strict);
    // A solver that has not answered as it should may not answer this either.
    if verdict.status() != Status::Untrusted && !job.options.proves_nothing() {
        let version = job.solver().and_then(|solver| tool::z3_version(&solver));
        job.sources().tools.extend(version.map(|version| ("z3".to_owned(), version)));
    }
    let mut summary = Summary {
        provenance: job.sources().provenance(&cx.inputs)?,
        seconds: Some(started.elapsed().as_secs_f64()),
        proofs: vec![proof],
        evidence,
        topology,
        ..Summary::of(Command::Prove, &verdict)
    };
    if job.options.proves_nothing() {
        summary.mark_as_listing();
    }
    Ok((verdict, summary))
}
