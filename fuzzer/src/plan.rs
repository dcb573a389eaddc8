//! The tables that say which ports a search drives, and when. Generated code fills them in.
//!
//! A *lane* is the part of a frame's input that drives one value of one connection. A *site* is a
//! point between two slots at which a group of lanes is applied. The *subject* is the thread that
//! `--thread` names, if any: its inputs are driven directly, and only its failures are findings.

use alloc::vec::Vec;
use core::ops::Range;

use hyperstep_board::Bytes;
use hyperstep_observers::table::{Clause, System};

use crate::leaf::scalars;
pub use crate::leaf::{Kind, Leaf};

/// All that a search needs to know about the system.
pub struct Plan {
    /// The system under test.
    pub system: &'static System,
    /// The sites, in the schedule's order.
    pub sites: &'static [Site],
    /// The lanes, in the order of their sites.
    pub lanes: &'static [Lane],
    /// The size of one frame of input.
    pub frame_bytes: usize,
    /// The index of the subject: the thread whose inputs are driven, and whose failures alone
    /// count.
    pub subject: Option<usize>,
    /// For each thread and each of its assumptions, its conjuncts in order.
    pub assumed: &'static [&'static [&'static [Conjunct]]],
    /// For each thread and each of its state variables, the scalars that are watched.
    pub state: &'static [&'static [&'static [Leaf]]],
    /// The integer constants in the contracts, in ascending order.
    pub integers: &'static [i128],
    /// The float constants in the contracts.
    pub floats: &'static [f64],
    /// The arrays of bytes in the contracts and the threads' Rust whose comparisons are not traced.
    pub words: &'static [&'static [u8]],
}

/// A point between two slots of the schedule, at which the search drives a group of lanes.
pub struct Site {
    /// The slot that follows the site. At the end of the frame, this is the number of slots.
    pub slot: usize,
    /// The site's lanes, as indexes into `Plan::lanes`.
    pub lanes: Range<usize>,
    /// The thread that has just had its slot, and whose outputs these are.
    pub producer: Option<usize>,
    /// Whether the site gives stand-ins' outputs their initial values. Such a site is used only in
    /// a run's first frame.
    pub is_initial: bool,
    /// The producers' guarantees that the site's values must meet together.
    pub promises: &'static [Promise],
}

/// Those of one producer's guarantees that limit what a site may put on its outputs.
pub struct Promise {
    /// The producer.
    pub thread: usize,
    /// Whether they are those of `initialize`, and not of `compute`.
    pub is_of_initialize: bool,
    /// The guarantees, as indexes into the thread's `initialize` or `guarantees`.
    pub clauses: &'static [usize],
}

/// A part of an assumption that must hold by itself.
pub struct Conjunct {
    /// The conjunct as a clause of its own, or `None` if it is the whole assumption.
    pub clause: Option<&'static Clause>,
    /// The connections that it reads.
    pub reads: &'static [usize],
    /// The connections that it reads outside its conditions: in `a implies b`, those of `b`.
    pub demands: &'static [usize],
}

/// The bytes of a frame's input that drive one value of one connection: an action (`LEAVE`, `PUT`
/// or `WITHHOLD`), and then the value. A deep queue has several lanes, one for each event of a
/// burst.
pub struct Lane {
    /// The index of the connection that the lane drives.
    pub connection: usize,
    /// The offset of the lane's action byte in a frame.
    pub offset: usize,
    /// The size of its value.
    pub size: usize,
    /// The value's scalars.
    pub leaves: &'static [Leaf],
    /// Whether the lane is a second or later one of a deep queue, whose event is put behind that of
    /// the lane before it.
    pub is_extra: bool,
    /// Whether only the search writes the connection: it is an unconnected input or a stand-in's
    /// output.
    pub is_ownerless: bool,
    /// Whether a composition would still see an event that is withheld on this lane. Withholding
    /// one then turns the system assertions off for the rest of the run.
    pub is_aliased: bool,
    /// Whether a composition would see this lane's event in the wrong frame. Driving the lane then
    /// turns the system assertions off for the rest of the run.
    pub is_late: bool,
}

impl Lane {
    /// Copies what a thread sent into `value`, scalar by scalar, so that the result is a value that
    /// a generated test can write as a literal.
    pub(crate) fn copy(&self, sent: &Bytes, value: &mut [u8]) {
        let sent = Vec::from_iter(sent.iter().map(|byte| byte.get()));
        scalars(self.leaves).for_each(|leaf| leaf.store(value, leaf.get(&sent)));
    }

    /// Where the lane's value lies in a frame.
    pub(crate) fn value(&self) -> Range<usize> {
        self.offset + 1..self.offset + 1 + self.size
    }
}
