//! The controller's side of the test scheduler. The scheduler itself is the C in `c/`.

#![no_std]

mod control;

pub use control::*;
