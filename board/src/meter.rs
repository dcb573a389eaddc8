//! How much time and stack a thread has used.

use core::arch::asm;
use core::ops::Range;
use core::ptr;

use crate::outbox::Outbox;
use crate::stack::{PAINT, Stack};
use crate::{Region, Unit, unit};

/// A thread's measurements. The controller sets them up before the thread first runs.
#[derive(Clone, Copy)]
pub struct Meter(Region);

impl Meter {
    const STACK_BYTES: usize = 0;
    const IS_TIMED: usize = 1;
    const LONGEST: usize = 2;
    /// The address below which the thread's own frames lie.
    const BASE: usize = 3;
    /// The lowest address that the thread had used, among those that [`apart`] has since repainted.
    const DEEPEST: usize = 4;
    const LAST: usize = 5;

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

    /// Fills the running thread's stack, below the caller's frame, with a known pattern: the paint.
    /// The lowest word that no longer holds it later shows how much stack was used.
    #[inline(always)]
    pub fn paint_stack(self) {
        self.0.word(Self::BASE).set(stack_pointer() as u64);
        self.0.word(Self::DEEPEST).set(u64::MAX);
        paint(self.unused(usize::MAX));
    }

    /// Up to `bytes` of the running thread's stack, just below the caller's frame.
    /// It is empty in the controller, and on a stack that the thread has made itself.
    #[inline(always)]
    fn unused(self, bytes: usize) -> Range<usize> {
        /// x86-64 lets a function keep values this far below the stack pointer.
        const RED_ZONE: usize = if cfg!(target_arch = "x86_64") { 128 } else { 0 };
        let top = unit::identity().unit.stack().end;
        let bottom = top - self.0.word(Self::STACK_BYTES).get() as usize;
        let end = stack_pointer() - RED_ZONE;
        if (bottom..top).contains(&end) {
            end.saturating_sub(bytes).max(bottom)..end
        } else {
            top..top
        }
    }

    /// The most stack that the thread's own code has used.
    pub fn peak_stack(self, stack: Stack) -> usize {
        let deepest = stack.deepest().min(self.0.word(Self::DEEPEST).get() as usize);
        (self.0.word(Self::BASE).get() as usize).saturating_sub(deepest)
    }

    /// Runs a dispatch, and records its time.
    #[inline]
    pub fn time(self, dispatch: fn()) {
        if self.0.word(Self::IS_TIMED).get() == 0 {
            return dispatch();
        }
        let start = clock::now();
        dispatch();
        let taken = clock::now().wrapping_sub(start);
        self.0.word(Self::LAST).set(taken);
        self.0.word(Self::LONGEST).update(|longest| longest.max(taken));
    }

    /// The longest dispatch that has completed, if they are timed.
    pub fn longest_nanos(self) -> Option<u64> {
        self.nanos(Self::LONGEST)
    }

    /// The last dispatch that has completed, if they are timed.
    pub fn last_nanos(self) -> Option<u64> {
        self.nanos(Self::LAST)
    }

    fn nanos(self, word: usize) -> Option<u64> {
        let nanos = u128::from(self.0.word(word).get()) * 1_000_000_000;
        let hertz = (self.0.word(Self::IS_TIMED).get() != 0).then(clock::hertz)?;
        nanos.checked_div(hertz.into()).map(|nanos| nanos as u64)
    }
}

#[inline(always)]
fn stack_pointer() -> usize {
    let address;
    // SAFETY: it only reads a register.
    unsafe {
        #[cfg(target_arch = "aarch64")]
        asm!("mov {}, sp", out(reg) address, options(nomem));
        #[cfg(target_arch = "x86_64")]
        asm!("mov {}, rsp", out(reg) address, options(nomem));
    }
    address
}

/// Paints a range that [`Meter::unused`] returned in the same frame. It must call no function,
/// whose frame would lie in that range.
#[inline(always)]
fn paint(unused: Range<usize>) {
    let mut address = unused.start;
    while address < unused.end {
        // SAFETY: it is mapped, and lies below every live frame.
        unsafe { ptr::with_exposed_provenance_mut::<usize>(address).write_volatile(PAINT) };
        address += 8;
    }
}

/// The lowest address in `unused` that has lost its paint, or else the end of the range.
#[inline(always)]
fn first_unpainted(unused: &Range<usize>) -> usize {
    // SAFETY: it is mapped, and lies below every live frame.
    let word = |address| unsafe { ptr::with_exposed_provenance::<usize>(address).read_volatile() };
    let mut address = unused.start;
    while address < unused.end && word(address) == PAINT {
        address += 8;
    }
    address
}

/// Runs `work`, which is Hyperstep's own code, so that its frames do not count towards the thread's
/// use of its stack.
///
/// It repaints the stack afterwards, so those frames may take at most a page plus `more_bytes`.
#[inline(always)]
pub fn apart<T>(more_bytes: usize, work: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn in_own_frame<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    let meter = Meter::of(unit::identity().unit);
    let unused = meter.unused(crate::map::PAGE + more_bytes.next_multiple_of(8));
    let deepest = first_unpainted(&unused);
    meter.0.word(Meter::DEEPEST).update(|old| old.min(deepest as u64));
    let result = in_own_frame(work);
    paint(first_unpainted(&unused)..unused.end);
    result
}

/// The time in milliseconds since an arbitrary start. The board must have a counter.
pub fn milliseconds() -> u64 {
    clock::now() / (clock::hertz() / 1000)
}

/// Busy-waits for `condition`, and returns whether it came true in time. The board must have a
/// counter.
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
