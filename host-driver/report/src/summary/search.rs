//! What a search did, and what it found.

use hyperstep_runner::Record;
use hyperstep_runner::coverage::Clause;
use serde::{Deserialize, Serialize};

use super::{Conclusion, TestEntry, tally};

/// One search.
#[derive(Serialize, Deserialize)]
pub struct Search {
    /// Its `--seed`. It is text, since not every reader of JSON keeps 64 bits.
    pub seed: String,
    /// The one thread that it drove and judged, if `--thread` named one.
    pub thread: Option<String>,
    /// The ports, stand-ins, regions and devices that it drove.
    pub driven: Vec<String>,
    /// Whether its input was plainly random, with no guidance.
    pub is_random: bool,
    /// How much it explored, in words.
    pub explored: String,
    /// How long it took, without its builds and the confirmation.
    pub seconds: f64,
    /// How it ended.
    pub status: Conclusion,
    /// Its last line.
    pub message: String,
    /// The failure that it found.
    pub finding: Option<Discovery>,
}

/// A failure that a search found.
#[derive(Serialize, Deserialize)]
pub struct Discovery {
    /// The Rust function that repeats it.
    pub function: String,
    /// Where that function failed in the same way, if it did.
    pub confirmed_on: Option<String>,
    /// The failure, as that of a test. It has a timeline only if it was confirmed.
    pub test: TestEntry,
}

impl Search {
    /// What tells it from other searches, such as "search of pump with --seed 7".
    pub fn title(&self) -> String {
        let of = self.thread.as_ref().map(|thread| format!(" of {thread}")).unwrap_or_default();
        format!("search{of} with --seed {}", self.seed)
    }

    /// Whether it would report a violation of this clause. With `--thread`, another thread's failure
    /// only discards the run.
    pub(crate) fn judges(&self, clause: &Clause) -> bool {
        self.thread.as_ref().is_none_or(|it| *it == clause.owner && clause.kind != "invariant")
    }
}

impl Discovery {
    /// The failure that `record` shows, under the name of the `function` that repeats it.
    pub fn new(
        name: String,
        function: String,
        record: &Record,
        confirmed_on: Option<String>,
    ) -> Self {
        Self { function, confirmed_on, test: tally::failure(name, record) }
    }
}
