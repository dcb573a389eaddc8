//! Describes a test image to Microkit, or to the executor of `bare` and `host`.
//!
//! It takes each domain's ELF, entry and stack, and the regions that domains share. It knows no
//! model, and uses only `board` and `scheduler`.

#![forbid(unsafe_code)]

mod defines;
mod layout;
mod size;
mod tests_module;

pub use defines::c_defines;
pub use layout::{Area, Domain, Layout, Region};
pub use size::{LARGE_PAGE, TooLarge, fit, pages};
pub use tests_module::TestsModule;

/// The program that turns [`Layout::json`] into Microkit's system description.
pub const META_PY: &str = include_str!("../meta.py");
