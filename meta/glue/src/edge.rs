//! Chooses the ports that the fuzzer drives and the slots at which it does, and turns a finding
//! into the steps of a test.

mod gaps;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use hyperstep_meta::fit;
use hyperstep_model::{Direction, PortId, ThreadId, Variable};

use crate::clauses::Reads;
use crate::layout::{self, is_event, payload};
use crate::{Error, Glue, Step, Value, clauses};

/// The most events that one frame puts into a deep queue, at one place.
const MAX_BURST: usize = 8;
/// The limit on one frame's input, since the controller's heap must hold many frames.
const MAX_FRAME_BYTES: usize = 128 * 1024;

/// The edge of a system: the ports that a search drives, laid out as one frame of input.
/// `fuzzer/src/plan.rs` explains sites and lanes.
pub struct DrivenPorts {
    pub(crate) subject: Option<ThreadId>,
    pub(crate) sites: Vec<Site>,
    pub(crate) lanes: Vec<Lane>,
    pub(crate) frame_bytes: usize,
}

pub(crate) struct Site {
    pub slot: usize,
    pub lanes: Range<usize>,
    pub producer: Option<ThreadId>,
    pub is_initial: bool,
}

pub(crate) struct Lane {
    /// An output, or an unconnected input.
    pub port: PortId,
    pub slot: usize,
    pub offset: usize,
    pub is_extra: bool,
    pub is_initial: bool,
}

/// One thing that a search did in a frame. The number is the index of a lane.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// It put a value.
    Put(usize, Value),
    /// It discarded what was pending.
    Clear(usize),
    /// It turned the system assertions off.
    AssertionsOff,
}

impl DrivenPorts {
    /// The port of a lane, if there is such a lane.
    pub fn port(&self, lane: usize) -> Option<PortId> {
        Some(self.lanes.get(lane)?.port)
    }

    /// Every port that has a lane.
    pub fn ports(&self) -> BTreeSet<PortId> {
        self.lanes.iter().map(|lane| lane.port).collect()
    }

    /// Given entries for some lanes, returns each port all of whose lanes have one, with the entry
    /// of its first lane. A search uses this to name the ports that it failed to drive.
    ///
    /// Lanes for initial values are ignored, since an initial value alone does not drive a port.
    pub fn unmet<'a, T>(&self, lanes: &'a BTreeMap<usize, T>) -> BTreeMap<PortId, &'a T> {
        let usual = || self.lanes.iter().enumerate().filter(|(_, lane)| !lane.is_initial);
        let all = || usual().map(|(index, lane)| (lane.port, lanes.get(&index)));
        let mut unmet = BTreeMap::from_iter(all().rev().filter_map(|(port, it)| Some((port, it?))));
        all().filter(|(_, entry)| entry.is_none()).for_each(|(port, _)| _ = unmet.remove(&port));
        unmet
    }
}

