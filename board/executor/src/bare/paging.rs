//! One address space of 39 bits, in 4 KiB pages. Paging is there so that guard pages can be left
//! unmapped, and stray accesses fault.

use core::arch::asm;
use core::ptr;

use hyperstep_board::map::PAGE;

/// A valid table or page descriptor.
const VALID: u64 = 0b11;
const ACCESSED: u64 = 1 << 10;
const READ_ONLY: u64 = 1 << 7;
const NEVER_EXECUTE: u64 = 0b11 << 53;
/// Attribute 1 of [`MAIR`], inner shareable.
const NORMAL: u64 = 1 << 2 | 0b11 << 8;
/// Attribute 0 is a device, and 1 is write-back memory.
const MAIR: u64 = 0xff << 8;
/// 39-bit addresses from `TTBR0` alone, with cached walks and 40-bit physical addresses.
const TCR: u64 = 25 | 0b11_01_01 << 8 | 1 << 23 | 0b010 << 32;
/// The reserved bits that must be 1, with the MMU and both caches on, and no alignment check.
const SCTLR: u64 = 0x30d0_0800 | 1 | 1 << 2 | 1 << 12;

#[derive(Clone, Copy)]
#[repr(u64)]
pub enum Access {
    Code = NORMAL | READ_ONLY,
    Data = NORMAL | NEVER_EXECUTE,
    Device = NEVER_EXECUTE,
}

/// Tables under construction. Holding one proves that the MMU is off.
pub struct AddressSpace {
    root: usize,
    free: usize,
}

impl AddressSpace {
    /// # Safety
    ///
    /// The MMU must be off, and the RAM from the page at `free` onward must be unused.
    pub unsafe fn new(free: usize) -> Self {
        let mut space = Self { root: 0, free };
        space.root = space.zeroed_frame();
        space
    }

    pub fn zeroed_frame(&mut self) -> usize {
        let frame = self.free;
        self.free += PAGE;
        // SAFETY: the frame is unused RAM, at its physical address.
        unsafe { ptr::with_exposed_provenance_mut::<u8>(frame).write_bytes(0, PAGE) };
        frame
    }

    pub fn map(&mut self, page: usize, frame: usize, access: Access) {
        let entry = |table: usize, shift: u32| {
            ptr::with_exposed_provenance_mut::<u64>(table + (page >> shift & 0x1ff) * 8)
        };
        let mut table = self.root;
        // SAFETY: each entry lies in a table that `zeroed_frame` gave.
        unsafe {
            for shift in [30, 21] {
                let entry = entry(table, shift);
                if *entry == 0 {
                    *entry = self.zeroed_frame() as u64 | VALID;
                }
                table = (*entry & !VALID) as usize;
            }
            *entry(table, 12) = frame as u64 | access as u64 | ACCESSED | VALID;
        }
    }

    /// Turns the MMU on.
    ///
    /// # Safety
    ///
    /// All memory that is in use must be mapped at its physical address.
    pub unsafe fn activate(self) {
        // SAFETY: the caller's obligation.
        unsafe {
            asm!(
                "msr mair_el1, {mair}",
                "msr tcr_el1, {tcr}",
                "msr ttbr0_el1, {root}",
                "dsb sy",
                "tlbi vmalle1",
                "dsb sy",
                "isb",
                "msr sctlr_el1, {sctlr}",
                "isb",
                mair = in(reg) MAIR,
                tcr = in(reg) TCR,
                root = in(reg) self.root,
                sctlr = in(reg) SCTLR,
            );
        }
    }
}
