//! Whether each lane has ever got a value through to its consumers, and what stood in its way.

use alloc::vec::Vec;
use core::ops::{Range, RangeInclusive};

use hyperstep_observers::table::Clause;

use super::Executor;
use crate::input::PUT;
use crate::plan::{Lane, Plan};

/// How one lane has fared in all runs.
pub struct Fate {
    /// The clause that has stopped it furthest on.
    pub obstacle: Option<&'static Clause>,
    /// The number in the queue of its last put in this run.
    pub(super) number: Option<u64>,
    /// The consumers that have yet to accept a value, in a frame that came to its end.
    waiting: Vec<Consumer>,
    /// Whether it has been put by the end of some frame.
    has_been_put: bool,
    /// Whether a value has met the clauses on single values.
    has_been_legal: bool,
    /// Whether it had been put when `obstacle` stopped it, whether that is an assumption of a
    /// consumer that is waiting, and how far into the frame it was.
    progress: (bool, bool, usize),
}

struct Consumer {
    thread: usize,
    port: usize,
    /// Whether it has accepted one in this frame.
    has_accepted: bool,
}

impl Fate {
    pub(super) fn new(plan: &Plan, lane: &Lane) -> Self {
        let consumers = plan.system.connections[lane.connection].consumers.iter();
        // With a subject, the others may never run between a put and the producer's next one.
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

    /// Notes how a value fared with the clauses on single values.
    pub(super) fn offer(&mut self, refusal: Option<&'static Clause>) {
        if !self.has_been_legal {
            (self.has_been_legal, self.obstacle) = (refusal.is_none(), refusal);
        }
    }

    /// Notes a clean dispatch, which began with these values on its inputs.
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
    /// Of two clauses that have stopped a lane, the earlier in the frame has also been met.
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
