//! The threads' clauses, each as a function of the ports and state that it reads.

use hyperstep_glue::clauses::{self, Reads};
use hyperstep_model::{Clause, Direction, System, ThreadId, Variable};

use super::expr::Writer;
use super::names::{Names, Scope, cell_type, ident, is_event};
use super::vocabulary::predicate;
use crate::{Cell, Origin, StatedClause, When};

/// Every clause of a thread, with its function's name.
pub fn named_clauses(system: &System, thread: ThreadId) -> Vec<(StatedClause, String)> {
    let (contract, mut scope, mut all) = (&system[thread].contract, Scope::default(), Vec::new());
    let mut add = |origin, clause: Clause, start: &str, end: &str| {
        let name = scope.claim(&format!("{start} {} {end}", clause.name));
        all.push((StatedClause { origin, clause, when: When::Before }, name));
    };
    for clause in &contract.initialize {
        add(Origin::Initialize(thread), clause.clone(), "initialize", "");
    }
    for it in &contract.integration {
        let end = if system[it.port].direction == Direction::In { "assume" } else { "guarantee" };
        add(Origin::Integration(it.port), it.clause.clone(), "integration_spec", end);
    }
    for clause in clauses::assumes(system, thread) {
        add(Origin::Assume(thread), clause, "compute_spec", "assume");
    }
    for clause in clauses::guarantees(system, thread) {
        let mut cases = clauses::sections(system, thread).flat_map(|(_, section)| &section.cases);
        match cases.any(|case| case.guarantee.location == clause.location) {
            true => add(Origin::Guarantee(thread), clause, "compute_case", ""),
            false => add(Origin::Guarantee(thread), clause, "compute_spec", "guarantee"),
        }
    }
    all
}

/// What a clause's function takes: the state before, the state after, and then ports, by name.
pub fn parameters(system: &System, stated: &StatedClause) -> Vec<Variable> {
    let mut variables = match stated.origin {
        Origin::Integration(port) => vec![Variable::Port(port)],
        _ => Vec::from_iter(Reads::of(&stated.clause.expr).variables),
    };
    variables.sort_by_key(|&variable| match variable {
        Variable::PreState(id) => (0, &system[id].name),
        Variable::State(id) => (1, &system[id].name),
        Variable::Port(id) => (2, &system[id].name),
        _ => unreachable!("{variable:?} is no part of the state"),
    });
    variables
}

fn parameter(system: &System, variable: Variable) -> String {
    match variable {
        Variable::PreState(id) => format!("In_{}", system[id].name),
        Variable::State(id) => format!("sv_{}", system[id].name),
        Variable::Port(id) => format!("api_{}", system[id].name),
        _ => unreachable!("{variable:?} is no part of the state"),
    }
}

fn definition(system: &System, stated: &StatedClause, name: &str) -> String {
    let parameters = Vec::from_iter(parameters(system, stated).into_iter().map(|variable| {
        let cell: Cell = stated.locate(system, variable).0;
        format!("{}: {}", parameter(system, variable), cell_type(system, cell))
    }));
    let write = |variable: &dyn Fn(Variable) -> String| {
        Writer { system, variable }.write(&stated.clause.expr)
    };
    let body = match stated.origin {
        Origin::Integration(port) => match parameter(system, Variable::Port(port)) {
            name if is_event(system, port) => {
                format!("{name}.is_some() ==> {}", write(&|_| format!("{name}.unwrap()")))
            }
            name => write(&|_| name.clone()),
        },
        _ => write(&|variable| parameter(system, variable)),
    };
    predicate(name, &parameters.join(", "), &body)
}

pub fn module(system: &System, names: &Names, clauses: &[Vec<(StatedClause, String)>]) -> String {
    String::from_iter(names.threads.iter().zip(clauses).map(|(thread, clauses)| {
        let text = String::from_iter(clauses.iter().map(|(it, name)| definition(system, it, name)));
        let lines =
            text.trim_end().lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n");
        format!(
            "pub mod {} {{\n    use super::*;\n\n{}}}\n\n",
            ident(thread),
            String::from_iter(lines)
        )
    }))
}
