//! The commands and their flags.

use std::path::PathBuf;

use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};

use crate::coverage::CoverageArgs;
use crate::report::ReportArgs;
use crate::run::Share;
use crate::strict::StrictArgs;
use crate::target::{Config, TargetName};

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

const EXIT_STATUS: &str = "Exit status: 0 passed, 1 a test or contract failed, \
    2 bad usage, model or build, 3 the run cannot be trusted.";

const ENVIRONMENT: &str = "Environment:
  PROPTEST_SEED    64 hex digits that fix the property tests' inputs. Unset, a fresh seed is drawn
  GUMBO_CHECKS     `off` leaves out the checks of threads' contracts
  SYSVERIF_CHECKS  `off` leaves out the checks of system properties
  MICROKIT_SDK     The SDK, unless --sdk names one";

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
    Fuzz(crate::fuzz::FuzzArgs),
    /// Prove the system's properties and its C threads, or one annotated C file
    Prove(crate::command::prove::ProveArgs),
    /// Build the test image, for `test --image` to run here or elsewhere
    Build(ImageArgs),
    /// List the boards, and say how far each has been tried
    Boards {
        /// The Microkit SDK
        #[arg(long, value_name = "PATH")]
        sdk: Option<PathBuf>,
    },
    /// Check the model, and show its threads, connections, schedule and contracts
    Check(ProjectArgs),
    /// Step the live system by hand, or by a script on standard input
    Console(crate::command::console::ConsoleArgs),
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
    /// Start a project in an empty folder, or add tests to a HAMR project
    Init(ProjectArgs),
    /// Empty the shared caches and the project's builds. The SDK, tools and failing seeds stay
    Clean,
    /// Say what is missing, and how to install it. The exit status is 1 if anything is
    Doctor {
        /// Check only what this target needs
        #[arg(long, default_value = "sel4")]
        target: TargetName,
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

#[derive(Args)]
pub(crate) struct ImageArgs {
    /// Where to write the image. Its symbols go beside it [default: under target/hyperstep/images/]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub build: BuildArgs,
}

#[derive(Args)]
pub(crate) struct ProjectArgs {
    /// A file or folder of the model [default: the sysml*/ that matches the tree]
    #[arg(long, value_name = "PATH")]
    pub model: Vec<PathBuf>,
    /// The root system [default: the one that matches the tree]
    #[arg(long, value_name = "NAME")]
    pub system: Option<String>,
    /// The tree that HAMR generated [default: the hamr/microkit*/ that matches the model]
    #[arg(long, value_name = "DIR")]
    pub tree: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct BuildArgs {
    #[command(flatten)]
    pub project: ProjectArgs,
    /// Where to run [default: sel4 if there is an SDK, otherwise host]
    #[arg(long)]
    pub target: Option<TargetName>,
    /// A board of the SDK, or one or more of the lab's [default: qemu_virt_aarch64]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub board: Vec<String>,
    /// The kernel's configuration [default: debug]
    #[arg(long)]
    pub config: Option<Config>,
    /// The tests to build, in place of the project's own
    #[arg(long, value_name = "FILE")]
    pub tests: Option<PathBuf>,
    /// The Microkit SDK
    #[arg(long, value_name = "PATH")]
    pub sdk: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct SetupArgs {
    /// Store a copy of this unpacked Microkit SDK, for later runs to find
    #[arg(long, value_name = "PATH", conflicts_with_all = ["download_sdk", "mirror", "sha256"])]
    pub sdk: Option<PathBuf>,
    /// Download the SDK of the Microkit 2.3.0 release, check it and store it
    #[arg(long)]
    pub download_sdk: bool,
    /// The folder that has the release's archives [default: the release on GitHub]
    #[arg(long, value_name = "URL", requires = "download_sdk")]
    pub mirror: Option<String>,
    /// The sum that the archive must have [default: the built-in one]
    #[arg(long, value_name = "HEX", requires = "download_sdk", value_parser = crate::sdk::parse_sum)]
    pub sha256: Option<String>,
}
