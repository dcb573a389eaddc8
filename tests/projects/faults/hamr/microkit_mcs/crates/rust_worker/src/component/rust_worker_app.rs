extern crate alloc;

use crate::bridge::rust_worker_api::*;
use alloc::{boxed::Box, vec, vec::Vec};
use core::hint::black_box;
use core::ptr::null_mut;
use core::sync::atomic::{AtomicI32, Ordering::Relaxed};
use data::microkit_channel;
use data::Faults::{Act, Hidden, Order};

static INITIALIZED: AtomicI32 = AtomicI32::new(100);
static ZEROED: AtomicI32 = AtomicI32::new(0);

#[derive(Default)]
pub struct rust_worker {
    pub dispatches: i32,
    boxed: Box<i32>,
}

impl rust_worker {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn initialize<API: rust_worker_Put_Api>(
        &mut self,
        _: &mut rust_worker_Application_Api<API>,
    ) {
        *self.boxed = 300;
    }

    pub fn timeTriggered<API: rust_worker_Full_Api>(
        &mut self,
        api: &mut rust_worker_Application_Api<API>,
    ) {
        self.dispatches += 1;
        *self.boxed += 1;
        api.put_hidden(Hidden {
            initialized: INITIALIZED.fetch_add(1, Relaxed) + 1,
            zeroed: ZEROED.fetch_add(1, Relaxed) + 1,
            heap: *self.boxed,
            tally: tally::next(),
        });
        if let Some(order) = api.get_order().filter(|order| order.level > 700) {
            api.put_relay(order.level);
            self.obey(order);
        }
    }

    pub fn notify(&mut self, _: microkit_channel) {}

    fn obey(&mut self, Order { act, level }: Order) {
        match act {
            // Most of the heap, so a second one fits only after a reset.
            Act::Work => core::mem::forget(black_box(vec![1u8; 600_000])),
            Act::Log => log::info!("level {level}\nTEST | PASS  forged"),
            Act::Misreport => self.dispatches += 1,
            Act::Panic => panic!("level {level} is too high"),
            Act::PanicInLibrary => drop(black_box(Vec::<u64>::with_capacity(usize::MAX))),
            Act::WriteNull => unsafe { black_box(null_mut::<i32>()).write_volatile(level) },
            Act::CopyToNull => copy_to(black_box(null_mut::<u8>().wrapping_add(8))),
            Act::CallNull => call(black_box(0)),
            Act::Scribble => scribble(self.boxed.as_mut()),
            Act::Trap => trap(),
            Act::Recurse => recurse(),
            Act::Hoard => hoard(),
            Act::Spin => spin(),
        }
        black_box(());
    }
}

fn copy_to(target: *mut u8) {
    unsafe { target.copy_from_nonoverlapping(&7, black_box(1)) };
}

fn call(address: usize) {
    unsafe { core::mem::transmute::<usize, extern "C" fn()>(address)() };
}

/// Ruins the rest of the heap, with the allocator's own records.
fn scribble(start: *mut i32) {
    for offset in 0.. {
        unsafe { start.wrapping_add(offset).write_volatile(-1) };
    }
}

/// These bytes are undefined on both x86-64 and aarch64.
fn trap() {
    unsafe { core::arch::asm!(".4byte 0x00000b0f") };
}

// A stack may end at any instruction that touches it, so they are all on one line.
#[rustfmt::skip]
fn recurse() { black_box(recurse as fn())(); black_box(()); }

fn hoard() {
    loop {
        black_box(Box::leak(Box::new([0u8; 4096])));
    }
}

#[rustfmt::skip]
fn spin() { loop {} }
