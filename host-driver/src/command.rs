//! One module for each command.

mod boards;
mod build;
mod check;
mod completions;
mod doctor;
mod init;
mod setup;
mod test;
mod verdict;

use hyperstep_verdict::{Status, Verdict};
use miette::Result;

use crate::cli::{Cli, Command};
use crate::files::About;
use crate::output;

pub fn run(cli: Cli) -> Result<Status> {
    if let Some(directory) = &cli.place.directory {
        std::env::set_current_dir(directory).about("enter", directory)?;
    }
    match cli.command {
        Command::Test(args) => test::run(&args).map(conclude),
        Command::Build(args) => build::run(&args).map(|()| Status::Passed),
        Command::Boards { sdk } => boards::run(sdk.as_deref()).map(|()| Status::Passed),
        Command::Check(args) => check::run(&args).map(|()| Status::Passed),
        Command::Verdict { log } => verdict::run(&log).map(conclude),
        Command::Setup(args) => setup::run(&args).map(|()| Status::Passed),
        Command::Init(args) => init::run(&args).map(|()| Status::Passed),
        Command::Doctor { target, sdk } => doctor::run(target, sdk.as_deref()),
        Command::Completions { shell, program } => Ok(completions::run(shell, program)),
    }
}

fn conclude(verdict: Verdict) -> Status {
    output::result(&verdict);
    verdict.status()
}
