//! GUMBO state variables: a thread publishes them, and a test reads or injects them.

use hyperstep_board::{Bytes, Region};

use crate::Wire;
use crate::wire::valid;

const WRITTEN: u64 = 1;
const UNREAD: u64 = 2;
const INJECTED: u64 = 4;

/// One state variable's place in its thread's mailbox.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Variable {
    /// A word of flags, the published value, and the injected one.
    region: Region,
    size: usize,
}

impl Variable {
    /// The size in the mailbox of a variable of `size` bytes.
    #[inline]
    pub const fn room(size: usize) -> usize {
        8 + 2 * size.next_multiple_of(8)
    }

    /// The variable at `offset` in `mailbox`.
    #[inline]
    pub const fn new(mailbox: Region, offset: usize, size: usize) -> Self {
        Self { region: mailbox.part(offset, Self::room(size)), size }
    }

    #[inline]
    fn slot(&self, index: usize) -> &'static Bytes {
        let offset = 8 + index * self.size.next_multiple_of(8);
        self.region.part(offset, self.size).bytes()
    }

    #[inline]
    fn has(&self, flag: u64) -> bool {
        self.region.word(0).get() & flag != 0
    }

    #[inline]
    fn set_flags(&self, flags: u64) {
        self.region.word(0).update(|old| old | flags);
    }

    #[inline]
    fn take_flag(&self, flag: u64) -> bool {
        let had = self.has(flag);
        self.region.word(0).update(|old| old & !flag);
        had
    }

    /// Publishes a value, whose bytes the caller then writes.
    #[inline]
    pub fn expose(&self) -> &'static Bytes {
        self.set_flags(WRITTEN | UNREAD);
        self.slot(0)
    }

    /// Publishes the thread's value.
    pub fn publish<T: Wire>(&self, value: &T) {
        value.encode(self.expose());
    }

    /// Replaces the thread's value by the injected one, if there is one.
    pub fn adopt<T: Wire>(&self, value: &mut T) {
        if let Some(injected) = self.take_injected() {
            *value = valid(injected);
        }
    }

    /// Takes the injected value, if there is one.
    #[inline]
    pub fn take_injected(&self) -> Option<&'static Bytes> {
        self.take_flag(INJECTED).then(|| self.slot(1))
    }

    /// Injects a value, whose bytes the caller then writes.
    pub fn injection(&self) -> &'static Bytes {
        self.set_flags(INJECTED);
        self.slot(1)
    }

    /// Sets the value that the thread adopts when it next runs.
    pub fn inject<T: Wire>(&self, value: &T) {
        value.encode(self.injection());
    }

    /// The published value, unless a test has read it already.
    #[track_caller]
    pub fn read<T: Wire>(&self) -> Option<T> {
        Some(valid(self.read_bytes()?))
    }

    /// Like [`read`](Self::read), but returns the value's bytes.
    pub fn read_bytes(&self) -> Option<&'static Bytes> {
        self.take_flag(UNREAD).then(|| self.slot(0))
    }

    /// The published value, unless the thread has never published one.
    #[inline]
    pub fn published(&self) -> Option<&'static Bytes> {
        self.has(WRITTEN).then(|| self.slot(0))
    }

    /// The value with which the thread's next dispatch begins.
    #[inline]
    pub fn upcoming(&self) -> Option<&'static Bytes> {
        if self.has(INJECTED) { Some(self.slot(1)) } else { self.published() }
    }
}
