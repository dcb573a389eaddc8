//! Proves a system's properties from its threads' contracts.
//!
//! [`conditions`] says what must be shown, in the model's own terms. [`encode`] turns expressions
//! into terms, and [`solver`] asks Z3 about them. [`decide()`] joins the three. [`feasibilities`]
//! checks that some code could meet the [`contracts`] which the conditions take as given.
//!
//! It may use `model`, `glue` and `term`. It prints nothing and reads no project.

#![forbid(unsafe_code)]

mod carry;
mod condition;
mod decide;
pub mod encode;
mod events;
mod feasibility;
mod generate;
mod limits;
mod query;
mod schedule;
pub mod solver;
mod state;
mod trust;
pub mod verus;

pub use carry::unconstrained_cells;
pub use condition::{Condition, Fact, Kind, Origin, Site, StatedClause};
pub use decide::{Refutation, Verdict, decide};
pub use feasibility::{Contract, Entry, Feasibility, contracts, feasibilities};
pub use generate::conditions;
pub use limits::{Limits, Task};
pub use query::{Scenario, smt2};
pub use schedule::schedule_flaws;
pub use state::{Cell, Counterexample, When};
pub use trust::{Trust, trust};
