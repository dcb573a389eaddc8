//! HAMR's shipped ELFs in the place of Hyperstep's own threads.
//!
//! ```text
//!  tests, checks ── Hyperstep's queues ◀──▶ HAMR's rings, in the system's regions ──┐
//!                └─ and mailboxes      ◀──▶ cursors and state, in each ELF's statics ┴─ a thread
//! ```
//!
//! What a test puts is passed on at once, and what a thread sends is taken in after its dispatch. A
//! dispatch is a notification from the thread's `_MON`, which is a stand-in.

mod panic;
pub mod plan;
mod ring;
mod state;

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;

use hyperstep_board::parameters::Key;
use hyperstep_board::snapshot::Level;
use hyperstep_board::unit;
use hyperstep_controller::entry;
use hyperstep_controller::fault::{FaultReport, Origin};
use hyperstep_controller::system::{Health, SystemUnderTest};
use hyperstep_controller::threads::{self, Elfs, Ledger};
use hyperstep_observers::table::{Port, System, Thread};
use hyperstep_ports::Input;
use hyperstep_scheduler::Cause;
use hyperstep_supervisor::turns;

use self::plan::{Plan, Program};
use crate::domains::{self, Domains, Error};

/// Runs the plan's tests, or the rest of them if a test has just brought the controller down.
pub fn run(plan: &'static Plan) -> ! {
    // This comes first, while the frames that led to the fault are still on the stack.
    let fault = threads::last_fault(plan.threads);
    entry::open(plan.threads, domains::write_line, |kept| {
        let parameters = unit::parameters();
        Some(Box::new(Shipped {
            plan,
            system: plan.threads.system,
            domains: Domains::new(plan.domains, parameters, kept, false),
            follows_every_cursor: parameters.has(Key::Console) || parameters.has(Key::SearchSeed),
            parts: Vec::new(),
            bytes: Vec::new(),
        }))
    });
    entry::run_tests(plan.threads, fault)
}

struct Shipped {
    plan: &'static Plan,
    system: &'static System,
    domains: Domains,
    /// The console and the fuzzer look at what is pending for any input. The checks do so only for a
    /// sporadic thread or a deep queue, and reading a cursor costs as much as a dispatch.
    follows_every_cursor: bool,
    /// The parts of a thread's memory that are read after its dispatch, and what they hold.
    parts: Vec<(u64, usize)>,
    bytes: Vec<u8>,
}

impl Shipped {
    /// Runs one dispatch of the thread with this index.
    #[inline]
    fn run_thread(&mut self, index: usize, program: &'static Program) -> Result<(), Error> {
        let (thread, domain) =
            (&self.system.threads[index], &self.plan.domains.domains[program.domain]);
        for (state, pieces) in thread.state.iter().zip(program.state) {
            if let Some(value) = state.variable.take_injected() {
                state::write(&mut self.domains, domain, (thread, state), pieces, value)?;
            }
        }
        let is_panicking = || program.panic_loops.contains(&domain.thread.registers().pc);
        self.domains.notify_and_watch(program.channel, is_panicking)?;
        // If a later value is invalid, the checks must know the last valid one that it got.
        let checked = thread.inputs.iter().filter(|it| !it.is_event && it.end.queue.has_rules());
        checked.for_each(|port| _ = port.end.sample());
        self.take_in(thread, program)
    }

    /// Takes in what a thread has sent, its state, and how far it has read.
    #[inline]
    fn take_in(&mut self, thread: &'static Thread, program: &'static Program) -> Result<(), Error> {
        for (port, &connection) in thread.outputs.iter().zip(program.outputs) {
            ring::take_in(self.plan.rings[connection], &port.end).map_err(|what| {
                Error::Stuck(
                    thread.name,
                    format!("thread {} {what} its port {}", thread.name, port.name),
                )
            })?;
        }
        let is_followed = self.follows_every_cursor || thread.is_sporadic;
        let may_have_moved = |port: &Port<Input>| {
            port.is_event && (is_followed || port.end.depth() > 1) && !port.end.is_empty()
        };
        let readers =
            thread.inputs.iter().zip(program.inputs).filter(|(port, _)| may_have_moved(port));
        self.parts.clear();
        self.parts.extend(readers.clone().map(|(_, reader)| (reader.cursor, 8)));
        self.parts.extend(program.state.iter().flatten().flat_map(|it| state::parts(it)));
        let mut bytes = &[][..];
        if !self.parts.is_empty() {
            let domain = &self.plan.domains.domains[program.domain];
            self.domains.gather(domain, &self.parts, &mut self.bytes)?;
            bytes = &self.bytes;
        }
        for (port, reader) in readers {
            let (cursor, rest) = bytes.split_first_chunk().expect("it was read");
            port.end.keep_last(reader.ring.sent().wrapping_sub(u64::from_le_bytes(*cursor)));
            bytes = rest;
        }
        for (state, pieces) in thread.state.iter().zip(program.state) {
            pieces.iter().for_each(|it| state::assemble(it, &mut bytes, state.variable.expose()));
        }
        Ok(())
    }

