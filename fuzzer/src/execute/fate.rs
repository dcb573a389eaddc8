//! Tracks each lane's *fate*: whether its consumers have ever accepted a driven value, and if not,
//! which clause stood in the way. A search that finds nothing reports the lanes that never got
//! through, since it has not tested them.

use alloc::vec::Vec;
use core::ops::{Range, RangeInclusive};

use hyperstep_observers::table::Clause;

use super::Executor;
use crate::input::PUT;
use crate::plan::{Lane, Plan};

/// How one lane has fared in all runs.
pub struct Fate {
    /// Of the clauses that have stopped the lane's values, the one that they got furthest to reach.
    pub obstacle: Option<&'static Clause>,
    /// The queue number of the lane's last put in this run.
    pub(super) number: Option<u64>,
    /// The consumers that have yet to accept a value, in a frame that came to its end.
    waiting: Vec<Consumer>,
    /// Whether a value has been put on the lane in a run that then completed a frame.
    has_been_put: bool,
    /// Whether any of the lane's values has met its integration clauses and invariants.
    has_been_legal: bool,
    /// How far the lane had got when `obstacle` stopped it, compared in this order: whether a value
    /// had been put, whether the obstacle is an assumption of a waiting consumer, and how late in
    /// the frame it was.
    progress: (bool, bool, usize),
}

struct Consumer {
    thread: usize,
    port: usize,
    /// Whether the consumer has accepted a driven value in this frame.
    has_accepted: bool,
}

impl Fate {
    pub(super) fn new(plan: &Plan, lane: &Lane) -> Self {
        let consumers = plan.system.connections[lane.connection].consumers.iter();
        // If there is a subject, wait for it alone. The other consumers may never run between the
        // search's put and the producer's next one.
        let waiting = consumers
            .filter(|it| plan.subject.is_none_or(|subject| subject == it.0))
            .map(|&(thread, port)| Consumer { thread, port, has_accepted: false });
        Self {
            obstacle: None,
            number: None,
            waiting: waiting.collect(),
            has_been_put: false,
            has_been_legal: false,
            progress: (false, false, 0),
        }
    }

    pub fn is_met(&self) -> bool {
        self.has_been_put && self.waiting.is_empty()
    }

    pub(super) fn begin_run(&mut self) {
        self.number = None;
        self.waiting.iter_mut().for_each(|it| it.has_accepted = false);
    }

    /// Records the integration clause or invariant that refused a value, if any. Once one value has
    /// been legal, later refusals are ignored.
    pub(super) fn offer(&mut self, refusal: Option<&'static Clause>) {
        if !self.has_been_legal {
            (self.has_been_legal, self.obstacle) = (refusal.is_none(), refusal);
        }
    }

    /// Records a dispatch with no violation. `offered` has, for each of the thread's inputs, the
    /// queue numbers of the values that the dispatch began with.
    pub(super) fn accept(&mut self, thread: usize, offered: &[RangeInclusive<u64>]) {
        for consumer in self.waiting.iter_mut().filter(|it| it.thread == thread) {
            consumer.has_accepted |=
                self.number.is_some_and(|number| offered[consumer.port].contains(&number));
        }
    }

    pub(super) fn end_frame(&mut self) {
        self.has_been_put |= self.number.is_some();
        self.waiting.retain(|it| !it.has_accepted);
    }
}

impl Executor {
    /// Records that `clause` stopped these lanes. A lane keeps the obstacle that it met furthest
    /// on, since to get there it must have passed the earlier ones.
    pub(super) fn obstruct(
        &mut self,
        lanes: Range<usize>,
        progress: usize,
        clause: &'static Clause,
    ) {
        let threads = self.plan.system.threads;
        for lane in lanes {
            let fate = &mut self.fates[lane];
            let mut assumes = fate.waiting.iter().flat_map(|it| threads[it.thread].assumes);
            let is_own = assumes.any(|it| core::ptr::eq(it, clause));
            let progress = (self.done[lane] == PUT || fate.number.is_some(), is_own, progress);
            if fate.obstacle.is_none() || (fate.has_been_legal && progress >= fate.progress) {
                (fate.obstacle, fate.progress) = (Some(clause), progress);
            }
        }
    }
}
