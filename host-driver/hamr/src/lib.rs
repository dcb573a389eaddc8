//! The front end for HAMR projects: it finds a model and its threads' code, and builds their image.
//!
//! ```text
//! ProjectDir ───▶ Design ──────────▶ Project ───────────▶ Image
//! a folder, with  one root system,   with each thread's   with its topology
//! its manifest    with its tree      code and the tests
//! ```
//!
//! Reading a project prints nothing: only `open`, `build` and `launcher` tell the user what they
//! do. This crate may use `model`, `glue`, `microkit`, `project`, `lab`, `runner`, `image`, `support`, `verdict` and
//! `text`.

#![forbid(unsafe_code)]

pub mod build;
mod crates;
mod design;
mod drift;
mod find;
mod folder_kind;
mod launcher;
mod notation;
mod open;
mod outline;
mod project;
mod schedule;
mod shipped;
mod tokens;
mod tree;

pub use design::Design;
pub use launcher::Launcher;
pub use notation::Notation;
pub use outline::Outline;
pub use project::{CThread, Code, Project};
pub use shipped::Shipped;
