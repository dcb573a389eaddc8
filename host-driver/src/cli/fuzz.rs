//! The flags of `hyperstep fuzz`.

use clap::Args;
use hyperstep_fuzz::Options;
use miette::{Result, ensure};

use super::shared::{BuildArgs, CoverageArgs, ReportArgs, StrictArgs};

const EXIT_STATUS: &str = "Exit status: 0 nothing was found, 1 a finding, 2 bad usage, model or \
    build, or nothing to drive, 3 an assumption was never met, or the run cannot be trusted.";

#[derive(Args)]
#[command(after_help = EXIT_STATUS)]
#[command(mut_arg("tests", |arg| arg.hide(true)))]
#[command(mut_arg("target", |arg| arg.help("Where to search [default: host, or sel4 for shipped ELFs]")))]
pub struct FuzzArgs {
    /// Search for this long. Builds, shrinking and the confirmation come on top
    #[arg(long, value_name = "SECS", default_value_t = 30)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    time: u32,
    /// Repeat an earlier search [default: a fresh seed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Drive this thread's inputs directly, and look only for its failures
    #[arg(long, value_name = "THREAD")]
    thread: Option<String>,
    /// Drive this port too, named as THREAD.PORT
    #[arg(long, value_name = "PORT", value_delimiter = ',', conflicts_with = "thread")]
    drive: Vec<String>,
    /// Do not drive this port, or this stand-in or region of a Microkit system
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    leave: Vec<String>,
    /// Play a Microkit system's devices too: interrupts, `ram` regions and UARTs
    #[arg(long)]
    interrupts: bool,
    /// Use plain random input that meets the contracts, with no guidance
    #[arg(long)]
    random: bool,
    /// Print a finding's test without building and running it
    #[arg(long)]
    no_confirm: bool,
    #[command(flatten)]
    strict: StrictArgs,
    #[command(flatten)]
    coverage: CoverageArgs,
    #[command(flatten)]
    pub report: ReportArgs,
    #[command(flatten)]
    build: BuildArgs,
}

impl FuzzArgs {
    pub fn options(self) -> Result<Options> {
        let Self {
            time,
            seed,
            thread,
            drive,
            leave,
            interrupts,
            random,
            no_confirm,
            strict,
            coverage,
            report: _,
            build,
        } = self;
        ensure!(build.tests.is_none(), "a search runs no tests, so --tests means nothing to it");
        let (choice, destination) = (build.choice(), build.destination());
        let (strict, coverage) = (strict.strict, coverage.goal());
        Ok(Options {
            choice,
            destination,
            time,
            seed,
            thread,
            drive,
            leave,
            interrupts,
            random,
            no_confirm,
            strict,
            coverage,
        })
    }
}
