//! Feeds one boot's console to the judge, and gives up on a target that makes no progress.

use std::fs::File;
use std::io::Write;
use std::time::{Duration, Instant};

use hyperstep_verdict::{Boot, Ending, Event, Judge, Lines};
use miette::{IntoDiagnostic, Result, WrapErr};

use super::figures::Figures;
use super::printer::Printer;
use super::station::{Console, Received};
use super::trace::Symbols;
use super::transcript::Transcript;

/// How long a fault after `DONE`, or the rest of a crash report, is waited for.
const AFTERMATH: Duration = Duration::from_millis(100);
/// The scheduler's word that every unit is waiting, and none will be woken.
const END: &str = "HYPERSTEP|END";
/// How long is waited after that.
const LAST_MOMENT: Duration = Duration::from_millis(5);
/// What a loaded machine may add to any wait.
const MARGIN: Duration = Duration::from_secs(10);

pub struct Follower<'a> {
    pub judge: Judge,
    pub symbols: Symbols<'a>,
    pub printer: Printer<'a>,
    pub transcript: Transcript,
    pub figures: Figures,
    pub log: File,
    /// The time limit of a test that has none of its own.
    pub timeout: Duration,
    /// Whether [`END`] has come. It shortens the wait once, and so cannot prolong it.
    pub has_ended: bool,
}

/// A wait for the target's next step.
struct Wait {
    patience: Duration,
    deadline: Instant,
    starved: Duration,
}

impl Wait {
    fn begin(patience: Duration, console: &dyn Console) -> Self {
        Self { patience, deadline: Instant::now() + patience, starved: console.time_starved() }
    }

    /// Gives back the time in which the target could not run, and says whether any is left.
    fn extend(&mut self, console: &dyn Console) -> bool {
        let before = std::mem::replace(&mut self.starved, console.time_starved());
        self.deadline += self.starved.saturating_sub(before);
        self.deadline > Instant::now()
    }
}

/// The target enforces a test's limit itself, by a clock that runs slow on a loaded machine.
fn patience(limit: Duration) -> Duration {
    2 * limit + MARGIN
}

impl Follower<'_> {
    pub fn follow(mut self, console: &mut dyn Console) -> Result<(Boot, Transcript, Figures)> {
        let mut lines = Lines::default();
        let mut wait = Wait::begin(patience(self.timeout), console);
        let ending = loop {
            // A target that floods the console must meet its deadline too.
            let received = if Instant::now() > wait.deadline + MARGIN {
                Received::Nothing
            } else {
                console.receive(wait.deadline)
            };
            match received {
                Received::Bytes(bytes) => {
                    self.log
                        .write_all(&bytes)
                        .into_diagnostic()
                        .wrap_err("cannot write the console log")?;
                    for line in lines.push(&bytes) {
                        if let Some(patience) = self.see(&line) {
                            wait = Wait::begin(patience, console);
                        }
                    }
                }
                Received::Nothing if wait.extend(console) && !self.is_over() => {}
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
        lines.finish().inspect(|line| _ = self.see(line));
        self.printer.flush();
        Ok((self.judge.finish(ending), self.transcript, self.figures))
    }

    fn is_over(&self) -> bool {
        self.judge.is_done() || self.judge.has_crashed() || self.judge.is_stale()
    }

    /// If the line is a step forward, returns how long the next one may take.
    fn see(&mut self, line: &str) -> Option<Duration> {
        self.judge.weigh(line);
        let line = self.symbols.resolve(line);
        let (event, was_over) = (Event::parse(&line), self.is_over());
        self.judge.see(&event);
        self.printer.see(&event, &line);
        self.transcript.see(&event, &line);
        self.figures.see(&event);
        match &event {
            Event::Other(text)
                if text == END
                    && self.judge.is_done()
                    && !self.judge.has_crashed()
                    && !std::mem::replace(&mut self.has_ended, true) =>
            {
                Some(LAST_MOMENT)
            }
            _ if was_over => None,
            _ if self.is_over() => Some(AFTERMATH),
            Event::Begin(_) | Event::Pass(_) | Event::Fail(_) => Some(patience(self.timeout)),
            // Only `DONE` follows it, so a `DONE` that is lost need not cost a test's time.
            Event::Data(figure) if figure.starts_with("checksum ") => Some(MARGIN),
            Event::Info(note) => note
                .strip_prefix("timeout=")
                .and_then(|limit| limit.parse::<u32>().ok())
                .map(|limit| patience(Duration::from_secs(limit.into()))),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Starved(Duration);

    impl Console for Starved {
        fn receive(&mut self, _: Instant) -> Received {
            Received::Nothing
        }

        fn send(&mut self, _: &str) -> Result<()> {
            unreachable!("a wait sends nothing")
        }

        fn time_starved(&self) -> Duration {
            self.0
        }
    }

    #[test]
    fn only_starvation_during_a_wait_extends_it() {
        let hours = |count: u64| Duration::from_secs(count * 3600);
        let mut wait = Wait::begin(Duration::ZERO, &Starved(hours(5)));
        let first = wait.deadline;
        assert!(!wait.extend(&Starved(hours(5))));
        for _ in 0..2 {
            assert!(wait.extend(&Starved(hours(6))));
            assert_eq!(wait.deadline, first + hours(1));
        }
    }
}
