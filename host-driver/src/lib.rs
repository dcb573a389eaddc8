//! The command line: it finds a project, builds its image, boots it and judges what it prints.
//!
//! ```text
//! project ──▶ build ──▶ run ──▶ verdict
//!  model       glue,     launch, lines ▸ events ▸ verdict
//!  and code    units     deadlines
//! ```

#![forbid(unsafe_code)]

mod allow;
mod budgets;
mod build;
mod cache;
mod cli;
mod command;
mod console;
mod coverage;
mod files;
mod fleet;
mod fuzz;
mod generated;
mod image;
mod interrupt;
mod lab;
mod outline;
mod output;
mod project;
mod replay;
mod report;
mod run;
mod scratch;
mod sdk;
mod seeds;
mod shortfalls;
mod strict;
mod target;
mod tool;
mod watch;

use std::process::ExitCode;

pub use cli::Program;

/// The exit status for bad usage, a bad model or a failed build. A verdict has its own.
const REFUSED: u8 = 2;

/// Runs one of the two binaries.
pub fn main(program: Program) -> ExitCode {
    run::process::become_child_if_asked();
    // A wrapped message would split the paths and commands in it.
    _ = miette::set_hook(Box::new(|_| {
        Box::new(miette::MietteHandlerOpts::new().wrap_lines(false).build())
    }));
    if let Err(error) = program.grammar().try_get_matches()
        && error.use_stderr()
    {
        report::misuse(&miette::miette!("{}", error.to_string().trim_start_matches("error: ")));
    }
    match command::run(program.parse()).and_then(|status| output::check_stdout().map(|()| status)) {
        Ok(status) => ExitCode::from(status.code()),
        Err(error) => {
            output::refusal(&error);
            ExitCode::from(REFUSED)
        }
    }
}
