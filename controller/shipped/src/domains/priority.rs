//! When the domains run, which the controller decides by its own priority.
//!
//! It is usually below them all. So a system call that wakes one returns only when the system is
//! idle again. Raised above them, it can change several domains before any of them runs.

use hyperstep_controller::supervisor;
use hyperstep_scheduler::TICK_MILLISECONDS;
use hyperstep_supervisor::kernel::{self, Thread};
use hyperstep_supervisor::watch::{RAISED_PRIORITY, Watch};

use super::plan::Plan;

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
    /// Whether a domain may have been lowered to the controller's own priority.
    may_have_equals: bool,
}

impl Watchdog {
    pub fn new(plan: &Plan) -> Self {
        // The tick under way does not count.
        let ticks = plan.watchdog_ms.div_ceil(TICK_MILLISECONDS) + 1;
        Self { ticks, may_have_equals: plan.domains.iter().any(|it| it.is_steered) }
    }

    /// One that sounds the alarm at the next tick.
    #[inline]
    pub fn brief(self) -> Self {
        Self { ticks: 1, ..self }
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
        if self.may_have_equals {
            wait_for_equals();
        }
        watch.limit.set(0);
    }

    /// Lets the domains run until they are idle, or the alarm sounds.
    pub fn release(self) {
        Watch::shared().is_raised.set(0);
        self.guard(|| Thread::OWN.set_priority(0));
    }

    /// Lets the held domains run one priority at a time, from `highest` down, until `is_enough`
    /// says so of one. They are then held again. Returns whether it did.
    ///
    /// The kernel does not say what priority a domain has, but this shows it.
    pub fn descend(self, highest: u8, mut is_enough: impl FnMut(u8) -> bool) -> bool {
        let watch = Watch::shared();
        watch.limit.set(self.limit());
        let has_ended = (0..=highest).rev().any(|priority| {
            Thread::OWN.set_priority(priority);
            // A domain's time slice may be about to end.
            (0..2).for_each(|_| kernel::give_way());
            is_enough(priority)
        });
        hold();
        watch.limit.set(0);
        has_ended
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

/// Gives way until no domain of the controller's priority is busy, or the alarm sounds.
fn wait_for_equals() {
    // One that is busy takes the rest of its time slice, and then a whole one, which is several ticks.
    let is_busy = || {
        let started = supervisor::ticks();
        (0..2).for_each(|_| kernel::give_way());
        supervisor::ticks() - started > 2
    };
    while is_busy() && Watch::shared().alarm.get() == 0 {}
}
