//! The pinned linters from PyPI, in a virtual environment that `cargo clean` removes.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::packages;

const REQUIREMENTS: &str = "xtask/requirements.txt";

/// A virtual environment that holds everything in `requirements.txt`.
pub struct Venv {
    root: PathBuf,
}

impl Venv {
    /// Builds the environment, unless it was built from the same requirements already.
    pub fn ensure(sh: &Shell) -> Result<Self> {
        let venv = Self { root: sh.current_dir().join("target/linters") };

        // The stamp is written last, so an interrupted install is started again. It holds the
        // path too, because a virtual environment stops working when it is moved.
        let stamp = venv.root.join("stamp");
        let wanted = format!("{}\n{}", venv.root.display(), sh.read_file(REQUIREMENTS)?);
        if !sh.read_file(&stamp).is_ok_and(|found| found == wanted) {
            venv.install(sh).context("cannot install the linters")?;
            sh.write_file(stamp, wanted)?;
        }
        Ok(venv)
    }

    /// The path of one of the environment's programs.
    pub fn tool(&self, name: &str) -> PathBuf {
        self.root.join("bin").join(name)
    }

    fn install(&self, sh: &Shell) -> Result<()> {
        packages::ensure(sh, &[packages::PYTHON])?;
        let (root, pip) = (&self.root, self.tool("pip"));
        cmd!(sh, "python3 -m venv --clear {root}").run()?;
        cmd!(sh, "{pip} install --quiet --disable-pip-version-check -r {REQUIREMENTS}").run()?;
        Ok(())
    }
}
