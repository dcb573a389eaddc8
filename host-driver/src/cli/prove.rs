//! The flags of `hyperstep prove`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use hyperstep_lab::Destination;
use hyperstep_prove::{CFile, Options};

use super::shared::{ConfigArg, ProjectArgs, ReportArgs, StrictArgs, TargetArg};

#[derive(Args)]
pub struct ProveArgs {
    /// Prove the annotated functions of this C file, in place of the project
    #[arg(value_name = "FILE.c")]
    #[arg(conflicts_with_all = ["property", "emit", "replay", "assume", "deny_assumed", "ProjectArgs"])]
    file: Option<PathBuf>,
    /// Prove only this property, as NAME or COMPOSITION/NAME, and what all properties share
    #[arg(long, value_name = "NAME")]
    property: Vec<String>,
    /// List the conditions, and prove none
    #[arg(long, conflicts_with = "emit")]
    list: bool,
    /// Write the conditions into DIR, and prove none. FORMAT is `smt2` or `verus`
    #[arg(long, num_args = 2, value_names = ["FORMAT", "DIR"])]
    #[arg(action = clap::ArgAction::Set)]
    emit: Vec<PathBuf>,
    /// The time for each question to the solver. All the work on one condition, C function or C
    /// thread may take five times as long
    #[arg(long, value_name = "SECS", default_value_t = 30)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Also limit each question by Z3's count of resources, which is the same on any machine
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..))]
    resource_limit: Option<u32>,
    /// The Z3 to run [default: the one that `setup` installed, or else `z3` on the PATH]
    #[arg(long, value_name = "PATH")]
    solver: Option<PathBuf>,
    #[command(flatten)]
    strict: StrictArgs,
    #[command(flatten)]
    pub report: ReportArgs,
    #[command(flatten)]
    project: ProjectArgs,
    #[command(flatten)]
    threads: ThreadArgs,
    #[command(flatten)]
    c: FileArgs,
    #[command(flatten)]
    replay: ReplayArgs,
}

#[derive(Args)]
#[command(next_help_heading = "C threads")]
struct ThreadArgs {
    /// Assume that this thread meets its contract, and do not read its code
    #[arg(long, value_name = "THREAD")]
    assume: Vec<String>,
    /// Fail if a C thread can only be assumed, unless it is a stand-in or --assume names it
    #[arg(long)]
    deny_assumed: bool,
}

#[derive(Args)]
#[command(next_help_heading = "A C file")]
struct FileArgs {
    /// Print the symbolic state at this line, and prove nothing
    #[arg(long, value_name = "LINE", requires = "file", conflicts_with = "list")]
    state: Option<u32>,
    /// Look for headers in DIR
    #[arg(short = 'I', value_name = "DIR", requires = "file")]
    include: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]", requires = "file")]
    define: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Replay")]
struct ReplayArgs {
    /// Try each counterexample on the real code, as a system test
    #[arg(long, conflicts_with_all = ["list", "emit"])]
    replay: bool,
    /// Where to run it [default: sel4 if there is an SDK, otherwise host]
    #[arg(long, requires = "replay")]
    target: Option<TargetArg>,
    /// A board of the SDK, or one of the lab's [default: qemu_virt_aarch64]
    #[arg(long, value_name = "NAME", requires = "replay")]
    board: Option<String>,
    /// The kernel's configuration [default: debug]
    #[arg(long, requires = "replay")]
    config: Option<ConfigArg>,
    /// The Microkit SDK
    #[arg(long, value_name = "PATH", requires = "replay")]
    sdk: Option<PathBuf>,
}

impl ProveArgs {
    pub fn options(self) -> Options {
        let FileArgs { state, include, define } = self.c;
        let ReplayArgs { replay, target, board, config, sdk } = self.replay;
        let (target, config) = (target.map(Into::into), config.map(Into::into));
        Options {
            file: self.file.map(|path| CFile { path, state, include, define }),
            choice: self.project.choice(),
            properties: self.property,
            list: self.list,
            emit: <[PathBuf; 2]>::try_from(self.emit).ok().map(Into::into),
            timeout: Duration::from_secs(self.timeout.into()),
            resource_limit: self.resource_limit,
            solver: self.solver,
            strict: self.strict.strict,
            assume: self.threads.assume,
            deny_assumed: self.threads.deny_assumed,
            replay: replay.then(|| Destination {
                target,
                boards: Vec::from_iter(board),
                config,
                sdk,
            }),
        }
    }
}
