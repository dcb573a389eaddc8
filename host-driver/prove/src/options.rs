//! What to prove, and how.

use std::path::PathBuf;
use std::time::Duration;

use hyperstep_lab::Destination;
use hyperstep_project::Choice;

/// The options of one proof.
pub struct Options {
    /// An annotated C file to prove, in place of the project.
    pub file: Option<CFile>,
    /// The model, the root and the tree.
    pub choice: Choice,
    /// The properties to prove. With none, all are.
    pub properties: Vec<String>,
    /// Whether to list the conditions, and prove none.
    pub list: bool,
    /// The format in which to write the conditions, and the folder. None is then proved.
    pub emit: Option<(PathBuf, PathBuf)>,
    /// The time for each question to the solver.
    pub timeout: Duration,
    /// The most of Z3's count of resources that each question may take.
    pub resource_limit: Option<u32>,
    /// The Z3 to run, in place of the usual one.
    pub solver: Option<PathBuf>,
    /// Whether a caveat fails the proof.
    pub strict: bool,
    /// The threads that are assumed to meet their contracts, and whose code is not read.
    pub assume: Vec<String>,
    /// Whether any other C thread that can only be assumed fails the proof.
    pub deny_assumed: bool,
    /// Where to try each counterexample on the real code, if anywhere.
    pub replay: Option<Destination>,
}

impl Options {
    /// Whether the conditions or a state are only to be shown or written.
    pub(crate) fn proves_nothing(&self) -> bool {
        self.list || self.emit.is_some() || self.file.as_ref().is_some_and(|it| it.state.is_some())
    }
}

/// A C file with annotations.
pub struct CFile {
    /// Where it is.
    pub path: PathBuf,
    /// The line at which to show the symbolic state. Nothing is then proved.
    pub state: Option<u32>,
    /// Further folders of headers.
    pub include: Vec<PathBuf>,
    /// Macros, each as `NAME` or `NAME=VALUE`.
    pub define: Vec<String>,
}
