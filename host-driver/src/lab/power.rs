//! Restarts a board, and switches it off however the boot ends.

use std::time::Instant;

use miette::Result;

use super::config::{Bench, Entry};
use super::job::Job;
use super::terminal::Terminal;
use crate::output::{status, warning};

pub struct Power<'a> {
    bench: &'a Bench,
    may_be_on: bool,
}

impl<'a> Power<'a> {
    /// Only whoever has the board's port may do this, or another's run would be cut off.
    pub fn take(terminal: &Terminal<'a>) -> Self {
        Self { bench: terminal.bench, may_be_on: true }
    }

    /// Does all that comes before the restart itself.
    pub fn prepare(&self, terminal: &mut Terminal<'_>) -> Result<()> {
        match &self.bench.entry {
            Entry { reset: Some(_), power_on: Some(on), .. } => {
                terminal.attend(Job::start(self.bench, "power-on", on)?)?;
            }
            Entry { power_off: Some(off), .. } => {
                terminal.attend(Job::start(self.bench, "power-off", off)?)?;
                let began = Instant::now();
                while began.elapsed() < self.bench.off_time() {
                    terminal.listen()?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The command is left running, since autoboot does not wait for it to end.
    pub fn restart(&self, terminal: &mut Terminal<'_>) -> Result<Option<Job>> {
        terminal.drain()?;
        match &self.bench.entry {
            Entry { reset: Some(reset), .. } => Job::start(self.bench, "reset", reset).map(Some),
            Entry { power_on: Some(on), .. } => Job::start(self.bench, "power-on", on).map(Some),
            _ => {
                let name = &self.bench.name;
                status("Waiting", format_args!("for {name}, which has no command to reset it"));
                Ok(None)
            }
        }
    }

    pub fn off(&mut self) -> Result<()> {
        match (std::mem::take(&mut self.may_be_on), &self.bench.entry.power_off) {
            (true, Some(off)) => Job::start(self.bench, "power-off", off)?.finish(),
            _ => Ok(()),
        }
    }
}

impl Drop for Power<'_> {
    fn drop(&mut self) {
        if let Err(error) = self.off() {
            warning(format_args!("{} may still be on: {error}", self.bench.name));
        }
    }
}
