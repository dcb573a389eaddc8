//! Thread instances and their ports.

use super::{Contract, Field, Location, ThreadId, Type};

/// One thread instance.
#[derive(Clone, Debug)]
pub struct Thread {
    /// Its instance path below the root, joined by `_`.
    pub name: String,
    /// Its process's `Domain`, which is also its channel.
    pub domain: u32,
    /// Its `Implementation_Language`.
    pub language: Language,
    /// Its `Dispatch_Protocol`.
    pub dispatch: Dispatch,
    /// The upper `Compute_Execution_Time` in nanoseconds, if the model gives one.
    pub execution_nanos: Option<u64>,
    /// The bytes of stack that it ships with: its `Stack_Size` rounded up to whole pages, or
    /// Microkit's default.
    pub stack_bytes: u64,
    /// Its ports, in declaration order, its own before those that it inherits.
    pub ports: Vec<Port>,
    /// If it is sporadic, its event and event data inputs, in the order in which a dispatch calls
    /// their handlers.
    pub triggers: Vec<PortId>,
    /// Its GUMBO state variables, in declaration order.
    pub state: Vec<Field>,
    /// What it assumes and guarantees.
    pub contract: Contract,
    /// The part that instantiates it.
    pub location: Location,
}

/// The language of a thread's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Rust.
    Rust,
    /// C, which is the default.
    C,
}

/// When a thread runs in its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dispatch {
    /// Always.
    Periodic,
    /// When an event is pending.
    Sporadic,
}

/// One port of a thread.
#[derive(Clone, Debug)]
pub struct Port {
    /// Its name in the model.
    pub name: String,
    /// Which way values flow.
    pub direction: Direction,
    /// What it carries.
    pub kind: PortKind,
    /// `Queue_Size`: 1 unless it is an event or event data input that sets it.
    pub queue_size: usize,
    /// For a connected input, the thread's output that feeds it, which has the same kind.
    pub source: Option<PortId>,
    /// Its declaration.
    pub location: Location,
}

/// Which way values flow through a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// The thread reads it.
    In,
    /// The thread writes it.
    Out,
}

/// What a port carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PortKind {
    /// A value that is always there.
    Data(Type),
    /// Events with no payload.
    Event,
    /// Events with a payload.
    EventData(Type),
}

/// A port of a thread instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PortId {
    /// The thread.
    pub thread: ThreadId,
    /// An index into [`Thread::ports`].
    pub index: usize,
}

/// A state variable of a thread instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId {
    /// The thread.
    pub thread: ThreadId,
    /// An index into [`Thread::state`].
    pub index: usize,
}
