//! The virtual addresses of everything outside the units' code and statics.
//!
//! They are the same in every unit and on every target, so generated code holds them as constants,
//! and a unit whose statics are ruined can still find its snapshot. Areas lie far apart, and only
//! their used parts are mapped, so the gaps are guard pages.
//!
//! A TLB, real or QEMU's, finds a page by the low bits of its number. So the areas that every dispatch
//! uses start some pages past a round address, each by another count, or they would evict each other.

pub mod shipped;

use core::ops::Range;

use crate::Region;

/// The size of a page.
pub const PAGE: usize = 4096;
const MIB: usize = 1 << 20;
const BASE: usize = 0x10_0000_0000;
const WINDOW: usize = 256 * MIB;

/// Commands and status, between the controller and the scheduler.
pub const CONTROL: usize = BASE + 29 * PAGE;
/// On `sel4`, the page of the console's registers.
pub const UART: usize = BASE + MIB;
/// The controller's results, which outlast its restarts.
pub const LEDGER: Range<usize> = BASE + 2 * MIB..BASE + 4 * MIB;
/// The size of [`COVERAGE`].
pub const COVERAGE_BYTES: usize = 5 * MIB / 8;
/// The end of the ledger's area: how often each clause was checked.
pub const COVERAGE: Region = Region::at(LEDGER.end - COVERAGE_BYTES, COVERAGE_BYTES);
/// What the observers remember between dispatches.
pub const TRACKING: Region = Region::at(BASE + 16 * MIB + 44 * PAGE, 32 * MIB);
/// The controller's copies of the tracking, the queues and the mailboxes.
pub const ARCHIVE: Region = Region::at(BASE + 64 * MIB, 96 * MIB);
/// The ports' queues, each on pages of its own.
pub const QUEUES: Region = Region::at(BASE + WINDOW + 50 * PAGE, WINDOW - 2 * MIB);

/// Where the code of the domain with this index starts: the scheduler, the tick, then each unit.
///
/// The domains' code lies at different addresses only so that a debugger can load all their symbols
/// at once.
pub const fn domain_code(index: usize) -> usize {
    (index + 1) * 64 * MIB - 32 * MIB
}

/// The most stack that a unit can have.
pub const MAX_STACK: usize = 32 * MIB;
/// The most that a unit's statics and heap can be together.
pub const MAX_MEMORY: usize = 60 * MIB;

/// The controller or a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Unit(u32);

impl Unit {
    /// The most units: Microkit's 63 domains, less the scheduler and its tick.
    pub const MAX: usize = 61;
    /// The controller.
    pub const CONTROLLER: Self = Self(0);

    /// The thread with this index in the system.
    #[inline]
    pub const fn thread(index: usize) -> Self {
        assert!(index + 1 < Self::MAX);
        Self(index as u32 + 1)
    }

    /// The unit with this [number](Self::number).
    pub const fn numbered(number: usize) -> Self {
        assert!(number < Self::MAX);
        Self(number as u32)
    }

    /// The number by which the scheduler knows it.
    #[inline]
    pub const fn number(self) -> usize {
        self.0 as usize
    }

    /// Its index among the threads, unless it is the controller.
    pub const fn thread_index(self) -> Option<usize> {
        self.number().checked_sub(1)
    }

    #[inline]
    const fn window(self) -> usize {
        BASE + (self.number() + 2) * WINDOW
    }

    /// How far its outbox and mailbox, and a thread's stack, lie from their round addresses.
    #[inline]
    const fn stagger(self) -> usize {
        (3 * self.number() + 17) * PAGE
    }

    /// The unit's outbox: what it has logged, and why it died.
    #[inline]
    pub const fn outbox(self) -> Region {
        Region::at(self.window() + self.stagger(), 5 * PAGE)
    }

    /// A thread's orders, cursors and state variables.
    #[inline]
    pub const fn mailbox(self) -> Region {
        Region::at(self.window() + MIB + self.stagger() + PAGE, 7 * MIB)
    }

    /// Where its stack may be, with the guard below it. The stack grows down from the end.
    ///
    /// The controller's ends at a round address, so that one large page holds it. As 512 small pages
    /// it would slow every boot.
    pub const fn stack(self) -> Range<usize> {
        let stagger = if self.thread_index().is_some() { self.stagger() } else { 0 };
        self.window() + 9 * MIB..self.window() + 62 * MIB + stagger
    }

    /// Where its heap starts.
    pub const fn heap(self) -> usize {
        self.window() + 64 * MIB
    }

    /// A thread's totals for code coverage.
    pub const fn counters(self) -> Region {
        Region::at(self.window() + 125 * MIB, 2 * MIB)
    }

    /// Its own copies of its statics and heap.
    pub(crate) const fn snapshots(self) -> Region {
        Region::at(self.window() + 128 * MIB, 2 * (MAX_MEMORY + 2 * MIB))
    }
}
