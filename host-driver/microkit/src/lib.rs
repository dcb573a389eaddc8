//! The front end for any Microkit system: it tests the very ELFs that the user's own build makes.
//!
//! ```text
//! description ──▶ roles ─────────────▶ wiring, memory, timing ──▶ rewrite, glue ──▶ Image
//! the .system     stand-ins and what   Hyperstep's own parts      the new .system,
//! file, checked   each region is       among the user's           and the plan
//! ```
//!
//! This crate knows no model. It may use `project`, `image`, `meta`, `support`, `verdict`, `protocol`, `text`,
//! and the constants of `board` and `supervisor`.

#![forbid(unsafe_code)]

mod build;
mod constants;
mod description;
mod design;
mod glue;
mod kernel;
mod memory;
mod original;
mod outline;
mod program;
mod rewrite;
mod roles;
mod script;
mod search;
mod setup;
mod shipment;
mod starter;
mod timing;
mod topology;
mod user_build;
mod wiring;
mod xml;

pub use build::Project;
pub use design::Design;
pub use script::{Integer, Names, Statement, test_file};
pub use search::Search;
pub use setup::{Setup, Stepping};
pub use shipment::{Resident, Shipment};
pub use starter::Starter;
pub use user_build::run as run_build;
