//! Plays one input from a reset, and decides whether what went wrong is the system's fault.

mod blame;
mod fate;
mod promise;
mod put;

use alloc::vec;
use alloc::vec::Vec;
use core::cell::Cell;
use core::ops::RangeInclusive;

use hyperstep_controller::drive::{self, Trouble};
use hyperstep_controller::runtime::harness;
use hyperstep_observers::Kind;
use hyperstep_observers::table::{Clause, Connection, System};

use self::fate::Fate;
use crate::discards::Cause;
use crate::feedback::{Feedback, Pair};
use crate::input::{Input, LEAVE};
use crate::plan::{Lane, Plan, Site};
use crate::watch::watch;

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Clean,
    /// Something went wrong, but it is the fault of the driven values or of a thread other than the
    /// subject.
    Discarded(Cause),
    /// The system failed in this slot.
    Found(usize),
}

pub struct Outcome {
    pub end: End,
    /// How many frames began.
    pub frames: usize,
    /// The number of frames up to and including the last that brought news, or 0 if none did.
    pub novel_frames: usize,
}

pub struct Executor {
    plan: &'static Plan,
    pub feedback: &'static Feedback,
    pub fates: Vec<Fate>,
    /// How many dispatches have run into the watchdog.
    pub hangs: usize,
    /// Whether the last finding was a bad memory access.
    pub has_strayed: bool,
    /// How many frames have begun, over all runs.
    pub frames: u64,
    /// When to cut a run short, by the controller's clock.
    pub deadline: u64,
    /// Whether each action is printed, so that the driver can write a test that repeats the run.
    pub is_printing: bool,
    /// If set, an input with one stretch for each frame. On each lane that is left alone, what the
    /// producer sent is written into it as a put. The shrinker uses this.
    pub recording: Option<Input>,
    frame: Vec<u8>,
    /// For each lane, the action that was taken in this frame. It is `LEAVE` if the input asked for
    /// one that is not allowed.
    done: Vec<u8>,
    /// For each connection, whether it has been driven in this run.
    was_driven: Vec<bool>,
    /// For each connection, whether nothing was pending before its producer's slot.
    was_empty: Vec<bool>,
    /// For each thread, whether it has been dispatched in this run.
    has_run: Vec<bool>,
    /// For each input of the thread that had the last slot, the queue numbers of the values that
    /// were there to read when its dispatch began.
    offered: Vec<RangeInclusive<u64>>,
    /// The contents of observers' cells that are overwritten to try a clause on other values, kept
    /// so that they can be put back.
    saved: Vec<Cell<u8>>,
    state: Vec<u8>,
}

impl Executor {
    pub fn new(plan: &'static Plan) -> Self {
        let connections = plan.system.connections.len();
        Self {
            plan,
            feedback: Feedback::install(),
            fates: plan.lanes.iter().map(|lane| Fate::new(plan, lane)).collect(),
            hangs: 0,
            has_strayed: false,
            frames: 0,
            deadline: u64::MAX,
            is_printing: false,
            recording: None,
            frame: vec![0; plan.frame_bytes],
            done: vec![LEAVE; plan.lanes.len()],
            was_driven: vec![false; connections],
            was_empty: vec![true; connections],
            has_run: vec![false; plan.system.threads.len()],
            offered: Vec::new(),
            saved: Vec::new(),
            state: Vec::new(),
        }
    }

