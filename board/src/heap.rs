//! A unit's heap, which knows how much of it a snapshot must copy.

use core::alloc::{GlobalAlloc, Layout};
use core::fmt::Display;
use core::ptr::{self, NonNull};

use linked_list_allocator::Heap;

use crate::outbox::Death;
use crate::unit::{self, Local};

/// Extra bytes that count as used after each allocation. The allocator rounds a size up, and then
/// writes a free block's header just past it.
const SLACK: usize = 64;

struct State {
    heap: Heap,
    high_water: usize,
}

static STATE: Local<State> = Local::new(State { heap: Heap::empty(), high_water: 0 });

/// The global allocator of a unit that brings none.
pub struct Allocator;

// SAFETY: `Heap` hands out disjoint blocks of the unit's own heap area.
unsafe impl GlobalAlloc for Allocator {
    // The driver looks for this name, and maps a heap only for a unit that has it.
    #[unsafe(export_name = "hyperstep_allocate")]
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let me = unit::identity();
        let mut state = STATE.borrow();
        if state.heap.size() == 0 {
            let start = ptr::with_exposed_provenance_mut(me.unit.heap());
            // SAFETY: the image maps this area for this unit, and nothing else uses it.
            unsafe { state.heap.init(start, me.heap_bytes) };
            state.high_water = SLACK;
        }
        let Ok(block) = state.heap.allocate_first_fit(layout) else {
            return ptr::null_mut();
        };
        let end = block.addr().get() - me.unit.heap() + layout.size() + SLACK;
        state.high_water = state.high_water.max(end.min(me.heap_bytes));
        block.as_ptr()
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller passes a block that `alloc` returned for this layout.
        unsafe {
            let block = NonNull::new_unchecked(block);
            STATE.borrow().heap.deallocate(block, layout);
        }
    }
}

/// How many bytes at the start of the heap have ever been used.
pub(crate) fn high_water() -> usize {
    STATE.borrow().high_water
}

pub(crate) fn exhausted(message: impl Display) -> ! {
    unit::die(Death::OutOfMemory, format_args!("{message}"))
}
