//! The counters of code coverage, which the compilers add to a thread in a counting image.
//!
//! A compiler counts only some of the ways through a function, and the others are worked out from
//! those. That is right only if the function ran to its end. So the live counters are statics, which
//! a restart clears, and a thread adds them to its [`Totals`] after each whole dispatch.

use core::cell::Cell;
use core::hint::black_box;

use crate::{Region, Unit, unit};

unsafe extern "C" {
    safe static hyperstep_counters_start: [u64; 0];
    safe static hyperstep_counters_end: [u64; 0];
}

/// The words before the totals: which copy is current, and how many counters there are.
const HEADER: usize = 2;

/// A thread's counts from all its whole dispatches, which no reset or restart undoes.
///
/// There are two copies. The thread fills one from the other and then switches, so that being halted
/// at any point leaves either the old totals or the new ones.
#[derive(Clone, Copy)]
pub struct Totals(Region);

impl Totals {
    /// The totals of a thread. They are mapped only in a counting image.
    pub const fn of(unit: Unit) -> Self {
        Self(unit.counters())
    }

    /// How many bytes the totals of this many counters take.
    pub const fn room(counters: usize) -> usize {
        8 * (HEADER + 2 * counters)
    }

    fn cell(self, copy: u64, index: usize) -> &'static Cell<u64> {
        self.0.word(HEADER + 2 * index + (copy & 1) as usize)
    }

    /// Each counter's total.
    pub fn counts(self) -> impl ExactSizeIterator<Item = u64> {
        let (current, len) = (self.0.word(0).get(), self.0.word(1).get() as usize);
        (0..len).map(move |index| self.cell(current, index).get())
    }

    #[inline(never)]
    fn take_from(self, live: Region) {
        let (current, len) = (self.0.word(0).get(), live.size() / 8);
        for index in 0..len {
            let total = self.cell(current, index).get().wrapping_add(live.word(index).take());
            self.cell(!current, index).set(total);
        }
        self.0.word(1).set(len as u64);
        core::sync::atomic::compiler_fence(core::sync::atomic::Ordering::SeqCst);
        self.0.word(0).set(!current);
    }
}

/// Adds the running thread's counters to its totals, and clears them. Call it when none of the
/// user's functions is under way, and before any snapshot. An ordinary image has no counters.
#[inline]
pub fn keep() {
    // The compiler must not conclude that the two symbols differ, or that nothing lies between them.
    let [start, end] = [&hyperstep_counters_start, &hyperstep_counters_end]
        .map(|symbol| black_box(symbol.as_ptr()).expose_provenance());
    if start != end {
        Totals::of(unit::identity().unit).take_from(Region::at(start, end - start));
    }
}