impl Glue<'_> {
    /// The output that feeds a port, or else the port itself.
    pub fn origin(&self, port: PortId) -> PortId {
        self.layout.connection(port).port
    }

    /// The ports that a search drives by default: the unconnected inputs, and the connected outputs
    /// of each thread that has no code, no contract or no connected input.
    pub fn default_driven_ports(&self) -> BTreeSet<PortId> {
        let system = self.system;
        let is_outer = |id: ThreadId| {
            let contract = &system[id].contract;
            let has_no_contract = contract.integration.is_empty()
                && contract.initialize.is_empty()
                && clauses::assumes(system, id).is_empty()
                && clauses::guarantees(system, id).is_empty();
            has_no_contract
                || system[id].ports.iter().all(|port| port.source.is_none())
                || self.sources.stand_ins.contains(&id)
        };
        let read = self.layout.connections.iter().filter(|it| !it.consumers.is_empty());
        let ports = read.map(|connection| connection.port);
        ports.filter(|&p| system[p].direction == Direction::In || is_outer(p.thread)).collect()
    }

    /// The origins of a thread's inputs.
    pub fn edge_of(&self, thread: ThreadId) -> BTreeSet<PortId> {
        layout::ports(self.system, thread, Direction::In).map(|port| self.origin(port)).collect()
    }

    /// Whether no code ever writes to this [origin](Self::origin): it is an unconnected input, or a
    /// stand-in's output.
    pub(crate) fn is_ownerless(&self, port: PortId) -> bool {
        self.system[port].direction == Direction::In
            || self.sources.stand_ins.contains(&port.thread)
    }

    /// The compositions whose assertions read this output, by index.
    pub(crate) fn compositions_reading(&self, port: PortId) -> impl Iterator<Item = usize> {
        let (all, is_output) =
            (&self.layout.compositions, self.system[port].direction == Direction::Out);
        (0..all.len())
            .filter(move |&it| is_output && all[it].aliases.contains_key(&Variable::Port(port)))
    }

    fn slots(&self, thread: ThreadId) -> impl Iterator<Item = usize> {
        let schedule = &self.system.schedule;
        (0..schedule.len()).filter(move |&slot| schedule[slot].thread == Some(thread))
    }

    /// The slots before which a port is driven, each with the producer that has just run.
    ///
    /// These places are chosen so that no assertion is checked between a place and the dispatch
    /// that it belongs to.
    fn places(&self, port: PortId, subject: Option<ThreadId>) -> Vec<(usize, Option<ThreadId>)> {
        let before = |thread| self.slots(thread).map(|slot| (slot, None));
        let consumers = &self.layout.connection(port).consumers;
        if let Some(subject) = subject.filter(|&it| consumers.iter().any(|c| c.thread == it)) {
            return before(subject).collect();
        }
        if !self.is_ownerless(port) {
            return self.slots(port.thread).map(|slot| (slot + 1, Some(port.thread))).collect();
        }
        before(port.thread).collect()
    }

    /// Whether the search must give a port an initial value. A stand-in has no initialization, so a
    /// consumer that runs before it could otherwise read an illegal value.
    fn needs_initial_value(&self, port: PortId, subject: Option<ThreadId>) -> bool {
        let (system, thread) = (self.system, port.thread);
        if subject.is_some() || system[port].direction == Direction::In || !self.is_ownerless(port)
        {
            return false;
        }
        let is_read_early = |port: PortId| {
            let mut consumers = self.layout.connection(port).consumers.iter();
            consumers.any(|it| self.slots(it.thread).next() <= self.slots(thread).next())
        };
        let mut promised = system[thread].contract.initialize.iter();
        if promised.any(|it| Reads::of(&it.expr).variables.contains(&Variable::Port(port))) {
            return layout::ports(system, thread, Direction::Out).any(is_read_early);
        }
        is_read_early(port)
            && !is_event(&system[port])
            && self.compositions_reading(port).next().is_none()
    }

    /// Lays out one frame of input for these origins.
    pub fn edge(
        &self,
        ports: &BTreeSet<PortId>,
        subject: Option<ThreadId>,
    ) -> Result<DrivenPorts, Error> {
        let places =
            |&port| self.places(port, subject).into_iter().map(move |at| ((false, at), port));
        let mut places = Vec::from_iter(ports.iter().flat_map(places));
        let initial = ports.iter().filter(|&&port| self.needs_initial_value(port, subject));
        places.extend(initial.map(|&port| ((true, (0, None)), port)));
        places.sort_by_key(|&((is_initial, (slot, producer)), port)| {
            (!is_initial, slot, producer.is_none(), port)
        });
        let mut edge =
            DrivenPorts { subject, sites: Vec::new(), lanes: Vec::new(), frame_bytes: 0 };
        for site in places.chunk_by(|one, next| one.0 == next.0) {
            let (((is_initial, (slot, producer)), _), first) = (site[0], edge.lanes.len());
            for &(_, port) in site {
                let depth = if is_event(&self.system[port]) {
                    self.layout.connection(port).depth
                } else {
                    1
                };
                for index in 0..depth.min(MAX_BURST) {
                    let offset = edge.frame_bytes;
                    edge.lanes.push(Lane { port, slot, offset, is_extra: index > 0, is_initial });
                    edge.frame_bytes += 1 + self.size(payload(&self.system[port]));
                }
            }
            edge.sites.push(Site { slot, lanes: first..edge.lanes.len(), producer, is_initial });
        }
        fit("one frame of the driven ports' values", edge.frame_bytes, MAX_FRAME_BYTES)?;
        Ok(edge)
    }

    /// The steps of a test that replays each frame's actions, and stops after `last_slot` of the
    /// last frame.
    pub fn steps(&self, edge: &DrivenPorts, frames: &[Vec<Action>], last_slot: usize) -> Vec<Step> {
        let Some((last, whole)) = frames.split_last() else { return Vec::new() };
        let mut steps = Vec::new();
        for same in whole.chunk_by(PartialEq::eq) {
            let (once, count) =
                (self.frame(edge, &same[0], self.system.schedule.len()), same.len());
            match (&same[0][..], count) {
                ([], _) => steps.push(Step::Api("hstep", vec![count as u32])),
                (_, 1) => steps.extend(once),
                _ => steps.push(Step::Repeat(count, once)),
            }
        }
        steps.extend(self.frame(edge, last, last_slot));
        steps.push(Step::Api("sstep", vec![1]));
        steps
    }

    /// Does one frame's actions, and stops before the slot `end`.
    fn frame(&self, edge: &DrivenPorts, actions: &[Action], end: usize) -> Vec<Step> {
        let (mut steps, mut here) = (Vec::new(), 0);
        let mut advance = |steps: &mut Vec<Step>, slot: usize| {
            if std::mem::replace(&mut here, slot) != slot {
                steps.push(match self.system.schedule.get(slot).map(|slot| slot.thread) {
                    None => Step::Api("hstep", vec![1]),
                    Some(Some(only)) if self.slots(only).count() == 1 => Step::RunToThread(only),
                    Some(_) => Step::Api("run_to_slot", vec![slot as u32]),
                });
            }
        };
        for (index, action) in actions.iter().enumerate() {
            // A `Mute` takes the slot of the action after it, so that the assertions stay on for as
            // long as they can.
            let lane = actions[index..].iter().take(2).find_map(|action| match action {
                &Action::Put(lane, _) | &Action::Clear(lane) => Some(&edge.lanes[lane]),
                Action::AssertionsOff => None,
            });
            if let Some(lane) =
                lane.filter(|_| *action != Action::AssertionsOff || edge.subject.is_none())
            {
                advance(&mut steps, lane.slot);
            }
            match action {
                Action::AssertionsOff => steps.push(Step::AssertionsOff),
                Action::Put(lane, value) => {
                    steps.push(Step::Put(edge.lanes[*lane].port, value.clone()))
                }
                &Action::Clear(lane) => {
                    let consumers = &self.layout.connection(edge.lanes[lane].port).consumers;
                    let is_cleared = |it: &&PortId| edge.subject.is_none_or(|s| s == it.thread);
                    steps.extend(consumers.iter().filter(is_cleared).copied().map(Step::Clear));
                }
            }
        }
        advance(&mut steps, end);
        steps
    }
}
