//! Has one domain do jobs in its stub, and leaves it as it was.

use alloc::format;
use alloc::vec::Vec;

use hyperstep_board::Bytes;
use hyperstep_supervisor::agent::{Order, Page, State};
use hyperstep_supervisor::kernel::Registers;
use hyperstep_supervisor::stub::{self, Exit, Job, Jobs, MAX_JOBS, TRAY_BYTES};
use hyperstep_supervisor::watch::RAISED_PRIORITY;

use super::plan::{Domain, End};
use super::{Domains, Error, priority};

impl Domain {
    /// Starts a new list of jobs for it.
    pub(super) fn jobs(&self) -> Jobs {
        Jobs::new(self.index, self.stub)
    }

    fn list(&self, jobs: &[Job]) -> Jobs {
        let mut list = self.jobs();
        jobs.iter().for_each(|&job| list.add(job));
        list
    }

    /// Whether its registers are those of a domain that waits for input, or was stopped as it did.
    pub(super) fn is_at_wait(&self, registers: &Registers) -> bool {
        registers.is_receiving() && self.system_calls.contains(&registers.pc)
    }

    /// If the domain waits for input, wakes it and returns its registers. The caller must be
    /// [holding](priority::hold) the domains, and must then give it other registers.
    pub(super) fn wake(&self) -> Option<Registers> {
        self.channel.offer();
        let registers = Some(self.thread.registers()).filter(|it| it.has_offer(self.channel_id))?;
        // An offer lends no scheduling context. A passive domain may still have its own from its
        // initialization. Either way, it gives this one up when it next waits.
        if let Some(context) = self.context.filter(|_| self.is_passive) {
            context.take_back();
            context.give_to(self.thread);
            context.give_to_notification(self.channel);
        }
        Some(registers)
    }
}

impl Domains {
    /// As [`Domain::wake`], and holds the domains. A real device may just have woken the domain, so
    /// this tries more than once.
    pub(super) fn wake(&self, domain: &Domain) -> Option<Registers> {
        (0..3).find_map(|attempt| {
            if attempt > 0 {
                self.watchdog.release();
            }
            priority::hold();
            domain.wake()
        })
    }

    /// Has a domain do these jobs if it waits for input, and says whether it does.
    pub(super) fn visit_waiting(
        &self,
        domain: &Domain,
        prepare: impl FnOnce(),
        jobs: &[Job],
    ) -> bool {
        let registers = self.wake(domain);
        if let Some(registers) = &registers {
            prepare();
            domain.thread.set_registers(&domain.list(jobs).finish(registers, Exit::Wait));
        }
        self.watchdog.release();
        registers.is_some()
    }

    /// Has a domain do these jobs, and leaves it stopped with these registers. Says whether it did
    /// them, which it cannot without a scheduling context.
    pub(super) fn visit_stopped(
        &self,
        domain: &Domain,
        registers: &Registers,
        jobs: &[Job],
    ) -> bool {
        let list = domain.list(jobs);
        priority::hold();
        domain.thread.start(&list.finish(registers, Exit::Yield));
        // It ends by yielding for ever, so the controller must not get below it.
        let highest = if domain.is_steered { RAISED_PRIORITY - 1 } else { domain.priority };
        let is_done = self.watchdog.descend(highest, |_| stub::is_done(domain.index));
        domain.thread.stop();
        domain.thread.set_registers(registers);
        self.watchdog.release();
        is_done
    }

