//! The Rust compiler that builds use.

use std::env;
use std::path::{Path, PathBuf};

use hyperstep_support::cache::Cache;
use hyperstep_support::tool::{self, RUSTC};
use miette::Result;

/// The `rustc` on the `PATH`. It is run in the cache folder, so that no project's toolchain file or
/// Cargo configuration applies.
pub struct Rustc {
    /// What `rustc -vV` says.
    pub version: String,
    folder: PathBuf,
}

fn ask(folder: &Path, question: &str) -> Result<String> {
    Ok(tool::run(RUSTC.command()?.arg(question).current_dir(folder), "running rustc")?.stdout)
}

impl Rustc {
    /// Finds `rustc`, and asks it for its version.
    pub fn find(cache: &Cache) -> Result<Self> {
        Ok(Self { version: ask(cache.folder(), "-vV")?, folder: cache.folder().to_owned() })
    }

    /// The triple of this machine.
    pub fn host(&self) -> &str {
        self.fact("host: ")
    }

    /// The commit that it was built from.
    pub(crate) fn commit(&self) -> &str {
        self.fact("commit-hash: ")
    }

    /// The rest of the line of its version that starts in this way.
    pub(crate) fn fact(&self, start: &str) -> &str {
        self.version.lines().find_map(|line| line.strip_prefix(start)).unwrap_or_default()
    }

    /// The compiler's sysroot, or an empty path if the compiler fails to print it.
    pub(crate) fn sysroot(&self) -> PathBuf {
        ask(&self.folder, "--print=sysroot").unwrap_or_default().trim_end().into()
    }

    /// Whether the standard library of that target is installed.
    pub fn has_target(&self, triple: &str) -> bool {
        self.sysroot().join("lib/rustlib").join(triple).join("lib").is_dir()
    }

    /// Every file from which Cargo may take its configuration.
    pub(crate) fn cargo_configuration(&self) -> Vec<PathBuf> {
        let home = env::var_os("CARGO_HOME").map(PathBuf::from);
        let home = home.or(dirs::home_dir().map(|it| it.join(".cargo")));
        let folders = self.folder.ancestors().map(|it| it.join(".cargo")).chain(home);
        folders.flat_map(|it| ["config.toml", "config"].map(|name| it.join(name))).collect()
    }
}
