//! Words that another domain may change at any moment.

use core::cell::UnsafeCell;

use hyperstep_board::Region;

/// A number in a shared page. There is one processor, so each access need only happen as written.
#[repr(transparent)]
pub struct Shared<T>(UnsafeCell<T>);

impl<T: Copy> Shared<T> {
    #[inline]
    pub fn get(&self) -> T {
        // SAFETY: the cell is valid, and holds only numbers.
        unsafe { self.0.get().read_volatile() }
    }

    #[inline]
    pub fn set(&self, value: T) {
        // SAFETY: as for `get`.
        unsafe { self.0.get().write_volatile(value) }
    }
}

/// The struct that lies at the start of an area of the memory map.
///
/// # Safety
///
/// `T` must consist of cells of numbers, and be the only type that the area is used for.
#[inline]
pub unsafe fn view<T>(area: Region) -> &'static T {
    assert!(size_of::<T>() <= area.size());
    // SAFETY: the caller's obligation. Every area is aligned for a word, and never freed.
    unsafe { &*core::ptr::with_exposed_provenance(area.address()) }
}
