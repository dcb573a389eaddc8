//! The checks of threads' GUMBO contracts and of compositions' system assertions, which run in the
//! controller. This crate is `no_std`, does not allocate, and may use the ports, the board and the
//! protocol.
//!
//! Generated code describes one system in the [`table`] types, and gives each clause as a function
//! built from [`eval`]. An [`Observer`] is told what the schedule does. It copies the values that
//! clauses read into [`Cell`]s, so that a check consumes nothing, and reports to a [`Reporter`].
//!
//! After each context switch, QEMU must look up every call, return and page of code again. So the
//! path of a dispatch that breaks nothing is inlined into three functions of [`Observer`], and what
//! reports a breach is kept out of them, as `#[cold]`.

#![cfg_attr(not(test), no_std)]
#![forbid(unsafe_code)]

mod cell;
mod composition;
pub mod coverage;
pub mod eval;
mod gumbo;
mod input;
mod observer;
pub mod outcome;
mod report;
pub mod table;

pub use cell::Cell;
pub use gumbo::{capture_after, capture_before};
pub use observer::{Admission, Layers, Observer};
pub use report::{Expect, Kind, Name, Reporter, Violation};
