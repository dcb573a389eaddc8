//! Builds a bootable image, for any kind of project.
//!
//! A front end opens a [`Builder`], fills a Cargo [`Workspace`](cargo::Workspace), compiles C
//! with a [`Compiler`], and [`link`]s the units:
//!
//! ```text
//! crates/    generated Cargo workspace ── cargo ──▶ one static library for each unit
//! c/         generated C ───────────────── cc ────▶ objects
//! <target>/  each unit: ld -r, objcopy ─── ld ────▶ domains, or one executable ──▶ Image
//! ```
//!
//! A step runs only when the contents of its inputs have changed, whatever their times say. This
//! crate knows no model. It uses `support`, `verdict`, `meta` and `board`.

#![forbid(unsafe_code)]

mod allow;
mod builder;
pub mod cargo;
mod compiler;
pub mod counting;
mod debug_files;
mod digests;
mod image;
mod includes;
mod instrument;
mod label;
mod link;
mod moment;
mod notes;
mod parameter_area;
mod rustc;
mod seal;
pub mod seed;
pub mod sources;
mod stamp;
mod step;
mod target;
mod toolchain;
pub mod topology;

pub use allow::Allowable;
pub use builder::{Builder, Checks, Plan, create_output_folder, in_parallel};
pub use compiler::{C_FLAGS, Compiler, Source};
pub use debug_files::DebugFiles;
pub use image::Image;
pub use label::{Budget, LABEL_VERSION, Label, Program};
pub use link::{Parts, Unit, link, shipped};
pub use rustc::Rustc;
pub use seal::{check_c_unit, seal};
pub use stamp::prerequisites;
pub use target::{AARCH64, Config, Kernel, Platform, Target, TargetName, TargetRequest};
pub use toolchain::Toolchain;
