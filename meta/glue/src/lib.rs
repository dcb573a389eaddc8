//! From a checked [`System`] to the glue of its test image.
//!
//! Only types, tables, accessors and contract predicates are generated. The logic that uses them is
//! in the ordinary crates. This crate uses `model` and `meta`, and the target's crates for their
//! layouts.

#![forbid(unsafe_code)]

mod c;
mod catalog;
pub mod clauses;
mod edge;
mod layout;
mod memory;
mod parts;
mod rust;
mod stack;
mod validity;
mod value;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

pub use c::c_type;
pub use catalog::{Entry, carried_types};
pub use edge::{Action, DrivenPorts};
use hyperstep_model::{FunctionId, PortId, StateId, System, ThreadId};
use hyperstep_observers::coverage::Counter;
use layout::Layout;
pub use layout::payload;
pub use memory::UnitPlan;
pub use rust::{Component, RustThread, Step, UnitKind};
pub use validity::is_string;
pub use value::Value;

/// A system that no image can hold.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Something is past a limit of the memory map.
    #[error(transparent)]
    TooLarge(#[from] hyperstep_meta::TooLarge),
    /// There is no room to count the checks of this many clauses.
    #[error("the system has {0} clauses and parts of clauses, and the limit is {max}", max = Counter::MAX)]
    TooManyClauses(usize),
    /// Two names of the model give one generated name.
    #[error("two ports or state variables would both be `{0}` in tests; rename one in the model")]
    Collision(String),
}

/// What generated code must know of the user's project.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// The project's folder. Paths are printed relative to it.
    pub root: PathBuf,
    /// The Rust path of each `@spec` function's executable form.
    pub executable: BTreeMap<FunctionId, Vec<String>>,
    /// The threads that have no code here, so that only the tests drive their outputs.
    pub stand_ins: BTreeSet<ThreadId>,
    /// The state variables that the image cannot reach, each with the reason.
    pub unreachable: BTreeMap<StateId, String>,
    /// Whether a value may break an invariant of its type.
    pub allows_invariants: bool,
    /// The advice, on how to allow that, with which a broken invariant's message ends.
    pub invariant_advice: String,
}

/// Generates the glue of one system.
pub struct Glue<'a> {
    system: &'a System,
    sources: &'a Sources,
    layout: Layout,
    controller_stack: usize,
    catalog: catalog::Catalog,
}

impl<'a> Glue<'a> {
    /// Lays the system out in memory.
    pub fn new(system: &'a System, sources: &'a Sources) -> Result<Self, Error> {
        let catalog = catalog::Catalog::new(system);
        if catalog.entries.len() > Counter::MAX {
            return Err(Error::TooManyClauses(catalog.entries.len()));
        }
        let layout = Layout::new(system)?;
        let controller_stack = stack::controller_stack(system, &layout)?;
        let glue = Self { system, sources, layout, controller_stack, catalog };
        glue.check_accessor_names()?;
        Ok(glue)
    }

    /// Each clause, in the order of the coverage figures.
    pub fn clauses(&self) -> &[Entry] {
        &self.catalog.entries
    }

    /// Each connection's output or unconnected input, with its consumers.
    pub fn connections(&self) -> impl Iterator<Item = (PortId, &[PortId])> {
        self.layout.connections.iter().map(|it| (it.port, &it.consumers[..]))
    }

    /// The index of a port's connection in the observers' tables.
    pub fn connection_index(&self, port: PortId) -> usize {
        self.layout.ports[&port].connection
    }
}
