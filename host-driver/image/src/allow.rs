//! The faults that the manifest's `allow` turns into caveats.

use std::fmt::{self, Display};

use hyperstep_verdict::{Caveat, CaveatKind};
use serde::{Deserialize, Serialize};

/// A fault that a project may decide to live with.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Allowable {
    /// A thread outgrows the stack that it ships with.
    Stack,
    /// The model and the generated tree differ.
    Drift,
    /// A value breaks an invariant of its type.
    Invariants,
    /// On hardware, a dispatch takes longer than its thread's `Compute_Execution_Time`.
    Budgets,
}

impl Allowable {
    /// The end of the fault's message, which says how to allow the fault.
    pub fn advice(self) -> String {
        format!("to pass with a caveat instead, add `allow = [\"{self}\"]` to hyperstep.toml")
    }

    /// The caveat that is reported in place of `fault` once it is allowed.
    pub fn caveat(self, fault: impl Display) -> Caveat {
        Caveat::new(CaveatKind::AllowedFault, format_args!("{fault} (\"{self}\" is allowed)"))
    }
}

impl Display for Allowable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Stack => "stack",
            Self::Budgets => "budgets",
            Self::Drift => "drift",
            Self::Invariants => "invariants",
        })
    }
}
