//! Plays one input from a reset, and decides whether what went wrong is the system's fault.
//!
//! A producer whose outputs are driven still runs, and is still checked. What it sent is then
//! replaced, if its guarantees would hold of the replacement too.

use alloc::vec;
use alloc::vec::Vec;
use core::cell::Cell;
use core::ops::Range;

use hyperstep_board::Bytes;
use hyperstep_controller::drive::{self, Trouble};
use hyperstep_observers::Kind;
use hyperstep_observers::table::{Clause, Connection, System};

use crate::feedback::{Feedback, Pair};
use crate::input::{Input, LEAVE, PUT, WITHHOLD};
use crate::legal::{self, cells};
use crate::plan::{Lane, Plan, Site};
use crate::watch::watch;

/// How many bytes of a value go on one line.
const LINE_BYTES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Clean,
    /// The driving itself broke a contract.
    Discarded,
    /// The system failed in this slot.
    Found(usize),
}

pub struct Outcome {
    pub end: End,
    /// How many frames began.
    pub frames: usize,
    /// How many frames it took to reach all that was new, or 0.
    pub novel_frames: usize,
}

/// How one lane has fared in all runs.
#[derive(Clone, Copy, Default)]
pub struct Fate {
    /// Whether a frame in which it was put has come to its end.
    pub is_met: bool,
    /// Whether a value has met the clauses on single values.
    has_been_legal: bool,
    /// Whether it had been put when `obstacle` stopped it, and how far into the frame that was.
    progress: (bool, usize),
    /// The clause that has stopped it furthest on.
    pub obstacle: Option<&'static Clause>,
}

pub struct Executor {
    plan: &'static Plan,
    pub feedback: &'static Feedback,
    pub fates: Vec<Fate>,
    /// How many dispatches have run into the watchdog.
    pub hangs: usize,
    /// Whether the last finding was a bad memory access.
    pub has_strayed: bool,
    /// How many frames have begun.
    pub frames: u64,
    /// When to cut a run short, by the controller's clock.
    pub deadline: u64,
    /// Whether what is done is printed for the driver.
    pub is_printing: bool,
    /// An input with a stretch for each frame, which takes what the consumers are given.
    pub recording: Option<Input>,
    frame: Vec<u8>,
    /// What was done on each lane in this frame.
    done: Vec<u8>,
    /// For each connection, whether it has been driven in this run.
    was_driven: Vec<bool>,
    /// For each connection, whether nothing was pending before its producer's slot.
    was_empty: Vec<bool>,
    /// What the producer's cells held.
    saved: Vec<Cell<u8>>,
    state: Vec<u8>,
}

impl Executor {
    pub fn new(plan: &'static Plan) -> Self {
        let connections = plan.system.connections.len();
        Self {
            plan,
            feedback: Feedback::install(),
            fates: vec![Fate::default(); plan.lanes.len()],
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
            saved: Vec::new(),
            state: Vec::new(),
        }
    }

    pub fn run(&mut self, input: &Input) -> Outcome {
        drive::begin();
        self.was_driven.fill(false);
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

    /// As `run`, and replaces `pairs` by the comparisons that it caused.
    pub fn run_logged(&mut self, input: &Input, pairs: &mut Vec<Pair>) -> Outcome {
        self.feedback.is_logging.set(1);
        let outcome = self.run(input);
        self.feedback.is_logging.set(0);
        pairs.clear();
        pairs.extend(self.feedback.pairs.iter().map(Cell::take).filter(|pair| pair.bytes != 0));
        outcome
    }

    pub fn is_late(&self) -> bool {
        drive::milliseconds() >= self.deadline
    }

    fn play_frame(&mut self) -> Result<(), End> {
        let (plan, mut is_idle) = (self.plan, false);
        let mut sites = plan.sites.iter().peekable();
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
        for (fate, &action) in self.fates.iter_mut().zip(&self.done) {
            fate.is_met |= action == PUT;
        }
        Ok(())
    }

    fn connection(&self, lane: &Lane) -> &'static Connection {
        &self.plan.system.connections[lane.connection]
    }

    /// Whether nothing is pending for any consumer, or for the subject.
    fn is_empty(&self, connection: &Connection) -> bool {
        let Plan { system, subject, .. } = self.plan;
        let consumers = connection.consumers.iter();
        let mut consumers = consumers.filter(|(t, _)| subject.is_none_or(|subject| subject == *t));
        consumers.all(|&(thread, port)| system.threads[thread].inputs[port].end.is_empty())
    }

    /// Looks at a site before its producer's slot, and says whether the producer will stay idle.
    fn prepare(&mut self, site: &Site, slot: usize) -> bool {
        let Some(producer) = site.producer.filter(|_| site.slot == slot + 1) else { return false };
        for lane in &self.plan.lanes[site.lanes.clone()] {
            self.was_empty[lane.connection] = self.is_empty(self.connection(lane));
        }
        let thread = &self.plan.system.threads[producer];
        let mut triggers = thread.inputs.iter().filter(|port| port.is_event).peekable();
        thread.is_sporadic && triggers.peek().is_some() && triggers.all(|port| port.end.is_empty())
    }

