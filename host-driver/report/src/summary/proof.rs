//! What a proof decided.

use serde::{Deserialize, Serialize};

/// One proof, of a project or of a C file.
#[derive(Default, Serialize, Deserialize)]
pub struct Proof {
    /// The system's name, or the C file's path with its `-D` flags.
    pub of: String,
    /// Whether it is of one annotated C file, with no model.
    pub is_of_file: bool,
    /// The properties that `--property` named. With none, all were tried.
    pub properties: Vec<String>,
    /// The conditions, with those of one group together.
    pub conditions: Vec<Condition>,
    /// Whether each thread meets its contract.
    pub threads: Vec<ThreadProof>,
    /// What the proof rests on, a sentence each.
    pub trusted: Vec<String>,
}

impl Proof {
    /// What tells it from other proofs, such as "proof of Safe in Pump".
    pub fn title(&self) -> String {
        match self.properties.join(", ") {
            all if all.is_empty() => format!("proof of {}", self.of),
            all => format!("proof of {all} in {}", self.of),
        }
    }
}

/// One thing that a proof had to show.
#[derive(Serialize, Deserialize)]
pub struct Condition {
    /// Its property, composition, thread or function.
    pub group: String,
    /// What it asks. That of a condition of C starts with its file and line.
    pub title: String,
    /// What came of it.
    pub outcome: Decision,
    /// Why it is not proved, with the counterexample if there is one.
    pub explanation: Vec<String>,
    /// How long it took to decide. The conditions of one C thread or file are decided together, and
    /// share its time equally.
    pub seconds: f64,
}

impl Condition {
    /// Whether it holds.
    pub fn is_proved(&self) -> bool {
        self.outcome == Decision::Proved
    }
}

/// What came of a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    /// It holds.
    Proved,
    /// It does not hold.
    Refuted,
    /// It fails from a state that no run was found to reach.
    Unproved,
    /// Its premises contradict each other.
    Vacuous,
    /// The solver could not tell.
    Undecided,
}

impl Decision {
    /// The word that starts its line, unless it is proved.
    pub fn fault(self) -> Option<&'static str> {
        match self {
            Self::Proved => None,
            Self::Refuted => Some("FAIL"),
            Self::Unproved => Some("UNPROVED"),
            Self::Vacuous => Some("VACUOUS"),
            Self::Undecided => Some("UNKNOWN"),
        }
    }

    /// Its name in a sentence.
    pub fn word(self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Refuted => "refuted",
            Self::Unproved => "unproved",
            Self::Vacuous => "vacuous",
            Self::Undecided => "undecided",
        }
    }
}

/// Whether one thread's code meets its contract.
#[derive(Serialize, Deserialize)]
pub struct ThreadProof {
    /// The thread's name.
    pub name: String,
    /// Such as "proved, by 12 conditions" or "assumed: it is Rust".
    pub conformance: String,
}
