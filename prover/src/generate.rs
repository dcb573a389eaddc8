//! The conditions of a system.

use std::collections::BTreeSet;

use hyperstep_glue::clauses;
use hyperstep_model::{Clause, Composition, Direction, Place, PortId, System, ThreadId};

use crate::When::{self, After, Before};
use crate::state::ports;
use crate::{Condition, Fact, Kind, Origin, Site, StatedClause};

/// Every condition of every composition: the shared ones, and then each property's. A system with no
/// composition has only its integration conditions.
pub fn conditions(system: &System) -> Vec<Condition> {
    if system.compositions.is_empty() {
        return integration(system, None);
    }
    let mut all = Vec::new();
    for (index, composition) in system.compositions.iter().enumerate() {
        let pairs = parallel_pairs(composition);
        all.extend(integration(system, Some(index)));
        let mut generator = Generator { system, composition, index, property: None, all: &mut all };
        generator.commutativity(&pairs);
        for property in 0..composition.properties.len() {
            generator.property = Some(property);
            generator.sequential();
            generator.independence(&pairs);
        }
    }
    all
}

/// For each transition, the places that a token can reach from it.
pub(crate) fn downstream(composition: &Composition) -> Vec<BTreeSet<Place>> {
    let transitions = &composition.transitions;
    let from = |mut open: Vec<Place>| {
        let mut found = BTreeSet::new();
        while let Some(place) = open.pop() {
            if found.insert(place) {
                let next = transitions.iter().filter(|it| it.inputs.contains(&place));
                open.extend(next.flat_map(|it| &it.outputs));
            }
        }
        found
    };
    transitions.iter().map(|it| from(it.outputs.clone())).collect()
}

/// A schema has no choices and no loops, so two steps can be enabled together exactly when neither
/// waits for the other.
fn parallel_pairs(composition: &Composition) -> Vec<(usize, usize)> {
    let (later, transitions) = (downstream(composition), &composition.transitions);
    let precedes = |a: usize, b: usize| transitions[b].inputs.iter().any(|p| later[a].contains(p));
    let count = transitions.len();
    let pairs = (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b)));
    pairs.filter(|&(a, b)| !precedes(a, b) && !precedes(b, a)).collect()
}

pub(crate) fn facts(
    origin: Origin,
    when: When,
    clauses: impl IntoIterator<Item = Clause>,
) -> Vec<Fact> {
    clauses.into_iter().map(|clause| Fact::Clause(StatedClause { origin, clause, when })).collect()
}

fn on_port(system: &System, port: PortId, when: When) -> Vec<Fact> {
    let all = system[port.thread].contract.integration.iter();
    let clauses = all.filter(|it| it.port == port).map(|it| it.clause.clone());
    facts(Origin::Integration(port), when, clauses)
}

/// The integration clauses of a thread's inputs, or of its outputs.
pub(crate) fn on_ports(
    system: &System,
    thread: ThreadId,
    direction: Direction,
    when: When,
) -> Vec<Fact> {
    let ports = ports(system, thread).filter(|&id| system[id].direction == direction);
    ports.flat_map(|port| on_port(system, port, when)).collect()
}

/// A condition for each connection to an input that has an assumption.
fn integration(system: &System, composition: Option<usize>) -> Vec<Condition> {
    let inputs = (0..system.threads.len()).flat_map(|thread| ports(system, ThreadId(thread)));
    let condition = |input: PortId| {
        let conclusions = on_port(system, input, Before);
        let source = system[input].source.filter(|_| !conclusions.is_empty())?;
        Some(Condition {
            kind: Kind::Integration,
            composition,
            property: None,
            site: Site::Connection(input),
            premises: on_port(system, source, Before),
            conclusions,
        })
    };
    inputs.filter_map(condition).collect()
}

struct Generator<'a> {
    system: &'a System,
    composition: &'a Composition,
    index: usize,
    property: Option<usize>,
    all: &'a mut Vec<Condition>,
}

