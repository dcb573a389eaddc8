//! The commands and their flags.

mod console;
mod fuzz;
mod prove;
mod shared;
mod test;

use std::path::PathBuf;

use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use console::ConsoleArgs;
use fuzz::FuzzArgs;
use prove::ProveArgs;
pub(crate) use shared::{BuildArgs, ProjectArgs};
use shared::{CoverageArgs, EXIT_STATUS, ReportArgs, StrictArgs, TargetArg};
pub(crate) use test::TestArgs;

/// Which binary was run.
#[derive(Clone, Copy, ValueEnum)]
pub enum Program {
    /// `hyperstep`.
    Hyperstep,
    /// `run-tests`.
    RunTests,
}

impl Program {
    pub(crate) fn grammar(self) -> clap::Command {
        match self {
            Self::Hyperstep => Cli::command(),
            Self::RunTests => RunTests::command(),
        }
    }

    pub(crate) fn parse(self) -> Cli {
        match self {
            Self::Hyperstep => Cli::parse(),
            Self::RunTests => {
                let RunTests { place, test } = RunTests::parse();
                Cli { place, command: Command::Test(test) }
            }
        }
    }
}

/// System tests for seL4 Microkit
#[derive(Parser)]
#[command(name = "hyperstep", version, after_help = EXIT_STATUS)]
pub(crate) struct Cli {
    #[command(flatten)]
    pub place: Place,
    #[command(subcommand)]
    pub command: Command,
}

/// Build, boot and judge a project's system tests, as `hyperstep test` does
#[derive(Parser)]
#[command(name = "run-tests", version)]
struct RunTests {
    #[command(flatten)]
    place: Place,
    #[command(flatten)]
    test: TestArgs,
}

#[derive(Args)]
pub(crate) struct Place {
    /// Act as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true)]
    pub directory: Option<PathBuf>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Build, boot and judge the project's system tests
    Test(TestArgs),
    /// Search for a violation or a fault, with no tests written
    Fuzz(FuzzArgs),
    /// Prove the system's properties and its C threads, or one annotated C file
    Prove(ProveArgs),
    /// Join the JSON reports of partitions, searches and proofs into one verdict
    Merge(MergeArgs),
    /// Build the test image, for `test --image` to run here or elsewhere
    Build(ImageArgs),
    /// List the boards, and say how far each has been tried
    Boards {
        /// The Microkit SDK
        #[arg(long, value_name = "PATH")]
        sdk: Option<PathBuf>,
    },
    /// Check the model or the system description, and show its parts
    Check(ProjectArgs),
    /// Step the live system by hand, or by a script on standard input
    Console(ConsoleArgs),
    /// Judge a saved serial log
    Verdict {
        /// The log, or `-` for standard input
        log: PathBuf,
        #[command(flatten)]
        strict: StrictArgs,
        #[command(flatten)]
        report: ReportArgs,
    },
    /// Install sdfgen, Z3 and the Rust target, and store a Microkit SDK
    Setup(SetupArgs),
    /// Start a project in an empty folder, or add tests to a HAMR project or a .system file
    Init(ProjectArgs),
    /// Empty the shared caches and the project's builds. The SDK, tools and failing seeds stay
    Clean,
    /// Say what is missing, and how to install it. The exit status is 1 if anything is
    Doctor {
        /// Check only what this target needs
        #[arg(long, default_value = "sel4")]
        target: TargetArg,
        /// The Microkit SDK
        #[arg(long, value_name = "PATH")]
        sdk: Option<PathBuf>,
    },
    /// Print a shell's completion script
    Completions {
        shell: clap_complete::Shell,
        #[arg(default_value = "hyperstep")]
        program: Program,
    },
}

#[derive(Args)]
pub(crate) struct ImageArgs {
    /// Where to write the image. Its symbols go beside it [default: under target/hyperstep/images/]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Also write what `test --image` needs for code coverage, to FILE.coverage
    #[arg(long, conflicts_with = "shipped")]
    pub coverage: bool,
    #[command(flatten)]
    pub build: BuildArgs,
}

#[derive(Args)]
#[command(after_help = "Exit status: 0 every part passed, 1 a part failed, 2 a part is missing, \
    doubled, damaged or from other sources, 3 a part cannot be trusted.")]
pub(crate) struct MergeArgs {
    /// What `test`, `fuzz` or `prove` printed with `--message-format json`
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// Write the sum of the partitions' code coverage, as an LCOV tracefile
    #[arg(long, value_name = "FILE")]
    pub lcov: Option<PathBuf>,
    #[command(flatten)]
    pub strict: StrictArgs,
    #[command(flatten)]
    pub coverage: CoverageArgs,
    #[command(flatten)]
    pub report: ReportArgs,
}

#[derive(Args)]
pub(crate) struct SetupArgs {
    /// Store a copy of this unpacked Microkit SDK, for later runs to find
    #[arg(long, value_name = "PATH", conflicts_with_all = ["download_sdk", "mirror", "sha256"])]
    pub sdk: Option<PathBuf>,
    /// Download the SDK of a Microkit release, check it and store it [default: 2.3.0]
    #[arg(long, value_name = "VERSION", num_args = 0..=1, default_missing_value = hyperstep_support::sdk::TRIED)]
    #[arg(value_parser = hyperstep_support::sdk::parse_version)]
    pub download_sdk: Option<String>,
    /// The folder that has the release's archives [default: the release on GitHub]
    #[arg(long, value_name = "URL", requires = "download_sdk")]
    pub mirror: Option<String>,
    /// The sum that the archive must have [default: the built-in one]
    #[arg(long, value_name = "HEX", requires = "download_sdk", value_parser = hyperstep_support::sdk::parse_sum)]
    pub sha256: Option<String>,
}
