//! What every part of the driver needs from the machine: files, the cache, tools, the SDK, the
//! terminal and signals. Of Hyperstep's crates it uses only `verdict`.

#![forbid(unsafe_code)]

pub mod cache;
mod context;
mod error;
pub mod files;
mod inputs;
mod interrupt;
pub mod lock;
mod printer;
mod scratch;
pub mod sdk;
pub mod tool;
mod watch;
mod watched;

pub use context::Context;
pub use error::with_causes;
pub use inputs::{Inputs, Texts, sha256};
pub use interrupt::{Deferral, Interrupt, Interrupted};
pub use printer::{Printer, Progress};
pub use scratch::Scratch;
pub use watch::Watch;