    fn pass(&mut self, slot: usize) -> Result<(), End> {
        let trouble = drive::step();
        let Some(thread) = self.plan.system.slots[slot].thread else { return Ok(()) };
        self.hangs += usize::from(trouble == Some(Trouble::Hang));
        let checks = &self.plan.system.threads[thread];
        if checks.is_stand_in
            && trouble != Some(Trouble::Violation(Kind::CepPre))
            && self.plan.subject.is_none()
            && self.plays(thread)
            && let Some(clause) =
                self.broken_guarantee(thread, 0..checks.guarantees.len(), 0..self.plan.lanes.len())
        {
            return Err(self.discard(slot, clause));
        }
        match trouble {
            None => Ok(()),
            Some(Trouble::Violation(Kind::CepPre)) if let Some(clause) = self.blame(thread) => {
                Err(self.discard(slot, clause))
            }
            Some(_) if self.plan.subject.is_some_and(|subject| subject != thread) => {
                Err(End::Discarded)
            }
            Some(trouble) => {
                self.has_strayed = trouble == Trouble::Stray;
                Err(End::Found(slot))
            }
        }
    }

    fn plays(&self, thread: usize) -> bool {
        let mut producers = self.plan.lanes.iter().filter_map(|l| self.connection(l).producer);
        producers.any(|(producer, _)| producer == thread)
    }

    fn discard(&mut self, slot: usize, clause: &'static Clause) -> End {
        let System { slots, threads, .. } = self.plan.system;
        let assumes = slots[slot].thread.map_or(&[][..], |thread| threads[thread].assumes);
        let is_assumption = assumes.iter().any(|it| core::ptr::eq(it, clause));
        self.obstruct(0..self.fates.len(), 3 * slot + 1 + usize::from(is_assumption), clause);
        End::Discarded
    }

    /// Of two clauses that have stopped a lane, the earlier in the frame has also been met.
    fn obstruct(&mut self, lanes: Range<usize>, progress: usize, clause: &'static Clause) {
        for lane in lanes {
            let (fate, progress) = (&mut self.fates[lane], (self.done[lane] == PUT, progress));
            if fate.obstacle.is_none() || (fate.has_been_legal && progress >= fate.progress) {
                (fate.obstacle, fate.progress) = (Some(clause), progress);
            }
        }
    }

    /// Whether what the consumers see of a connection may be the search's doing.
    ///
    /// So is what its producer sends later, which may rely on a value that never arrived.
    fn is_driven(&self, index: usize) -> bool {
        self.was_driven[index]
            || self.plan.subject.is_some()
            || self.plan.lanes.iter().any(|lane| lane.connection == index && lane.is_ownerless)
    }

