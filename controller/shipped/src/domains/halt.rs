//! Stops the system after a fault or a spin, and finds out which domain it was and where.

use alloc::boxed::Box;

use hyperstep_board::map::PAGE;
use hyperstep_controller::fault::{FaultReport, Origin};
use hyperstep_controller::supervisor;
use hyperstep_controller::system::Health;
use hyperstep_protocol::Trace;
use hyperstep_scheduler::Cause;
use hyperstep_supervisor::kernel::{Channel, Registers};
use hyperstep_supervisor::stub::{self, Exit, Job, TRAY_BYTES};
use hyperstep_supervisor::watch::{RAISED_PRIORITY, Watch};

use super::plan::Domain;
use super::visit::load;
use super::{Domains, Error, priority};

/// How far below a stack a bad access still counts as its overflow.
const STACK_GUARD: u64 = 16 * PAGE as u64;

impl Domains {
    /// Stops every domain and agent. Only a restore starts them again.
    pub(crate) fn halt(&mut self, health: Health) {
        priority::hold();
        self.plan.domains.iter().for_each(|domain| domain.thread.stop());
        self.plan.agents.iter().for_each(|agent| agent.thread.stop());
        Watch::shared().alarm.set(0);
        self.health = health;
    }

    /// Halts the system and fails, if the supervisor has seen a fault or a spin.
    #[inline]
    pub(super) fn check_alarm(&mut self) -> Result<(), Error> {
        match Cause::numbered(Watch::shared().alarm.get()) {
            None => Ok(()),
            Some(cause) => Err(Error::Fault(Box::new(self.answer_alarm(cause)))),
        }
    }

    /// Notifies a channel that the controller holds, and waits until the system is idle. At each tick
    /// it asks `is_doomed`, and does not wait for the watchdog if that says so.
    ///
    /// No journal has this, so the state after it can only be copied.
    #[inline]
    pub(crate) fn notify_and_watch(
        &mut self,
        channel: Channel,
        is_doomed: impl Fn() -> bool,
    ) -> Result<(), Error> {
        let (alarm, limit, brief) =
            (&Watch::shared().alarm, self.watchdog.limit(), self.watchdog.brief());
        self.journal.give_up();
        brief.guard(|| channel.notify());
        while alarm.get() == Cause::Overrun as u64 && supervisor::ticks() < limit && !is_doomed() {
            alarm.set(0);
            brief.release();
        }
        self.settle()
    }

    #[cold]
    fn answer_alarm(&mut self, cause: Cause) -> FaultReport {
        let (watch, domains) = (Watch::shared(), self.plan.domains);
        let (child, address) = (watch.child.get(), watch.address.get());
        priority::hold();
        let culprit = match cause {
            Cause::Overrun => self.find_running(),
            _ => (domains.iter().find(|domain| domain.child == Some(child)))
                .map(|domain| (domain, domain.thread.registers())),
        };
        self.halt(if cause == Cause::Overrun { Health::Hung } else { Health::Crashed });
        let stack_end = |domain: &Domain| self.kept.stack_top - domain.stack_bytes;
        let is_below = |end: u64| (end - STACK_GUARD..end).contains(&address);
        FaultReport {
            origin: culprit.map_or(Origin::Domains, |(domain, _)| Origin::Domain(domain.name)),
            cause,
            death: None,
            message: &[],
            address,
            is_stack_overflow: culprit.is_some_and(|(domain, _)| is_below(stack_end(domain))),
            trace: culprit.map(|(domain, registers)| self.trace(domain, &registers)),
            is_shipped: true,
        }
    }

    /// The domain that was running, with its registers. This ruins the state of every domain.
    ///
    /// The kernel does not say which threads are ready. So each is pointed at its stub, and those
    /// that get there were. The highest of them is the one that ran.
    fn find_running(&self) -> Option<(&'static Domain, Registers)> {
        self.plan.agents.iter().for_each(|agent| agent.thread.stop());
        let mut all = alloc::vec::Vec::new();
        for domain in self.plan.domains {
            let registers = domain.thread.registers();
            domain.thread.set_registers(&domain.jobs().finish(&registers, Exit::Block));
            all.push((domain, registers));
        }
        let mut first = None;
        self.watchdog.descend(RAISED_PRIORITY - 1, |_| {
            first = all.iter().position(|(domain, _)| stub::is_done(domain.index));
            first.is_some()
        });
        first.map(|index| all.swap_remove(index))
    }

    /// Where a halted domain with these registers was, by the frame records on its stack.
    pub(super) fn trace(&self, domain: &Domain, registers: &Registers) -> Trace {
        let top = self.kept.stack_top;
        let start = registers.sp.clamp(top - domain.stack_bytes, top);
        let bytes = (top - start).min(TRAY_BYTES as u64);
        let job = Job::CopyBytes(start, domain.jobs().tray_address(), bytes);
        let bytes = if self.visit_stopped(domain, registers, &[job]) { bytes as usize } else { 0 };
        let word = |address: u64| {
            let offset = usize::try_from(address.checked_sub(start)?).ok()?;
            let mut word = [0; 8];
            load(stub::tray(domain.index)[..bytes].get(offset..)?.get(..8)?, &mut word);
            Some(u64::from_le_bytes(word))
        };
        let outer = |&frame: &u64| word(frame).filter(|&outer| outer > frame);
        let frames = core::iter::successors(Some(registers.frame), outer);
        let callers = frames.map_while(|frame| word(frame.checked_add(8)?));
        let addresses = [registers.pc, registers.caller].into_iter().chain(callers);
        let addresses = addresses.take(Trace::DEPTH).collect();
        Trace { unit: domain.index + 1, addresses, is_cut: false }
    }
}
