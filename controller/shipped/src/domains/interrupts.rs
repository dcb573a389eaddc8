//! The interrupts that tests and emulated UARTs raise.
//!
//! One that cannot be delivered, because it is masked, is *owed* until the system is next idle and
//! it can. So none is ever pending in the interrupt controller, where no reset could see it.

use alloc::format;

use hyperstep_controller::supervisor;
use hyperstep_controller::system::Health;
use hyperstep_supervisor::stub::{self, Job};
use hyperstep_supervisor::{qemu, uart};

use super::plan::{Domain, Interrupt, Source};
use super::{Domains, Error};

impl Domain {
    /// Its interrupt with this ID.
    pub(crate) fn interrupt(&self, id: u32) -> Result<&'static Interrupt, Error> {
        self.interrupts.iter().find(|it| u32::from(it.id) == id).ok_or_else(|| {
            let all = super::listed(self.interrupts.iter().map(|it| it.id));
            Error::Misuse(format!("{} has no interrupt {id}: it has {all}", self.name))
        })
    }
}

impl Domains {
    /// Delivers every interrupt that is owed or that a UART asks for, until no more can be.
    pub(super) fn deliver_interrupts(&mut self) -> Result<(), Error> {
        let limit = self.watchdog.limit();
        loop {
            let mut last = None;
            for domain in self.plan.domains {
                for interrupt in domain.interrupts {
                    if self.is_due(domain, interrupt) && self.deliver(domain, interrupt) {
                        self.seen.owed[domain.index] &= !(1 << interrupt.id);
                        last = Some((domain.name, interrupt.id));
                    }
                    self.check_alarm()?;
                }
            }
            let Some((name, id)) = last else { break };
            if supervisor::ticks() >= limit {
                self.halt(Health::Hung);
                let why =
                    format!("{name} keeps taking its interrupt {id}, and never clears its cause");
                return Err(Error::Stuck(name, format!("the system never became idle: {why}")));
            }
        }
        self.seen.owes_any = self.seen.owed.iter().any(|&ids| ids != 0);
        Ok(())
    }

    fn is_due(&self, domain: &Domain, &Interrupt { id, .. }: &Interrupt) -> bool {
        let mut uarts =
            self.plan.uarts.iter().filter(|it| it.interrupt == Some((domain.index, id)));
        self.seen.owed[domain.index] >> id & 1 != 0
            || uarts.any(|it| uart::state(it.index).get().is_interrupting())
    }

    /// Delivers an interrupt if it can, and says whether it did.
    fn deliver(&mut self, domain: &Domain, interrupt: &Interrupt) -> bool {
        let Source::Line(number) = interrupt.source else {
            let registers = self.wake(domain);
            registers.inspect(|it| domain.thread.set_registers(&it.notified(1 << interrupt.id)));
            self.watchdog.release();
            return registers.is_some();
        };
        let is_open = self.is_unmasked(domain, interrupt) == Some(true);
        if is_open {
            self.kept.maybe_masked[domain.index] |= 1 << interrupt.id;
            self.watchdog.guard(|| qemu::raise_interrupt(number));
        }
        is_open
    }

    /// Whether an interrupt is unmasked. `None` if its domain is not waiting for input.
    ///
    /// No mask can be read. So this raises the interrupt, and has the stub see whether it comes. The
    /// stub then acknowledges it. If it was masked, it now comes and is masked again, as it was.
    pub(super) fn is_unmasked(&mut self, domain: &Domain, interrupt: &Interrupt) -> Option<bool> {
        let bit = 1 << interrupt.id;
        let Source::Line(number) = interrupt.source else { return Some(true) };
        if self.kept.maybe_masked[domain.index] & bit == 0 {
            return Some(true);
        }
        let jobs = [Job::Poll, Job::Acknowledge(interrupt.id), Job::Poll];
        self.visit_waiting(domain, || qemu::raise_interrupt(number), &jobs).then_some(())?;
        let polled = [0, 2].map(|job| stub::polled(domain.index, job));
        // A real device may have had another domain notify this one meanwhile.
        if let others @ 1.. = (polled[0] | polled[1]) & !bit {
            self.wake(domain).inspect(|it| domain.thread.set_registers(&it.notified(others)));
            self.watchdog.release();
        }
        if polled[0] & bit != 0 {
            self.kept.maybe_masked[domain.index] &= !bit;
        }
        Some(polled[0] & bit != 0)
    }

    /// Whether a domain has acknowledged the last interrupt that it took with this ID.
    pub(crate) fn is_acknowledged(&mut self, domain: &Domain, id: u32) -> Result<bool, Error> {
        let (name, interrupt) = (domain.name, domain.interrupt(id)?);
        let why = match interrupt.source {
            Source::Line(_) => match self.is_unmasked(domain, interrupt) {
                Some(is_unmasked) => return self.check_alarm().map(|()| is_unmasked),
                None => "while it is stopped or in a call",
            },
            Source::Registers => "on this board",
            Source::Device => "while it drives a real device",
        };
        Err(Error::Misuse(format!(
            "whether {name} has acknowledged its interrupt {id} cannot be seen {why}"
        )))
    }
}
