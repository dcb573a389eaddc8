//! What every part of one proof needs, and how the solver's errors count.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

use hyperstep_image::topology::Topology;
use hyperstep_prover::{Limits, solver};
use hyperstep_prover_c as c;
use hyperstep_report::{Evidence, Proof};
use hyperstep_support::cache::Cache;
use hyperstep_support::{Context, tool};
use miette::{Report, Result};

use crate::options::Options;
use crate::sources::Sources;

pub struct Job {
    pub options: Options,
    pub limits: Limits,
    pub cx: Context,
    pub sources: Mutex<Sources>,
}

/// What a proof has for its reports so far.
#[derive(Default)]
pub struct Results {
    pub proof: Proof,
    pub evidence: Vec<Evidence>,
    pub topology: Option<Topology>,
}

impl Job {
    pub fn sources(&self) -> MutexGuard<'_, Sources> {
        self.sources.lock().expect("a panic ends the proof")
    }

    pub fn solver(&self) -> Result<PathBuf> {
        self.options.solver.clone().map_or_else(|| tool::z3(&Cache::open()?), Ok)
    }
}

/// A solver that was started and did not work, so that no answer can be trusted.
#[derive(Debug, miette::Diagnostic, thiserror::Error)]
#[error(transparent)]
pub struct BrokenSolver(solver::Error);

pub fn solver_error(error: solver::Error) -> Report {
    match error {
        solver::Error::Start(..) => Report::from_err(error),
        _ => BrokenSolver(error).into(),
    }
}

pub fn c_error(error: c::Error) -> Report {
    match error {
        c::Error::Solver(error) => solver_error(error),
        c::Error::Refused(refusal) => Report::from_err(refusal),
    }
}
