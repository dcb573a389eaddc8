//! What a proof is given, and what comes of it.

use std::collections::BTreeSet;
use std::path::Path;

use hyperstep_prover::{Limits, solver};

use crate::source::{Place, Refusal};
use crate::thread::Trace;

/// How to prove.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The Z3 to run.
    pub solver: &'a Path,
    /// How long each question, function and thread may take.
    pub limits: &'a Limits,
    /// Whether to give every condition in full, and decide none.
    pub list_only: bool,
}

/// What stops a whole proof.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The prover does not accept the code.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The solver did not work.
    #[error(transparent)]
    Solver(#[from] solver::Error),
}

/// What came of one condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It was not decided, since it was only to be listed.
    Listed,
    /// It holds.
    Proved,
    /// It does not hold.
    Refuted,
    /// It fails from a state of a thread that no run was found to reach.
    Unproved,
    /// Its premises contradict each other.
    Vacuous,
    /// The solver could not tell.
    Unknown,
}

/// One condition.
#[derive(Clone, Debug)]
pub struct Finding {
    /// Its function, lemma or thread.
    pub group: String,
    /// Its line.
    pub place: Place,
    /// What it asks.
    pub title: String,
    /// What came of it.
    pub outcome: Outcome,
    /// Its entailment and the reason, unless it was proved.
    pub lines: Vec<String>,
    /// The run of a thread that refutes it.
    pub trace: Option<Trace>,
}

impl Finding {
    /// The finding for C that is seen to be wrong without being run.
    pub fn wrong(group: &str, refusal: Refusal) -> Self {
        Self {
            group: group.to_owned(),
            place: refusal.place,
            title: format!("the C is wrong: {}", refusal.why),
            outcome: Outcome::Refuted,
            lines: Vec::new(),
            trace: None,
        }
    }
}

impl Report {
    /// Whether any condition was tried and not proved.
    pub fn has_fault(&self) -> bool {
        self.findings.iter().any(|it| !matches!(it.outcome, Outcome::Proved | Outcome::Listed))
    }
}

/// Something that a proof rests on and does not show, as a sentence with its place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// An axiom, or the contract of a function with no body.
    Assumed(String),
    /// A question that is left open, such as whether a loop ends.
    Undecided(String),
}

/// The result of a proof.
#[derive(Debug, Default)]
pub struct Report {
    /// The conditions, with those of one group together.
    pub findings: Vec<Finding>,
    /// The functions that are outside the supported C.
    pub refusals: Vec<(String, Refusal)>,
    /// What the proof rests on, beside its tools.
    pub gaps: BTreeSet<Gap>,
}
