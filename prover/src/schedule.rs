//! What the conditions take for granted about the schedule.

use std::collections::BTreeSet;
use std::ops::Range;

use hyperstep_glue::clauses::Reads;
use hyperstep_model::{
    Assertion, Composition, Place, PortId, System, ThreadId, Transition, Variable,
};

use crate::events::event_flaws;
use crate::generate::downstream;
use crate::{Cell, Condition, Kind, Origin, StatedClause, When};

/// Why a composition's conditions would say nothing about the schedule that the system runs.
/// `properties` are indices of those that are being proved.
pub fn schedule_flaws(system: &System, composition: usize, properties: &[usize]) -> Vec<String> {
    let composition = &system.compositions[composition];
    let mut flaws = Vec::from_iter(follow_schedule(system, composition).err());
    for property in properties.iter().map(|&index| &composition.properties[index]) {
        for assertion in &property.assertions {
            for cell in cells(system, assertion) {
                let Some(writer) = cell.writer(system) else { continue };
                if let Some(why) = uncovered_write(system, composition, assertion, writer) {
                    let (name, point, cell) = (&property.name, &assertion.point, cell.name(system));
                    flaws.push(format!("{name} reads {cell} {point}, and its thread {why}"));
                }
            }
        }
        flaws.extend(event_flaws(system, composition, property));
    }
    flaws
}

pub(crate) fn cells(system: &System, assertion: &Assertion) -> impl Iterator<Item = Cell> + use<> {
    let (origin, clause) = (Origin::Assertion(assertion.place), assertion.clause.clone());
    StatedClause { origin, clause, when: When::Before }
        .reads(system)
        .into_iter()
        .map(|(cell, _)| cell)
}

/// Why no condition covers what `writer` does to an assertion, if none does.
fn uncovered_write(
    system: &System,
    composition: &Composition,
    assertion: &Assertion,
    writer: ThreadId,
) -> Option<&'static str> {
    let (transitions, place) = (&composition.transitions, assertion.place);
    if transitions.iter().all(|it| it.thread != Some(writer)) {
        let runs = system.schedule.iter().any(|slot| slot.thread == Some(writer));
        return runs.then_some("is scheduled but is not in the schema");
    }
    // A branch with no step is in no parallel pair.
    let split =
        transitions.iter().position(|it| it.outputs.len() > 1 && it.outputs.contains(&place))?;
    let join = transitions.iter().find(|it| it.inputs.len() > 1 && it.inputs.contains(&place))?;
    let later = downstream(composition);
    let is_beside = |(index, step): (usize, &Transition)| {
        step.thread == Some(writer)
            && later[split].contains(&step.inputs[0])
            && join.inputs.iter().any(|place| later[index].contains(place))
    };
    transitions.iter().enumerate().any(is_beside).then_some("runs beside that empty branch")
}

/// The event ports that a concluded assertion reads before their threads have run in the frame.
///
/// The observers show an assertion no event of the last frame, although a receiver may still get
/// it. So the assertion must hold both with such events and without them.
pub(crate) fn unseen_events(
    system: &System,
    condition: &Condition,
    stated: &StatedClause,
) -> Vec<PortId> {
    let (Origin::Assertion(place), Kind::NextAssertTask | Kind::NextAssertSkip | Kind::PostPre) =
        (stated.origin, condition.kind)
    else {
        return Vec::new();
    };
    let composition = condition.schema(system);
    let has_run = |thread| {
        let mut steps = composition.transitions.iter().zip(downstream(composition));
        steps.any(|(step, later)| step.thread == Some(thread) && later.contains(&place))
    };
    let ports = Reads::of(&stated.clause.expr).variables.into_iter().filter_map(|it| match it {
        Variable::Port(id) => Some(id),
        _ => None,
    });
    ports.filter(|&id| Cell::Port(id).is_event(system) && !has_run(id.thread)).collect()
}

/// A moment at which the schedule enters a place. Tests check its assertions then.
pub(crate) struct Arrival {
    pub place: Place,
    /// The slots that have passed since its frame began.
    pub frame: Range<usize>,
}

/// Checks that one hyperperiod makes whole frames of the schema, as the observers do at boot.
pub(crate) fn follow_schedule(
    system: &System,
    composition: &Composition,
) -> Result<Vec<Arrival>, String> {
    let transitions = &composition.transitions;
    let is_enabled = |it: &Transition, marking: &BTreeSet<Place>| {
        it.inputs.iter().all(|place| marking.contains(place))
    };
    // Gives the places that the step enters.
    let fire = |thread, marking: &mut BTreeSet<Place>| {
        let step = transitions.iter().find(|it| it.thread == thread && is_enabled(it, marking))?;
        marking.retain(|place| !step.inputs.contains(place));
        marking.extend(&step.outputs);
        Some(step.outputs.clone())
    };
    let mut arrivals = Vec::new();
    let mut settle = |entered: Vec<Place>, marking: &mut BTreeSet<Place>, frame: Range<usize>| {
        let later = std::iter::from_fn(|| fire(None, marking)).flatten();
        let places = entered.into_iter().chain(later);
        arrivals.extend(places.map(|place| Arrival { place, frame: frame.clone() }));
    };
    let expected = |marking: &BTreeSet<Place>| {
        let threads =
            transitions.iter().filter(|it| is_enabled(it, marking)).flat_map(|it| it.thread);
        Vec::from_iter(threads.map(|thread| &*system[thread].name)).join(" or ")
    };
    let (mut marking, mut has_ended, mut first) = (BTreeSet::from([Place::START]), false, 0);
    while fire(None, &mut marking).is_some() {}
    for (index, slot) in system.schedule.iter().enumerate() {
        let in_schema = |_: &ThreadId| transitions.iter().any(|it| it.thread == slot.thread);
        let Some(thread) = slot.thread.filter(in_schema) else { continue };
        let Some(entered) = fire(slot.thread, &mut marking) else {
            let (name, expected) = (&system[thread].name, expected(&marking));
            return Err(format!("slot {index} runs {name}, where the schema wants {expected}"));
        };
        settle(entered, &mut marking, first..index + 1);
        has_ended = marking.contains(&Place::END);
        if has_ended {
            (marking, first) = (BTreeSet::from([Place::START]), index + 1);
            settle(vec![Place::START], &mut marking, first..first);
        }
    }
    match has_ended {
        true => Ok(arrivals),
        false => Err(format!("the schedule ends where the schema wants {}", expected(&marking))),
    }
}
