//! The system's state as proofs see it: one value for each connection and each state variable.

use std::collections::BTreeMap;

use hyperstep_glue::Value;
use hyperstep_model::{Direction, PortId, PortKind, StateId, System, ThreadId, Type};

/// One field of the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cell {
    /// An output with all the inputs that it feeds, or an input that nothing feeds.
    Port(PortId),
    /// A state variable.
    State(StateId),
}

/// One of the two states that a condition can be about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum When {
    /// Before a thread runs, or the only state if none does.
    Before,
    /// After it.
    After,
}

/// A state, or a step, that meets a condition's premises and not its conclusion.
///
/// It has the cells that the condition reads. `None` is an absent event, and an event with no
/// payload is `Value::Parts` of nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counterexample {
    /// The first state, or the only one.
    pub before: BTreeMap<Cell, Option<Value>>,
    /// What the thread wrote. For commutativity it is empty.
    pub after: BTreeMap<Cell, Option<Value>>,
}

impl Cell {
    /// The cell that a port reads or writes.
    pub fn of(system: &System, port: PortId) -> Self {
        Self::Port(system[port].source.unwrap_or(port))
    }

    /// A thread's write set: its outputs and its state variables.
    pub fn written_by(system: &System, thread: ThreadId) -> Vec<Self> {
        let outputs = ports(system, thread).filter(|&id| system[id].direction == Direction::Out);
        let state = (0..system[thread].state.len()).map(|index| StateId { thread, index });
        outputs.map(Self::Port).chain(state.map(Self::State)).collect()
    }

    /// A thread's read scope: its inputs, and all that it writes.
    pub fn read_by(system: &System, thread: ThreadId) -> Vec<Self> {
        let inputs = ports(system, thread).filter(|&id| system[id].direction == Direction::In);
        inputs.map(|id| Self::of(system, id)).chain(Self::written_by(system, thread)).collect()
    }

    /// The thread that writes it. An unconnected input has none.
    pub fn writer(self, system: &System) -> Option<ThreadId> {
        match self {
            Self::Port(id) => (system[id].direction == Direction::Out).then_some(id.thread),
            Self::State(id) => Some(id.thread),
        }
    }

    /// The type of its value, unless it is an event with no payload.
    pub fn ty(self, system: &System) -> Option<Type> {
        match self {
            Self::Port(id) => match system[id].kind {
                PortKind::Data(ty) | PortKind::EventData(ty) => Some(ty),
                PortKind::Event => None,
            },
            Self::State(id) => Some(system[id].ty),
        }
    }

    /// Whether it can be absent.
    pub fn is_event(self, system: &System) -> bool {
        matches!(self, Self::Port(id) if !matches!(system[id].kind, PortKind::Data(_)))
    }

    /// `thread.port` or `thread.variable`.
    pub fn name(self, system: &System) -> String {
        match self {
            Self::Port(id) => format!("{}.{}", system[id.thread].name, system[id].name),
            Self::State(id) => format!("{}.{}", system[id.thread].name, system[id].name),
        }
    }
}

pub(crate) fn ports(system: &System, thread: ThreadId) -> impl Iterator<Item = PortId> {
    (0..system[thread].ports.len()).map(move |index| PortId { thread, index })
}
