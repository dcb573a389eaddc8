//! The parts of the Rust toolchain that linting needs, and a minimal install leaves out.

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::packages::succeeds;

/// What the target crates are compiled for.
pub const TARGET: &str = "aarch64-unknown-none";

/// Adds what is missing. It asks the tools and not rustup, so that a complete toolchain from
/// anywhere else will do.
pub fn ensure(sh: &Shell) -> Result<()> {
    for (component, subcommand) in [("rustfmt", "fmt"), ("clippy", "clippy")] {
        if !succeeds(cmd!(sh, "cargo {subcommand} --version")) {
            cmd!(sh, "rustup component add {component}")
                .run()
                .with_context(|| format!("install {component}, then try again"))?;
        }
    }

    let libraries = cmd!(sh, "rustc --print target-libdir --target {TARGET}").read()?;
    if !sh.path_exists(libraries) {
        cmd!(sh, "rustup target add {TARGET}")
            .run()
            .with_context(|| format!("install Rust's {TARGET} target, then try again"))?;
    }
    Ok(())
}
