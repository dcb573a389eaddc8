//! Proves a system's properties from its threads' contracts.
//!
//! [`conditions`] says what must be shown, in the model's own terms. [`encode`] turns expressions
//! into SMT-LIB, and [`solver`] asks Z3.

#![forbid(unsafe_code)]

mod condition;
pub mod encode;
mod generate;
pub mod solver;
mod state;

pub use condition::{Condition, Fact, Kind, Origin, Site, Stated};
pub use generate::conditions;
pub use state::{Cell, Counterexample, When};