    /// The stand-in's end on which a domain waits for an answer, if it does.
    pub(super) fn awaited_end(&self, domain: &Domain) -> Option<&'static End> {
        self.plan.ends().find(|end| {
            end.peer == domain.index
                && end.peers.calls
                && Page::of(end.agent()).state() == State::HasCall
        })
    }

    /// Has a domain do these jobs, whatever it is waiting for.
    fn visit(&mut self, domain: &Domain, jobs: &[Job]) -> Result<(), Error> {
        // If nothing else can stop or wake it, its registers show that it waits. That is quicker.
        if !(domain.is_steered || domain.is_passive || self.plan.has_device_interrupts())
            && let registers = domain.thread.registers()
            && domain.is_at_wait(&registers)
        {
            let registers = domain.list(jobs).finish(&registers, Exit::Wait);
            self.watchdog.guard(|| domain.thread.start(&registers));
            return self.check_alarm();
        } else if self.visit_waiting(domain, || {}, jobs) {
            return self.check_alarm();
        }
        self.check_alarm()?;
        let (name, registers) = (domain.name, domain.thread.registers());
        let awaited = self.awaited_end(domain);
        if awaited.is_none() && registers.called_channel().is_some() {
            let why = "while it waits in a call to a real domain";
            return Err(Error::Misuse(format!("the memory of {name} cannot be reached {why}")));
        }
        // A visit would cancel the fault.
        if let Some(parent) = self.parent_that_owes(domain) {
            let why = format!("after a crash that its parent {parent} has yet to take");
            return Err(Error::Misuse(format!("the memory of {name} cannot be reached {why}")));
        }
        if !self.visit_stopped(domain, &registers, jobs) {
            let why = "while it is stopped and has no scheduling context";
            return Err(Error::Misuse(format!("the memory of {name} cannot be reached {why}")));
        }
        // The visit has cancelled its call to the stand-in, so it makes the same call again.
        if let Some(end) = awaited {
            self.order(end.agent(), Order::Forget, 0);
            self.watchdog.guard(|| domain.thread.start(&registers));
        }
        self.check_alarm()
    }

    /// Reads a domain's memory.
    pub(super) fn read_memory(
        &mut self,
        domain: &Domain,
        address: u64,
        bytes: &mut [u8],
    ) -> Result<(), Error> {
        let tray = domain.jobs().tray_address();
        for (from, part) in (address..).step_by(TRAY_BYTES).zip(bytes.chunks_mut(TRAY_BYTES)) {
            self.visit(domain, &[Job::CopyBytes(from, tray, part.len() as u64)])?;
            load(stub::tray(domain.index), part);
        }
        Ok(())
    }

    /// Reads the parts of a domain's memory that have these addresses and sizes, one after another.
    pub(crate) fn gather(
        &mut self,
        domain: &Domain,
        parts: &[(u64, usize)],
        bytes: &mut Vec<u8>,
    ) -> Result<(), Error> {
        bytes.resize(parts.iter().map(|part| part.1).sum(), 0);
        if bytes.len() > TRAY_BYTES || parts.len() > MAX_JOBS {
            let mut rest = &mut bytes[..];
            return parts.iter().try_for_each(|&(address, count)| {
                self.read_memory(domain, address, rest.split_off_mut(..count).expect("it has room"))
            });
        }
        let mut to = domain.jobs().tray_address();
        let jobs = parts.iter().map(|&(from, count)| {
            to += count as u64;
            Job::CopyBytes(from, to - count as u64, count as u64)
        });
        self.visit(domain, &heapless::Vec::<_, MAX_JOBS>::from_iter(jobs))?;
        load(stub::tray(domain.index), bytes);
        Ok(())
    }

    /// Writes a domain's memory.
    pub(crate) fn write_memory(
        &mut self,
        domain: &Domain,
        address: u64,
        bytes: &[u8],
    ) -> Result<(), Error> {
        let tray = domain.jobs().tray_address();
        for (to, part) in (address..).step_by(TRAY_BYTES).zip(bytes.chunks(TRAY_BYTES)) {
            store(part, stub::tray(domain.index));
            self.visit(domain, &[Job::CopyBytes(tray, to, part.len() as u64)])?;
        }
        Ok(())
    }
}

/// Fills `to` from the start of some shared memory.
pub fn load(from: &Bytes, to: &mut [u8]) {
    to.iter_mut().zip(from).for_each(|(byte, cell)| *byte = cell.get());
}

/// Writes `from` to the start of some shared memory.
pub fn store(from: &[u8], to: &Bytes) {
    to.iter().zip(from).for_each(|(cell, &byte)| cell.set(byte));
}
