//! Reading the stack of a unit that is not running.

use core::ops::Range;
use core::ptr;

use crate::Unit;

/// What a thread fills its stack with before it initializes.
pub(crate) const PAINT: usize = 0xa55a_c33c_a55a_c33c;

/// The mapped part of a unit's stack. The controller can read every unit's.
#[derive(Clone, Copy, Debug)]
pub struct Stack {
    unit: Unit,
    bytes: usize,
}

impl Stack {
    /// The stack of `unit`, which has this many bytes.
    pub const fn of(unit: Unit, bytes: usize) -> Self {
        assert!(bytes <= crate::map::MAX_STACK);
        Self { unit, bytes }
    }

    /// Its addresses.
    pub const fn range(self) -> Range<usize> {
        let top = self.unit.stack().end;
        top - self.bytes..top
    }

    /// Whether `address` lies in the guard below it.
    pub fn is_overflow(self, address: u64) -> bool {
        (self.unit.stack().start..self.range().start).contains(&(address as usize))
    }

    /// The lowest address that has lost its paint.
    pub(crate) fn deepest(self) -> usize {
        let unused = self.range().step_by(8).take_while(|&at| self.word(at) == Some(PAINT));
        self.range().start + 8 * unused.count()
    }

    fn word(self, address: usize) -> Option<usize> {
        (address.is_multiple_of(8) && self.range().contains(&address)).then(|| {
            // SAFETY: the word is mapped, and the frames that it belonged to are abandoned or
            // suspended. The value is only ever reported.
            unsafe { ptr::with_exposed_provenance::<usize>(address).read_volatile() }
        })
    }

    /// The return addresses of the frame records that start at `frame`, innermost first.
    pub fn backtrace(self, frame: u64) -> impl Iterator<Item = u64> {
        let outer = move |&frame: &usize| self.word(frame).filter(|&outer| outer > frame);
        core::iter::successors(Some(frame as usize), outer)
            .map_while(move |frame| self.word(frame.wrapping_add(8)))
            .map(|address| address as u64)
    }
}
