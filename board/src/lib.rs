//! The platform beneath the controller and the threads, on every target. It uses no other crate of
//! Hyperstep.
//!
//! Each thread, and the controller, is a *unit*: it is linked on its own, so it has its own statics,
//! heap, stack, logger and panic handler. One unit runs at a time. It hands the turn to the
//! scheduler with [`unit::yield_now`], and the scheduler hands it on.
//!
//! | Target | A unit is | The turn moves by | Glue |
//! |---|---|---|---|
//! | `sel4` | a child domain of the scheduler | notifications | `sel4/` |
//! | `bare`, `host` | a coroutine | a stack switch | `executor/` |

#![cfg_attr(not(test), no_std)]
#![expect(unsafe_code, reason = "this crate wraps raw memory in safe types")]

pub mod boards;
pub mod counters;
pub mod float;
pub mod heap;
pub mod map;
pub mod meter;
pub mod outbox;
pub mod parameters;
mod region;
mod search;
pub mod snapshot;
pub mod stack;
pub mod unit;

pub use map::Unit;
pub use region::{Bytes, Region, copy};
