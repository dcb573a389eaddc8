//! Which facts a proof outline could have carried to a place.

use hyperstep_model::{Place, System};

use crate::generate::downstream;
use crate::{Cell, Condition, Kind, Origin, Site, Stated, When};

/// The property's assertions at earlier places about which nothing has been written since, the
/// nearest first.
pub(crate) fn available(system: &System, condition: &Condition) -> Vec<Stated> {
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
        let stated = Stated { origin, clause, when: When::Before };
        if !stated.reads(system).into_iter().any(|(cell, _)| is_written(cell)) {
            found.push((between.len(), stated));
        }
    }
    found.sort_by_key(|&(distance, _)| distance);
    found.into_iter().map(|(_, stated)| stated).collect()
}

/// What a clause reads of the first state that no premise of the condition mentions.
pub fn unmentioned(system: &System, condition: &Condition, conclusion: &Stated) -> Vec<Cell> {
    let written = condition.thread().map_or(Vec::new(), |it| Cell::written_by(system, it));
    let old = |stated: &Stated| {
        let reads = stated.reads(system).into_iter();
        let old = reads.filter(|(cell, when)| *when == When::Before || !written.contains(cell));
        Vec::from_iter(old.map(|(cell, _)| cell))
    };
    let premises = condition.premises.iter().filter_map(|fact| fact.stated());
    let mentioned = Vec::from_iter(premises.flat_map(old));
    old(conclusion).into_iter().filter(|cell| !mentioned.contains(cell)).collect()
}
