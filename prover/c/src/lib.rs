//! Proves C code by forward symbolic execution, in separation logic.
//!
//! ```text
//! Source ──lower──▶ Program ──exec──▶ conditions ──decide──▶ Report
//!            │                 │                      │
//!          spec               heap ───────────────▶ oracle ──▶ Z3
//! ```
//!
//! [`prove_file`] takes each function's annotations as its specification, and [`prove_thread`] takes
//! a thread's GUMBO contract. Either must run on a thread with a stack of [`STACK_BYTES`].
//!
//! It may use `model`, `glue`, `term`, and the encoder and solver of `prover`. It takes C that is
//! already preprocessed, runs no compiler and prints nothing.

#![forbid(unsafe_code)]

mod arithmetic;
mod condition;
mod decide;
mod effects;
mod exec;
mod file;
mod function;
mod heap;
mod lemma;
mod library;
mod lower;
mod oracle;
mod program;
mod report;
mod source;
mod spec;
mod thread;
mod types;

pub use file::{prove_file, states_at};
pub use report::{Error, Finding, Gap, Options, Outcome, Report};
pub use source::{Cause, Place, Refusal, Source};
pub use thread::{Arrival, MEETS_INVARIANTS, Thread, Trace, prove_thread};

/// Terms are as deep as the longest path, and are walked by recursion.
pub const STACK_BYTES: usize = 1 << 30;
