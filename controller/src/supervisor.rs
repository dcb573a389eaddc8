//! The controller as a child of the scheduler, which times it and restarts it after a fault.
//!
//! Nothing here depends on the kind of system under test.

use core::hint::black_box;
use core::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use core::sync::atomic::compiler_fence;

use hyperstep_board::float::Mode;
use hyperstep_board::outbox::{Death, Outbox};
use hyperstep_board::stack::Stack;
use hyperstep_board::{Unit, meter, unit};
use hyperstep_protocol::Trace;
use hyperstep_scheduler::{Cause, Control, Fault, TICK_MILLISECONDS, Verb};

use crate::declared::Test;
use crate::fault::{FaultReport, Origin};
use crate::ledger::Ledger;
use crate::record::Evidence;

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

/// Moves a unit's log into the ledger, as that of `source`.
#[inline]
pub fn drain_log<E: Evidence>(unit: Unit, source: &str, ledger: &mut Ledger<E>) {
    let log = Outbox::of(unit).log();
    if !log.bytes().is_empty() {
        ledger.log(source, log.bytes(), log.dropped());
        log.clear();
    }
}

/// The fault for which a unit has just been halted or restarted, if any. `describe` gives the name of
/// a unit that is a thread, and the size of a unit's stack.
#[inline]
pub fn last_fault(
    describe: impl FnOnce(Unit) -> (Option<&'static str>, usize),
) -> Option<FaultReport> {
    let cause = Control::shared().fault.get().cause()?;
    Some(report(cause, describe))
}

#[cold]
fn report(
    cause: Cause,
    describe: impl FnOnce(Unit) -> (Option<&'static str>, usize),
) -> FaultReport {
    let Fault { unit, site, .. } = Control::shared().fault.get();
    let unit = Unit::numbered(unit as usize);
    let (thread, stack_bytes) = describe(unit);
    let stack = Stack::of(unit, stack_bytes);
    let addresses = [site.pc, site.caller].into_iter().chain(stack.backtrace(site.frame));
    let addresses = addresses.take(Trace::DEPTH).collect();
    FaultReport {
        origin: match thread {
            Some(name) => Origin::Thread(name),
            None if Control::shared().busy.load(Relaxed) != 0 => Origin::Controller,
            None => Origin::Test,
        },
        cause,
        death: Outbox::of(unit).take_death(),
        message: Outbox::of(unit).last_words().bytes(),
        address: site.address,
        is_stack_overflow: cause == Cause::Memory && stack.is_overflow(site.address),
        trace: Some(Trace { unit: unit.number(), addresses, is_cut: false }),
        is_shipped: false,
    }
}

/// How many ticks of the watchdog have passed.
#[inline]
pub fn ticks() -> u64 {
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