    /// The assumption of a rejected thread that the driving broke, if there is one.
    fn blame(&self, thread: usize) -> Option<&'static Clause> {
        let Plan { system, lanes, assumed, .. } = self.plan;
        // A data port that has yet to be put holds zeros.
        let mut ownerless = lanes.iter().filter(|l| l.is_ownerless).map(|l| self.connection(l));
        let unwritten = ownerless.find_map(|connection| {
            let is_read = connection.consumers.iter().any(|&(consumer, _)| consumer == thread);
            let held =
                (is_read && !connection.is_event).then(|| connection.inspector.queue.latest());
            legal::value(system, connection, held?)
        });
        let mut assumes = system.threads[thread].assumes.iter().zip(assumed[thread]);
        unwritten.or_else(|| {
            let broken = assumes.find(|(clause, reads)| {
                reads.iter().any(|&read| self.is_driven(read)) && legal::is_broken(clause, &[])
            });
            broken.map(|(clause, _)| clause)
        })
    }

    fn drive(&mut self, site: &Site) -> Result<(), End> {
        let (plan, lanes) = (self.plan, site.lanes.clone());
        for index in lanes.clone() {
            self.done[index] = self.choose(site, index);
        }
        let is_touched =
            |lane: usize| self.done[lane] != LEAVE || self.was_driven[plan.lanes[lane].connection];
        if lanes.clone().any(is_touched)
            && let Some(clause) = self.broken_promise(site)
        {
            self.obstruct(lanes.clone(), 3 * site.slot, clause);
            self.done[lanes].fill(LEAVE);
            // A data port may still hold what was put earlier.
            return self.broken_promise(site).map_or(Ok(()), |_| Err(End::Discarded));
        }
        lanes.for_each(|index| self.apply(site, index));
        Ok(())
    }

    /// What can be done of what the input asks for a lane.
    fn choose(&mut self, site: &Site, index: usize) -> u8 {
        let lane = &self.plan.lanes[index];
        let connection = self.connection(lane);
        match self.frame[lane.offset] {
            PUT => {
                let value = cells(&mut self.frame[lane.value()]);
                let refusal = legal::value(self.plan.system, connection, value);
                let fate = &mut self.fates[index];
                if !fate.has_been_legal {
                    (fate.has_been_legal, fate.obstacle) = (refusal.is_none(), refusal);
                }
                if refusal.is_none() { PUT } else { LEAVE }
            }
            WITHHOLD if self.can_withhold(site, lane) => WITHHOLD,
            _ => LEAVE,
        }
    }

    /// An event of an earlier dispatch stays, since its producer may have been bound to send it.
    fn can_withhold(&self, site: &Site, lane: &Lane) -> bool {
        let connection = self.connection(lane);
        connection.is_event
            && !(lane.is_extra || lane.is_ownerless || self.is_empty(connection))
            && (site.producer.is_none() || self.was_empty[lane.connection])
    }

    fn broken_promise(&mut self, site: &Site) -> Option<&'static Clause> {
        site.promises.iter().find_map(|&(thread, clauses)| {
            self.broken_guarantee(thread, clauses.iter().copied(), site.lanes.clone())
        })
    }

    /// Judges a thread's last dispatch as if it had sent what the consumers are about to see.
    fn broken_guarantee(
        &mut self,
        thread: usize,
        clauses: impl Iterator<Item = usize>,
        lanes: Range<usize>,
    ) -> Option<&'static Clause> {
        let Plan { system, lanes: all, .. } = self.plan;
        let checks = &system.threads[thread];
        let own = |index: usize| {
            let connection = &system.connections[all[index].connection];
            let (_, port) = connection.producer.filter(|&(producer, _)| producer == thread)?;
            Some((index, &checks.outputs[port]))
        };
        self.saved.clear();
        self.saved.extend(checks.outputs.iter().flat_map(|port| port.cell.raw()).cloned());
        for (index, port) in lanes.filter_map(own) {
            match self.done[index] {
                PUT => port.cell.set(Some(cells(&mut self.frame[all[index].value()]))),
                WITHHOLD => port.cell.set(None),
                _ if !port.is_event => port.cell.set(Some(port.end.latest())),
                _ => {}
            }
        }
        let broken = clauses.map(|it| &checks.guarantees[it]).find(|it| legal::is_broken(it, &[]));
        let live = checks.outputs.iter().flat_map(|port| port.cell.raw());
        live.zip(&self.saved).for_each(|(live, saved)| live.set(saved.get()));
        broken
    }

    fn apply(&mut self, site: &Site, index: usize) {
        let (lane, action) = (&self.plan.lanes[index], self.done[index]);
        let (connection, frame) = (self.connection(lane), self.feedback.frame.get());
        if action == LEAVE {
            let is_sent = !(lane.is_extra || connection.is_event && self.is_empty(connection));
            if let Some(recording) = self.recording.as_mut().filter(|_| is_sent) {
                let frame = recording.frame_mut(frame as usize);
                frame[lane.offset] = PUT;
                lane.copy(connection.inspector.queue.latest(), &mut frame[lane.value()]);
            }
            return;
        }
        if (action == WITHHOLD && lane.is_aliased) || lane.is_late {
            self.mute();
        }
        // In a queue for one, a put replaces the producer's event by itself.
        let is_deep = connection.inspector.depth() > 1;
        if action == WITHHOLD || (is_deep && self.can_withhold(site, lane)) {
            let Plan { system, subject, .. } = self.plan;
            for &(thread, port) in connection.consumers {
                if subject.is_none_or(|subject| subject == thread) {
                    system.threads[thread].inputs[port].end.keep_last(0);
                }
            }
            if self.is_printing {
                drive::data(format_args!("fuzz clear {frame} {index}"));
            }
        }
        if action == PUT {
            let value = cells(&mut self.frame[lane.value()]);
            drive::put(lane.connection, value);
            if self.is_printing {
                print_put(frame, index, value);
            }
        }
        self.was_driven[lane.connection] = true;
    }

    /// Turns the system assertions off, since what they see is no longer what the threads see.
    fn mute(&self) {
        if drive::mute() && self.is_printing {
            drive::data(format_args!("fuzz mute {}", self.feedback.frame.get()));
        }
    }
}

fn print_put(frame: u32, lane: usize, value: &Bytes) {
    drive::data(format_args!("fuzz put {frame} {lane}"));
    for (line, bytes) in value.chunks(LINE_BYTES).enumerate() {
        if bytes.iter().any(|byte| byte.get() != 0) {
            let list =
                core::fmt::from_fn(|f| bytes.iter().try_for_each(|b| write!(f, " {}", b.get())));
            drive::data(format_args!("fuzz bytes {}{list}", line * LINE_BYTES));
        }
    }
}
