//! Runs the two layers of checks as the schedule advances: threads' contracts (the GUMBO layer) and
//! compositions' assertions (the system layer).

use core::cell::Cell;

use hyperstep_protocol::{Data, Position, UncheckedClause};

use crate::composition::Frame;
use crate::eval::Undefined;
use crate::gumbo;
use crate::report::Reporter;
use crate::table::{Connection, Port, Source, System};

/// A choice of layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layers {
    /// Threads' contracts.
    pub gumbo: bool,
    /// Compositions' assertions.
    pub sysverif: bool,
}

impl Layers {
    /// Whether at least one layer is chosen.
    #[inline]
    pub fn any(self) -> bool {
        self.gumbo || self.sysverif
    }
}

/// What is to become of a thread's slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Admission {
    /// The thread runs.
    Dispatch,
    /// Its assumptions do not hold, so it does not.
    Reject,
    /// It is sporadic, and nothing is pending.
    Idle,
}

/// The checks on one system. All that they remember lies in [`System::tracking`].
#[derive(Clone, Copy)]
pub struct Observer {
    /// What is checked.
    pub system: &'static System,
    /// The layers that the run has. They track the system even while they are off.
    pub live: Layers,
    /// Those of the live layers that are switched on, and so check clauses and report violations.
    pub on: Layers,
}

