//! Feeds one boot's console to the judge, and gives up on a target that makes no progress.

use std::fs::File;
use std::io::Write;
use std::time::Duration;

use hyperstep_protocol::{Data, END};
use hyperstep_support::Interrupt;
use hyperstep_verdict::{Boot, Ending, Event, Judge, Lines};
use miette::{IntoDiagnostic, Result, WrapErr};

use crate::echo::Echo;
use crate::figures::Figures;
use crate::relay::{Relay, Seen};
use crate::seeds::Seeds;
use crate::station::{Console, Received};
use crate::trace::Symbols;
use crate::transcript::Transcript;
use crate::wait::{MARGIN, Wait};

/// How long to wait for a fault after `DONE`, or for the rest of a crash report.
const AFTERMATH: Duration = Duration::from_millis(100);
/// How long to wait after the scheduler has said that nothing more will run.
const LAST_MOMENT: Duration = Duration::from_millis(5);

pub struct Follower<'a> {
    pub judge: Judge,
    pub symbols: Symbols<'a>,
    pub echo: Echo<'a>,
    pub interrupt: &'a Interrupt,
    pub transcript: Transcript,
    pub figures: Figures,
    pub log: File,
    /// Passes on what shipped domains print, if the image has any.
    pub relay: Option<Relay>,
    pub seeds: Option<&'a Seeds>,
    /// The time limit of a test that has none of its own.
    pub timeout: Duration,
    /// Whether [`END`] has been seen. Only the first one restarts the wait, so a target that
    /// repeats it cannot keep the run going.
    pub has_ended: bool,
}

impl Follower<'_> {
    pub fn follow(mut self, console: &mut dyn Console) -> Result<(Boot, Transcript, Figures)> {
        let mut lines = Lines::default();
        let mut wait = Wait::for_limit(self.timeout, console);
        let ending = loop {
            match wait.receive(console, self.interrupt) {
                Received::Bytes(bytes) => {
                    self.write_log(&bytes)?;
                    for line in lines.push(&bytes) {
                        if let Some(relay) = &mut self.relay {
                            let Seen { is_for_judge, for_log } = relay.see(&line, console);
                            self.write_log(for_log.as_bytes())?;
                            if !is_for_judge {
                                continue;
                            }
                        }
                        let was_over = self.is_over();
                        let event = self.see(&line)?;
                        wait = self.next_wait(&event, was_over, console).unwrap_or(wait);
                    }
                }
                Received::Nothing if self.is_over() => break Ending::EndOfLog,
                Received::Nothing => {
                    let seen = console.last_lines().map(|lines| format!(" ({lines})"));
                    break Ending::Lost(format!(
                        "the target was silent or stuck for {} s{}",
                        wait.patience.as_secs(),
                        seen.unwrap_or_default()
                    ));
                }
                Received::End { is_clean: true, .. } if self.is_over() => break Ending::EndOfLog,
                Received::End { cause, .. } => break Ending::Lost(cause),
            }
        };
        let ending = match (ending, console.close()) {
            (ending, Ok(())) => ending,
            (Ending::EndOfLog, Err(error)) => Ending::Lost(error.to_string()),
            (Ending::Lost(how), Err(error)) => Ending::Lost(format!("{how}; then {error}")),
        };
        lines.finish().map(|line| self.see(&line)).transpose()?;
        self.echo.flush();
        Ok((self.judge.finish(ending), self.transcript, self.figures))
    }

    fn write_log(&mut self, bytes: &[u8]) -> Result<()> {
        self.log.write_all(bytes).into_diagnostic().wrap_err("cannot write the console log")
    }

    fn is_over(&self) -> bool {
        self.judge.is_done() || self.judge.has_crashed() || self.judge.is_stale()
    }

    fn see(&mut self, line: &str) -> Result<Event> {
        self.judge.weigh(line);
        let line = self.symbols.resolve(line);
        let event = Event::parse(&line);
        self.judge.see(&event);
        if let Some(Data::Property { has_passed: false, seed }) = event.data()
            && let (Some(seeds), Some(test)) = (self.seeds, self.judge.running())
            && !self.judge.is_stale()
        {
            seeds.keep(test, seed.into())?;
        }
        self.echo.see(&event, &line);
        self.transcript.see(&event, &line);
        self.figures.see(&event);
        Ok(event)
    }

    /// Returns a new wait if the event shows progress, or `None` to keep the current deadline.
    fn next_wait(&mut self, event: &Event, was_over: bool, console: &dyn Console) -> Option<Wait> {
        match event {
            Event::Other(text)
                if text == END
                    && self.judge.is_done()
                    && !self.judge.has_crashed()
                    && !std::mem::replace(&mut self.has_ended, true) =>
            {
                Some(Wait::for_moment(LAST_MOMENT))
            }
            _ if was_over => None,
            _ if self.is_over() => Some(Wait::for_moment(AFTERMATH)),
            Event::Begin(_) | Event::Pass(_) | Event::Fail(_) => {
                Some(Wait::for_limit(self.timeout, console))
            }
            _ => match event.data()? {
                // Only `DONE` follows the checksum, so if it is lost there is no need to wait for a
                // test's whole time limit.
                Data::Checksum(_) => Some(Wait::for_step(MARGIN, console)),
                Data::Timeout(limit) => {
                    Some(Wait::for_limit(Duration::from_secs(limit.into()), console))
                }
                _ => None,
            },
        }
    }
}
