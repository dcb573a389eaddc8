//! A wait for the target, which counts only the time in which both it and the driver could run.

use std::time::{Duration, Instant};

use hyperstep_support::Interrupt;

use crate::station::{Console, Received};

/// What a loaded machine may add to any wait.
pub const MARGIN: Duration = Duration::from_secs(10);
/// The longest that the driver goes without looking at the clock and for a signal.
const SLICE: Duration = Duration::from_millis(100);
/// A longer gap between two looks means that the driver was stopped, as by Ctrl-Z.
const LONGEST_GAP: Duration = Duration::from_secs(1);

/// A deadline for the target's next step.
pub struct Wait {
    /// How long the target was given.
    pub patience: Duration,
    deadline: Instant,
    last_look: Instant,
    /// The console's `time_starved` when it was last read, or `None` for a wait that is not
    /// extended when the target is starved.
    starved: Option<Duration>,
}

impl Wait {
    /// A wait for something on which the target enforces `limit` itself. It allows over twice that,
    /// since the target's clock runs slow on a loaded machine.
    pub fn for_limit(limit: Duration, console: &dyn Console) -> Self {
        Self::for_step(2 * limit + MARGIN, console)
    }

    /// A wait of `patience`, extended by any time for which the target is kept from running.
    pub fn for_step(patience: Duration, console: &dyn Console) -> Self {
        Self { starved: Some(console.time_starved()), ..Self::for_moment(patience) }
    }

    /// A wait that starvation does not extend, for output that may or may not follow the end of a
    /// run.
    pub fn for_moment(patience: Duration) -> Self {
        let now = Instant::now();
        Self { patience, deadline: now + patience, last_look: now, starved: None }
    }

    /// The next bytes, or `Nothing` once the time is up.
    pub fn receive(&mut self, console: &mut dyn Console, interrupt: &Interrupt) -> Received {
        loop {
            let now = self.look(Instant::now());
            // A target that floods the console must meet its deadline too.
            let received = match now > self.deadline + MARGIN {
                true => Received::Nothing,
                false => console.receive(self.deadline.min(now + SLICE)),
            };
            // Check for Ctrl-C first. It also ends QEMU, and that must not be reported as the
            // cause.
            if let Err(cause) = interrupt.check() {
                return Received::End { is_clean: false, cause: cause.to_string() };
            }
            if !matches!(received, Received::Nothing) || self.is_up(console) {
                return received;
            }
        }
    }

    /// Extends the deadline by any time for which the driver was stopped, and returns `now`.
    fn look(&mut self, now: Instant) -> Instant {
        let gap = now - std::mem::replace(&mut self.last_look, now);
        if gap > LONGEST_GAP {
            self.deadline += gap;
        }
        now
    }

    /// Extends the deadline by any time for which the target was starved, and returns whether it
    /// has passed.
    fn is_up(&mut self, console: &dyn Console) -> bool {
        if let Some(starved) = &mut self.starved {
            let before = std::mem::replace(starved, console.time_starved());
            self.deadline += starved.saturating_sub(before);
        }
        self.look(Instant::now()) >= self.deadline
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    struct Starved(Duration);

    impl Console for Starved {
        fn receive(&mut self, _: Instant) -> Received {
            Received::Nothing
        }

        fn send(&mut self, _: &str) -> miette::Result<()> {
            unreachable!("a wait sends nothing")
        }

        fn time_starved(&self) -> Duration {
            self.0
        }
    }

    #[test]
    fn only_starvation_during_a_wait_extends_it() {
        assert!(Wait::for_step(Duration::ZERO, &Starved(5 * HOUR)).is_up(&Starved(5 * HOUR)));
        let mut wait = Wait::for_step(Duration::ZERO, &Starved(5 * HOUR));
        let first = wait.deadline;
        for _ in 0..2 {
            assert!(!wait.is_up(&Starved(6 * HOUR)));
            assert!((first + HOUR..first + 2 * HOUR).contains(&wait.deadline));
        }
    }

    #[test]
    fn time_for_which_the_driver_was_stopped_does_not_count() {
        let mut wait = Wait::for_moment(MARGIN);
        let (start, first) = (wait.last_look, wait.deadline);
        wait.look(start + SLICE);
        assert_eq!(wait.deadline, first);
        wait.look(start + SLICE + HOUR);
        assert_eq!(wait.deadline, first + HOUR);
    }
}
