//! The loop around a user's thread.

#![expect(unsafe_code, reason = "a thread restores its own memory")]

use hyperstep_board::meter::Meter;
use hyperstep_board::snapshot::{self, Level};
use hyperstep_board::{Region, Unit, counters, outbox, unit};

/// What a thread must do to its own memory before its next dispatch.
///
/// A reset only leaves orders, so it costs no switch, and nothing for a thread that does not run.
#[derive(Clone, Copy)]
pub struct Orders(Region);

impl Orders {
    /// The size of the orders, which lie at the start of the mailbox.
    pub const ROOM: usize = 16;

    /// The orders of a thread's unit.
    #[inline]
    pub const fn of(unit: Unit) -> Self {
        Self(unit.mailbox().part(0, Self::ROOM))
    }

    /// Asks for the thread's present state to be kept as [`Level::Property`].
    pub fn save(self) {
        self.0.word(1).set(1);
    }

    /// Asks for a return to a snapshot.
    #[inline]
    pub fn restore(self, level: Level) {
        let (restore, save) = (self.0.word(0), self.0.word(1));
        // If the save is still pending, the thread has not run since the property began. It is then
        // already in the state to return to.
        if level == Level::Boot || save.get() == 0 {
            restore.set(level as u64 + 1);
            save.set(0);
        }
    }

    #[inline]
    fn take(self) -> (Option<Level>, bool) {
        let levels = [None, Some(Level::Boot), Some(Level::Property)];
        (levels[self.0.word(0).take() as usize], self.0.word(1).take() != 0)
    }
}

/// Initializes a thread, or recovers it after a fault, and then dispatches it on each turn.
///
/// # Safety
///
/// Call this from the unit's entry point, before any static is borrowed: it may overwrite them all
/// from a snapshot.
pub unsafe fn main(initialize: fn(), dispatch: fn()) -> ! {
    // SAFETY: nothing is borrowed yet.
    let is_restored = unsafe { snapshot::restore(Level::Boot) };
    let meter = Meter::of(unit::identity().unit);
    if !is_restored {
        meter.paint_stack();
        outbox::install_logger();
        unit::run_constructors();
        initialize();
        counters::keep();
        snapshot::save(Level::Boot);
    }
    let orders = Orders::of(unit::identity().unit);
    loop {
        unit::yield_now();
        let (restore, save) = orders.take();
        if let Some(level) = restore {
            // SAFETY: between dispatches the stack holds nothing of the thread's.
            assert!(unsafe { snapshot::restore(level) });
        }
        if save {
            snapshot::save(Level::Property);
        }
        // `black_box` keeps the compiler from caching a static across a restore.
        meter.time(core::hint::black_box(dispatch));
        counters::keep();
    }
}

/// Makes the crate the unit of a thread with these two entry points.
#[macro_export]
macro_rules! thread {
    ($initialize:expr, $dispatch:expr) => {
        $crate::board::unit!(
            // SAFETY: this is the unit's entry point.
            unsafe { $crate::thread::main($initialize, $dispatch) }
        );
    };
}