    /// Words a domain's fault as a thread's, if it is one. What was printed must have been collected.
    fn as_threads(&mut self, mut fault: FaultReport) -> FaultReport {
        let (printed, domains) = (self.domains.take_collected(), self.plan.domains.domains);
        let mut all = self.system.threads.iter().zip(self.plan.programs);
        let is_culprit =
            |program: &&Program| fault.origin == Origin::Domain(domains[program.domain].name);
        if let Some((thread, program)) =
            all.find_map(|(it, program)| Some((it, program.as_ref().filter(is_culprit)?)))
        {
            fault.origin = Origin::Thread(thread.name);
            let pc = fault.trace.as_ref().and_then(|trace| trace.addresses.first());
            if pc.is_some_and(|pc| program.panic_loops.contains(pc)) {
                self.domains.halt(Health::Crashed);
                return panic::reword(fault, &printed);
            }
        }
        fault
    }

    /// Halts the system and fails the test. Returns the cause to give the scheduler.
    #[cold]
    fn fail(&mut self, error: Error, ledger: &mut Ledger) -> Cause {
        match error {
            Error::Fault(fault) => {
                self.domains.take_collected();
                self.domains.collect_output(panic::TEXT_BYTES, ledger);
                let fault = self.as_threads(*fault);
                ledger.fail(&fault);
                fault.cause
            }
            Error::Misuse(why) | Error::Stuck(_, why) => {
                self.domains.halt(Health::Crashed);
                ledger.fail(why);
                Cause::Instruction
            }
        }
    }

    /// Runs `work` for the test, unless the system is halted and the test has failed already.
    fn attempt(
        &mut self,
        ledger: &mut Ledger,
        work: impl FnOnce(&mut Domains) -> Result<(), Error>,
    ) {
        if self.domains.health() == Health::Running
            && let Err(error) = work(&mut self.domains)
        {
            self.fail(error, ledger);
        }
    }
}

impl Elfs for Shipped {
    fn prepare(&mut self) {
        self.domains.prepare();
    }

    fn boot(&mut self) {
        self.domains.boot();
    }

    fn take_fault(&mut self) -> Option<FaultReport> {
        self.domains.take_fault().map(|fault| self.as_threads(fault))
    }

    fn check_initial_state(&mut self, ledger: &mut Ledger) {
        for (thread, program) in self.system.threads.iter().zip(self.plan.programs) {
            if let (Some(program), Health::Running) = (program, self.domains.health())
                && let Err(error) = self.take_in(thread, program)
            {
                self.fail(error, ledger);
            }
        }
        self.domains.judge_boot(ledger);
    }

    fn save(&mut self, level: Level) -> Result<(), &'static str> {
        self.domains.take_collected();
        self.domains.save(level)
    }

    fn restore(&mut self, level: Level) {
        self.domains.restore(level);
    }

    fn health(&self) -> Health {
        self.domains.health()
    }

    fn drain_logs(&mut self, ledger: &mut Ledger) {
        self.domains.take_collected();
        self.domains.collect_logs(ledger);
    }

    fn conclude(&mut self, ledger: &mut Ledger, has_body_failed: bool) {
        self.domains.judge_end(ledger, has_body_failed);
    }

    fn dispatch(&mut self, ledger: &mut Ledger) -> Option<Cause> {
        let index = turns::current().thread_index().expect("the scheduler has woken a thread");
        self.domains.report_earlier(ledger);
        let cause = match (&self.plan.programs[index], self.domains.health()) {
            (None, Health::Running) => None,
            (Some(program), Health::Running) => {
                self.run_thread(index, program).err().map(|error| self.fail(error, ledger))
            }
            _ => Some(Cause::Instruction),
        };
        turns::end(cause.map_or(0, |cause| cause as u32));
        cause
    }

    fn put(&mut self, connection: usize, ledger: &mut Ledger) {
        let (rings, connection) =
            (self.plan.rings[connection], &self.system.connections[connection]);
        self.attempt(ledger, |_| {
            let value = connection.inspector.queue.latest();
            let too_small =
                || format!("the queue of {} does not fit in its region", connection.name);
            rings
                .iter()
                .try_for_each(|ring| ring.put(value))
                .ok_or_else(|| Error::Misuse(too_small()))
        });
    }

    fn move_cursor(&mut self, thread: usize, input: usize, ledger: &mut Ledger) {
        let port = &self.system.threads[thread].inputs[input];
        // A data port's value is the same wherever its cursor is.
        let Some(program) = self.plan.programs[thread].as_ref().filter(|_| port.is_event) else {
            return;
        };
        let (reader, domain) = (&program.inputs[input], &self.plan.domains.domains[program.domain]);
        let cursor = reader.ring.sent().saturating_sub(port.end.lag());
        self.attempt(ledger, |all| all.write_memory(domain, reader.cursor, &cursor.to_le_bytes()));
    }
}
