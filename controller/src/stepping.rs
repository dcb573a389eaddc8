//! Carries out one command, checking each dispatch on its way.

use core::fmt::{self, Display};

use hyperstep_board::Unit;
use hyperstep_observers::Admission;
use hyperstep_protocol::Data;
use hyperstep_scheduler::{
    Cause, FLAG_BAD_COMMAND, FLAG_FAULT, FLAG_OVERRUN, FLAG_UNREACHABLE, TestStatus, Verb,
};

use crate::fault::Obituary;
use crate::line::Line;
use crate::session::Session;

/// The flags which say that a thread is halted, until the next reset.
pub const HALTED: u32 = FLAG_OVERRUN | FLAG_FAULT;

/// Why a command with these flags failed.
pub struct Why(pub u32);

impl Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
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

impl Session {
    pub fn status(&self) -> TestStatus {
        self.control.status.get()
    }

    /// Runs a command to its end. A thread's fault is recorded, but the command's flags are not.
    pub fn command(&mut self, verb: Verb, first: u32, second: u32) -> TestStatus {
        self.batch.clear();
        self.collect_log(Unit::CONTROLLER);
        let mut status = self.control.request(verb, first, second);
        while self.control.parked.get() != 0 {
            self.heed_deadline();
            status = self.pass_slot(status.hyperperiod_num, status.current_timeslice);
        }
        status
    }

    fn pass_slot(&mut self, hp: u32, slot: u32) -> TestStatus {
        let thread = self.plan.system.slots[slot as usize].thread;
        let thread = thread.expect("the scheduler does not park before padding");
        let is_traced = self.is_tracing();
        let admission = self.observer.admit(thread, hp, slot, self.ledger);
        if is_traced {
            self.trace_start(thread, hp, slot, admission);
        }
        match admission {
            Admission::Reject => {
                self.note_dispatch();
                self.ledger.tallies[thread].rejected += 1;
                return self.control.request(Verb::Reject, 0, 0);
            }
            Admission::Idle => return self.control.request(Verb::Idle, 0, 0),
            Admission::Dispatch => self.note_dispatch(),
        }
        let status = self.control.request(Verb::Dispatch, 0, 0);
        self.collect_log(Unit::thread(thread));
        let obituary = Obituary::of_last_fault(self.plan);
        match &obituary {
            None => {
                let tally = &mut self.ledger.tallies[thread];
                tally.run += 1;
                tally.checked += u64::from(self.observer.on.gumbo);
                self.observer.complete(thread, hp, slot, self.ledger);
            }
            Some(obituary) => {
                if obituary.cause == Cause::Overrun {
                    self.observer.overran(thread, hp, self.ledger);
                }
                self.ledger.say(Line::of(Data::Halted(self.plan.system.threads[thread].name)));
                self.ledger.fail(format_args!("{obituary}"));
            }
        }
        if is_traced {
            self.trace_end(obituary.is_none());
        }
        status
    }
}
