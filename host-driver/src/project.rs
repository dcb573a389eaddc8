//! A user's project: its system, its threads' code and its tests.

mod discover;
mod rust;
mod schedule;
mod tokens;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hyperstep_meta::RustThread;
use hyperstep_model::{FunctionId, System, ThreadId};
pub use rust::{Crate, Dependency};

pub struct Project {
    /// Its folder. Like every path here, it is absolute.
    pub root: PathBuf,
    /// Its system, with the schedule that the user ships.
    pub system: System,
    /// Each thread's code, in the system's order.
    pub threads: Vec<Code>,
    /// The user's crates that threads or contracts depend on, by their folders.
    pub crates: BTreeMap<PathBuf, Crate>,
    /// Where each `@spec` function that has an executable form has it.
    pub executable: BTreeMap<FunctionId, Home>,
    /// The file of its tests, unless it has none.
    pub tests: Option<PathBuf>,
}

pub enum Code {
    Rust(RustThread, Crate),
    C { sources: Vec<PathBuf>, include_folders: Vec<PathBuf> },
}

/// The crate that has a function.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Home {
    Thread(ThreadId),
    Crate(PathBuf),
}

impl Project {
    /// Where builds, logs and failing seeds go.
    pub fn output(&self) -> PathBuf {
        self.root.join("target/hyperstep")
    }

    /// A path as it is shown to the user.
    pub fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }
}
