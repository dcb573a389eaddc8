//! The command line: it turns flags into plain options, and calls the crates beside this one.
//!
//! This is the only crate that knows clap or reads the variables that steer a run. It may use any
//! other.

#![forbid(unsafe_code)]

mod cli;
mod command;
mod misuse;

use std::process::ExitCode;

pub use cli::Program;
use hyperstep_support::{Context, Interrupted};
use hyperstep_verdict::Verdict;

/// The exit status for bad usage, a bad model or a failed build. A verdict has its own.
const REFUSED: u8 = 2;

/// Runs one of the two binaries.
pub fn main(program: Program) -> ExitCode {
    hyperstep_runner::become_child_if_asked();
    // A wrapped message would split the paths and commands in it.
    _ = miette::set_hook(Box::new(|_| {
        Box::new(miette::MietteHandlerOpts::new().wrap_lines(false).build())
    }));
    let cx = &Context::default();
    if let Err(error) = program.grammar().try_get_matches()
        && error.use_stderr()
    {
        let error = miette::miette!("{}", error.to_string().trim_start_matches("error: "));
        misuse::report(&error, &cx.printer);
    }
    let status = command::run(program.parse(), cx);
    match status.and_then(|status| cx.printer.check_stdout().map(|()| status)) {
        Ok(status) => ExitCode::from(status.code()),
        Err(error) if error.is::<Interrupted>() => {
            let verdict = Verdict::untrusted(&error.to_string());
            cx.printer.verdict(&verdict);
            ExitCode::from(verdict.status().code())
        }
        Err(error) => {
            cx.printer.fatal_error(&error);
            ExitCode::from(REFUSED)
        }
    }
}
