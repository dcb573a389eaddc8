//! What a search did, and what it found.

use serde::{Deserialize, Serialize};

use super::{Conclusion, TestEntry};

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
