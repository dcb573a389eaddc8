//! The host's half of `hyperstep fuzz`: it chooses the ports to drive, follows what the `fuzzer`
//! crate prints on the target, and turns a finding into a test.
//!
//! It may use `hamr`, and any crate below that.

#![forbid(unsafe_code)]

mod account;
mod discards;
mod options;
mod ports;
mod search;

pub use options::Options;
pub use search::run;
