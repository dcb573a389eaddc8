//! How much time and stack a thread has used.

use core::ptr;

use crate::outbox::Outbox;
use crate::stack::PAINT;
use crate::{Region, Unit, unit};

/// A thread's measurements. The controller sets them up before the thread first runs.
#[derive(Clone, Copy)]
pub struct Meter(Region);

impl Meter {
    const STACK_BYTES: usize = 0;
    const IS_TIMED: usize = 1;
    const LONGEST: usize = 2;

    /// The meter of a thread's unit.
    #[inline]
    pub const fn of(unit: Unit) -> Self {
        Self(Outbox::of(unit).figures())
    }

    /// Says how large the stack is, and whether the board has a clock that the thread may read.
    pub fn prepare(self, stack_bytes: usize, is_timed: bool) {
        self.0.word(Self::STACK_BYTES).set(stack_bytes as u64);
        self.0.word(Self::IS_TIMED).set(is_timed.into());
    }

    /// Paints the running thread's unused stack, for [`Stack::peak`](crate::stack::Stack::peak).
    #[inline(never)]
    pub fn paint_stack(self) {
        /// More than this function's frame, with x86-64's red zone.
        const IN_USE: usize = 256;
        let bottom =
            unit::identity().unit.stack().end - self.0.word(Self::STACK_BYTES).get() as usize;
        let here = ptr::from_ref(&bottom).addr();
        for address in (bottom..here - IN_USE).step_by(8) {
            // SAFETY: it is mapped, and lies below every live frame.
            unsafe { ptr::with_exposed_provenance_mut::<usize>(address).write_volatile(PAINT) };
        }
    }

    /// Runs a dispatch, and keeps its time if none has been longer.
    #[inline]
    pub fn time(self, dispatch: fn()) {
        if self.0.word(Self::IS_TIMED).get() == 0 {
            return dispatch();
        }
        let start = clock::now();
        dispatch();
        let taken = clock::now().wrapping_sub(start);
        self.0.word(Self::LONGEST).update(|longest| longest.max(taken));
    }

    /// The longest dispatch that has completed, if they are timed.
    pub fn longest_nanos(self) -> Option<u64> {
        let nanos = u128::from(self.0.word(Self::LONGEST).get()) * 1_000_000_000;
        let hertz = (self.0.word(Self::IS_TIMED).get() != 0).then(clock::hertz)?;
        nanos.checked_div(hertz.into()).map(|nanos| nanos as u64)
    }
}

/// A clock with no fixed start. The board must have a counter.
pub fn milliseconds() -> u64 {
    clock::now() / (clock::hertz() / 1000)
}

/// Whether a condition comes true within this time. The board must have a counter.
pub fn within(milliseconds: u64, condition: impl Fn() -> bool) -> bool {
    let (start, counts) = (clock::now(), clock::hertz() * milliseconds / 1000);
    while !condition() && clock::now().wrapping_sub(start) < counts {}
    condition()
}

/// The physical counter, which the SDK's kernels let every domain read.
#[cfg(target_os = "none")]
mod clock {
    use core::arch::asm;

    #[inline]
    pub fn now() -> u64 {
        let count;
        // SAFETY: reading it has no effect.
        unsafe { asm!("isb", "mrs {}, cntpct_el0", out(reg) count, options(nostack)) };
        count
    }

    pub fn hertz() -> u64 {
        let hertz;
        // SAFETY: reading it has no effect.
        unsafe { asm!("mrs {}, cntfrq_el0", out(reg) hertz, options(nomem, nostack)) };
        hertz
    }
}

#[cfg(not(target_os = "none"))]
mod clock {
    unsafe extern "C" {
        #[link_name = "hyperstep_nanos"]
        pub safe fn now() -> u64;
    }

    pub fn hertz() -> u64 {
        1_000_000_000
    }
}
