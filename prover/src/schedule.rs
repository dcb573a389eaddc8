//! What the conditions take for granted about the schedule.

use std::collections::BTreeSet;

use hyperstep_meta::clauses::{self, Reads};
use hyperstep_model::{
    Assertion, Clause, Composition, Dispatch, ExprKind, Place, PortId, Property, System, ThreadId,
    Transition, Variable,
};

use crate::generate::downstream;
use crate::state::ports;
use crate::{Cell, Condition, Kind, Origin, Stated, When, conjuncts};

/// Why a composition's conditions would say nothing about the schedule that the system runs.
/// `properties` are indices of those that are being proved.
pub fn schedule_flaws(system: &System, composition: usize, properties: &[usize]) -> Vec<String> {
    let composition = &system.compositions[composition];
    let mut flaws = Vec::from_iter(walk(system, composition).err());
    for property in properties.iter().map(|&index| &composition.properties[index]) {
        for assertion in &property.assertions {
            for cell in cells(system, assertion) {
                let Some(writer) = cell.writer(system) else { continue };
                if let Some(why) = unaccounted(system, composition, assertion, writer) {
                    let (name, point, cell) = (&property.name, &assertion.point, cell.name(system));
                    flaws.push(format!("{name} reads {cell} {point}, and its thread {why}"));
                }
            }
        }
        flaws.extend(event_flaws(system, composition, property));
    }
    flaws
}

fn cells(system: &System, assertion: &Assertion) -> impl Iterator<Item = Cell> + use<> {
    let (origin, clause) = (Origin::Assertion(assertion.place), assertion.clause.clone());
    Stated { origin, clause, when: When::Before }.reads(system).into_iter().map(|(cell, _)| cell)
}

/// The steps at which a property takes a sender's latest event for the one that a receiver gets,
/// although the schedule lets them differ.
fn event_flaws(
    system: &System,
    composition: &Composition,
    property: &Property,
) -> BTreeSet<String> {
    let mut flaws = BTreeSet::new();
    for receiver in (0..system.threads.len()).map(ThreadId) {
        let steps = composition.transitions.iter().filter(|it| it.thread == Some(receiver));
        let slots =
            (0..system.schedule.len()).filter(|&it| system.schedule[it].thread == Some(receiver));
        for (slot, step) in slots.zip(steps.cycle()) {
            let at = |places: &[Place]| {
                Vec::from_iter(property.assertions.iter().filter(|it| places.contains(&it.place)))
            };
            if at(&step.outputs).is_empty() {
                continue;
            }
            let around = [at(&step.inputs), at(&step.outputs)].concat();
            let read = BTreeSet::from_iter(around.iter().flat_map(|it| cells(system, it)));
            for input in ports(system, receiver) {
                let cell = Cell::of(system, input);
                if read.contains(&cell) && cell.is_event(system) && is_heeded(system, input) {
                    flaws.extend(out_of_step(system, input, slot).map(|why| {
                        let (name, cell) = (&property.name, cell.name(system));
                        format!("{name} relies on {cell} in slot {slot}, but {why}")
                    }));
                }
            }
        }
    }
    flaws
}

/// Whether what a thread owes or promises depends on this event input.
fn is_heeded(system: &System, input: PortId) -> bool {
    let thread = input.thread;
    let all = [clauses::assumes(system, thread), clauses::guarantees(system, thread)].concat();
    system[thread].dispatch == Dispatch::Sporadic
        || all.iter().any(|it| Reads::of(&it.expr).variables.contains(&Variable::Port(input)))
}

/// Why an input may not have, in this slot of its thread, the event of its sender's latest slot.
fn out_of_step(system: &System, input: PortId, slot: usize) -> Option<String> {
    let source = system[input].source?;
    let (receiver, sender) = (&system[input.thread], &system[source.thread]);
    let threads = Vec::from_iter(system.schedule.iter().map(|it| it.thread));
    let backwards = || threads[..slot].iter().rev().chain(threads[slot..].iter().rev());
    let gap = backwards().position(|&it| it == Some(input.thread))? + 1;
    let sends = backwards().take(gap).filter(|&&it| it == Some(source.thread)).count();

    let must_send = |clauses: &[Clause]| {
        let mut parts = clauses.iter().flat_map(|it| conjuncts(&it.expr));
        parts.any(|it| matches!(it.kind, ExprKind::HasEvent(port) if port == source))
    };
    let replaces = system[input].queue_size == 1
        && sender.dispatch == Dispatch::Periodic
        && must_send(&clauses::guarantees(system, source.thread));
    let follows_boot = gap > slot && threads[..slot].contains(&Some(source.thread));
    let (to, from) = (&receiver.name, &sender.name);
    match sends {
        0 => Some(format!("{to} has taken that event already, and {from} has not run since")),
        _ if replaces => None,
        2.. => Some(format!("{from} runs {sends} times, so {to} may get an earlier event")),
        _ if follows_boot && must_send(&sender.contract.initialize) => {
            Some(format!("{to} may get the event that {from} sent when it was initialized"))
        }
        _ => None,
    }
}

/// Why no condition covers what `writer` does to an assertion, if none does.
fn unaccounted(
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
    stated: &Stated,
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

/// Checks that one hyperperiod makes whole frames of the schema, as the observers do at boot.
fn walk(system: &System, composition: &Composition) -> Result<(), String> {
    let transitions = &composition.transitions;
    let is_enabled = |it: &Transition, marking: &BTreeSet<Place>| {
        it.inputs.iter().all(|place| marking.contains(place))
    };
    let fire = |thread, marking: &mut BTreeSet<Place>| {
        let step = transitions.iter().find(|it| it.thread == thread && is_enabled(it, marking))?;
        marking.retain(|place| !step.inputs.contains(place));
        marking.extend(&step.outputs);
        Some(())
    };
    let settled = |mut marking| {
        while fire(None, &mut marking).is_some() {}
        marking
    };
    let expected = |marking: &BTreeSet<Place>| {
        let threads =
            transitions.iter().filter(|it| is_enabled(it, marking)).flat_map(|it| it.thread);
        Vec::from_iter(threads.map(|thread| &*system[thread].name)).join(" or ")
    };
    let start = settled(BTreeSet::from([Place::START]));
    let (mut marking, mut has_ended) = (start.clone(), false);
    for (index, slot) in system.schedule.iter().enumerate() {
        let in_schema = |_: &ThreadId| transitions.iter().any(|it| it.thread == slot.thread);
        let Some(thread) = slot.thread.filter(in_schema) else { continue };
        if fire(slot.thread, &mut marking).is_none() {
            let (name, expected) = (&system[thread].name, expected(&marking));
            return Err(format!("slot {index} runs {name}, where the schema wants {expected}"));
        }
        marking = settled(marking);
        has_ended = marking.contains(&Place::END);
        if has_ended {
            marking = start.clone();
        }
    }
    match has_ended {
        true => Ok(()),
        false => Err(format!("the schedule ends where the schema wants {}", expected(&marking))),
    }
}
