//! Carries out a command. Each command that has no crate of its own has a module here.

mod boards;
mod build;
mod check;
mod clean;
mod completions;
mod doctor;
mod front_end;
mod init;
mod merge;
mod setup;
mod test;
mod verdict;

use hyperstep_report::{Reports, Summary};
use hyperstep_support::Context;
use hyperstep_support::files::FileContext;
use hyperstep_verdict::{Status, Verdict};
use miette::Result;

use crate::cli::{Cli, Command};
use crate::misuse;

pub fn run(cli: Cli, cx: &Context) -> Result<Status> {
    let (printer, passed) = (&cx.printer, |()| Status::Passed);
    if let Some(directory) = &cli.place.directory {
        std::env::set_current_dir(directory)
            .about("enter", directory)
            .inspect_err(|error| misuse::report(error, printer))?;
    }
    match cli.command {
        Command::Test(args) if args.watch => test::watch(&args, cx),
        Command::Test(args) => test::run(&args, &mut Vec::new(), cx),
        Command::Fuzz(args) => {
            reported(&args.report.reports(), cx, || hyperstep_fuzz::run(&args.options()?, cx))
        }
        Command::Prove(args) => {
            reported(&args.report.reports(), cx, || hyperstep_prove::run(args.options(), cx))
        }
        Command::Merge(args) => reported(&args.report.reports(), cx, || merge::run(&args, cx)),
        Command::Console(args) => conclude(cx, || hyperstep_console::run(&args.options(), cx)),
        Command::Build(args) => {
            cx.interrupt.with_verdict_on_signal(|| build::run(&args, cx)).map(passed)
        }
        Command::Boards { sdk } => boards::run(sdk.as_deref(), cx).map(passed),
        Command::Check(args) => check::run(&args.choice(), cx).map(passed),
        Command::Verdict { log, strict, report } => {
            report.reports().around(printer, || verdict::run(&log, strict.strict, printer))
        }
        Command::Setup(args) => setup::run(&args, printer).map(passed),
        Command::Init(args) => init::run(&args.choice(), cx).map(passed),
        Command::Clean => clean::run(cx).map(passed),
        Command::Doctor { target, sdk } => doctor::run(target.into(), sdk.as_deref(), printer),
        Command::Completions { shell, program } => Ok(completions::run(shell, program, printer)),
    }
}

/// Does a command that ends in a verdict, and writes its reports however it ends.
fn reported(
    reports: &Reports,
    cx: &Context,
    command: impl FnOnce() -> Result<(Verdict, Summary)>,
) -> Result<Status> {
    cx.interrupt.with_verdict_on_signal(|| reports.around(&cx.printer, command))
}

/// Does a command that ends in a verdict, and prints that.
fn conclude(cx: &Context, command: impl FnOnce() -> Result<Verdict>) -> Result<Status> {
    cx.interrupt.with_verdict_on_signal(|| {
        let verdict = command()?;
        cx.printer.verdict(&verdict);
        Ok(verdict.status())
    })
}
