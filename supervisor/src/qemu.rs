//! The devices of QEMU's `virt` board that Hyperstep uses.

use core::ops::Range;

use hyperstep_board::map::{self, shipped};

/// The physical address of the private console's registers, on the virtio bus [`CONSOLE_BUS`].
pub const CONSOLE: u64 = 0xa00_1000;
/// QEMU's name for the bus of the private console.
pub const CONSOLE_BUS: &str = "virtio-mmio-bus.8";
/// The physical address of the GICv2m, which raises an interrupt whose number is written to it.
pub const INTERRUPT_SOURCE: u64 = 0x802_0000;
/// The interrupts that it can raise.
pub const INTERRUPTS: Range<u64> = 80..144;

/// Raises one of the [`INTERRUPTS`]. Unless it is masked, the kernel has taken it when this returns.
pub fn raise_interrupt(number: u32) {
    let register =
        core::ptr::with_exposed_provenance_mut::<u32>(shipped::INTERRUPT_SOURCE.address() + 0x40);
    // SAFETY: the map keeps this page for the device, and the barriers touch no memory.
    unsafe {
        register.write_volatile(number);
        #[cfg(target_arch = "aarch64")]
        core::arch::asm!("dsb sy", "isb");
    }
}

/// Whether anything was written to the board's UART since the last call. It reads and clears the
/// UART's interrupt for output, so no domain may be driving that UART.
pub fn take_uart_activity() -> bool {
    const OUTPUT: u32 = 1 << 5;
    let [status, clear] = [0x3c, 0x44]
        .map(|offset| core::ptr::with_exposed_provenance_mut::<u32>(map::UART + offset));
    // SAFETY: the map keeps this page for the UART's registers.
    unsafe {
        let was_written = status.read_volatile() & OUTPUT != 0;
        if was_written {
            clear.write_volatile(OUTPUT);
        }
        was_written
    }
}
