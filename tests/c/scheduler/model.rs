//! What the scheduler must do.
//!
//! The C turns a command into a distance, and a budget into the tick at which it ends. This walks
//! one slot at a time and asks whether it has arrived, and counts the time that a thread has had.

use std::collections::BTreeSet;
use std::time::Duration;

use hyperstep_scheduler::{
    Cause, FLAG_BAD_COMMAND, FLAG_FAULT, FLAG_OVERRUN, FLAG_STOPPED, FLAG_UNREACHABLE, Slot,
    TICK_MILLISECONDS, TestStatus, Verb,
};

use super::machine::{Action, Event};

pub const CONTROLLER: u32 = 0;
const TICK: Duration = Duration::from_millis(TICK_MILLISECONDS);
const GRACE: Duration = Duration::from_secs(2);

/// What the controller has written to the shared page.
#[derive(Clone, Copy, Debug, Default)]
pub struct Written {
    /// `None` for a number that is no verb.
    pub verb: Option<Verb>,
    pub arguments: [u32; 2],
    pub saved: TestStatus,
    pub is_observing: bool,
    pub is_busy: bool,
    pub deadline: Option<u64>,
}

/// Where a command stops.
#[derive(Clone, Copy, Debug)]
enum Goal {
    Slots(u32),
    Wraps(u32),
    Slot(u32),
    Channel(u32),
    Position(u32, u32),
}

/// A thread that has the turn.
#[derive(Clone, Copy, Debug)]
struct Running {
    unit: u32,
    /// The goal of the command that dispatched it, or `None` if it is starting.
    goal: Option<Goal>,
    budget: Duration,
    ticks: u32,
}

#[derive(Debug, Default)]
pub struct Model {
    slots: Vec<Slot>,
    halted: BTreeSet<u32>,
    running: Option<Running>,
    /// The goal of a command that waits for an answer.
    parked: Option<Goal>,
    pub is_over: bool,
    pub written: Written,
    pub status: TestStatus,
    pub now: u64,
    pub fault: Option<(Cause, u32)>,
}

impl Model {
    pub fn new(slots: &[Slot], threads: u32) -> Self {
        Self { slots: slots.to_vec(), halted: (1..=threads).collect(), ..Self::default() }
    }

    pub fn turn(&self) -> u32 {
        self.running.map_or(CONTROLLER, |running| running.unit)
    }

    pub fn is_parked(&self) -> bool {
        self.parked.is_some()
    }

    /// Returns the units to halt, and what to do then.
    pub fn step(&mut self, event: Event) -> (Vec<u32>, Action) {
        let action = match event {
            _ if self.is_over => Action::None,
            Event::Tick => match self.tick() {
                Some(cause) => return self.halt(cause),
                None => Action::None,
            },
            Event::Yield(unit) | Event::Fault(unit, _) if unit != self.turn() => Action::Fatal,
            Event::Fault(_, cause) => return self.halt(cause),
            Event::Yield(_) => match self.running.take() {
                None => self.request(),
                Some(Running { goal: None, .. }) => self.start_a_thread(),
                Some(Running { goal: Some(goal), .. }) => {
                    self.status.completed_seq = self.status.completed_seq.wrapping_add(1);
                    let goal = self.pass(goal);
                    self.walk(goal)
                }
            },
        };
        self.is_over |= action == Action::Fatal;
        (Vec::new(), action)
    }

    fn slot(&self) -> Slot {
        self.slots[self.status.current_timeslice as usize]
    }

    fn position(&self) -> (u32, u32) {
        (self.status.hyperperiod_num, self.status.current_timeslice)
    }

    fn request(&mut self) -> Action {
        let Written { verb, saved, .. } = self.written;
        self.fault = None;
        match (verb, self.parked.take()) {
            (Some(Verb::Finish), _) => {
                self.is_over = true;
                Action::None
            }
            (Some(Verb::Restore), _) if (saved.current_timeslice as usize) < self.slots.len() => {
                self.status = saved;
                self.start_a_thread()
            }
            (Some(answer @ (Verb::Dispatch | Verb::Reject | Verb::Idle)), Some(goal)) => {
                self.answer(answer, goal)
            }
            (Some(Verb::Restore | Verb::Dispatch | Verb::Reject | Verb::Idle), _)
            | (_, Some(_)) => Action::Fatal,
            (_, None) => self.command(),
        }
    }

    fn command(&mut self) -> Action {
        self.status.ack_seq = self.status.ack_seq.wrapping_add(1);
        self.status.flags &= !(FLAG_BAD_COMMAND | FLAG_UNREACHABLE);
        if self.written.verb == Some(Verb::Stop) {
            self.status.flags |= FLAG_STOPPED;
        }
        match self.goal() {
            None => self.status.flags |= FLAG_BAD_COMMAND,
            Some(goal) if self.status.hyperperiod_num.checked_add(self.wraps(goal)).is_none() => {
                self.status.flags |= FLAG_UNREACHABLE;
            }
            Some(goal) if self.status.flags == 0 => return self.walk(goal),
            Some(_) => {}
        }
        self.reply()
    }

