use super::*;
use alloc::{boxed::Box, vec, vec::Vec};
use core::ptr::null_mut;
use core::sync::atomic::{AtomicI32, Ordering::Relaxed};

/// A suite for each fault: the test that has it, and then a clean one.
macro_rules! faults {
    ($($(#[$limit:ident $seconds:tt])? $suite:ident => $fault:expr,)+) => {
        system_tests! {$(
            suite $suite {
                $(#[$limit $seconds])?
                fn faulty() {
                    soil();
                    $fault;
                    black_box(());
                }

                fn clean() {
                    sees_boot_state();
                }
            }
        )+}
    };
}

faults! {
    fault_rust_panic => rust(Act::Panic, EDGE),
    fault_rust_library => rust(Act::PanicInLibrary, EDGE),
    fault_rust_write => rust(Act::WriteNull, EDGE),
    fault_rust_copy => rust(Act::CopyToNull, EDGE),
    fault_rust_call => rust(Act::CallNull, EDGE),
    fault_rust_scribble => rust(Act::Scribble, EDGE),
    fault_rust_trap => rust(Act::Trap, EDGE),
    fault_rust_stack => rust(Act::Recurse, EDGE),
    fault_rust_heap => rust(Act::Hoard, EDGE),
    fault_rust_loop => rust(Act::Spin, EDGE),
    fault_c_panic => c(Act::Panic, EDGE),
    fault_c_write => c(Act::WriteNull, EDGE),
    fault_c_copy => c(Act::CopyToNull, EDGE),
    fault_c_call => c(Act::CallNull, EDGE),
    fault_c_scribble => c(Act::Scribble, EDGE),
    fault_c_trap => c(Act::Trap, EDGE),
    fault_c_stack => c(Act::Recurse, EDGE),
    fault_c_loop => c(Act::Spin, EDGE),
    fault_body_panic => give_up(),
    fault_body_again => give_up(),
    fault_body_library => reserve_too_much(),
    fault_body_write => write_null(),
    fault_body_stack => recurse(),
    fault_body_heap => hoard(),
    #[timeout(1)]
    fault_body_loop => spin(),
}

/// Its count and its memory show that a body's death renews the controller's statics and heap.
fn give_up() {
    static DEATHS: AtomicI32 = AtomicI32::new(0);
    core::mem::forget(black_box(Vec::<u8>::with_capacity(5 << 20)));
    panic!("death number {}", DEATHS.fetch_add(1, Relaxed) + 1);
}

fn reserve_too_much() {
    black_box(vec![0u64; usize::MAX]);
}

fn write_null() {
    unsafe { black_box(null_mut::<i32>()).write_volatile(1) };
}

// A stack may end at any instruction that touches it, so they are all on one line.
#[rustfmt::skip]
fn recurse() { black_box(recurse as fn())(); black_box(()); }

fn hoard() {
    loop {
        black_box(Box::leak(Box::<[u8; 1 << 16]>::new_uninit()));
    }
}

#[rustfmt::skip]
fn spin() { loop {} }
