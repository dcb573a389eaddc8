//! What an image or a proof was made from: the user's files, the tools and the crates.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use hyperstep_support::cache::RUNTIME_HASH;
use hyperstep_support::files::{self, FileContext};
use hyperstep_support::{Inputs, sha256};
use hyperstep_text::{counted, paths};
use hyperstep_verdict::{Caveat, CaveatKind};
use miette::Result;
use serde::{Deserialize, Serialize};

use crate::includes::has_assembler_include;

/// The files, tools and crates that something was made from. It is the same in any folder.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sources {
    /// The user's files, in the order of their paths.
    pub inputs: Vec<Input>,
    /// The version of each program, by its name.
    pub tools: BTreeMap<String, String>,
    /// The crates from a registry or from Git that Cargo chose.
    pub crates: Vec<Crate>,
    /// The inputs that have the assembler read other files, which no compiler lists.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub incomplete: Vec<String>,
    /// Where a new header would hide one that was included.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub absent: Vec<String>,
}

/// One of the user's files.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// Its path from the project's folder.
    pub file: String,
    /// What it is to the project.
    pub role: Role,
    /// The hash of its bytes.
    pub sha256: String,
}

/// What a file is to a project. Of a file's several roles, the one that comes last here counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// A manifest, a system description, or any other file that Hyperstep itself reads.
    Settings,
    /// An ELF or other data that the user's build has made.
    Binary,
    /// A file of the model.
    Model,
    /// A header that only a proof includes.
    Annotations,
    /// A file that only the tests are compiled from.
    Tests,
    /// A file that a thread is compiled from.
    Code,
}

/// A package of a lock file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Crate {
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: String,
    /// Its registry, or its Git repository and commit.
    pub source: Option<String>,
    /// The SHA-256 of its archive, if it is from a registry.
    pub checksum: Option<String>,
}

impl Crate {
    /// Every package of a `Cargo.lock`.
    pub(crate) fn locked(file: &Path) -> Result<Vec<Self>> {
        #[derive(Deserialize)]
        struct Lock {
            package: Vec<Crate>,
        }
        Ok(toml::from_str::<Lock>(&files::read_text(file)?).about("read", file)?.package)
    }
}

/// Sources as they are gathered, by their real paths.
#[derive(Default)]
pub struct Gathered {
    compiled: BTreeMap<PathBuf, Role>,
    pub(crate) absent: BTreeSet<PathBuf>,
    /// The version of each program, by its name.
    pub tools: BTreeMap<String, String>,
    pub(crate) crates: Vec<Crate>,
}

impl Gathered {
    /// Adds files that a compiler has read.
    pub fn add(&mut self, files: impl IntoIterator<Item = PathBuf>, role: Role) {
        for file in files.into_iter().filter(|file| file.is_file()) {
            let known = self.compiled.entry(file).or_insert(role);
            *known = role.max(*known);
        }
    }

    /// Hashes the compiled files, and adds those that the command has `read` itself. Whatever
    /// Hyperstep has generated is left out.
    pub fn finish(&self, read: &Inputs, root: &Path) -> Result<Sources> {
        let name = |file: &Path| {
            // `..` may come after a link, so only the file system can resolve it.
            let is_plain = file.components().all(|part| part != Component::ParentDir);
            let real = (!is_plain).then(|| file.canonicalize().ok()).flatten();
            let name = paths::portable(real.as_deref().unwrap_or(file), root);
            (!name.starts_with("target/hyperstep")).then(|| name.display().to_string())
        };
        let (mut all, mut incomplete) = (BTreeMap::new(), BTreeSet::new());
        for (file, content) in read.contents() {
            let role = match file.extension() {
                _ if !content.is_text => Role::Binary,
                Some(end) if end == "sysml" => Role::Model,
                _ => Role::Settings,
            };
            all.extend(name(&file).map(|name| (name, (role, content.sha256))));
        }
        for (file, &role) in &self.compiled {
            let (Some(name), bytes) = (name(file), files::read(file)?) else { continue };
            let role = all.get(&name).map_or(role, |&(known, _)| role.max(known));
            let is_source =
                file.extension().is_some_and(|end| ["rs", "c", "h"].iter().any(|it| end == *it));
            incomplete.extend((is_source && has_assembler_include(&bytes)).then(|| name.clone()));
            all.insert(name, (role, sha256(&bytes)));
        }
        let inputs = all.into_iter().map(|(file, (role, sha256))| Input { file, role, sha256 });
        let mut tools = self.tools.clone();
        let version = env!("CARGO_PKG_VERSION");
        tools.insert("hyperstep".to_owned(), format!("{version} (runtime {RUNTIME_HASH})"));
        Ok(Sources {
            inputs: inputs.collect(),
            tools,
            crates: self.crates.clone(),
            incomplete: incomplete.into_iter().collect(),
            absent: self.absent.iter().filter_map(|file| name(file)).collect(),
        })
    }
}

impl Sources {
    /// The inputs that are now otherwise in the project at `root`, or `None` if none is there.
    ///
    /// A checkout need not have what a build makes, so only a missing source counts as changed.
    pub fn changed(&self, root: &Path) -> Option<Vec<&str>> {
        let found = self.inputs.iter().map(|input| (input, fs::read(root.join(&input.file)).ok()));
        let found = Vec::from_iter(found);
        let changed = found.iter().filter(|(input, bytes)| match bytes {
            Some(bytes) => sha256(bytes) != input.sha256,
            None => input.role >= Role::Model,
        });
        let new = self.absent.iter().filter(|file| root.join(file).is_file());
        let changed =
            changed.map(|(input, _)| &input.file).chain(new).map(String::as_str).collect();
        // A lab's machine may have only a manifest, which describes its boards.
        let is_project = |it: &(&Input, Option<_>)| it.0.role != Role::Settings && it.1.is_some();
        found.iter().any(is_project).then_some(changed)
    }

    /// Why the inputs may not be all, if they may not.
    pub fn blind_spot(&self) -> Option<String> {
        Some(format!(
            "the files that {} has the assembler read are not known",
            self.incomplete.first()?
        ))
    }

    /// The caveat for a saved image of these sources, if it runs beside others.
    pub fn staleness(&self, root: &Path) -> Option<Caveat> {
        let changed = self.changed(root)?;
        let Some((first, others)) = changed.split_first() else {
            let what = format!("the image may be of other sources: {}", self.blind_spot()?);
            return Some(Caveat::new(CaveatKind::StaleImage, what));
        };
        let others = match others.len() {
            0 => " has".to_owned(),
            count => format!(" and {} have", counted(count, "other file")),
        };
        let what =
            format!("the image is of other sources: {first}{others} changed since its build");
        Some(Caveat::new(CaveatKind::StaleImage, what))
    }
}
