//! What a proof rests on, and does not show.

use std::collections::BTreeSet;

use hyperstep_glue::clauses::{self, Reads};
use hyperstep_model::{Direction, Shape, System, Type};

use crate::{Cell, Condition, Fact, Kind, Origin, events};

const ALWAYS: [&str; 4] = [
    "T1: each dispatch of a thread meets its compute and integration guarantees",
    "T2: each thread's initialization meets its initialize and integration guarantees",
    "T3: the threads' code was checked against this model's contracts",
    "T4: a dispatch reads its inputs, computes and writes only its own outputs and state, \
     and nothing runs between",
];

/// The assumptions of some conditions, one a sentence.
pub struct Trust {
    /// Those that any proof makes, or that follow if each thread meets its contract.
    pub foundations: Vec<String>,
    /// Those that nothing checks, and that this system may break. Each is a caveat.
    pub unchecked: Vec<String>,
}

/// What these conditions rest on.
pub fn trust(system: &System, conditions: &[Condition]) -> Trust {
    let [mut inputs, mut steady, mut functions, mut types] = [const { BTreeSet::new() }; 4];
    // A condition that concludes nothing rests on nothing.
    let concluding = conditions.iter().filter(|it| !it.conclusions.is_empty());
    let facts = concluding.flat_map(|it| it.premises.iter().chain(&it.conclusions));
    let mut cells = BTreeSet::new();
    for stated in facts.filter_map(Fact::stated) {
        cells.extend(stated.reads(system).into_iter().map(|(cell, _)| cell));
        let reads = Reads::of(&stated.clause.expr);
        let called = reads.all_functions(system).into_iter().map(|id| &system[id]);
        functions.extend(called.filter(|it| it.body.is_none()).map(|it| it.name.clone()));
        match stated.origin {
            Origin::Integration(id)
                if system[id].direction == Direction::In && system[id].source.is_none() =>
            {
                inputs.insert(Cell::Port(id).name(system));
            }
            Origin::Assertion(_) => {
                let read = stated.reads(system).into_iter().map(|(cell, _)| cell);
                let unfed = read.filter(|cell| cell.writer(system).is_none());
                steady.extend(unfed.map(|cell| cell.name(system)));
            }
            _ => {}
        }
    }
    // A value that breaks an invariant rejects the dispatch, whether or not a clause reads it.
    let used = conditions.iter().filter(|it| uses_contract(it)).filter_map(Condition::thread);
    cells.extend(BTreeSet::from_iter(used).into_iter().flat_map(|it| Cell::read_by(system, it)));
    for cell in cells {
        let mut own = BTreeSet::new();
        cell.ty(system).into_iter().for_each(|ty| types_with_invariants(system, ty, &mut own));
        if cell.writer(system).is_none() && !own.is_empty() {
            inputs.insert(cell.name(system));
        }
        types.append(&mut own);
    }
    let properties = conditions.iter().filter_map(|it| it.composition.zip(it.property));
    let views = BTreeSet::from_iter(properties).into_iter().flat_map(|(composition, property)| {
        let composition = &system.compositions[composition];
        events::assumptions(system, composition, &composition.properties[property])
    });
    let mut unchecked = Vec::from_iter(BTreeSet::from_iter(views));
    unchecked.extend(sentences([
        ("inputs that nothing feeds meet their integration assumptions and invariants", inputs),
        ("inputs that nothing feeds do not change from one step to the next", steady),
        (
            "senders meet their integration guarantees even if their compute assumptions, \
             which no property proves, fail",
            unproved_senders(system, conditions),
        ),
    ]));
    let particular = sentences([
        ("@spec functions always return, and depend on their arguments alone", functions),
        ("every value meets its type's invariants", types),
    ]);
    let tools = "Z3, and Hyperstep's translation for it".to_owned();
    let foundations = ALWAYS.map(str::to_owned).into_iter().chain(particular).chain([tools]);
    Trust { foundations: foundations.collect(), unchecked }
}

/// Each assumption that applies to something, with the names that it applies to.
fn sentences<const N: usize>(assumptions: [(&str, BTreeSet<String>); N]) -> Vec<String> {
    let applying = assumptions.into_iter().filter(|(_, names)| !names.is_empty());
    applying.map(|(what, names)| format!("{what}: {}", Vec::from_iter(names).join(", "))).collect()
}

fn uses_contract(condition: &Condition) -> bool {
    condition.kind == Kind::NextAssertTask && !condition.conclusions.is_empty()
}

/// The senders whose integration guarantees a receiver's step relies on, although in some slot no
/// condition proves the sender's own assumptions.
fn unproved_senders(system: &System, conditions: &[Condition]) -> BTreeSet<String> {
    let steps = conditions.iter().filter(|it| it.kind == Kind::NextAssertTask);
    let premises = steps.clone().flat_map(|it| &it.premises).filter_map(Fact::stated);
    let senders = BTreeSet::from_iter(premises.filter_map(|stated| match stated.origin {
        Origin::Integration(id) => system[id].source.map(|source| source.thread),
        _ => None,
    }));
    let has_proved_assumptions = |sender| {
        let own = Vec::from_iter(steps.clone().filter(|it| it.thread() == Some(sender)));
        let is_covered = |step: &&Condition| {
            let is_same =
                |it: &Condition| (it.composition, it.site) == (step.composition, step.site);
            own.iter().any(|it| is_same(it) && uses_contract(it))
        };
        !own.is_empty() && own.iter().all(is_covered)
    };
    let unproved_senders = senders
        .into_iter()
        .filter(|&it| !clauses::assumes(system, it).is_empty() && !has_proved_assumptions(it));
    unproved_senders.map(|sender| system[sender].name.clone()).collect()
}

fn types_with_invariants(system: &System, ty: Type, names: &mut BTreeSet<String>) {
    let Type::Data(id) = ty else { return };
    if !system[id].invariants.is_empty() {
        names.insert(system.type_name(ty));
    }
    match &system[id].shape {
        Shape::Enum(_) => {}
        Shape::Struct(fields) => {
            fields.iter().for_each(|it| types_with_invariants(system, it.ty, names))
        }
        &Shape::Array { element, .. } => types_with_invariants(system, element, names),
    }
}
