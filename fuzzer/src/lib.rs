//! The engine of `hyperstep fuzz`: a search for input that causes a violation or a fault. It runs
//! in the controller, as the body of one test. It is `no_std`, and may use the controller, the
//! observers, the ports, the board and the protocol.
//!
//! ```text
//!           ┌────────── news ◀── feedback ◀── threads' and contracts' code
//!           ▼                                        ▲
//! plan ──▶ search ──▶ mutate ──▶ input ──▶ execute ──┘
//!                                             └── finding ──▶ shrink ──▶ `DATA` lines
//! ```
//!
//! A *frame* is one pass through the schedule, and a *run* plays one input, frame by frame, from a
//! reset. To *drive* a port is to put values on it, or to withhold its events. The `plan` module
//! defines *lane*, *site* and *subject*, `input` defines *stretch*, and `feedback` defines *news*.
//! Between mutations, `study` has the `solver` work one lane's value through the comparisons of it.
//!
//! `search` and `feedback` serve any kind of system, and the other modules are for HAMR's threads.
//!
//! The clock decides when the search ends but never what it tries, so a seed repeats a search.

#![cfg_attr(not(test), no_std)]

extern crate alloc;

mod discards;
mod execute;
pub mod feedback;
mod input;
mod leaf;
mod legal;
mod mutate;
pub mod plan;
pub mod search;
mod shrink;
mod solver;
mod study;
mod threads;
mod values;
mod watch;

pub use threads::run;
