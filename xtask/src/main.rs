//! Developer commands, run as `cargo xtask`.
//!
//! Each one installs what it lacks, so a fresh checkout needs only Rust.

mod demo;
mod lint;
mod packages;
mod test;
mod toolchain;
mod venv;

use std::path::Path;

use anyhow::Result;
use clap::Parser;
use xshell::Shell;

/// Hyperstep's developer commands. Each installs what it lacks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run the example's tests under QEMU
    Demo,
    /// Check the formatting and lints of all Rust, Python and C
    Lint,
    /// Run the linters, then every test
    Test,
}

fn main() -> Result<()> {
    let task = Task::parse();

    // Cargo runs an alias from wherever the user stands, and every path here is from the root.
    let sh = Shell::new()?;
    sh.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(""));

    match task {
        Task::Demo => demo::run(&sh),
        Task::Lint => lint::run(&sh),
        Task::Test => test::run(&sh),
    }
}
