//! When the domains run, which the controller decides by its own priority.
//!
//! It is usually below them all. So a system call that wakes one returns only when the system is
//! idle again. Raised above them, it can change several domains before any of them runs.

use hyperstep_controller::supervisor;
use hyperstep_scheduler::TICK_MILLISECONDS;
use hyperstep_supervisor::kernel::Thread;
use hyperstep_supervisor::watch::{RAISED_PRIORITY, Watch};

/// Keeps every domain from running, until [`Watchdog::release`].
pub fn hold() {
    Thread::OWN.set_priority(RAISED_PRIORITY);
    Watch::shared().is_raised.set(1);
}

/// Bounds how long the domains run. If they are not idle in time, the supervisor raises the
/// controller and sounds the alarm.
#[derive(Clone, Copy)]
pub struct Watchdog {
    pub ticks: u64,
}

impl Watchdog {
    pub fn new(milliseconds: u64) -> Self {
        // The tick under way does not count.
        Self { ticks: milliseconds.div_ceil(TICK_MILLISECONDS) + 1 }
    }

    /// The tick at which work that starts now has taken too long.
    #[inline]
    pub fn limit(self) -> u64 {
        supervisor::ticks() + self.ticks
    }

    /// Runs `wake`, which may wake a domain.
    #[inline]
    pub fn guard(self, wake: impl FnOnce()) {
        let watch = Watch::shared();
        watch.limit.set(self.limit());
        wake();
        watch.limit.set(0);
    }

    /// Lets the domains run until they are idle, or the alarm sounds.
    pub fn release(self) {
        Watch::shared().is_raised.set(0);
        self.guard(|| Thread::OWN.set_priority(0));
    }

    /// Runs `work` with no domain running meanwhile.
    pub fn undisturbed<R>(self, work: impl FnOnce() -> R) -> R {
        let was_raised = Watch::shared().is_raised.get() != 0;
        hold();
        let result = work();
        if !was_raised {
            self.release();
        }
        result
    }
}
