//! What is known of each clause: whether it was tested, fuzzed, proved or assumed.

use hyperstep_runner::coverage::Clause;
use serde::{Deserialize, Serialize};

/// What is known of one clause. `docs/ci.md` defines each word.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    /// Such as `guarantee` or `invariant`.
    pub kind: String,
    /// Its thread, type or property.
    pub owner: String,
    /// Its name in the model.
    pub name: String,
    /// The file that has it.
    pub file: String,
    /// The line on which it starts.
    pub line: u32,
    /// Whether a run of tests that can be trusted exercised it, and it held.
    pub tested: bool,
    /// Whether a search that can be trusted exercised it, and was judging its owner.
    pub fuzzed: bool,
    /// What a proof says of it, if any does.
    pub proof: Option<Standing>,
}

impl Evidence {
    /// That of a clause of which nothing is known.
    pub(crate) fn none(clause: &Clause) -> Self {
        Self {
            kind: clause.kind.clone(),
            owner: clause.owner.clone(),
            name: clause.name.clone(),
            file: clause.file.clone(),
            line: clause.line,
            tested: false,
            fuzzed: false,
            proof: None,
        }
    }
}

/// What a proof says of a clause. Of two proofs' words, the later one here stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// The proof takes it on trust.
    Assumed,
    /// Every condition that it needs was proved.
    Proved,
    /// A condition that it needs was tried, and was refuted or left open.
    Unproved,
}
