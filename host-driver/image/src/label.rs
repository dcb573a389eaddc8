//! The label that an image carries, so that it can be run without its project.

use hyperstep_support::Printer;
use hyperstep_verdict::Caveat;
use miette::{IntoDiagnostic, Result};
use serde::{Deserialize, Serialize};

use crate::allow::Allowable;
use crate::parameter_area::ParameterArea;
use crate::seed::SavedSeeds;
use crate::target::Platform;

/// The version of the label's format. Raise it when an older image would be judged less strictly
/// than a new one.
pub const LABEL_VERSION: u32 = 3;

/// The facts about an image that a run of it needs.
#[derive(Clone, Serialize, Deserialize)]
pub struct Label {
    /// The version of this format.
    pub version: u32,
    /// What the image is for.
    pub platform: Platform,
    /// The name of the executable that holds each unit, by its number.
    pub units: Vec<String>,
    /// Each thread's budgets, by its index.
    pub threads: Vec<Budget>,
    /// The faults that the project's manifest lets pass.
    pub allowed: Vec<Allowable>,
    /// The caveats that apply to every run of the image.
    pub caveats: Vec<Caveat>,
    /// The seeds that are committed beside its tests.
    pub seeds: SavedSeeds,
    /// The user's own ELFs, if the image holds them as they ship.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub programs: Vec<Program>,
}

/// An ELF that the user's own build made.
#[derive(Clone, Serialize, Deserialize)]
pub struct Program {
    /// The domain that runs it.
    pub domain: String,
    /// Its path, as it is shown to the user.
    pub file: String,
    /// The hash of the whole file.
    pub sha256: String,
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

impl Platform {
    /// Tells the user where an image runs, and which of their own ELFs it holds.
    pub fn announce(&self, place: &str, programs: &[Program], printer: &Printer) {
        let shipped = if programs.is_empty() { "" } else { ", with the shipped binaries:" };
        printer.status("Target", self.describe(place) + shipped);
        for Program { file, sha256, .. } in programs {
            printer.status("SHA-256", format_args!("{sha256} {file}"));
        }
    }
}

impl Label {
    /// The C source that defines the parameter area, with this label in it.
    pub(crate) fn source(&self) -> Result<String> {
        ParameterArea::source(&serde_json::to_vec(self).into_diagnostic()?)
    }
}
