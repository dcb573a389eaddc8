//! The reports of a run, a search or a proof: JSON, JUnit XML and an HTML page. Each is written from
//! one [`Summary`], and [`merge`] makes one summary of several.
//!
//! This crate knows no project, only an image's topology. It may use `runner`, `image`, `support`,
//! `verdict`, `protocol`, `board` and `text`.

#![forbid(unsafe_code)]

mod junit;
mod merge;
mod page;
mod reports;
mod summary;

pub use merge::{Merged, Piece, merge};
pub use reports::Reports;
pub use summary::{
    BootEntry, Command, Conclusion, Condition, Decision, Discovery, Evidence, Git, Part, Proof,
    Provenance, Search, Standing, Subject, Summary, Switch, ThreadEntry, ThreadProof,
};
