//! What is driven and when, which generated code fills in.

use alloc::vec::Vec;
use core::ops::Range;

use hyperstep_board::Bytes;
use hyperstep_observers::table::{Clause, System};

use crate::leaf::scalars;
pub use crate::leaf::{Kind, Leaf};

/// One search.
pub struct Plan {
    /// The system under test.
    pub system: &'static System,
    /// In the schedule's order.
    pub sites: &'static [Site],
    /// In the order of their sites.
    pub lanes: &'static [Lane],
    /// The size of one frame of input.
    pub frame_bytes: usize,
    /// The one thread whose failures count, if its inputs are driven directly.
    pub subject: Option<usize>,
    /// For each thread and each of its assumptions, its conjuncts in order.
    pub assumed: &'static [&'static [&'static [Conjunct]]],
    /// For each thread and each of its state variables, the scalars that are watched.
    pub state: &'static [&'static [&'static [Leaf]]],
    /// The integers of the contracts, in ascending order.
    pub integers: &'static [i128],
    /// Their floats.
    pub floats: &'static [f64],
}

/// A place in the schedule at which values are put.
pub struct Site {
    /// The slot that is next, or the number of slots at the end of the frame.
    pub slot: usize,
    /// Its lanes.
    pub lanes: Range<usize>,
    /// The thread that has just had its slot, and whose outputs these are.
    pub producer: Option<usize>,
    /// Whether it stands for the stand-ins' initialization, and so is in the first frame alone.
    pub is_initial: bool,
    /// What the values must meet together.
    pub promises: &'static [Promise],
}

/// Some of a producer's guarantees.
pub struct Promise {
    /// The producer.
    pub thread: usize,
    /// Whether they are those of `initialize`, and not of `compute`.
    pub is_of_initialize: bool,
    /// Their indexes.
    pub clauses: &'static [usize],
}

/// A part of an assumption that must hold by itself.
pub struct Conjunct {
    /// The part, unless it is the whole.
    pub clause: Option<&'static Clause>,
    /// The connections that it reads.
    pub reads: &'static [usize],
    /// Those that it reads outside its conditions.
    pub demands: &'static [usize],
}

/// The room for one value of one connection in a frame: an action's byte, and then the value.
pub struct Lane {
    /// Its connection.
    pub connection: usize,
    /// Where it starts.
    pub offset: usize,
    /// The size of its value.
    pub size: usize,
    /// The value's scalars.
    pub leaves: &'static [Leaf],
    /// Whether it adds to the events of the lane before it, for a deep queue.
    pub is_extra: bool,
    /// Whether no code ever writes its connection.
    pub is_ownerless: bool,
    /// Whether a composition would still see an event that is withheld.
    pub is_aliased: bool,
    /// Whether a composition would see its event in the wrong frame.
    pub is_late: bool,
}

impl Lane {
    /// Copies what a thread sent, as a value that a test can spell.
    pub(crate) fn copy(&self, sent: &Bytes, value: &mut [u8]) {
        let sent = Vec::from_iter(sent.iter().map(|byte| byte.get()));
        scalars(self.leaves).for_each(|leaf| leaf.store(value, leaf.get(&sent)));
    }

    pub(crate) fn value(&self) -> Range<usize> {
        self.offset + 1..self.offset + 1 + self.size
    }
}
