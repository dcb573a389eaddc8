//! The controller's side of the test scheduler: the page that the two share. The scheduler itself
//! is the C in `c/`. Of Hyperstep's crates this uses only `board`.

#![no_std]

mod control;

pub use control::*;
