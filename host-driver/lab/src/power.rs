//! Restarts a board, and switches it off however the boot ends.

use std::time::Instant;

use hyperstep_support::Printer;
use miette::Result;

use crate::config::{Entry, LabBoard};
use crate::job::Job;
use crate::terminal::Terminal;

pub struct Power<'a> {
    board: &'a LabBoard,
    printer: Printer,
    may_be_on: bool,
}

impl<'a> Power<'a> {
    /// Takes charge of a board's power. This needs the board's terminal, since only the run that
    /// holds the port may switch the board: another's run would be cut off.
    pub fn take(terminal: &Terminal<'a>, printer: &Printer) -> Self {
        Self { board: terminal.board, printer: printer.clone(), may_be_on: true }
    }

    /// Prepares for the restart. A board with a reset command is switched on, and any other is
    /// switched off for a while, if it has the command for that.
    pub fn prepare(&self, terminal: &mut Terminal<'_>) -> Result<()> {
        match &self.board.entry {
            Entry { reset: Some(_), power_on: Some(on), .. } => {
                terminal.wait_for(Job::start(self.board, "power-on", on)?)?;
            }
            Entry { power_off: Some(off), .. } => {
                terminal.wait_for(Job::start(self.board, "power-off", off)?)?;
                let began = Instant::now();
                while began.elapsed() < self.board.off_time() {
                    terminal.listen()?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Starts the command that resets or powers the board, and returns it still running: autoboot
    /// must be stopped without waiting for the command to end.
    pub fn restart(&self, terminal: &mut Terminal<'_>) -> Result<Option<Job>> {
        terminal.drain()?;
        match &self.board.entry {
            Entry { reset: Some(reset), .. } => Job::start(self.board, "reset", reset).map(Some),
            Entry { power_on: Some(on), .. } => Job::start(self.board, "power-on", on).map(Some),
            _ => {
                let name = &self.board.name;
                self.printer.status(
                    "Waiting",
                    format_args!("for {name}, which has no command to reset it"),
                );
                Ok(None)
            }
        }
    }

    pub fn off(&mut self) -> Result<()> {
        match (std::mem::take(&mut self.may_be_on), &self.board.entry.power_off) {
            (true, Some(off)) => Job::start(self.board, "power-off", off)?.finish(),
            _ => Ok(()),
        }
    }
}

impl Drop for Power<'_> {
    fn drop(&mut self) {
        if let Err(error) = self.off() {
            self.printer.warning(format_args!("{} may still be on: {error}", self.board.name));
        }
    }
}
