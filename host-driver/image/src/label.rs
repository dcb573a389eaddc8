//! What an image says of itself, so that a run of it needs no project.

use std::path::PathBuf;

use hyperstep_support::files::About;
use hyperstep_verdict::Caveat;
use miette::Result;
use serde::{Deserialize, Serialize};

use crate::allow::Allowable;
use crate::parameter_area::ParameterArea;
use crate::seed::SavedSeeds;
use crate::target::Platform;

/// Raised when an older image would be judged less strictly than a new one.
pub const LABEL_VERSION: u32 = 2;

/// What an image says of itself.
#[derive(Clone, Serialize, Deserialize)]
pub struct Label {
    /// The version of this format.
    pub version: u32,
    /// What the image is for.
    pub platform: Platform,
    /// Where the project lay. With `cache`, it tells the user's lines from others.
    pub root: PathBuf,
    /// Where Hyperstep's cache lay.
    pub cache: PathBuf,
    /// The name of the executable that holds each unit, by its number.
    pub units: Vec<String>,
    /// Each thread's budgets, by its index.
    pub threads: Vec<Budget>,
    /// The faults that the project's manifest lets pass.
    pub allowed: Vec<Allowable>,
    /// What no run of it checks.
    pub caveats: Vec<Caveat>,
    /// The seeds that are committed beside its tests.
    pub seeds: SavedSeeds,
}

/// What the model allows a thread.
#[derive(Clone, Serialize, Deserialize)]
pub struct Budget {
    /// The thread's name.
    pub name: String,
    /// How long one dispatch may take.
    pub nanos: Option<u64>,
    /// The size of the stack that it ships with.
    pub stack_bytes: Option<u64>,
}

impl Label {
    /// The C file that puts it into an image.
    pub(crate) fn source(&self) -> Result<String> {
        ParameterArea::source(&serde_json::to_vec(self).about("label the image of", &self.root)?)
    }
}
