//! Proves a system's properties from its threads' contracts.
//!
//! [`conditions`] says what must be shown, in the model's own terms. [`encode`] turns expressions
//! into SMT-LIB, and [`solver`] asks Z3. [`decide`] joins the three. [`meetings`] checks that some
//! code could meet the [`contracts`] which the conditions take as given.

#![forbid(unsafe_code)]

mod carry;
mod condition;
mod decide;
pub mod encode;
mod generate;
mod limits;
mod meet;
mod query;
mod schedule;
pub mod solver;
mod state;
mod trust;
pub mod verus;
mod view;

pub use carry::unmentioned;
pub use condition::{Condition, Fact, Kind, Origin, Site, Stated};
pub use decide::{Refutation, Verdict, decide};
pub use generate::conditions;
pub use limits::{Limits, Task};
pub use meet::{Contract, Entry, Meeting, contracts, meetings};
pub use query::{Scenario, smt2};
pub use schedule::schedule_flaws;
pub use state::{Cell, Counterexample, When};
pub use trust::{Trust, trust};
