//! What every kind of project has: a folder, a manifest and files of tests.
//!
//! The front ends `hamr` and `microkit` start from a [`ProjectDir`]. This crate knows no model, and
//! may use `lab`, `image`, `support` and `verdict`.

#![forbid(unsafe_code)]

mod dir;
mod launch;
pub mod manifest;
mod test_files;

pub use dir::{Choice, ProjectDir, trees_in};
pub use launch::{Launch, Launched};
pub use test_files::{Generated, TestFiles};
