//! Boots an image, follows what it prints, and adds up what it measured. A *station* is a place
//! where an image boots: a process, QEMU or a board.
//!
//! ```text
//! Run ──▶ Station ──▶ Console ──▶ lines ──▶ events ──▶ Record
//!         a process,  bytes                            the judged boot, its
//!         QEMU or a board                              transcript and its figures
//! ```
//!
//! It knows no project and no model. It may use `image`, `support`, `verdict`, `protocol`, `board`,
//! `supervisor` and `text`.

#![forbid(unsafe_code)]

pub mod budgets;
pub mod code;
pub mod coverage;
mod echo;
mod figures;
mod follow;
mod gaps;
mod local;
pub mod log;
mod process;
mod relay;
mod run;
pub mod seeds;
mod settings;
pub mod shortfalls;
mod split;
mod station;
pub mod timeline;
mod trace;
mod transcript;
mod wait;

pub use figures::Figures;
pub use gaps::Unchecked;
pub use local::Local;
pub use process::become_child_if_asked;
pub use relay::{Relay, Seen};
pub use run::{Record, Run, verdict_of};
pub use settings::{Options, Settings, Share};
pub use station::{Clocks, Console, Received, Station};
pub use trace::Symbols;
pub use transcript::{BrokenClause, Finding, Output, TestOutput, Transcript};
pub use wait::Wait;
