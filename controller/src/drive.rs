//! What the fuzzer calls. Each of its runs is a case, whose lines are held back.

use core::sync::atomic::Ordering::Relaxed;

use hyperstep_board::snapshot::Level;
use hyperstep_board::{Bytes, copy, meter};
use hyperstep_observers::Kind;
use hyperstep_protocol::{Data, fuzz};
use hyperstep_scheduler::{Cause, FLAG_OVERRUN, TICK_MILLISECONDS, Verb};

use crate::ledger::Stage;
use crate::line::Line;
use crate::session;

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
    session::with(|session| {
        session.restore(Level::Boot);
        session.observer.on = session.observer.live;
        session.ledger.case.begin(Line::default());
        session.ledger.stage = Stage::Run;
    });
}

/// Passes one slot.
pub fn step() -> Option<Trouble> {
    session::with(|session| {
        let flags = session.command(Verb::Sstep, 1, 0).flags;
        match session.ledger.case.record.violations.kept.first() {
            Some(violation) => Some(Trouble::Violation(violation.kind)),
            None if flags & FLAG_OVERRUN != 0 => Some(Trouble::Hang),
            None if flags == 0 => None,
            None if session.control.fault.get().cause() == Some(Cause::Memory) => {
                Some(Trouble::Stray)
            }
            None => Some(Trouble::Fault),
        }
    })
}

/// As `inspect::put`, for the bytes of a value.
pub fn put(connection: usize, value: &Bytes) {
    session::with(|session| {
        let connection = &session.plan.system.connections[connection];
        copy(value, connection.inspector.queue.push());
        session.announce_put(connection);
    });
}

/// Turns the system assertions off for the rest of the run, and says whether they were on.
pub fn mute() -> bool {
    session::with(|session| core::mem::take(&mut session.observer.on.sysverif))
}

/// Ends the last run. If it is reported, all that went wrong in it is the test's.
pub fn end(is_reported: bool) {
    session::with(|session| {
        let ledger = &mut *session.ledger;
        ledger.stage = Stage::Test;
        if is_reported {
            ledger.case.report_to(&mut ledger.test);
        }
    });
}

/// Prints a line for the driver.
pub fn tell(line: fuzz::Line<'_>) {
    session::with(|_| Line::of(Data::Fuzz(line)).print());
}

/// A clock with no fixed start.
pub fn milliseconds() -> u64 {
    session::with(|session| match session.is_timed {
        true => meter::milliseconds(),
        false => session.control.now.load(Relaxed) * TICK_MILLISECONDS,
    })
}

/// Whether a contract was broken before any test began.
pub fn has_failed_at_boot() -> bool {
    session::with(|session| session.ledger.init_failed)
}
