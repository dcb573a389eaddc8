//! Runs the two provers on a HAMR project or on a C file, explains what they find, and tries their
//! counterexamples on the real code.
//!
//! It uses `prover` and `prover-c`, `hamr`, and any crate below that.

#![forbid(unsafe_code)]

mod contracts;
mod counterexamples;
mod emit;
mod explain;
mod file;
mod finding;
mod job;
mod junit;
mod options;
mod preprocess;
mod project;
mod replay;
mod threads;
mod watchdog;

use std::sync::Arc;

use hyperstep_prover::Limits;
use hyperstep_support::{Context, files};
use hyperstep_verdict::Verdict;
use job::{BrokenSolver, Job};
use miette::{IntoDiagnostic, Result};
pub use options::{CFile, Options};

/// Does a proof, and writes its report however it ends.
///
/// Work that outlasts its time limit is left running, so the process must end after an error.
pub fn run(options: Options, cx: &Context) -> Result<Verdict> {
    let limits = Limits::new(options.timeout, options.resource_limit);
    let job = Arc::new(Job { options, limits, cx: cx.clone() });
    let shared = Arc::clone(&job);
    let work = move || {
        let mut findings = Vec::new();
        let ending = match &shared.options.file {
            Some(file) => file::attempt(&shared, file, &mut findings),
            None => project::attempt(&shared, &mut findings),
        };
        (ending, findings)
    };
    let (ending, findings) =
        watchdog::watch(&job.limits, work).unwrap_or_else(|overdue| (Err(overdue), Vec::new()));
    let ending = ending.or_else(|error| match error.downcast_ref::<BrokenSolver>() {
        Some(broken) => Ok(Verdict::untrusted(&broken.to_string())),
        None => Err(error),
    });
    let ending = ending.map(|verdict| verdict.strict_if(job.options.strict));
    if let Some(file) = &job.options.junit {
        // A report from an earlier run must not stand for one that could not finish.
        let verdict = match &ending {
            Ok(verdict) => verdict,
            Err(error) => &Verdict::untrusted(&error.to_string()),
        };
        files::write(file, junit::render(&findings, verdict).into_diagnostic()?)?;
    }
    ending
}
