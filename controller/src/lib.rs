//! The test runner on the target, and what a test calls: [`api`] for HAMR's threads, and [`harness`]
//! and the macros for any system. `hyperstep-shipped` builds on its hidden modules for Microkit systems.
//!
//! It is `no_std` and has no `unsafe`. It may use `hyperstep-protocol` for its lines, and `-board`,
//! `-scheduler`, `-ports` and `-observers`, but nothing of the host's.
//!
//! # A run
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
//!    |               X  the body panics -------->|                 |
//!    |<- FAIL -------|<------------------- start |                 |
//!    |<- DONE -------|                           |                 |
//! ```
//!
//! The controller is itself the scheduler's child, and is restarted if a test's body panics, crashes
//! or runs out of time. The results so far are in a *ledger* that outlasts the restart, so only that
//! test fails.
//!
//! # Layers
//!
//! A module uses only those in its own row and below, and never in a circle.
//!
//! | Modules | Job |
//! |---|---|
//! | `entry`, `console`, `dialogue`, `drive` | The entry point, and what `hyperstep console` and the fuzzer use |
//! | `api`, `inspect`, `observe`, `harness`, `macros` | What a test calls |
//! | `runtime` | The session of a running image |
//! | `threads`, `plan` | HAMR's threads as a system under test |
//! | `supervisor` | The controller's own time limit and restart |
//! | `runner`, `property`, `selection` | Which tests and cases run, and how |
//! | `session`, `system` | The traits `Platform` and `SystemUnderTest` |
//! | `ledger`, `record`, `timeline` | What went wrong, and whether a test passes |
//! | `declared`, `fault`, `printer`, `line` | Tests, faults and text as plain data |
//!
//! The rows from `runner` down know no model and touch no hardware. This crate's own tests run them
//! in process, against a fake system.

#![cfg_attr(not(test), no_std)]
#![forbid(unsafe_code)]

extern crate alloc;

pub mod api;
mod console;
mod declared;
#[doc(hidden)]
pub mod dialogue;
#[doc(hidden)]
pub mod drive;
#[doc(hidden)]
pub mod entry;
#[doc(hidden)]
pub mod fault;
pub mod harness;
#[doc(hidden)]
pub mod inspect;
#[doc(hidden)]
pub mod ledger;
#[doc(hidden)]
pub mod line;
#[doc(hidden)]
pub mod macros;
#[doc(hidden)]
pub mod observe;
mod plan;
#[doc(hidden)]
pub mod printer;
mod property;
#[doc(hidden)]
pub mod record;
#[doc(hidden)]
pub mod runner;
#[doc(hidden)]
pub mod runtime;
mod selection;
#[doc(hidden)]
pub mod session;
#[doc(hidden)]
pub mod supervisor;
#[doc(hidden)]
pub mod system;
#[cfg(test)]
mod tests;
#[doc(hidden)]
pub mod threads;
#[doc(hidden)]
pub mod timeline;

pub use declared::{Node, Test};
pub use entry::run;
#[doc(hidden)]
pub use hyperstep_board as board;
#[doc(hidden)]
pub use hyperstep_observers::table::Named;
pub use plan::Plan;