    /// The goal of the written command, unless it must be rejected.
    fn goal(&self) -> Option<Goal> {
        let [first, second] = self.written.arguments;
        let exists = |slot: u32| (slot as usize) < self.slots.len();
        let is_scheduled = first != 0 && self.slots.iter().any(|slot| slot.channel == first);
        match self.written.verb? {
            Verb::Sstep => Some(Goal::Slots(first)),
            Verb::Hstep => Some(Goal::Wraps(first)),
            Verb::RunToSlot if exists(first) => Some(Goal::Slot(first)),
            Verb::RunToThread if is_scheduled => Some(Goal::Channel(first)),
            Verb::RunToHp if first > self.status.hyperperiod_num => Some(Goal::Position(first, 0)),
            Verb::RunToState if exists(second) && (first, second) >= self.position() => {
                Some(Goal::Position(first, second))
            }
            Verb::InfoState | Verb::Stop => Some(Goal::Slots(0)),
            _ => None,
        }
    }

    /// How often the schedule wraps on the way to a goal.
    fn wraps(&self, goal: Goal) -> u32 {
        let (hp, here) = self.position();
        let ahead = &self.slots[here as usize..];
        match goal {
            Goal::Slots(n) => n
                .checked_sub(ahead.len() as u32)
                .map_or(0, |beyond| 1 + beyond / self.slots.len() as u32),
            Goal::Wraps(n) => n,
            Goal::Slot(slot) => (slot < here).into(),
            Goal::Channel(channel) => ahead.iter().all(|slot| slot.channel != channel).into(),
            Goal::Position(there, _) => there - hp,
        }
    }

    fn has_reached(&self, goal: Goal) -> bool {
        match goal {
            Goal::Slots(n) | Goal::Wraps(n) => n == 0,
            Goal::Slot(slot) => self.status.current_timeslice == slot,
            Goal::Channel(channel) => self.slot().channel == channel,
            Goal::Position(hp, slot) => self.position() == (hp, slot),
        }
    }

    /// Moves on by one slot, and returns what is left of the goal.
    fn pass(&mut self, goal: Goal) -> Goal {
        let wraps = self.status.current_timeslice as usize == self.slots.len() - 1;
        self.status.current_timeslice = if wraps { 0 } else { self.status.current_timeslice + 1 };
        self.status.hyperperiod_num += u32::from(wraps);
        match goal {
            Goal::Slots(n) => Goal::Slots(n - 1),
            Goal::Wraps(n) if wraps => Goal::Wraps(n - 1),
            _ => goal,
        }
    }

    fn walk(&mut self, mut goal: Goal) -> Action {
        while !self.has_reached(goal) {
            if self.slot().channel != 0 {
                self.parked = Some(goal);
                break;
            }
            goal = self.pass(goal);
        }
        self.reply()
    }

    fn reply(&mut self) -> Action {
        self.status.next_ch = self.slot().channel;
        Action::Wake(CONTROLLER)
    }

    fn answer(&mut self, answer: Verb, goal: Goal) -> Action {
        let Slot { nanos, channel, unit } = self.slot();
        let is_attempt = self.written.is_observing && answer != Verb::Idle;
        self.status.obs_seq = self.status.obs_seq.wrapping_add(is_attempt.into());
        if answer != Verb::Dispatch {
            let goal = self.pass(goal);
            return self.walk(goal);
        }
        if self.halted.contains(&unit) {
            return Action::Fatal;
        }
        self.status.last_dispatched_ch = channel;
        self.run(unit, Some(goal), nanos);
        Action::Wake(unit)
    }

    fn start_a_thread(&mut self) -> Action {
        let Some(unit) = self.halted.pop_first() else {
            return self.reply();
        };
        let budgets = self.slots.iter().filter(|slot| slot.unit == unit).map(|slot| slot.nanos);
        self.run(unit, None, budgets.max().unwrap_or(0));
        Action::Start(unit)
    }

    fn run(&mut self, unit: u32, goal: Option<Goal>, nanos: u64) {
        self.running = Some(Running { unit, goal, budget: Duration::from_nanos(nanos), ticks: 0 });
    }

    /// Lets a tick pass, and says why the unit that has the turn must be halted, if it must.
    fn tick(&mut self) -> Option<Cause> {
        self.now += 1;
        if let Some(running) = &mut self.running {
            // Its first tick may have come at once, so only the time since then is certain.
            let had = TICK * running.ticks;
            running.ticks += 1;
            if had >= (10 * running.budget).max(Duration::from_secs(1)) {
                return Some(Cause::Overrun);
            }
        }
        let late = TICK * self.now.checked_sub(self.written.deadline?)? as u32;
        (!self.written.is_busy || late >= GRACE).then_some(Cause::Timeout)
    }

    fn halt(&mut self, cause: Cause) -> (Vec<u32>, Action) {
        let thread = self.running.take().map(|running| running.unit);
        self.fault = Some((cause, thread.unwrap_or(CONTROLLER)));
        self.status.flags |= if cause == Cause::Overrun { FLAG_OVERRUN } else { FLAG_FAULT };
        self.halted.extend(thread);
        self.parked = None;
        match thread {
            Some(thread) if cause != Cause::Timeout => (vec![thread], self.reply()),
            _ => {
                self.written.deadline = None;
                ([CONTROLLER].into_iter().chain(thread).collect(), Action::Start(CONTROLLER))
            }
        }
    }
}
