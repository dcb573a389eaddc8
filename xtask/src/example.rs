//! The example project.

use std::path::Path;

use anyhow::Result;
use xshell::{Shell, cmd};

/// Copies its model and its code into a folder, and nothing that was built.
pub fn copy(sh: &Shell, folder: &Path) -> Result<()> {
    sh.create_dir(folder)?;
    Ok(cmd!(sh, "cp -R examples/infusion/hamr examples/infusion/sysml {folder}").quiet().run()?)
}
