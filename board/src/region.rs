//! The one way into shared memory.

use core::cell::Cell;

/// Bytes that another unit may also see.
pub type Bytes = [Cell<u8>];

/// A range of shared memory that starts on an 8-byte boundary.
///
/// Holding one proves that the range overlaps no Rust object other than cells. It does not prove
/// that the range is mapped for this unit: touching one that is not is a fault.
///
/// Cells are enough because units take turns. Only the unit that has the turn reads or writes, and
/// the turn moves through a foreign call, which the compiler cannot see past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Region {
    address: usize,
    len: usize,
}

impl Region {
    /// The range must lie in a part of the [map](crate::map) that holds no stack or heap.
    #[inline]
    pub(crate) const fn at(address: usize, len: usize) -> Self {
        assert!(address.is_multiple_of(8));
        Self { address, len }
    }

    /// A region over ordinary memory, for code that runs outside an image.
    pub fn over(words: &'static [Cell<u64>]) -> Self {
        Self::at(words.as_ptr().expose_provenance(), size_of_val(words))
    }

    /// Where it starts.
    #[inline]
    pub const fn address(self) -> usize {
        self.address
    }

    /// How many bytes it has.
    #[inline]
    pub const fn size(self) -> usize {
        self.len
    }

    /// The `len` bytes at `offset`, which is a multiple of 8.
    #[inline]
    pub const fn part(self, offset: usize, len: usize) -> Self {
        assert!(offset.is_multiple_of(8) && offset <= self.len && len <= self.len - offset);
        Self { address: self.address + offset, len }
    }

    /// Its contents.
    #[inline]
    pub fn bytes(self) -> &'static Bytes {
        let start = core::ptr::with_exposed_provenance(self.address);
        // SAFETY: the range is never freed and holds only cells, for which all bits are valid.
        unsafe { core::slice::from_raw_parts(start, self.len) }
    }

    /// Its whole words.
    #[inline]
    pub fn words(self) -> &'static [Cell<u64>] {
        let start = core::ptr::with_exposed_provenance(self.address);
        // SAFETY: as for `bytes`, and every region is aligned for a word.
        unsafe { core::slice::from_raw_parts(start, self.len / 8) }
    }

    /// Its word with this index.
    #[inline]
    pub fn word(self, index: usize) -> &'static Cell<u64> {
        &self.words()[index]
    }
}

/// Copies `from` to `to`, which has the same length. They must not overlap in part.
#[inline]
pub fn copy(from: &Bytes, to: &Bytes) {
    /// Up to here, a call of `memmove` would cost more than the copy.
    const SHORT: usize = 8;
    assert_eq!(from.len(), to.len());
    if from.len() <= SHORT {
        return to.iter().zip(from).for_each(|(to, from)| to.set(from.get()));
    }
    // SAFETY: both ranges are valid for that length, and cells may be written through a shared
    // reference.
    unsafe { core::ptr::copy(from.as_ptr(), to.as_ptr().cast_mut(), from.len()) }
}
