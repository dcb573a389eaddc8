//! Hints for a failed condition: facts that the user could have asserted again at its place.

use hyperstep_model::{Place, System};

use crate::generate::downstream;
use crate::{Cell, Condition, Kind, Origin, Site, StatedClause, When};

/// The property's assertions at earlier places that still hold here, because nothing that they read
/// has been written since. The nearest comes first.
pub(crate) fn still_valid_assertions(system: &System, condition: &Condition) -> Vec<StatedClause> {
    if condition.property.is_none() {
        return Vec::new();
    }
    let composition = condition.schema(system);
    let (transitions, later) = (&composition.transitions, downstream(composition));
    let here = match (condition.kind, condition.site) {
        (_, Site::Transition(index)) => &transitions[index].inputs[..],
        (Kind::PostPre, _) => &[Place::END],
        _ => return Vec::new(),
    };
    let leads_here = |index: &usize| here.iter().any(|place| later[*index].contains(place));
    let property = &composition.properties[condition.property.expect("the kind has one")];
    let mut found = Vec::new();
    for assertion in &property.assertions {
        let place = assertion.place;
        let next = transitions.iter().position(|it| it.inputs.contains(&place));
        let Some(next) = next.filter(leads_here) else { continue };
        let follows = |&index: &usize| {
            index == next || transitions[index].inputs.iter().any(|it| later[next].contains(it))
        };
        let between = Vec::from_iter((0..transitions.len()).filter(follows).filter(leads_here));
        let is_written = |cell: Cell| {
            let writer = cell.writer(system);
            writer.is_some() && between.iter().any(|&index| transitions[index].thread == writer)
        };
        let (origin, clause) = (Origin::Assertion(place), assertion.clause.clone());
        let stated = StatedClause { origin, clause, when: When::Before };
        if !stated.reads(system).into_iter().any(|(cell, _)| is_written(cell)) {
            found.push((between.len(), stated));
        }
    }
    found.sort_by_key(|&(distance, _)| distance);
    found.into_iter().map(|(_, stated)| stated).collect()
}

/// The cells that a conclusion reads from before the step, and that no premise mentions.
pub fn unconstrained_cells(
    system: &System,
    condition: &Condition,
    conclusion: &StatedClause,
) -> Vec<Cell> {
    let written = condition.thread().map_or(Vec::new(), |it| Cell::written_by(system, it));
    let old = |stated: &StatedClause| {
        let reads = stated.reads(system).into_iter();
        let old = reads.filter(|(cell, when)| *when == When::Before || !written.contains(cell));
        Vec::from_iter(old.map(|(cell, _)| cell))
    };
    let premises = condition.premises.iter().filter_map(|fact| fact.stated());
    let mentioned = Vec::from_iter(premises.flat_map(old));
    old(conclusion).into_iter().filter(|cell| !mentioned.contains(cell)).collect()
}
