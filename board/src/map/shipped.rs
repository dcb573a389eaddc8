//! The further areas of an image that holds a system's shipped ELFs.
//!
//! These are addresses in the controller and the supervisor. The user's domains keep their own maps.

use super::{MIB, PAGE};
use crate::Region;

const BASE: usize = 0x20_0000_0000;
const GIB: usize = 1 << 30;

/// The page on which the controller and the supervisor keep watch over the domains.
pub const WATCH: Region = Region::at(BASE, PAGE);
/// Under QEMU, the registers of the console that only the controller writes.
pub const PRIVATE_CONSOLE: Region = Region::at(BASE + MIB, PAGE);
/// The memory in which that console leaves its input.
pub const CONSOLE_INPUT: Region = Region::at(BASE + 2 * MIB, 2 * PAGE);
/// Under QEMU, the registers that raise an interrupt.
pub const INTERRUPT_SOURCE: Region = Region::at(BASE + 3 * MIB, PAGE);
/// What the domains printed while they initialized.
pub const BOOT_TEXT: Region = Region::at(BASE + 4 * MIB, 16 * PAGE);
/// The system's memory regions, and the saved copies of them.
pub const REGIONS: Region = Region::at(BASE + 64 * GIB, 64 * GIB);

/// The page of the agent with this index. Each agent has its own page at the address of the first.
pub const fn agent(index: usize) -> Region {
    Region::at(BASE + 6 * MIB + index * PAGE, PAGE)
}

/// The state of the emulated UART with this index, and all that was sent to it.
pub const fn uart(index: usize) -> Region {
    Region::at(BASE + 16 * MIB + index * 4 * MIB, 2 * MIB)
}

/// Where the controller leaves jobs for the stub in the domain with this index.
pub const fn job_area(index: usize) -> Region {
    Region::at(BASE + GIB + index * MIB, 6 * PAGE)
}

/// Where the supervisor has a copy of the code of a domain that uses an emulated UART.
pub const fn code_copy(index: usize) -> usize {
    BASE + (2 + index) * GIB
}
