//! The release binaries.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

/// Builds them into `bin/` of a folder, and returns the path of `hyperstep`.
pub fn install(sh: &Shell, folder: &Path) -> Result<PathBuf> {
    // Cargo knows where the binaries are, wherever the user keeps their target folder.
    cmd!(sh, "cargo install --locked --no-track --force --path host-driver --root {folder}")
        .run()?;
    Ok(folder.join("bin/hyperstep"))
}
