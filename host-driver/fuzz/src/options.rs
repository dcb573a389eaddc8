//! What to search, and how.

use hyperstep_lab::Destination;
use hyperstep_project::Choice;
use hyperstep_runner::coverage::CoverageGoal;

/// The options of one search.
pub struct Options {
    /// The model, the root and the tree.
    pub choice: Choice,
    /// Where to search and to confirm. With no target, the search is on `host`.
    pub destination: Destination,
    /// For how many seconds to search.
    pub time: u32,
    /// The seed of an earlier search, to repeat it.
    pub seed: Option<u64>,
    /// The one thread to drive and to judge.
    pub thread: Option<String>,
    /// Further ports to drive.
    pub drive: Vec<String>,
    /// Ports, stand-ins or regions not to drive.
    pub leave: Vec<String>,
    /// Whether to play a Microkit system's devices too.
    pub interrupts: bool,
    /// Whether the input is plainly random, with no guidance.
    pub random: bool,
    /// Whether to print a finding's test without running it.
    pub no_confirm: bool,
    /// Whether a caveat fails the search.
    pub strict: bool,
    /// How much of the contracts a search that finds nothing must have exercised.
    pub coverage: CoverageGoal,
}
