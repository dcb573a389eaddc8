//! The host's half of a search: it chooses the ports, follows what `fuzzer` prints on the target,
//! and turns a finding into a test.
//!
//! It uses `hamr`, and any crate below that.

#![forbid(unsafe_code)]

mod account;
mod discards;
mod options;
mod ports;
mod search;

pub use options::Options;
pub use search::run;
