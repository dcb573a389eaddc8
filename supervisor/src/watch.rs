//! The page that the controller shares with the supervisor. `c/watch.h` is its twin.

use hyperstep_board::map::shipped;

use crate::shared::{Shared, view};

/// The most mappings of emulated UARTs.
pub const MAX_TRAPS: usize = 8;
/// The controller's priority while it must not be interrupted. The user's domains lie between this
/// and 0, its usual one.
pub const RAISED_PRIORITY: u8 = 252;

/// One domain's mapping of an emulated UART. Each access to it faults.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Trap {
    /// The domain's ID as the supervisor's child.
    pub child: u64,
    /// Where the domain has the registers.
    pub address: u64,
    /// 1 if the mapping that ships can be read, or else 0.
    pub may_load: u32,
    /// The same for writing.
    pub may_store: u32,
    /// Where the supervisor has the UART's state.
    pub uart: u64,
    /// Where the domain has its code.
    pub code: u64,
    /// How long that is.
    pub code_bytes: u64,
    /// Where the supervisor has a copy of it.
    pub code_copy: u64,
}

/// The shared page.
#[repr(C)]
pub struct Watch {
    /// The tick by which the domains must be idle, or 0.
    pub limit: Shared<u64>,
    /// Whether the controller has [`RAISED_PRIORITY`].
    pub is_raised: Shared<u64>,
    /// The cause of the first fault that the controller has yet to take, or 0.
    pub alarm: Shared<u64>,
    /// The child that had the fault.
    pub child: Shared<u64>,
    /// The address that it could not access.
    pub address: Shared<u64>,
    /// Whether lines go to QEMU's private console, and not to the UART.
    pub is_private: Shared<u64>,
    trap_count: Shared<u64>,
    traps: [Shared<Trap>; MAX_TRAPS],
}

const _: () = assert!(size_of::<Watch>() == 504);

impl Watch {
    /// The page of the running image.
    #[inline]
    pub fn shared() -> &'static Self {
        // SAFETY: the map keeps this page for a `Watch`.
        unsafe { view(shipped::WATCH) }
    }

    /// Tells the supervisor which faults are accesses to an emulated UART.
    pub fn set_traps(&self, traps: &[Trap]) {
        self.traps[..traps.len()].iter().zip(traps).for_each(|(shared, &trap)| shared.set(trap));
        self.trap_count.set(traps.len() as u64);
    }
}
