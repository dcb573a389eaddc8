//! Where the observers keep a value between dispatches.

use hyperstep_board::{Bytes, Region, copy};
use hyperstep_ports::Wire;

use crate::eval::{Eval, Undefined};

/// A value that may be absent. All cells lie in one region, which a reset copies whole.
#[derive(Clone, Copy, Debug)]
pub struct Cell(Region);

impl Cell {
    /// The size of a cell's header, which is two words: whether it has a value, and its stamp.
    const HEADER: usize = 16;

    /// The room that a cell takes, for a value of `size` bytes.
    pub const fn room(size: usize) -> usize {
        Self::HEADER + size.next_multiple_of(8)
    }

    /// The cell at `offset` in `area`.
    #[inline]
    pub const fn new(area: Region, offset: usize, size: usize) -> Self {
        Self(area.part(offset, Self::HEADER + size))
    }

    #[inline]
    fn bytes(self) -> &'static Bytes {
        &self.0.bytes()[Self::HEADER..]
    }

    /// The bytes of its value, if it has one.
    #[inline(always)]
    pub fn get(self) -> Option<&'static Bytes> {
        self.is_present().then(|| self.bytes())
    }

    /// All of the cell's memory, header included, so that a caller can save and restore it.
    pub fn raw(self) -> &'static Bytes {
        self.0.bytes()
    }

    /// Replaces its value.
    #[inline]
    pub fn set(self, value: Option<&Bytes>) {
        self.0.word(0).set(value.is_some().into());
        if let Some(value) = value {
            copy(value, self.bytes());
        }
    }

    /// Makes a cell that was never set hold zeros.
    pub(crate) fn hold_default(self) {
        self.0.word(0).set(1);
    }

    /// A number that is kept with the value. For an input, it is the queue number of the last event
    /// that the checks are done with. For an output, it is the queue's count of puts before the
    /// dispatch. For an alias, it is the time of a test's injection, or 0.
    #[inline]
    pub(crate) fn stamp(self) -> &'static core::cell::Cell<u64> {
        self.0.word(1)
    }

    #[inline]
    fn is_present(self) -> bool {
        self.0.word(0).get() != 0
    }

    #[inline]
    fn read<T: Wire>(self, absent: Undefined) -> Eval<T> {
        if !self.is_present() {
            return Err(absent);
        }
        crate::eval::subject(self.bytes())
    }

    /// A port's value.
    #[inline]
    pub fn port<T: Wire>(self) -> Eval<T> {
        self.read(Undefined::NoEvent)
    }

    /// A state variable's value.
    #[inline]
    pub fn state<T: Wire>(self) -> Eval<T> {
        self.read(Undefined::NeverWritten)
    }
}
