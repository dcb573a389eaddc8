//! The controller's part for a Microkit system's shipped domains, and all that their tests call.
//!
//! Tests find a module for each domain in `crate::system_tests::pd`, and one for each memory region
//! in `crate::system_tests::region`. Its functions are the methods of one of these types:
//!
//! | The module of | Has the functions of | For example |
//! |---|---|---|
//! | A stand-in | [`StandIn`] | `pd::client::call(0, 1, &[5])` |
//! | A real domain | [`Domain`] | `pd::server::read::<u32>("count")` |
//! | A region that is RAM | [`Region`] | `region::buffer::write(0, [1u8, 2])` |
//! | An emulated PL011 | [`Uart`] | `region::uart::type_in("help\r")` |
//!
//! `pd` itself has [`printed`], [`Message`] and the constant `CAN_PRINT`.
//!
//! A function that stirs the system returns when the system is idle again. If it cannot do what was
//! asked, it fails the test and returns zeros, and the test's body goes on. After a domain's fault,
//! that is all that they do.
//!
//! `domains` is the system under test, `threads` runs a HAMR system's ELFs on it, and the other modules
//! are the API over it. This crate may use `hyperstep-controller` and all that that may.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod console;
mod domain;
mod domains;
#[doc(hidden)]
pub mod drive;
mod entry;
mod modules;
mod plain;
mod region;
mod session;
mod stand_in;
#[doc(hidden)]
pub mod threads;

#[doc(hidden)]
pub use hyperstep_supervisor as supervisor;

pub use self::domain::{Domain, printed};
#[doc(hidden)]
pub use self::entry::run;
pub use self::plain::Plain;
pub use self::region::{Region, Uart};
pub use self::stand_in::StandIn;
pub use crate::domains::Message;
#[doc(hidden)]
pub use crate::domains::plan;
