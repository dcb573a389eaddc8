//! From a checked [`System`] to the glue of its test image.
//!
//! Only types, tables, accessors and contract predicates are generated. The logic that uses them is
//! in the ordinary crates.

#![forbid(unsafe_code)]

mod c;
mod catalog;
pub mod clauses;
mod edge;
mod image;
mod layout;
mod rust;
mod stack;
mod validity;
mod value;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use hyperstep_model::{FunctionId, PortId, System, ThreadId};

pub use c::c_type;
pub use catalog::{carried_types, clause_locations};
pub use edge::{Deed, Edge};
pub use image::{Footprint, Image};
use layout::Layout;
pub use layout::payload;
pub use rust::{Component, RustThread, Step, UnitKind};
pub use validity::is_string;
pub use value::Value;

/// The program that turns [`Image::json`] into Microkit's system description.
pub const META_PY: &str = include_str!("../meta.py");

/// A system that no image can hold.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Something is past a limit of the memory map.
    #[error("{what} would take {bytes} bytes, and the limit is {limit}")]
    TooLarge {
        /// What it is.
        what: String,
        /// What it needs.
        bytes: usize,
        /// What there is.
        limit: usize,
    },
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
    /// Whether a value may break an invariant of its type.
    pub allows_invariants: bool,
    /// If not, how the failure says to allow that.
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
        let (bytes, limit) =
            (16 * (catalog.entries.len() + 1), hyperstep_board::map::COVERAGE_BYTES);
        layout::fit("the counts of the clauses' checks", bytes, limit)?;
        let layout = Layout::new(system)?;
        let controller_stack = stack::controller_stack(system, &layout)?;
        let glue = Self { system, sources, layout, controller_stack, catalog };
        glue.check_accessor_names()?;
        Ok(glue)
    }

    /// The index of a port's connection in the observers' tables.
    pub fn connection_index(&self, port: PortId) -> usize {
        self.layout.ports[&port].connection
    }
}
