//! What a test may not leave behind: a call with no answer, or a fault that nobody has taken.

use alloc::format;
use alloc::string::String;
use core::iter;

use hyperstep_controller::system::Health;

use super::plan::{Domain, End};
use super::{Domains, Error};

impl Domains {
    /// Fails if anything is unfinished, but for the calls that the test has abandoned, and those of
    /// the `inherited` agents.
    pub(super) fn require_finished(&mut self, inherited: u64) -> Result<(), Error> {
        // The domains that wait because of an excused call, one bit each.
        let mut held_up = 0_u64;
        for end in self.plan.ends() {
            if !self.is_unfinished(end) {
                continue;
            } else if (self.seen.abandoned | inherited) >> end.agent() & 1 == 0 {
                return Err(self.unfinished(end));
            }
            let chain = self.chain(&self.plan.domains[end.peer]);
            let callers = chain.filter(|it| end.peers.calls || self.server_of(it).is_some());
            held_up = callers.fold(held_up, |all, domain| all | 1 << domain.index);
        }
        for domain in self.plan.domains {
            let name = domain.name;
            // A parent may rightly stop or restart a child that calls it.
            let server = self.server_of(domain).filter(|it| Some(it.index) != domain.parent);
            if let Some(server) = server
                && self.chain(domain).all(|it| held_up >> it.index & 1 == 0)
            {
                let why = format!("the call of {name} to {} was never answered", server.name);
                return Err(self.stuck(why, domain));
            } else if let Some(parent) = self.parent_that_owes(domain) {
                let why =
                    format!("{name} has crashed, and its parent {parent} cannot take the fault");
                return Err(self.stuck(why, domain));
            }
        }
        Ok(())
    }

    /// The name of a domain's parent, if the domain may have a fault that waits for it.
    ///
    /// The kernel does not say. But a parent that waits for input has taken every fault, and a child
    /// that is at a call which it may make has none.
    pub(super) fn parent_that_owes(&self, domain: &Domain) -> Option<&'static str> {
        let (parent, registers) = (&self.plan.domains[domain.parent?], domain.thread.registers());
        let is_calling = self.server_of(domain).is_some() || self.awaited_end(domain).is_some();
        let is_blocked = domain.is_at_wait(&registers) || is_calling;
        (!is_blocked && !self.visit_waiting(parent, || {}, &[])).then_some(parent.name)
    }

    /// A domain, the real domain that it is calling, and so on.
    fn chain(&self, first: &'static Domain) -> impl Iterator<Item = &'static Domain> {
        iter::successors(Some(first), |domain| self.server_of(domain))
    }

    /// The real domain that this one is calling, if any.
    fn server_of(&self, domain: &Domain) -> Option<&'static Domain> {
        domain.servers.first()?;
        let registers = Some(domain.thread.registers());
        let channel =
            registers.filter(|it| domain.system_calls.contains(&it.pc))?.called_channel()?;
        let (_, server) = domain.servers.iter().find(|(id, _)| *id == channel)?;
        Some(&self.plan.domains[*server])
    }

    /// Halts the system for the unfinished call on this end.
    pub(crate) fn unfinished(&mut self, end: &End) -> Error {
        let (End { stand_in, id, .. }, mut domain) = (end, &self.plan.domains[end.peer]);
        let mut why = match end.own.calls {
            true => format!(
                "the call of {stand_in} to {} on channel {id} was never answered: ",
                domain.name
            ),
            false => String::new(),
        };
        let mut last_caller = None;
        while let Some(server) = self.server_of(domain) {
            last_caller = Some(core::mem::replace(&mut domain, server));
        }
        let name = domain.name;
        if let Some(End { stand_in, id, .. }) = self.awaited_end(domain) {
            why +=
                &format!("the test never answered {stand_in}'s channel {id}, which {name} called");
            return self.stuck(why, domain);
        }
        why += &format!("{name} was stopped or restarted, or did not reply");
        match last_caller {
            Some(caller) => self.stuck(format!("{why}, and {} waits for it", caller.name), caller),
            None => {
                self.halt(Health::Crashed);
                Error::Stuck(name, why)
            }
        }
    }

    /// Halts the system, and adds to the reason where this domain waits.
    fn stuck(&mut self, why: String, domain: &'static Domain) -> Error {
        let registers = domain.thread.registers();
        self.halt(Health::Crashed);
        Error::Stuck(domain.name, format!("{why}{}", self.trace(domain, &registers)))
    }
}