    pub fn run(&mut self, input: &Input) -> Outcome {
        drive::begin();
        self.was_driven.fill(false);
        self.has_run.fill(false);
        self.fates.iter_mut().for_each(Fate::begin_run);
        let feedback = self.feedback;
        feedback.frame.set(0);
        if self.plan.subject.is_some() {
            self.mute();
        }
        feedback.is_on.set(1);
        let mut outcome = Outcome { end: End::Clean, frames: 0, novel_frames: 0 };
        'frames: for (stretch, &repeats) in input.repeats.iter().enumerate() {
            self.frame.copy_from_slice(input.frame(stretch));
            for _ in 0..repeats {
                let news = feedback.news.get();
                feedback.frame.set(outcome.frames as u32);
                outcome.frames += 1;
                outcome.end = self.play_frame().err().unwrap_or(End::Clean);
                watch(self.plan, feedback, &mut self.state);
                if feedback.news.get() != news {
                    outcome.novel_frames = outcome.frames;
                }
                if outcome.end != End::Clean || (outcome.frames.is_multiple_of(4) && self.is_late())
                {
                    break 'frames;
                }
            }
        }
        feedback.is_on.set(0);
        self.frames += outcome.frames as u64;
        outcome
    }

    /// Runs an input, and fills `pairs` with the operands of the comparisons that it caused.
    pub fn run_logged(&mut self, input: &Input, pairs: &mut Vec<Pair>) -> Outcome {
        self.feedback.is_logging.set(1);
        let outcome = self.run(input);
        self.feedback.is_logging.set(0);
        pairs.clear();
        pairs.extend(self.feedback.pairs.iter().map(Cell::take).filter(|pair| pair.bytes != 0));
        outcome
    }

    pub fn is_late(&self) -> bool {
        harness().milliseconds() >= self.deadline
    }

    fn play_frame(&mut self) -> Result<(), End> {
        let (plan, mut is_idle) = (self.plan, false);
        let is_first = self.feedback.frame.get() == 0;
        let mut sites = plan.sites.iter().filter(|site| is_first || !site.is_initial).peekable();
        self.done.fill(LEAVE);
        for slot in 0..=plan.system.slots.len() {
            while let Some(site) = sites.next_if(|site| site.slot == slot) {
                // A thread that was not dispatched could not have sent anything.
                if !(is_idle && site.producer.is_some()) {
                    self.drive(site)?;
                }
            }
            if slot < plan.system.slots.len() {
                is_idle = sites.peek().is_some_and(|next| self.prepare(next, slot));
                self.pass(slot)?;
            }
        }
        self.fates.iter_mut().for_each(Fate::end_frame);
        Ok(())
    }

    fn connection(&self, lane: &Lane) -> &'static Connection {
        &self.plan.system.connections[lane.connection]
    }

    /// Whether no consumer has anything pending on a connection. If the search has a subject, only
    /// that consumer counts.
    fn is_empty(&self, connection: &Connection) -> bool {
        let Plan { system, subject, .. } = self.plan;
        let consumers = connection.consumers.iter();
        let mut consumers = consumers.filter(|(t, _)| subject.is_none_or(|subject| subject == *t));
        consumers.all(|&(thread, port)| system.threads[thread].inputs[port].end.is_empty())
    }

    /// If `site` drives the outputs of the thread in `slot`, notes which of those queues are empty
    /// before it runs, and returns whether it will stay idle. Otherwise returns `false`.
    fn prepare(&mut self, site: &Site, slot: usize) -> bool {
        let Some(producer) = site.producer.filter(|_| site.slot == slot + 1) else { return false };
        for lane in &self.plan.lanes[site.lanes.clone()] {
            self.was_empty[lane.connection] = self.is_empty(self.connection(lane));
        }
        self.is_idle(producer)
    }

    /// Whether a thread would not be dispatched in its slot.
    fn is_idle(&self, thread: usize) -> bool {
        let thread = &self.plan.system.threads[thread];
        let mut triggers = thread.inputs.iter().filter(|port| port.is_event).peekable();
        thread.is_sporadic && triggers.peek().is_some() && triggers.all(|port| port.end.is_empty())
    }

    /// Runs one slot. If anything goes wrong, decides whether that is a finding or discards the
    /// run.
    fn pass(&mut self, slot: usize) -> Result<(), End> {
        let Some(thread) = self.plan.system.slots[slot].thread else {
            drive::step();
            return Ok(());
        };
        let is_idle = self.is_idle(thread);
        self.offered.clear();
        self.offered.extend(self.plan.system.threads[thread].inputs.iter().map(|port| {
            let latest = port.end.queue.sent();
            if port.is_event { port.end.pending() } else { latest..=latest }
        }));
        let trouble = drive::step();
        self.hangs += usize::from(trouble == Some(Trouble::Hang));
        let blamed = match trouble {
            Some(Trouble::Violation(Kind::CepPre)) => {
                self.blame(thread).or_else(|| self.blame_burst(thread))
            }
            _ => self.broken_by_stand_in(thread, slot),
        };
        if let Some(clause) = blamed {
            self.obstruct_all(slot, clause);
        }
        match (trouble, blamed) {
            (Some(_), _) if self.plan.subject.is_some_and(|subject| subject != thread) => {
                Err(End::Discarded(Cause::Thread(thread)))
            }
            (_, Some(clause)) => Err(End::Discarded(Cause::Clause(clause))),
            (Some(trouble), None) => {
                self.has_strayed = trouble == Trouble::Stray;
                Err(End::Found(slot))
            }
            (None, None) if is_idle => Ok(()),
            (None, None) => {
                self.has_run[thread] = true;
                self.fates.iter_mut().for_each(|fate| fate.accept(thread, &self.offered));
                Ok(())
            }
        }
    }

    /// Records that `clause`, broken in `slot`, stood in the way of every lane. Each slot has three
    /// stages of progress: the put before it, a stand-in's guarantees, and the thread's
    /// assumptions.
    fn obstruct_all(&mut self, slot: usize, clause: &'static Clause) {
        let System { slots, threads, .. } = self.plan.system;
        let assumes = slots[slot].thread.map_or(&[][..], |thread| threads[thread].assumes);
        let is_assumption = assumes.iter().any(|it| core::ptr::eq(it, clause));
        self.obstruct(0..self.fates.len(), 3 * slot + 1 + usize::from(is_assumption), clause);
    }
}
