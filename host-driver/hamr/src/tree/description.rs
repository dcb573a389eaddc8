//! The system that a tree describes to Microkit, whichever kind of tree it is.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hyperstep_support::Inputs;
use miette::Result;

use super::{Place, Tree, meta, xml};

/// What Microkit gives a protection domain that asks for no size.
pub const DEFAULT_STACK_BYTES: u64 = 8192;
const META: &str = "meta.py";
const SYSTEM: &str = "microkit.system";
const SCHEDULE: &str = "microkit.schedule.xml";

/// A tree that was written by hand may have only a part of this, or none.
#[derive(Default)]
pub struct Description {
    /// The file that has the protection domains, or should have.
    pub file: PathBuf,
    /// Whether `system.mk` builds from that file. HAMR then generated the tree, so whatever the
    /// tree lacks is missing.
    pub is_generated: bool,
    pub domains: BTreeMap<String, ProtectionDomain>,
    pub regions: BTreeMap<String, Region>,
    /// For each thread, the number that the schedule knows it by.
    pub numbers: BTreeMap<String, (u32, Place)>,
    /// The file that has the schedule, and its slots or why they cannot be read.
    pub schedule: Option<(PathBuf, Result<Vec<Timeslice>>)>,
    /// The statements that map memory into a protection domain that cannot be told.
    pub unread: Vec<Place>,
}

pub struct ProtectionDomain {
    pub place: Place,
    pub image: Option<String>,
    /// `None` if it is computed.
    pub stack_bytes: Option<u64>,
    pub maps: Vec<Map>,
    /// The statements that map memory into it, and cannot be read.
    pub unread: Vec<Place>,
}

impl ProtectionDomain {
    /// One that has the default stack, and nothing else.
    pub(super) fn at(place: Place) -> Self {
        let stack_bytes = Some(DEFAULT_STACK_BYTES);
        Self { place, image: None, stack_bytes, maps: Vec::new(), unread: Vec::new() }
    }
}

pub struct Map {
    pub place: Place,
    pub region: String,
    pub address: Option<u64>,
    pub is_writable: bool,
    /// Its `setvar_vaddr`. Older trees have none, and compile the address into the glue.
    pub variable: Option<String>,
}

pub struct Region {
    pub place: Place,
    /// `None` if it is computed.
    pub bytes: Option<u64>,
}

/// One slot of a tree's schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timeslice {
    /// The domain or the channel that runs.
    pub number: u32,
    pub nanos: u64,
}

impl Description {
    /// That in a file of Microkit's own format.
    pub fn of_file(file: &Path, inputs: &Inputs) -> Result<Self> {
        let mut description = Self { file: file.to_owned(), is_generated: true, ..Self::default() };
        xml::read(&mut description, &file.with_file_name(SCHEDULE), inputs)?;
        Ok(description)
    }
}

impl Tree {
    pub fn description(&self) -> Result<Description> {
        let built = self.built_description()?;
        let is_generated = built.is_some();
        let usual = if self.folder.join(META).exists() { META } else { SYSTEM };
        let file = self.folder.join(built.as_deref().unwrap_or(usual));
        let mut description = Description { file, is_generated, ..Description::default() };
        if description.file.extension().is_some_and(|end| end == "py") {
            meta::read(&mut description, &self.inputs)?;
        } else {
            xml::read(&mut description, &self.folder.join(SCHEDULE), &self.inputs)?;
        }
        Ok(description)
    }

    /// The file that `system.mk` takes for the description.
    fn built_description(&self) -> Result<Option<String>> {
        let makefile = self.generated("system.mk")?.unwrap_or_default();
        let value_of = |variable: &str| {
            makefile.lines().find_map(|line| {
                let (name, value) = line.split('#').next()?.split_once('=')?;
                let value = value.trim().trim_start_matches("$(TOP_DIR)/");
                let is_it = name.trim_end_matches(['?', ':']).trim() == variable;
                (is_it && !value.is_empty() && !value.contains('$')).then(|| value.to_owned())
            })
        };
        // Beside either of the first two, `SYSTEM_FILE` is an output.
        Ok(["MSD", "METAPROGRAM", "SYSTEM_FILE"].into_iter().find_map(value_of))
    }
}

/// A number as Microkit writes one: decimal or `0x`, with any `_`.
pub fn number(text: &str) -> Option<u64> {
    let digits = text.replace('_', "");
    match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok(),
        None => digits.parse().ok(),
    }
}
