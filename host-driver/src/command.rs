//! One module for each command.

mod boards;
mod build;
mod check;
mod clean;
mod completions;
pub mod console;
mod doctor;
mod fuzz;
mod init;
pub mod prove;
mod setup;
mod test;
mod verdict;

use hyperstep_verdict::Status;
use miette::Result;

use crate::cli::{Cli, Command};
use crate::files::About;
use crate::interrupt::owing_verdict;
use crate::report;

pub fn run(cli: Cli) -> Result<Status> {
    if let Some(directory) = &cli.place.directory {
        std::env::set_current_dir(directory)
            .about("enter", directory)
            .inspect_err(report::misuse)?;
    }
    match cli.command {
        Command::Test(args) if args.watch => test::watch(&args),
        Command::Test(args) => {
            owing_verdict(|| args.report.around(|| test::run(&args, &mut Vec::new())))
        }
        Command::Fuzz(args) => owing_verdict(|| fuzz::run(&args)),
        Command::Prove(args) => owing_verdict(|| prove::run(args)),
        Command::Build(args) => owing_verdict(|| build::run(&args)).map(|()| Status::Passed),
        Command::Boards { sdk } => boards::run(sdk.as_deref()).map(|()| Status::Passed),
        Command::Check(args) => check::run(&args).map(|()| Status::Passed),
        Command::Verdict { log, strict, report } => report.around(|| verdict::run(&log, &strict)),
        Command::Console(args) => owing_verdict(|| console::run(&args)),
        Command::Setup(args) => setup::run(&args).map(|()| Status::Passed),
        Command::Init(args) => init::run(&args).map(|()| Status::Passed),
        Command::Clean => clean::run().map(|()| Status::Passed),
        Command::Doctor { target, sdk } => doctor::run(target, sdk.as_deref()),
        Command::Completions { shell, program } => Ok(completions::run(shell, program)),
    }
}
