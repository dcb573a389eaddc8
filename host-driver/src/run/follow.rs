//! Feeds one boot's console to the judge, and gives up on a target that makes no progress.

use std::fs::File;
use std::io::Write;
use std::time::{Duration, Instant};

use hyperstep_verdict::{Boot, Ending, Event, Judge, Lines};
use miette::{IntoDiagnostic, Result, WrapErr};

use super::trace::Symbols;
use crate::output;

/// How long a fault after `DONE`, or the rest of a crash report, is waited for.
const AFTERMATH: Duration = Duration::from_millis(100);
/// What a loaded machine may add to any wait.
const MARGIN: Duration = Duration::from_secs(10);

/// Where a target's output comes from.
pub trait Console {
    fn receive(&mut self, deadline: Instant) -> Received;
}

pub enum Received {
    Bytes(Vec<u8>),
    /// The deadline passed.
    Nothing,
    /// Nothing more will come.
    End {
        is_clean: bool,
        cause: String,
    },
}

pub struct Follower<'a> {
    judge: Judge,
    symbols: &'a Symbols<'a>,
    log: File,
    /// The time limit of a test that has none of its own.
    timeout: Duration,
    /// When the present wait began, and how long it may last.
    since: Instant,
    patience: Duration,
}

/// The target enforces a test's limit itself, by a clock that runs slow on a loaded machine.
fn patience(limit: Duration) -> Duration {
    2 * limit + MARGIN
}

impl<'a> Follower<'a> {
    pub fn new(run: &str, timeout: Duration, symbols: &'a Symbols<'a>, log: File) -> Self {
        Self {
            judge: Judge::new(Some(run)),
            symbols,
            log,
            timeout,
            since: Instant::now(),
            patience: patience(timeout),
        }
    }

    pub fn follow(mut self, console: &mut impl Console) -> Result<Boot> {
        let mut lines = Lines::default();
        let ending = loop {
            let deadline = self.since + self.patience;
            // A target that floods the console must meet its deadline too.
            let received = if Instant::now() > deadline + MARGIN {
                Received::Nothing
            } else {
                console.receive(deadline)
            };
            match received {
                Received::Bytes(bytes) => {
                    self.log
                        .write_all(&bytes)
                        .into_diagnostic()
                        .wrap_err("cannot write the console log")?;
                    lines.push(&bytes).iter().for_each(|line| self.see(line));
                }
                Received::Nothing if self.is_over() => break Ending::EndOfLog,
                Received::Nothing => {
                    break Ending::Lost(format!(
                        "the target was silent or stuck for {} s",
                        self.patience.as_secs()
                    ));
                }
                Received::End { is_clean: true, .. } if self.is_over() => break Ending::EndOfLog,
                Received::End { cause, .. } => break Ending::Lost(cause),
            }
        };
        lines.finish().inspect(|line| self.see(line));
        Ok(self.judge.finish(ending))
    }

    fn is_over(&self) -> bool {
        self.judge.is_done() || self.judge.has_crashed()
    }

    fn see(&mut self, line: &str) {
        let line = self.symbols.resolve(line);
        let (event, was_over) = (Event::parse(&line), self.is_over());
        self.judge.see(&event);
        match &event {
            event if event.is_result() => output::result(&line),
            Event::Log { .. } | Event::Fault(_) => output::diagnostic(&line),
            _ => {}
        }
        let wait = match &event {
            _ if was_over => None,
            _ if self.is_over() => Some(AFTERMATH),
            Event::Begin(_) | Event::Pass(_) | Event::Fail(_) => Some(patience(self.timeout)),
            Event::Info(note) => note
                .strip_prefix("timeout=")
                .and_then(|limit| limit.parse::<u32>().ok())
                .map(|limit| patience(Duration::from_secs(limit.into()))),
            _ => None,
        };
        if let Some(wait) = wait {
            (self.since, self.patience) = (Instant::now(), wait);
        }
    }
}
