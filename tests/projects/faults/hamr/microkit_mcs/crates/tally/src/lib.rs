//! A dependency with a static of its own.

#![no_std]

use core::sync::atomic::{AtomicI32, Ordering::Relaxed};

static TALLY: AtomicI32 = AtomicI32::new(400);

pub fn next() -> i32 {
    TALLY.fetch_add(1, Relaxed) + 1
}
