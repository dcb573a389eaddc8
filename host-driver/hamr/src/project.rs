//! A design with each thread's code, and the tests.

mod code;
mod unbuilt;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use hyperstep_glue::RustThread;
use hyperstep_image::Allowable;
use hyperstep_model::{FunctionId, System, ThreadId};
use hyperstep_project::{Generated, ProjectDir, TestFiles};
use hyperstep_support::files;
use hyperstep_verdict::{Caveat, CaveatKind};
use miette::Result;

use crate::crates::{Crate, Crates};
use crate::design::Design;
use crate::tree::Tree;

/// All that goes into an image.
pub struct Project {
    /// Its folder. Like every path here, it is absolute.
    pub root: PathBuf,
    /// Its system, with the schedule that the user ships.
    pub system: System,
    /// Each thread's code, in the system's order.
    pub threads: Vec<Code>,
    pub(crate) tree: Option<Tree>,
    pub(crate) crates: Crates,
    /// The crate that holds the executable form of each `@spec` function that has one.
    pub(crate) executable: BTreeMap<FunctionId, SpecCrate>,
    /// The file of its tests, unless it has none.
    pub tests: Option<PathBuf>,
    /// The files whose tests must all be in its image.
    pub test_files: TestFiles,
    /// Whether it is built for `hyperstep fuzz`, which has an output folder of its own.
    pub is_for_fuzzing: bool,
    /// The faults that its manifest lets pass.
    pub(crate) allowed: Vec<Allowable>,
    /// The user's files that ship but are in no test image, grouped by thread.
    pub(crate) unbuilt: Vec<Vec<PathBuf>>,
    /// The caveats that apply to every run of the project.
    pub caveats: Vec<Caveat>,
}

/// One thread's code.
pub enum Code {
    /// Its Rust, with the crate that says what that depends on.
    Rust(RustThread, Crate),
    /// Its C.
    C(CThread),
}

/// A thread in C. A stand-in is one with no sources.
pub struct CThread {
    /// The thread's name in its code, which may differ from the model's.
    pub name: String,
    /// Its `.c` files.
    pub sources: Vec<PathBuf>,
    /// The folders of its headers.
    pub include_folders: Vec<PathBuf>,
}

/// The crate that holds the executable form of a `@spec` function.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum SpecCrate {
    Thread(ThreadId),
    Crate(PathBuf),
}

impl Project {
    /// Finds the code of a design, for a tool that writes its own tests.
    pub(crate) fn of(dir: &ProjectDir, design: Design) -> Result<Self> {
        code::gather(dir, design, None)
    }

    /// Finds the code of a design, and the files whose tests must be in the image. Unless the user
    /// has named `tests`, that is every file of the project that has system tests.
    pub(crate) fn with_tests(
        dir: &ProjectDir,
        design: Design,
        tests: Option<PathBuf>,
        is_named: bool,
    ) -> Result<Self> {
        let generated = design.tree.as_ref().map(|tree| Generated {
            tree: tree.folder.clone(),
            harness: tree.crate_of("test_controller"),
        });
        let test_files = TestFiles::find(dir, generated.as_ref(), tests.as_deref(), is_named)?;
        let mut project = Self { test_files, ..code::gather(dir, design, tests)? };
        project.caveats.extend(project.test_files.caveats.clone());
        if project.tests.is_none() {
            let what = "the project has no tests, so only the built-in smoke tests ran";
            project.caveats.push(Caveat::new(CaveatKind::SmokeTests, what));
        }
        Ok(project)
    }

    /// The crate of each Rust thread.
    pub(crate) fn thread_crates(&self) -> impl Iterator<Item = &Crate> {
        self.threads.iter().filter_map(|code| match code {
            Code::Rust(_, found) => Some(found),
            Code::C(_) => None,
        })
    }

    /// The text of each Rust file of the threads and of the user's crates that they use.
    pub fn rust_sources(&self) -> Result<Vec<String>> {
        let threads = self.thread_crates().map(|it| &*it.root);
        let libraries = self.crates.local.values().filter_map(|it| it.root.parent());
        let mut paths = BTreeSet::new();
        for root in threads.chain(libraries) {
            paths.extend(if root.is_dir() { files::find(root, "rs")? } else { vec![root.into()] });
        }
        paths.iter().map(|path| Ok(String::from_utf8_lossy(&files::read(path)?).into())).collect()
    }

    /// Where builds, logs and failing seeds go.
    pub fn output(&self) -> PathBuf {
        self.root.join(if self.is_for_fuzzing {
            "target/hyperstep/fuzz"
        } else {
            "target/hyperstep"
        })
    }

    /// A path as it is shown to the user.
    pub fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }
}

impl Code {
    /// Whether it has no code, so that only the tests drive its outputs.
    pub fn is_stand_in(&self) -> bool {
        matches!(self, Self::C(thread) if thread.sources.is_empty())
    }
}
