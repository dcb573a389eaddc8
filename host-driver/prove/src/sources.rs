//! What a proof has read, and with which tools.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use hyperstep_image::sources::{Gathered, Role};
use hyperstep_report::Provenance;
use hyperstep_support::{Inputs, files};
use hyperstep_text::paths;
use miette::Result;

/// The C that a proof has read so far. The model and the settings are in its [`Inputs`].
#[derive(Default)]
pub struct Sources {
    /// The folder of the project, or the current one for a C file.
    pub root: PathBuf,
    /// The version of each program, by its name.
    pub tools: BTreeMap<String, String>,
    roles: BTreeMap<PathBuf, Role>,
}

impl Sources {
    /// Hashes files that the preprocessor has just read. A proof is long, and they may change in it.
    pub fn add(&mut self, read: BTreeSet<PathBuf>, role: Role, inputs: &Inputs) -> Result<()> {
        for file in read {
            if !self.roles.contains_key(&file) {
                inputs.note_content(&file, &files::read(&file)?, true);
            }
            let known = self.roles.entry(file).or_insert(role);
            *known = role.max(*known);
        }
        Ok(())
    }

    pub fn provenance(&self, inputs: &Inputs) -> Result<Provenance> {
        let mut sources = Gathered::default().finish(inputs, &self.root)?;
        sources.tools.extend(self.tools.clone());
        for input in &mut sources.inputs {
            let file = paths::resolve(Path::new(&input.file), &self.root);
            input.role = self.roles.get(&file).copied().unwrap_or(input.role);
        }
        Ok(Provenance::of(sources, &self.root))
    }
}
