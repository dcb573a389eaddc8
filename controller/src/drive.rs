//! What the fuzzer calls on HAMR's threads. Each of its runs is recorded as a property's case is, with its lines held back.

use hyperstep_board::snapshot::Level;
use hyperstep_board::{Bytes, copy};
use hyperstep_observers::Kind;
use hyperstep_scheduler::{Cause, FLAG_OVERRUN, Verb};

use crate::ledger::Stage;
use crate::line::Line;
use crate::runtime;
use crate::session::Session;
use crate::system::SystemUnderTest;

/// What went wrong in a slot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trouble {
    /// The first violation in it.
    Violation(Kind),
    /// Its thread made a bad memory access.
    Stray,
    /// Its thread died in another way.
    Fault,
    /// Its thread ran into the watchdog.
    Hang,
}

/// Begins a run, from the state after initialization.
pub fn begin() {
    runtime::with(|Session { system: threads, ledger, .. }| {
        threads.restore(Level::Boot);
        threads.enable_checks();
        ledger.case.begin(Line::default());
        ledger.stage = Stage::FuzzRun;
    });
}

/// Passes one slot.
pub fn step() -> Option<Trouble> {
    runtime::with(|Session { system: threads, ledger, .. }| {
        let flags = threads.try_command(Verb::Sstep, 1, 0, ledger).flags;
        match ledger.case.record.violations.kept.first() {
            Some(violation) => Some(Trouble::Violation(violation.kind)),
            None if flags & FLAG_OVERRUN != 0 => Some(Trouble::Hang),
            None if flags == 0 => None,
            None if threads.schedule.fault_cause() == Some(Cause::Memory) => Some(Trouble::Stray),
            None => Some(Trouble::Fault),
        }
    })
}

/// As `inspect::put`, for the bytes of a value.
pub fn put(connection: usize, value: &Bytes) {
    runtime::with(|Session { system: threads, ledger, .. }| {
        copy(value, threads.plan.system.connections[connection].inspector.queue.push());
        threads.announce_put(connection, ledger);
    });
}

/// Discards what is pending for a thread's input.
pub fn clear(thread: usize, input: usize) {
    runtime::with(|session| session.system.keep_last((thread, input), 0, session.ledger));
}

/// Turns the system assertions off for the rest of the run, and says whether they were on.
pub fn mute() -> bool {
    runtime::with(|session| session.system.checks.mute_assertions())
}
