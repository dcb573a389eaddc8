//! `cargo xtask test`: everything that CI checks.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{lint, packages};

pub fn run(sh: &Shell) -> Result<()> {
    packages::ensure(sh, packages::ALL)?;
    packages::ensure(sh, &[packages::XMLLINT, packages::U_BOOT])?;
    // Ubuntu has it only as a snap, which a container cannot run. Its test then says that it is skipped.
    if let Err(error) = packages::ensure(sh, &[packages::CHROMIUM]) {
        eprintln!("warning: {error:#}");
    }
    cmd!(sh, "cargo run --bin hyperstep -- setup").run()?;
    lint::run(sh)?;

    // A test that lacks something, such as an SDK, says "skipped" straight on standard error.
    // `cargo test` lets that through, where a runner that captures whole processes would hide it.
    cmd!(sh, "cargo test --workspace --no-fail-fast").run()?;
    Ok(())
}