impl Generator<'_> {
    fn add(&mut self, kind: Kind, site: Site, premises: Vec<Fact>, conclusions: Vec<Fact>) {
        let (composition, property) = (Some(self.index), self.property);
        self.all.push(Condition { kind, composition, property, site, premises, conclusions });
    }

    fn threads(&self) -> impl Iterator<Item = ThreadId> + use<> {
        (0..self.system.threads.len()).map(ThreadId)
    }

    fn asserted(&self, places: &[Place], when: When) -> Vec<Fact> {
        let property = &self.composition.properties[self.property.expect("one is being written")];
        let at = |&place: &Place| {
            let here = property.assertions.iter().filter(|it| it.place == place);
            facts(Origin::Assertion(place), when, here.map(|it| it.clause.clone()))
        };
        places.iter().flat_map(at).collect()
    }

    fn commutativity(&mut self, pairs: &[(usize, usize)]) {
        let transitions = &self.composition.transitions;
        for &(a, b) in pairs {
            if let Some((first, second)) = transitions[a].thread.zip(transitions[b].thread) {
                let commute = vec![Fact::Commute(first, second)];
                self.add(Kind::Commutativity, Site::Pair(a, b), Vec::new(), commute);
            }
        }
    }

    fn sequential(&mut self) {
        let (system, start) = (self.system, self.asserted(&[Place::START], Before));
        let initial = self.threads().flat_map(|thread| {
            let clauses = system[thread].contract.initialize.clone();
            let own = facts(Origin::Initialize(thread), Before, clauses);
            [own, on_ports(system, thread, Direction::Out, Before)].concat()
        });
        self.add(Kind::InitState, Site::Start, initial.collect(), start.clone());
        for (index, transition) in self.composition.transitions.iter().enumerate() {
            let site = Site::Transition(index);
            let mut premises = self.asserted(&transition.inputs, Before);
            let Some(thread) = transition.thread else {
                let conclusions = self.asserted(&transition.outputs, Before);
                self.add(Kind::NextAssertSkip, site, premises, conclusions);
                continue;
            };
            let conclusions = self.asserted(&transition.outputs, After);
            // A property that asserts nothing after a thread does not use its guarantees, and so
            // need not prove its assumptions.
            let is_covered = !conclusions.is_empty();
            let assumes = clauses::assumes(system, thread).into_iter().filter(|_| is_covered);
            let assumes = facts(Origin::Assume(thread), Before, assumes);
            self.add(Kind::PreAssert, site, premises.clone(), assumes);
            premises.push(Fact::Frame(thread));
            if is_covered {
                let guarantees = clauses::guarantees(system, thread);
                premises.extend(facts(Origin::Guarantee(thread), After, guarantees));
                premises.extend(on_ports(system, thread, Direction::Out, After));
                premises.extend(on_ports(system, thread, Direction::In, Before));
            }
            self.add(Kind::NextAssertTask, site, premises, conclusions);
        }
        self.add(Kind::PostPre, Site::Start, self.asserted(&[Place::END], Before), start);
    }

    fn independence(&mut self, pairs: &[(usize, usize)]) {
        let transitions = &self.composition.transitions;
        for &(a, b) in pairs {
            for kind in [Kind::NonBlocking, Kind::Preservation] {
                for (fires, other) in [(a, b), (b, a)] {
                    // A control point changes nothing.
                    let Some(thread) = transitions[fires].thread else { continue };
                    let kept = match kind {
                        Kind::NonBlocking => &transitions[other].inputs,
                        _ => &transitions[other].outputs,
                    };
                    let mut premises = self.asserted(&transitions[fires].inputs, Before);
                    premises.extend(self.asserted(kept, Before));
                    premises.push(Fact::Frame(thread));
                    self.add(kind, Site::Pair(fires, other), premises, self.asserted(kept, After));
                }
            }
        }
    }
}
