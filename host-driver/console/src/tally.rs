//! The link to the controller, with a count of what has gone wrong there.

use hyperstep_protocol::console::{Kind, Message};
use hyperstep_support::Printer;
use hyperstep_text::counted;
use hyperstep_verdict::Verdict;

use crate::link::{Answer, Link};
use crate::trouble::Trouble;

pub struct Tally<'a> {
    pub link: Link<'a>,
    printer: &'a Printer,
    /// What to say after a command has failed.
    advice: &'static str,
    /// Where the schedule stands, if there is one.
    pub hp: u32,
    pub slot: u32,
    violations: usize,
    /// How many commands met a fault, or failed otherwise.
    pub failures: usize,
}

impl<'a> Tally<'a> {
    /// Waits until the controller is ready.
    pub fn begin(
        mut link: Link<'a>,
        printer: &'a Printer,
        advice: &'static str,
    ) -> Result<Self, Trouble> {
        let Answer { hp, slot, violations, failures, .. } = link.greeting()?;
        let (violations, failures) = (violations as usize, usize::from(failures > 0));
        Ok(Self { link, printer, advice, hp, slot, violations, failures })
    }

    /// Sends a request, and returns the value in its answer.
    pub fn send(&mut self, request: &Message) -> Result<Vec<u8>, Trouble> {
        let Answer { hp, slot, violations, failures, bytes } = self.link.exchange(request)?;
        (self.hp, self.slot) = (hp, slot);
        self.violations += violations as usize;
        self.failures += usize::from(failures > 0);
        if failures > 0 && !matches!(request.kind, Kind::Reset | Kind::Figures) {
            self.printer.diagnostic(format_args!("note: {}", self.advice));
        }
        Ok(bytes)
    }

    pub fn ask(&mut self, kind: Kind, numbers: &[u32]) -> Result<Vec<u8>, Trouble> {
        self.send(&Message::new(kind, numbers))
    }

    /// Ends a session of this many commands.
    pub fn end(mut self, commands: usize) -> Result<Verdict, Trouble> {
        self.ask(Kind::Figures, &[])?;
        self.link.close()?;
        let faults = [(self.violations, "violation"), (self.failures, "failed command")];
        let faults = faults.into_iter().filter(|&(count, _)| count > 0);
        let faults = Vec::from_iter(faults.map(|(count, noun)| counted(count, noun))).join(" and ");
        let commands = counted(commands, "command");
        Ok(match faults.is_empty() {
            true => Verdict::passed(&format!("no violation or fault in {commands}")),
            false => Verdict::failed(&format!("{faults} in {commands}")),
        })
    }
}
