//! Whether any code could meet the contracts that a proof assumes.

use std::path::Path;

use hyperstep_prover::{self as prover, Condition, Feasibility, Limits};
use hyperstep_report::Decision;
use hyperstep_verdict::{Caveat, CaveatKind};
use miette::Result;

use crate::explain::Explainer;
use crate::finding::{self, Finding};
use crate::job::solver_error;
use crate::threads::Conformance;

/// A failure for each contract that cannot be met, and a caveat for each that the solver cannot decide.
pub fn check(
    explainer: &Explainer<'_>,
    conditions: &[Condition],
    threads: &[Conformance],
    (solver, limits): (&Path, &Limits),
) -> Result<(Vec<Finding>, Vec<Caveat>)> {
    let system = explainer.system;
    // Code that is proved to meet a contract shows that it can be met in each state that is reached.
    let contracts = prover::contracts(system, conditions).into_iter();
    let contracts = Vec::from_iter(contracts.filter(|it| !threads[it.thread.0].is_proved()));
    let feasibilities =
        prover::feasibilities(system, &contracts, solver, limits).map_err(solver_error)?;
    let (mut failures, mut caveats) = (Vec::new(), Vec::new());
    for (contract, feasibility) in contracts.iter().zip(feasibilities) {
        let name = contract.name(system);
        match feasibility {
            Feasibility::Possible => {}
            Feasibility::Impossible(guarantees, input) => failures.push(finding::untimed(
                system[contract.thread].name.clone(),
                format!("no code can meet {name}"),
                Decision::Vacuous,
                explainer.unmeetable(&guarantees, &input),
            )),
            Feasibility::Unknown(why) => caveats.push(Caveat::new(
                CaveatKind::Undecided,
                format_args!("the solver cannot tell whether any code can meet {name}: {why}"),
            )),
        }
    }
    Ok((failures, caveats))
}
