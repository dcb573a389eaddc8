//! QEMU's `virt` machine as the board, with no kernel: exceptions bring faults and ticks.

#[path = "bare/paging.rs"]
mod paging;

use core::arch::{asm, global_asm};
use core::ptr;

use hyperstep_board::map::PAGE;
use hyperstep_scheduler::{Cause, Site, TICK_MILLISECONDS};

use crate::{image, turns};
use paging::{Access, AddressSpace};

const UART: usize = 0x0900_0000;
const GIC_DISTRIBUTOR: usize = 0x0800_0000;
const GIC_CPU: usize = 0x0801_0000;
const VIRTUAL_TIMER_IRQ: u32 = 27;

global_asm!(include_str!("bare/start.s"), main = sym main, exception = sym exception);

unsafe extern "C" {
    safe static image_start: [u8; 0];
    safe static data_start: [u8; 0];
    safe static image_end: [u8; 0];
}

macro_rules! read_register {
    ($name:literal) => {{
        let value: u64;
        // SAFETY: reading a system register has no effect.
        unsafe { asm!(concat!("mrs {}, ", $name), out(reg) value, options(nomem, nostack)) };
        value
    }};
}

/// A 32-bit register of one of the devices above.
struct Register(usize);

impl Register {
    fn read(&self) -> u32 {
        // SAFETY: the device is mapped, and is no Rust object.
        unsafe { ptr::with_exposed_provenance::<u32>(self.0).read_volatile() }
    }

    fn write(&self, value: u32) {
        // SAFETY: as in `read`.
        unsafe { ptr::with_exposed_provenance_mut::<u32>(self.0).write_volatile(value) }
    }
}

pub fn write(bytes: &[u8]) {
    const TRANSMIT_FIFO_FULL: u32 = 1 << 5;
    let (data, flags) = (Register(UART), Register(UART + 0x18));
    for &byte in bytes {
        while flags.read() & TRANSMIT_FIFO_FULL != 0 {}
        data.write(byte.into());
    }
}

pub fn read() -> u8 {
    const RECEIVE_FIFO_EMPTY: u32 = 1 << 4;
    let (data, flags) = (Register(UART), Register(UART + 0x18));
    while flags.read() & RECEIVE_FIFO_EMPTY != 0 {}
    data.read() as u8
}

/// Stops the board. It cannot exit, so it falls silent as a seL4 image does.
pub fn exit(_finished: bool) -> ! {
    loop {
        // SAFETY: it only stops the timer and waits.
        unsafe { asm!("msr cntv_ctl_el0, xzr", "wfi", options(nomem, nostack)) };
    }
}

fn arm_timer() {
    let ticks = read_register!("cntfrq_el0") * TICK_MILLISECONDS / 1000;
    // SAFETY: nothing else uses the virtual timer.
    unsafe { asm!("msr cntv_tval_el0, {}", "msr cntv_ctl_el0, {}", in(reg) ticks, in(reg) 1u64) };
}

fn start_ticking() {
    Register(GIC_DISTRIBUTOR + 0x100).write(1 << VIRTUAL_TIMER_IRQ);
    Register(GIC_DISTRIBUTOR).write(1);
    Register(GIC_CPU + 0x4).write(0xff);
    Register(GIC_CPU).write(1);
    arm_timer();
    // SAFETY: the vectors are installed.
    unsafe { asm!("msr daifclr, #2") };
}

/// The start of what `start.s` saves for an exception, and restores after it.
#[repr(C)]
struct Frame {
    pc: u64,
    x30: u64,
    x0: u64,
    x1_to_x18: [u64; 18],
    x29: u64,
}

extern "C" fn exception(frame: &mut Frame, is_interrupt: bool) {
    const INSTRUCTION_ABORT: u64 = 0x21;
    const DATA_ABORT: u64 = 0x25;

    let mut site = Site { pc: frame.pc, caller: frame.x30, frame: frame.x29, address: 0 };
    let escape = if is_interrupt {
        let irq = Register(GIC_CPU + 0xc).read();
        if irq != VIRTUAL_TIMER_IRQ {
            return;
        }
        arm_timer();
        Register(GIC_CPU + 0x10).write(irq);
        turns::on_tick(site)
    } else if let INSTRUCTION_ABORT | DATA_ABORT = read_register!("esr_el1") >> 26 & 0x3f {
        site.address = read_register!("far_el1");
        Some(turns::on_fault(Cause::Memory, site))
    } else {
        Some(turns::on_fault(Cause::Instruction, site))
    };
    if let Some(escape) = escape {
        frame.pc = escape.pc as u64;
        frame.x0 = escape.argument as u64;
    }
}

extern "C" fn main() -> ! {
    let [code, data, end] = [&image_start, &data_start, &image_end].map(|at| at.as_ptr().addr());
    // SAFETY: the MMU is off, and the memory past the image is free.
    let mut space = unsafe { AddressSpace::new(end) };
    for device in [UART, GIC_DISTRIBUTOR, GIC_CPU] {
        space.map(device, device, Access::Device);
    }
    for page in (code..data).step_by(PAGE) {
        space.map(page, page, Access::Code);
    }
    for page in (data..end).step_by(PAGE) {
        if !image::guard_pages().any(|guard| guard == page) {
            space.map(page, page, Access::Data);
        }
    }
    for page in image::areas().flat_map(|area| area.step_by(PAGE)) {
        let frame = space.zeroed_frame();
        space.map(page, frame, Access::Data);
    }
    // SAFETY: the image, with its stacks, is mapped where it lies.
    unsafe { space.activate() };
    start_ticking();
    turns::run()
}
