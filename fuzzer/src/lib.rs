//! The search for a violation or a fault. It runs in the controller, as the body of one test.
//!
//! ```text
//!           ┌────────── news ◀── feedback ◀── threads' and contracts' code
//!           ▼                                        ▲
//! plan ──▶ search ──▶ mutate ──▶ input ──▶ execute ──┘
//!                                             └── finding ──▶ shrink ──▶ `DATA` lines
//! ```
//!
//! The clock only ends the search, so a seed repeats it.

#![cfg_attr(not(test), no_std)]

extern crate alloc;

mod discards;
mod execute;
mod feedback;
mod input;
mod leaf;
mod legal;
mod mutate;
pub mod plan;
mod search;
mod shrink;
mod values;
mod watch;

pub use search::run;
