//! The flags and the environment variables of `hyperstep test`.

use std::env::{self, VarError};
use std::path::PathBuf;

use clap::Args;
use hyperstep_image::seed::Seed;
use hyperstep_runner::{Options, Share};
use miette::{Result, bail, miette};

use super::shared::{BuildArgs, CoverageArgs, EXIT_STATUS, ReportArgs, StrictArgs};

const ENVIRONMENT: &str = "Environment:
  PROPTEST_SEED    64 hex digits that fix the property tests' inputs. Unset, a fresh seed is drawn
  GUMBO_CHECKS     `off` leaves out the checks of threads' contracts
  SYSVERIF_CHECKS  `off` leaves out the checks of system properties
  MICROKIT_SDK     The SDK, unless --sdk names one";

#[derive(Args)]
#[command(after_help = format!("{ENVIRONMENT}\n\n{EXIT_STATUS}"))]
pub(crate) struct TestArgs {
    /// Run only the tests whose `suite::name` contains one of these
    #[arg(value_name = "FILTER")]
    pub filters: Vec<String>,
    /// Match filters against whole names
    #[arg(long)]
    pub exact: bool,
    /// List the tests, and run none
    #[arg(long)]
    pub list: bool,
    /// Run the tests marked `#[ignore]`, and no others
    #[arg(long)]
    pub ignored: bool,
    /// Run the tests in a random order, or in the order that SEED gave before
    #[arg(long, value_name = "SEED", require_equals = true)]
    pub shuffle: Option<Option<u64>>,
    /// Fail a test that takes longer, unless it has its own `#[timeout]` [default: 60]
    #[arg(long, value_name = "SECS", value_parser = clap::value_parser!(u32).range(1..))]
    pub timeout: Option<u32>,
    /// Let each test and case start from whatever the last one left
    #[arg(long)]
    pub no_reset: bool,
    /// Show threads' log lines as they come, not only for tests that fail
    #[arg(long)]
    pub no_capture: bool,
    /// Write the seeds that have failed to a file beside the tests, to be committed
    #[arg(long)]
    pub save_seeds: bool,
    /// Run again whenever an input is saved, with the last run's failures first
    #[arg(long, conflicts_with_all = ["image", "gdb"])]
    pub watch: bool,
    /// Spread the tests over N QEMUs, processes or boards
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    pub jobs: Option<u8>,
    /// Run only the Kth of every N selected tests
    #[arg(long, value_name = "K/N")]
    pub partition: Option<Share>,
    /// Show each thread's longest dispatch and peak stack, against the model's budgets
    #[arg(long)]
    pub budgets: bool,
    /// Write how often each line and branch of the threads ran, as an LCOV tracefile
    #[arg(long, value_name = "FILE", conflicts_with_all = ["list", "gdb"])]
    pub lcov: Option<PathBuf>,
    /// Wait for a debugger on this loopback port, and print the command that starts one
    #[arg(long, value_name = "PORT", require_equals = true, num_args = 0..=1)]
    #[arg(default_missing_value = "1234", conflicts_with = "jobs")]
    pub gdb: Option<u16>,
    /// Run an image that is already built, and build nothing
    #[arg(long, value_name = "FILE")]
    #[arg(conflicts_with_all = ["tests", "model", "system", "tree", "sdk", "save_seeds"])]
    pub image: Option<PathBuf>,
    #[command(flatten)]
    pub strict: StrictArgs,
    #[command(flatten)]
    pub coverage: CoverageArgs,
    #[command(flatten)]
    pub report: ReportArgs,
    #[command(flatten)]
    pub build: BuildArgs,
}

impl TestArgs {
    /// What they and the environment ask of the runner.
    pub fn options(&self) -> Result<Options> {
        let seed = variable("PROPTEST_SEED")?.map(Seed::try_from).transpose();
        let reports = self.report.reports();
        Ok(Options {
            filters: self.filters.clone(),
            exact: self.exact,
            list: self.list,
            ignored: self.ignored,
            shuffle: self.shuffle.map(|seed| seed.unwrap_or_else(|| fastrand::u32(..).into())),
            partition: self.partition,
            timeout: self.timeout,
            seed: seed.map_err(|why| miette!("PROPTEST_SEED is malformed: {why}"))?,
            no_reset: self.no_reset,
            no_capture: self.no_capture,
            coverage: self.coverage.goal().is_set() || reports.shows_coverage(),
            timeline: reports.shows_coverage(),
            gumbo_off: is_off("GUMBO_CHECKS")?,
            sysverif_off: is_off("SYSVERIF_CHECKS")?,
        })
    }
}

/// A variable's value. One that is empty counts as unset.
fn variable(name: &str) -> Result<Option<String>> {
    match env::var(name) {
        Ok(value) => Ok(Some(value).filter(|value| !value.is_empty())),
        Err(VarError::NotPresent) => Ok(None),
        Err(VarError::NotUnicode(_)) => bail!("{name} is not UTF-8"),
    }
}

fn is_off(name: &str) -> Result<bool> {
    match variable(name)?.as_deref() {
        None | Some("on") => Ok(false),
        Some("off") => Ok(true),
        Some(other) => bail!("{name} must be `on` or `off`, but it is {other:?}"),
    }
}
