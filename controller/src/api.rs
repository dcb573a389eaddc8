//! Stepping the schedule. A command that comes back with a flag fails the running test.

use hyperstep_observers::table::System;
use hyperstep_scheduler::Verb;
pub use hyperstep_scheduler::{
    FLAG_BAD_COMMAND, FLAG_FAULT, FLAG_OVERRUN, FLAG_STOPPED, FLAG_UNREACHABLE, MAX_SCHEDULE_SLOTS,
    TestStatus,
};

use crate::session;
use crate::stepping::Why;

/// The static schedule.
#[derive(Clone, Copy, Debug)]
pub struct TestSchedule {
    /// How many slots it has.
    pub num_timeslices: u32,
    /// Each slot's channel, or 0 for padding.
    pub timeslice_ch: [u32; MAX_SCHEDULE_SLOTS],
    /// Each slot's budget in nanoseconds.
    pub timeslices: [u64; MAX_SCHEDULE_SLOTS],
    /// Whether each slot runs a thread.
    pub is_user_partition: [bool; MAX_SCHEDULE_SLOTS],
}

impl TestSchedule {
    #[doc(hidden)]
    pub const fn of(system: &System) -> Self {
        let mut schedule = Self {
            num_timeslices: system.slots.len() as u32,
            timeslice_ch: [0; MAX_SCHEDULE_SLOTS],
            timeslices: [0; MAX_SCHEDULE_SLOTS],
            is_user_partition: [false; MAX_SCHEDULE_SLOTS],
        };
        let mut index = 0;
        while index < system.slots.len() {
            schedule.timeslices[index] = system.slots[index].nanos;
            if let Some(thread) = system.slots[index].thread {
                schedule.timeslice_ch[index] = system.threads[thread].channel;
                schedule.is_user_partition[index] = true;
            }
            index += 1;
        }
        schedule
    }
}

pub(crate) fn command(verb: Verb, first: u32, second: u32) -> TestStatus {
    session::with(|session| {
        let status = session.command(verb, first, second);
        let asked_for = if verb == Verb::Stop { FLAG_STOPPED } else { 0 };
        if status.flags & !asked_for != 0 {
            session.ledger.fail(format_args!("{} failed: {}", verb.api_name(), Why(status.flags)));
        }
        status
    })
}

/// The schedule under test.
pub fn schedule() -> &'static TestSchedule {
    session::with(|session| &session.plan.schedule)
}

/// Passes `n` slots. Padding and rejected dispatches count.
pub fn sstep(n: u32) -> TestStatus {
    command(Verb::Sstep, n, 0)
}

/// Runs until the schedule has wrapped to slot 0 `n` times.
pub fn hstep(n: u32) -> TestStatus {
    command(Verb::Hstep, n, 0)
}

/// Runs until `slot` is next.
pub fn run_to_slot(slot: u32) -> TestStatus {
    command(Verb::RunToSlot, slot, 0)
}

/// Runs until the thread with this channel is next. See `inspect::channels`.
pub fn run_to_thread(channel: u32) -> TestStatus {
    command(Verb::RunToThread, channel, 0)
}

/// Runs to the start of a later hyperperiod.
pub fn run_to_hp(hp: u32) -> TestStatus {
    command(Verb::RunToHp, hp, 0)
}

/// Runs until `slot` of hyperperiod `hp` is next.
pub fn run_to_state(hp: u32, slot: u32) -> TestStatus {
    command(Verb::RunToState, hp, slot)
}

/// Runs nothing, and reports where the schedule stands.
pub fn info_state() -> TestStatus {
    command(Verb::InfoState, 0, 0)
}

/// Stops the schedule until the next reset. Later commands fail.
pub fn stop() -> TestStatus {
    command(Verb::Stop, 0, 0)
}
