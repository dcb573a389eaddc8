//! Every line that the target prints and a program reads, as a type with its `Display` and its parser.
//!
//! | A line starts with | Its type | It is |
//! |---|---|---|
//! | `TEST \| ` | [`TestLine`] | A result, in HAMR's forms, or an `INFO` note for people |
//! | `DATA \| ` | [`Data`] | A fact for the driver. Users do not see it |
//! | `LOG  \| ` | [`LogLine`] | What a thread printed |
//!
//! No program reads the sentence of a note. What the driver must know goes into a [`Data`] line.
//!
//! Both the target and the driver use this crate, so it is `no_std` and uses no other of Hyperstep's.

#![cfg_attr(not(test), no_std)]
#![forbid(unsafe_code)]

pub mod call;
pub mod checksum;
pub mod console;
pub mod counters;
pub mod coverage;
mod data;
mod done;
pub mod fuzz;
mod line;
mod reader;
pub mod relay;
mod result;
mod seed;
pub mod timeline;
mod trace;
mod violation;

pub use data::{BrokenClause, Data, LayerUse, Topic, UncheckedClause, Usage};
pub use done::Done;
pub use line::{DATA, END, FATAL, LOG, LogLine, MAX_LINE, RESULT, may_be_cut};
pub use result::{Note, TestLine};
pub use seed::Seed;
pub use trace::Trace;
pub use violation::{Position, ThreadCheck, Violation};
