//! The controller's side of the scheduler's commands.

use core::fmt::{self, Display};

use hyperstep_board::Unit;
use hyperstep_observers::table::System;
use hyperstep_scheduler::{
    Cause, Control, FLAG_BAD_COMMAND, FLAG_FAULT, FLAG_OVERRUN, FLAG_UNREACHABLE, Slot, TestStatus,
    Verb,
};

use crate::system::Health;

/// The schedule that the scheduler runs.
#[derive(Clone, Copy)]
pub struct Schedule(&'static Control);

impl Schedule {
    pub fn shared() -> Self {
        Self(Control::shared())
    }

    /// Hands the system's slots to the scheduler.
    pub fn load(self, system: &System, has_checks: bool) {
        let control = self.0;
        for (shared, slot) in control.slots.iter().zip(system.slots) {
            shared.set(Slot {
                nanos: slot.nanos,
                channel: slot.thread.map_or(0, |index| system.threads[index].channel),
                unit: slot.thread.map_or(0, |index| Unit::thread(index).number() as u32),
            });
        }
        control.slot_count.set(system.slots.len() as u32);
        control.unit_count.set(system.threads.len() as u32 + 1);
        control.observing.set(has_checks.into());
    }

    #[inline]
    pub fn status(self) -> TestStatus {
        self.0.status.get()
    }

    #[inline]
    pub fn request(self, verb: Verb, first: u32, second: u32) {
        self.0.request(verb, first, second);
    }

    /// Whether a command waits before a thread's slot, to be told whether that thread runs.
    #[inline]
    pub fn is_parked(self) -> bool {
        self.0.parked.get() != 0
    }

    /// Why the scheduler halted a unit during the last request, if it did.
    pub fn fault_cause(self) -> Option<Cause> {
        self.0.fault.get().cause()
    }

    /// Returns to an earlier status, and starts each halted thread.
    pub fn restore(self, saved: TestStatus) {
        self.0.saved.set(saved);
        self.request(Verb::Restore, 0, 0);
        assert_eq!(self.status(), saved, "a halted thread could not be started again");
    }
}

/// The flags of a status. If any is set, they display as the reason why the command failed.
pub struct Flags(pub u32);

impl Flags {
    pub fn health(self) -> Health {
        if self.0 & FLAG_OVERRUN != 0 {
            Health::Hung
        } else if self.0 & FLAG_FAULT != 0 {
            Health::Crashed
        } else {
            Health::Running
        }
    }
}

impl Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The highest flag is the gravest.
        let why = match 1 << self.0.ilog2() {
            FLAG_FAULT => "a thread panicked or crashed",
            FLAG_OVERRUN => "a thread overran its slot's watchdog, or is still running after one",
            FLAG_UNREACHABLE => "its target was not reached",
            FLAG_BAD_COMMAND => "the scheduler rejected it",
            _ => "the session was stopped (api::stop), so nothing runs",
        };
        write!(f, "{why} (flags {:#x})", self.0)
    }
}

#[cfg(test)]
mod tests {
    use hyperstep_scheduler::FLAG_STOPPED;

    use super::*;

    #[test]
    fn only_a_fault_or_an_overrun_halts_a_thread() {
        let others = FLAG_STOPPED | FLAG_BAD_COMMAND | FLAG_UNREACHABLE;
        assert!(Flags(others).health() == Health::Running);
        assert!(Flags(others | FLAG_FAULT).health() == Health::Crashed);
        assert!(Flags(FLAG_OVERRUN).health() == Health::Hung);
        assert!(Flags(FLAG_OVERRUN | FLAG_FAULT).health() == Health::Hung);
    }
}
