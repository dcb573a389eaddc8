//! `cargo xtask bench`: the release binary against its goals for speed.
//!
//! Each figure is measured in turn with its baseline, so that a change in the machine's load meets both.

mod baseline;
mod example;
mod growth;
mod prove;
mod shipped;
mod table;
mod timing;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use table::Table;
use xshell::{Shell, cmd};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Group {
    /// Checked dispatches a second
    Dispatch,
    /// A run with nothing to build
    Rerun,
    /// Notifications, dispatches, resets and a rerun, on a system's own ELFs
    Shipped,
    /// From an edit to the verdict, and a new project's first run
    Build,
    /// One QEMU against two
    Jobs,
    /// The driver's memory over a long log
    Memory,
    /// More threads, more tests and larger messages
    Growth,
    /// The proof of HAMR's Isolette
    Prove,
}

#[derive(Args)]
pub struct BenchArgs {
    /// What to measure [default: all]
    groups: Vec<Group>,
    /// How many times to measure each figure
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
    /// Time this binary, and build none
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// The folder of the Isolette's .sysml files, from the repository's root
    #[arg(long, value_name = "DIR", default_value = "../shared/models/isolette")]
    isolette: PathBuf,
}

/// What every benchmark needs.
struct Bench<'a> {
    sh: &'a Shell,
    binary: PathBuf,
    scratch: &'a Path,
    rounds: u8,
}

impl Bench<'_> {
    fn hyperstep(&self, project: &Path, args: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command.arg("-C").arg(project).args(args);
        command.env_remove("GUMBO_CHECKS").env_remove("SYSVERIF_CHECKS");
        command
    }
}

pub fn run(sh: &Shell, args: &BenchArgs) -> Result<()> {
    let folder = sh.create_temp_dir()?;
    let built = || crate::release::install(sh, folder.path());
    let binary = args.binary.as_ref().map_or_else(built, |it| Ok(std::path::absolute(it)?))?;
    cmd!(sh, "{binary} setup").run()?;
    let bench = Bench { sh, binary, scratch: folder.path(), rounds: args.rounds };
    let mut table = Table::new(args.rounds)?;
    for group in Group::value_variants() {
        match group {
            _ if !args.groups.is_empty() && !args.groups.contains(group) => {}
            Group::Dispatch => bench.dispatch(&mut table)?,
            Group::Rerun => bench.rerun(&mut table)?,
            Group::Shipped => bench.shipped(&mut table)?,
            Group::Build => bench.build(&mut table)?,
            Group::Jobs => bench.jobs(&mut table)?,
            Group::Memory => bench.memory(&mut table)?,
            Group::Growth => bench.growth(&mut table)?,
            Group::Prove => bench.prove(&mut table, &sh.current_dir().join(&args.isolette))?,
        }
    }
    ensure!(table.missed == 0, "goals missed: {}", table.missed);
    Ok(())
}
