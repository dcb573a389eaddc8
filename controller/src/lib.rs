//! The test runner, and all that a test calls.
//!
//! ```text
//!  driver        controller                  scheduler          thread
//!    |  boot         |                           |                 |
//!    |<- LIST -------|-- restore --------------->|-- start ------->|  initialize
//!    |<- BEGIN ------|-- restore --------------->|                 |  (reset)
//!    |               |-- hstep(1) -------------->|                 |
//!    |               |<------------------ parked |                 |  CEP_Pre
//!    |               |-- dispatch -------------->|-- wake -------->|
//!    |<- VIOLATION --|<------------------ parked |<---------- done |  CEP_Post, assertions
//!    |<- FAIL -------|<------------------- fault |<--------- crash |
//!    |<- BEGIN ------|-- restore --------------->|-- start ------->|
//!    |               X  the body dies  --------->|                 |
//!    |<- FAIL -------|<------------------- start |                 |
//!    |<- DONE -------|                           |                 |
//! ```
//!
//! The controller is itself the scheduler's child. What it knows of the run is in a ledger that
//! outlasts its restarts, so a body that dies fails only its own test.

#![cfg_attr(not(test), no_std)]
#![forbid(unsafe_code)]

extern crate alloc;

pub mod api;
mod console;
#[doc(hidden)]
pub mod drive;
mod fault;
mod figures;
mod gaps;
pub mod harness;
#[doc(hidden)]
pub mod inspect;
mod ledger;
mod line;
#[doc(hidden)]
pub mod macros;
#[doc(hidden)]
pub mod observe;
mod plan;
mod property;
mod record;
mod reset;
mod runner;
mod selection;
mod session;
mod stepping;
mod timeline;

#[doc(hidden)]
pub use hyperstep_board as board;
pub use plan::{Node, Plan, Test};
pub use runner::run;
