//! A user's project: its system, its threads' code and its tests.
//!
//! ```text
//! Site ─────────▶ Design ──────────▶ Project
//! a folder, with  one root system,   with each thread's code
//! its manifest    with its tree      and the tests
//! ```

mod code;
mod design;
mod drift;
mod idle;
mod manifest;
mod rust;
mod schedule;
mod site;
mod tokens;
mod tree;
mod unbuilt;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use design::Design;
use hyperstep_meta::RustThread;
use hyperstep_model::{FunctionId, System, ThreadId};
use hyperstep_verdict::{Caveat, CaveatKind};
use miette::{Result, bail};
pub use rust::{Crate, Crates, Dependency, Origin};
pub use site::Site;

use crate::allow::Allowable;
use crate::files;
use crate::output::status;

pub struct Project {
    /// Its folder. Like every path here, it is absolute.
    pub root: PathBuf,
    /// Its system, with the schedule that the user ships.
    pub system: System,
    /// Each thread's code, in the system's order.
    pub threads: Vec<Code>,
    pub crates: Crates,
    /// Where each `@spec` function that has an executable form has it.
    pub executable: BTreeMap<FunctionId, Home>,
    /// The file of its tests, unless it has none.
    pub tests: Option<PathBuf>,
    /// The files whose tests must all be in its image.
    pub test_files: Vec<PathBuf>,
    /// Whether it is built for `hyperstep fuzz`, which has a folder of its own.
    pub is_searched: bool,
    /// The faults that its manifest lets pass.
    pub allowed: Vec<Allowable>,
    /// What no run of it checks.
    pub caveats: Vec<Caveat>,
}

pub enum Code {
    Rust(RustThread, Crate),
    C(CThread),
}

/// A thread in C. A stand-in is one with no sources.
pub struct CThread {
    /// The name that its code has for it.
    pub name: String,
    pub sources: Vec<PathBuf>,
    pub include_folders: Vec<PathBuf>,
}

/// The crate that has a function.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Home {
    Thread(ThreadId),
    Crate(PathBuf),
}

impl Project {
    /// Finds the code of the site's design, and says what was chosen. `tests` replaces its own.
    pub fn open(site: &Site, tests: Option<&Path>) -> Result<Self> {
        let design = Design::choose(site)?;
        design.announce(site);
        let named = tests.or(site.manifest.tests.as_deref());
        let tests = match named {
            Some(file) if !file.is_file() => {
                crate::watch::note_file(file);
                bail!("the tests file {} does not exist", file.display())
            }
            Some(file) => Some(files::canonical_input(file)?),
            None => design.tests(site),
        };
        match &tests {
            Some(file) => status("Tests", site.relative(file).display()),
            None => status("Tests", "the built-in smoke tests, since the project has no tests.rs"),
        }
        let tree = design.tree.as_ref();
        let found = idle::test_files(site, tree, tests.as_deref(), named.is_some())?;
        let mut project = Self { test_files: found.required, ..code::gather(site, design, tests)? };
        project.caveats.extend(found.caveats);
        if project.tests.is_none() {
            let what = "the project has no tests, so only the built-in smoke tests ran";
            project.caveats.push(Caveat::new(CaveatKind::SmokeTests, what));
        }
        Ok(project)
    }

    /// As [`open`](Self::open), for a tool that writes its own tests.
    pub fn without_tests(site: &Site) -> Result<Self> {
        let design = Design::choose(site)?;
        design.announce(site);
        Self::of(site, design)
    }

    /// The same, for a design that has been announced.
    pub fn of(site: &Site, design: Design) -> Result<Self> {
        code::gather(site, design, None)
    }

    /// Where builds, logs and failing seeds go.
    pub fn output(&self) -> PathBuf {
        self.root.join(if self.is_searched { "target/hyperstep/fuzz" } else { "target/hyperstep" })
    }

    /// A path as it is shown to the user.
    pub fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }
}

impl Code {
    pub fn is_stand_in(&self) -> bool {
        matches!(self, Self::C(thread) if thread.sources.is_empty())
    }
}
