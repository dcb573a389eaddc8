//! Where the one value that a proof has for a connection can differ from what its reader sees.
//!
//! A proof takes an input to hold what its sender's latest slot left. A check sees the last event
//! since the reader's previous slot, or the oldest in a deep queue. An alias of an input keeps what
//! its thread saw, whatever has been sent since.

use std::collections::BTreeSet;

use hyperstep_glue::clauses::{self, Reads};
use hyperstep_model::{
    Assertion, Clause, Composition, Direction, Dispatch, ExprKind, Place, PortId, Property, Split,
    System, ThreadId, Variable,
};

use crate::Cell;
use crate::schedule::{Arrival, cells, follow_schedule};
use crate::state::ports;

/// The steps at which a property takes a sender's latest event for the one that a receiver gets,
/// although the schedule is known to make them differ.
pub(crate) fn event_flaws(
    system: &System,
    composition: &Composition,
    property: &Property,
) -> BTreeSet<String> {
    let flaw = |(input, slot)| {
        let (name, cell) = (&property.name, Cell::of(system, input).name(system));
        let why = Link::new(system, input, slot)?.known_difference()?;
        Some(format!("{name} relies on {cell} in slot {slot}, but {why}"))
    };
    relied_on(system, composition, property).into_iter().filter_map(flaw).collect()
}

/// What a property takes for granted about inputs, and the system may break. Each is a sentence.
pub(crate) fn assumptions(
    system: &System,
    composition: &Composition,
    property: &Property,
) -> BTreeSet<String> {
    let steps = relied_on(system, composition, property).into_iter();
    let mut all = BTreeSet::from_iter(
        steps.filter_map(|(input, slot)| Link::new(system, input, slot)?.assumption()),
    );
    for arrival in follow_schedule(system, composition).unwrap_or_default() {
        for assertion in property.assertions.iter().filter(|it| it.place == arrival.place) {
            let inputs = aliased_ports(assertion).filter(|&it| system[it].source.is_some());
            all.extend(inputs.filter_map(|it| alias_assumption(system, assertion, &arrival, it)));
        }
    }
    all
}

fn aliased_ports(assertion: &Assertion) -> impl Iterator<Item = PortId> {
    Reads::of(&assertion.clause.expr).variables.into_iter().filter_map(|it| match it {
        Variable::Port(id) => Some(id),
        _ => None,
    })
}

/// What must be assumed for an alias of a connected input to mean its connection's value.
fn alias_assumption(
    system: &System,
    assertion: &Assertion,
    arrival: &Arrival,
    input: PortId,
) -> Option<String> {
    let (source, name) = (system[input].source?, Cell::Port(input).name(system));
    let is_event = |port| Cell::Port(port).is_event(system);
    let frame = &system.schedule[arrival.frame.clone()];
    let has_run = |thread| frame.iter().any(|slot| slot.thread == Some(thread));
    if is_event(input) && !has_run(input.thread) {
        // The assertion is proved with all of the last frame's events and with none of them. But in
        // the first frame, tests show those of initialization on outputs and not on inputs.
        let outputs = aliased_ports(assertion).filter(|&it| is_event(it) && !has_run(it.thread));
        let mut early = outputs.chain((arrival.place == Place::START).then_some(source));
        let sent = early.find(|&it| may_send_at_boot(system, it))?;
        return Some(no_initial_event(system, sent));
    }
    let (end, count) = (arrival.frame.end, system.schedule.len());
    let is_party = |slot: &usize| {
        system.schedule[*slot].thread.is_some_and(|it| it == input.thread || it == source.thread)
    };
    let latest = (0..end).rev().chain((end..count).rev()).find(is_party)?;
    if system.schedule[latest].thread == Some(source.thread) {
        let (sender, reader) = (&system[source.thread].name, &system[input.thread].name);
        return Some(format!(
            "an alias of {name} means what {sender} last sent, even where {reader} has not run \
             since. In tests it means what {reader} last received"
        ));
    }
    Link::new(system, input, latest).filter(|_| is_event(input))?.assumption()
}

/// Each event input, with a slot of its thread, whose event a property uses in that thread's step.
fn relied_on(
    system: &System,
    composition: &Composition,
    property: &Property,
) -> Vec<(PortId, usize)> {
    let mut found = Vec::new();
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
            let is_used = |&input: &PortId| {
                let cell = Cell::of(system, input);
                read.contains(&cell) && cell.is_event(system) && affects_contract(system, input)
            };
            found.extend(ports(system, receiver).filter(is_used).map(|input| (input, slot)));
        }
    }
    found
}

