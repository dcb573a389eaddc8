//! The controller as a child of the scheduler, which times it and restarts it after a fault.
//!
//! Nothing here depends on the kind of system under test.

use core::hint::black_box;
use core::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use core::sync::atomic::compiler_fence;

use hyperstep_board::float::Mode;
use hyperstep_board::outbox::Death;
use hyperstep_board::{meter, unit};
use hyperstep_scheduler::{Control, TICK_MILLISECONDS, Verb};

use crate::declared::Test;

/// Runs the controller's own code, as opposed to a test's.
///
/// Meanwhile the scheduler does not act on the test's deadline, since a line may be half printed.
/// The deadline is checked afterwards, and wherever `action` calls [`check_deadline`].
#[inline]
pub fn uninterrupted<R>(action: impl FnOnce() -> R) -> R {
    let control = Control::shared();
    control.busy.store(1, Relaxed);
    compiler_fence(SeqCst);
    let result = action();
    check_deadline();
    control.busy.store(0, Release);
    result
}

/// Whether the controller is inside [`uninterrupted`], or was when it was last halted.
pub fn is_busy() -> bool {
    Control::shared().busy.load(Relaxed) != 0
}

/// How many ticks of the watchdog have passed.
#[inline]
fn ticks() -> u64 {
    Control::shared().now.load(Relaxed)
}

/// Gives the running test this many seconds from now, or takes its limit away.
pub fn set_time_limit(seconds: Option<u64>) {
    let deadline = seconds.map_or(0, |seconds| ticks() + seconds * 1000 / TICK_MILLISECONDS + 1);
    Control::shared().deadline.store(deadline, Relaxed);
}

/// Ends the running test, by a restart of the controller, if its time is up.
#[inline]
pub fn check_deadline() {
    let deadline = Control::shared().deadline.load(Relaxed);
    if deadline != 0 && ticks() >= deadline {
        unit::die(Death::Timeout, format_args!(""));
    }
}

/// Runs a test's switches and body.
///
/// They run below a gap on the stack. After a fault, the restarted controller's first calls fit in
/// that gap, so the body's frames are still there to be traced.
#[inline(never)]
pub fn run_body(test: &Test) {
    let gap = [core::mem::MaybeUninit::<u8>::uninit(); 4096];
    black_box(&gap);
    (test.switches)();
    unit::expect_panic(test.panic);
    (test.body)();
    unit::expect_panic(None);
    Mode::DEFAULT.set();
    black_box(&gap);
}

/// A clock with no fixed start. On a board whose counter cannot be read, it goes by the ticks.
pub fn milliseconds(has_counter: bool) -> u64 {
    if has_counter { meter::milliseconds() } else { ticks() * TICK_MILLISECONDS }
}

/// Waits several of the tick's periods for it, and says whether it came.
pub fn probe_watchdog(has_counter: bool) -> bool {
    /// Only QEMU lacks the counter, and it takes about 0.4 s over this many tries.
    const TRIES: u32 = 20_000_000;
    let start = ticks();
    let has_come = || ticks() != start;
    match has_counter {
        true => meter::within(10 * TICK_MILLISECONDS, has_come),
        false => (0..TRIES).any(|_| has_come()),
    }
}

/// Ends the run.
pub fn halt() -> ! {
    uninterrupted(|| Control::shared().request(Verb::Finish, 0, 0));
    unreachable!("the scheduler does not answer `Finish`")
}
