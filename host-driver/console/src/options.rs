//! What to step, and how.

use std::path::PathBuf;

use hyperstep_lab::Destination;
use hyperstep_project::Choice;

/// What to step, and where.
pub struct Options {
    /// The model, the root and the tree.
    pub choice: Choice,
    /// Where it runs.
    pub destination: Destination,
    /// The tests to build, in place of the project's own. None of them runs.
    pub tests: Option<PathBuf>,
    /// The seconds that one command may take.
    pub timeout: u64,
    /// Whether a caveat fails the session.
    pub strict: bool,
}