/// Whether a thread's dispatch, assumptions or guarantees depend on this event input.
fn affects_contract(system: &System, input: PortId) -> bool {
    let thread = input.thread;
    let all = [clauses::assumes(system, thread), clauses::guarantees(system, thread)].concat();
    system[thread].dispatch == Dispatch::Sporadic
        || all.iter().any(|it| Reads::of(&it.expr).variables.contains(&Variable::Port(input)))
}

/// Whether some clause says outright that an event is sent, or with `is_sent` false that none is.
fn guarantees_send(clauses: &[Clause], output: PortId, is_sent: bool) -> bool {
    clauses.iter().flat_map(|it| it.expr.conjuncts(Split::Exact)).any(|part| match part.kind {
        ExprKind::Not(inner) => !is_sent && inner.kind == ExprKind::HasEvent(output),
        kind => is_sent && kind == ExprKind::HasEvent(output),
    })
}

fn may_send_at_boot(system: &System, port: PortId) -> bool {
    system[port].direction == Direction::Out
        && !guarantees_send(&system[port.thread].contract.initialize, port, false)
}

fn no_initial_event(system: &System, output: PortId) -> String {
    let (sender, port) = (&system[output.thread].name, &system[output].name);
    format!(
        "{sender} sends nothing on {port} when it is initialized. An `initialize` guarantee of \
         `NoSend({port})` would say so"
    )
}

/// A connected event input, at one slot of its thread.
struct Link<'a> {
    system: &'a System,
    input: PortId,
    source: PortId,
    /// How many slots the sender has had since the receiver's last.
    sends: usize,
    /// Whether it is the receiver's first slot, and the sender has had one before it.
    follows_boot: bool,
}

impl<'a> Link<'a> {
    fn new(system: &'a System, input: PortId, slot: usize) -> Option<Self> {
        let source = system[input].source?;
        let threads = Vec::from_iter(system.schedule.iter().map(|it| it.thread));
        let backwards = || threads[..slot].iter().rev().chain(threads[slot..].iter().rev());
        let gap = backwards().position(|&it| it == Some(input.thread))? + 1;
        let sends = backwards().take(gap).filter(|&&it| it == Some(source.thread)).count();
        let follows_boot = gap > slot && threads[..slot].contains(&Some(source.thread));
        Some(Self { system, input, source, sends, follows_boot })
    }

    /// Whether each slot of the sender overwrites all earlier events.
    fn overwrites_earlier_events(&self) -> bool {
        let Self { system, input, source, .. } = *self;
        system[input].queue_size == 1
            && system[source.thread].dispatch == Dispatch::Periodic
            && guarantees_send(&clauses::guarantees(system, source.thread), source, true)
    }

    /// Why the schedule or a contract makes the receiver see another event than the latest slot's.
    fn known_difference(&self) -> Option<String> {
        let Self { system, input, source, sends, follows_boot } = *self;
        let (to, from) = (&system[input.thread].name, &system[source.thread].name);
        match sends {
            0 => Some(format!("{to} has taken that event already, and {from} has not run since")),
            _ if self.overwrites_earlier_events() => None,
            2.. => Some(format!("{from} runs {sends} times, so {to} may get an earlier event")),
            _ if follows_boot
                && guarantees_send(&system[source.thread].contract.initialize, source, true) =>
            {
                Some(format!("{to} may get the event that {from} sent when it was initialized"))
            }
            _ => None,
        }
    }

    /// What must be assumed for the receiver to see the latest slot's event, if anything must.
    fn assumption(&self) -> Option<String> {
        let Self { system, input, source, follows_boot, .. } = *self;
        let (name, depth) = (Cell::Port(input).name(system), system[input].queue_size);
        let why = match self.known_difference() {
            Some(why) => why,
            None if depth > 1 => format!("its queue can hold {depth} events"),
            None if follows_boot
                && !self.overwrites_earlier_events()
                && may_send_at_boot(system, source) =>
            {
                return Some(no_initial_event(system, source));
            }
            None => return None,
        };
        Some(format!("{name} has just the event of its sender's latest slot, although {why}"))
    }
}