impl Observer {
    /// A logical clock: one more than the number of slots that threads have completed or idled
    /// through. Injected values are stamped with it, so it starts at 1, as 0 means "not injected".
    #[inline]
    fn clock(&self) -> &'static Cell<u64> {
        self.system.tracking.word(0)
    }

    /// The hyperperiod at which system assertions resume, or 0 while they are not suspended.
    #[inline]
    fn resumption(&self) -> &'static Cell<u64> {
        self.system.tracking.word(1)
    }

    #[inline]
    fn frames(&self) -> impl Iterator<Item = Frame> + use<> {
        let (system, is_on) = (self.system, self.on.sysverif);
        let compositions = if self.live.sysverif { system.compositions } else { &[] };
        compositions.iter().map(move |composition| Frame { system, composition, is_on })
    }

    /// Checks the state after initialization, and the schedule against each schema.
    pub fn boot(&self, reporter: &mut impl Reporter) {
        self.name_unchecked_clauses(reporter);
        self.clock().set(1);
        for (index, thread) in self.system.threads.iter().enumerate() {
            gumbo::prepare(thread);
            gumbo::capture_after(thread);
            if self.on.gumbo {
                gumbo::check_after(thread, self.system.invariants, Position::Init, reporter);
            }
            self.frames().for_each(|frame| frame.latch(index, Position::Init));
        }
        for frame in self.frames() {
            frame.open(Position::Init, reporter);
            frame.walk(reporter);
        }
    }

    /// Reports each clause that cannot be checked. Doing so once, at boot, is enough: a C thread
    /// never withdraws state that it has exposed, so no clause becomes uncheckable later.
    fn name_unchecked_clauses(&self, reporter: &mut impl Reporter) {
        for clause in self.system.doubtful {
            let (check, name, place) = (clause.check, clause.name, clause.place);
            let fact = |obstacle| Data::Unchecked(UncheckedClause { check, name, place, obstacle });
            if clause.state.iter().any(|state| state.published().is_none()) {
                reporter.note(format_args!("{check} not checked: {}", Undefined::NeverWritten));
                reporter.note(format_args!(
                    "clause {name} ({place}) is unchecked until its C thread exposes its state"
                ));
                reporter.data(fact(None));
            }
            if let Some(obstacle) = clause.obstacle {
                reporter.note(format_args!(
                    "clause {name} ({place}) of {check} is unchecked: {obstacle}"
                ));
                reporter.data(fact(Some(obstacle)));
            }
        }
    }

    /// Decides whether the thread with this index is dispatched in its slot, and checks its
    /// `CEP_Pre`.
    #[inline(never)]
    pub fn admit(
        &self,
        index: usize,
        hp: u32,
        slot: u32,
        reporter: &mut impl Reporter,
    ) -> Admission {
        let (thread, at) = (&self.system.threads[index], Position::Slot { hp, slot });
        let is_idle = thread.is_sporadic
            && thread.inputs.iter().all(|port| !port.is_event || port.end.is_empty());
        if !self.live.any() {
            return if is_idle { Admission::Idle } else { Admission::Dispatch };
        }
        if (1..=u64::from(hp)).contains(&self.resumption().get()) {
            self.resume(hp, at, reporter);
        }
        gumbo::capture_before(thread);
        if is_idle {
            // The schema goes on as if the thread had run, and had received and sent nothing.
            gumbo::capture_after(thread);
            self.advance(index, at, reporter);
            thread.inputs.iter().for_each(Port::close);
            return Admission::Idle;
        }
        if self.on.gumbo && !gumbo::check_before(thread, self.system.invariants, at, reporter) {
            reporter.note(format_args!(
                "channel {} not dispatched at {at}: its inputs did not meet its CEP_Pre{}",
                thread.channel,
                self.suspend(hp, "; system assertions suspended until the next frame"),
            ));
            return Admission::Reject;
        }
        Admission::Dispatch
    }

    /// Checks a dispatch that has completed.
    #[inline(never)]
    pub fn complete(&self, index: usize, hp: u32, slot: u32, reporter: &mut impl Reporter) {
        let (thread, at) = (&self.system.threads[index], Position::Slot { hp, slot });
        if self.live.any() {
            gumbo::capture_after(thread);
            if self.on.gumbo {
                gumbo::check_after(thread, self.system.invariants, at, reporter);
            }
            self.advance(index, at, reporter);
        }
        // Close the inputs even if no layer is live, since a report's timeline still shows them.
        thread.inputs.iter().for_each(Port::close);
    }

    /// Notes that a dispatch was cut off by the watchdog.
    pub fn overran(&self, index: usize, hp: u32, reporter: &mut impl Reporter) {
        if self.live.any() {
            reporter.note(format_args!(
                "channel {} overran its slot; saved pre-states dropped{}",
                self.system.threads[index].channel,
                self.suspend(hp, ", system assertions suspended until the next frame"),
            ));
        }
    }

    /// Shows the compositions a value that a test has just put. `slot` is the next slot to run. If
    /// an event comes too late for a consumer in this hyperperiod, a note says so.
    pub fn injected(
        &self,
        connection: &Connection,
        hp: u32,
        slot: u32,
        reporter: &mut impl Reporter,
    ) {
        let (thread, source) = match (connection.producer, connection.consumers) {
            (Some((thread, index)), _) => (thread, Source::Output(index)),
            (None, &[(thread, index), ..]) => (thread, Source::Unconnected(index)),
            (None, []) => return,
        };
        let queue = &connection.inspector.queue;
        let Some(value) = queue.valid_value(queue.sent()) else { return };
        self.frames().for_each(|frame| frame.inject(thread, source, value, self.clock().get()));

        let ahead = &self.system.slots[slot as usize..];
        let is_mid_frame = ahead.iter().any(|slot| slot.thread.is_some());
        if !(connection.is_event
            && connection.producer.is_some()
            && self.on.sysverif
            && is_mid_frame)
        {
            return;
        }
        for &(consumer, _) in connection.consumers {
            if !ahead.iter().any(|slot| slot.thread == Some(consumer)) {
                let [producer, consumer] = [thread, consumer].map(|t| self.system.threads[t].name);
                reporter.note(format_args!(
                    "{} injected after {consumer} ran in hp={hp}: {consumer} receives it in the next \
                     hyperperiod, where {producer} did not send it",
                    connection.name,
                ));
            }
        }
    }

    #[inline(never)]
    fn advance(&self, index: usize, at: Position, reporter: &mut impl Reporter) {
        self.clock().update(|clock| clock + 1);
        for frame in self.frames() {
            frame.latch(index, at);
            if self.resumption().get() == 0 {
                frame.advance(index, at, reporter);
            }
        }
    }

    /// Suspends the system layer for the rest of `hp`, and returns `words` for the caller's note.
    /// If that layer is not live, it does nothing and returns an empty string.
    fn suspend(&self, hp: u32, words: &'static str) -> &'static str {
        if !self.live.sysverif {
            return "";
        }
        self.resumption().set(u64::from(hp) + 1);
        words
    }

    #[cold]
    fn resume(&self, hp: u32, at: Position, reporter: &mut impl Reporter) {
        self.resumption().set(0);
        reporter.note(format_args!("system assertions resumed at hp={hp}"));
        for frame in self.frames() {
            frame.forget_events(Some(self.clock().get()));
            frame.open(at, reporter);
        }
    }
}
