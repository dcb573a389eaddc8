//! The host's half of a search: its flags, its ports, and what the target says of it.

pub mod account;
pub mod discards;
pub mod ports;

use clap::Args;

use crate::cli::BuildArgs;
use crate::coverage::CoverageArgs;
use crate::strict::StrictArgs;

const EXIT_STATUS: &str = "Exit status: 0 nothing was found, 1 a finding, 2 bad usage, model or \
    build, or nothing to drive, 3 an assumption was never met, or the run cannot be trusted.";

#[derive(Args)]
#[command(after_help = EXIT_STATUS)]
#[command(mut_arg("tests", |arg| arg.hide(true)))]
#[command(mut_arg("target", |arg| arg.help("Where to search [default: host]")))]
pub struct FuzzArgs {
    /// Search for this long. Builds, shrinking and the confirmation come on top
    #[arg(long, value_name = "SECS", default_value_t = 30)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub time: u32,
    /// Repeat an earlier search [default: a fresh seed]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Drive this thread's inputs directly, and look only for its failures
    #[arg(long, value_name = "THREAD")]
    pub thread: Option<String>,
    /// Drive this port too, named as THREAD.PORT
    #[arg(long, value_name = "PORT", value_delimiter = ',', conflicts_with = "thread")]
    pub drive: Vec<String>,
    /// Do not drive this port
    #[arg(long, value_name = "PORT", value_delimiter = ',')]
    pub leave: Vec<String>,
    /// Use plain random input that meets the contracts, with no guidance
    #[arg(long)]
    pub random: bool,
    /// Print a finding's test without building and running it
    #[arg(long)]
    pub no_confirm: bool,
    #[command(flatten)]
    pub strict: StrictArgs,
    #[command(flatten)]
    pub coverage: CoverageArgs,
    #[command(flatten)]
    pub build: BuildArgs,
}
