//! Developer commands, run as `cargo xtask`.
//!
//! Each one installs what it lacks, so a fresh checkout needs only Rust.

mod bench;
mod demo;
mod dist;
mod example;
mod layers;
mod lint;
mod mutants;
mod packages;
mod release;
mod sdk;
mod test;
mod toolchain;
mod venv;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use xshell::Shell;

/// Hyperstep's developer commands. Each installs what it lacks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Time the release binary against its goals
    Bench(bench::BenchArgs),
    /// Run the example's tests under QEMU
    Demo,
    /// Pack the release binaries into a tarball in target/dist
    Dist,
    /// Check the formatting and lints of all Rust, Python and C, and Rust's documentation
    Lint,
    /// Seed bugs into the example, and count those that `fuzz` finds
    Mutants {
        /// The seed of every search
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
    /// Run the linters, then every test, and say what was skipped and whether seL4 was booted
    Test,
}

fn main() -> ExitCode {
    match run(Task::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // With `RUST_BACKTRACE` set, returning the error would bury the failing tool's output.
            eprintln!("error: {error}");
            for cause in error.chain().skip(1) {
                eprintln!("cause: {cause}");
            }
            ExitCode::FAILURE
        }
    }
}

fn run(task: Task) -> Result<()> {
    // Cargo runs an alias from wherever the user stands, and every path here is from the root.
    let sh = Shell::new()?;
    sh.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(""));

    match task {
        Task::Bench(bench) => bench::run(&sh, &bench),
        Task::Demo => demo::run(&sh),
        Task::Dist => dist::run(&sh),
        Task::Lint => lint::run(&sh),
        Task::Mutants { seed } => mutants::run(&sh, seed),
        Task::Test => test::run(&sh),
    }
}
