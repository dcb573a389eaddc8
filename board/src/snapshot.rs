//! Copies of the running unit's statics, heap and floating-point mode.
//!
//! A unit copies its own memory, since on seL4 nobody else has it mapped.

use core::hint::black_box;
use core::ptr;

use crate::float::Mode;
use crate::{Region, Unit, heap, unit};

/// Which state a snapshot holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// The state after initialization.
    Boot,
    /// The state in which a property began.
    Property,
}

/// The size of a snapshot's header. Its words say whether the snapshot is taken, how much heap it
/// holds, and the floating-point mode. A fourth keeps the copies aligned as the originals are.
const HEADER: usize = 32;

unsafe extern "C" {
    static mut hyperstep_statics_start: u8;
}

/// Where a unit with statics and a heap of these sizes keeps a snapshot.
pub const fn area(unit: Unit, level: Level, statics_bytes: usize, heap_bytes: usize) -> Region {
    let size = HEADER + statics_bytes.next_multiple_of(8) + heap_bytes;
    unit.snapshots().part(level as usize * (unit.snapshots().size() / 2), size)
}

struct Snapshot {
    header: Region,
    statics: Region,
    heap: Region,
}

impl Snapshot {
    fn at(level: Level) -> Self {
        let me = unit::identity();
        let statics = unit::hyperstep_statics_end.as_ptr().addr() - statics_start().addr();
        let whole = area(me.unit, level, statics, me.heap_bytes);
        Self {
            header: whole.part(0, HEADER),
            statics: whole.part(HEADER, statics),
            heap: whole.part(HEADER + statics.next_multiple_of(8), me.heap_bytes),
        }
    }

    /// The statics and the used heap, each as its live address, its copy's address and its length.
    fn pairs(&self) -> [(*mut u8, *mut u8, usize); 2] {
        let heap = ptr::with_exposed_provenance_mut(unit::identity().unit.heap());
        let used = self.heap.part(0, self.header.word(1).get() as usize);
        [(statics_start(), self.statics), (heap, used)].map(|(live, copy)| {
            let bytes = copy.bytes();
            (live, bytes.as_ptr().cast_mut().cast(), bytes.len())
        })
    }
}

fn statics_start() -> *mut u8 {
    // The compiler must not conclude that only this one byte is reached.
    black_box(&raw mut hyperstep_statics_start)
}

/// Takes a snapshot. Call it from the unit's main loop, where no static is borrowed.
#[inline(never)]
pub fn save(level: Level) {
    let snapshot = Snapshot::at(level);
    snapshot.header.word(1).set(heap::high_water() as u64);
    snapshot.header.word(2).set(Mode::current().0);
    for (live, copy, len) in snapshot.pairs() {
        // SAFETY: both ranges are mapped for this unit and lie in different areas.
        unsafe { ptr::copy_nonoverlapping(live, copy, len) };
    }
    snapshot.header.word(0).set(1);
}

/// Returns to a snapshot, and says whether there was one.
///
/// # Safety
///
/// The stack must hold no reference to a mutable static or to the heap, and must own nothing there.
#[inline(never)]
pub unsafe fn restore(level: Level) -> bool {
    let snapshot = Snapshot::at(level);
    if snapshot.header.word(0).get() == 0 {
        return false;
    }
    for (live, copy, len) in snapshot.pairs() {
        // SAFETY: as in `save`. The copy is consistent in itself, and the caller holds nothing of
        // the state that it replaces.
        unsafe { ptr::copy_nonoverlapping(copy, live, len) };
    }
    Mode(snapshot.header.word(2).get()).set();
    true
}

/// Runs `main` with the statics that the unit had at its first call of this function. The first
/// call saves them, and each call after a restart restores them.
///
/// # Safety
///
/// As for [`restore`].
pub unsafe fn afresh(main: fn() -> !) -> ! {
    // SAFETY: the caller's obligation.
    if !unsafe { restore(Level::Boot) } {
        save(Level::Boot);
    }
    black_box(main)()
}
