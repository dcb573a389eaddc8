//! Decides by contents whether a step must run again.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use miette::Result;
use serde::{Deserialize, Serialize};

use super::Build;
use super::includes::{Includes, Reach};
use super::moment::Moment;
use crate::files::Revision;
use crate::{files, tool, watch};

/// What a step was last run on.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    /// Its command and the identity of its tools, or nothing if it did not succeed.
    pub recipe: String,
    /// The hash of each file that it read or wrote.
    pub files: HashMap<PathBuf, String>,
    /// The hash of the names in each folder where it looked for a file.
    folders: Vec<(String, PathBuf)>,
}

fn listing(folder: &Path) -> String {
    let names = Vec::from_iter(files::children(folder).iter().map(|child| files::name(child)));
    blake3::hash(names.join("/").as_bytes()).to_string()
}

/// A file's hash, or nothing if it cannot be read.
pub fn hash(file: &Path) -> String {
    watch::note_file(file);
    super::digests::hash(file).unwrap_or_default()
}

/// The files that a Makefile rule, as compilers write them, depends on.
pub fn prerequisites(rule: &Path) -> Vec<PathBuf> {
    let text =
        fs::read_to_string(rule).unwrap_or_default().replace("\\\n", " ").replace("\\ ", "\0");
    let list =
        text.lines().next().and_then(|line| line.split_once(": ")).map_or("", |(_, list)| list);
    let unescape =
        |word: &str| word.replace('\0', " ").replace("\\#", "#").replace("$$", "$").into();
    list.split(' ').filter(|word| !word.is_empty()).map(unescape).collect()
}

impl Stamp {
    pub fn of(recipe: &str) -> Self {
        Self { recipe: recipe.to_owned(), ..Self::default() }
    }

    /// One that cannot be read is as good as none.
    pub fn load(path: &Path) -> Self {
        fs::read(path)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default()
    }

    pub fn store(&self, path: &Path) -> Result<()> {
        use crate::files::About;
        files::write(path, serde_json::to_vec_pretty(self).about("write", path)?)
    }

    /// The files whose contents are not as recorded.
    pub fn changed(&self) -> impl Iterator<Item = &Path> {
        let files = self.files.iter().filter(|&(file, old)| hash(file) != *old).map(|it| it.0);
        let folders = self.folders.iter().filter(|(old, folder)| listing(folder) != *old);
        files.chain(folders.map(|it| &it.1)).map(PathBuf::as_path)
    }

    /// Records files that are not yet known.
    pub fn add(&mut self, files: impl IntoIterator<Item = PathBuf>) {
        for file in files {
            self.files.entry(file).or_insert_with_key(|file| hash(file));
        }
    }
}

/// Commands that make one file.
pub struct Step {
    /// What is shown when it runs, and what fails if it does.
    pub verb: &'static str,
    pub what: String,
    pub commands: Vec<Command>,
    pub inputs: Vec<PathBuf>,
    pub includes: Option<Includes>,
    pub output: PathBuf,
}

impl Build<'_> {
    /// Runs a step, unless its output is as it left it and nothing that it read has changed.
    pub(super) fn make(&self, mut step: Step) -> Result<PathBuf> {
        // A program is too large to hash on every run.
        let identity = |command: &Command| {
            format!("{command:?} {:?}\n", Revision::of(command.get_program().as_ref()))
        };
        let recipe: String = step.commands.iter().map(identity).collect();
        let path = step.output.with_added_extension("stamp");
        let old = Stamp::load(&path);
        let knows_inputs = step.inputs.iter().all(|file| old.files.contains_key(file));
        if old.recipe == recipe && knows_inputs && old.changed().next().is_none() {
            return Ok(step.output);
        }

        self.progress.status(step.verb, &step.what);
        // A run may hold a link to the old output, so it is not written over.
        _ = fs::remove_file(&step.output);
        let (mut stamp, started) = (Stamp::default(), Moment::now(&self.folder)?);
        stamp.add(step.inputs.clone());
        for command in &mut step.commands {
            let printed =
                tool::run(command, &format!("{} {}", step.verb.to_lowercase(), step.what))
                    .inspect_err(|_| step.includes.iter().for_each(|it| it.watch(&step.inputs)))?;
            if !printed.stderr.is_empty() {
                self.progress.diagnostic(&printed.stderr);
            }
        }
        stamp.add([step.output.clone()]);
        let (mut read, mut is_settled) = (step.inputs, true);
        if let Some(includes) = &step.includes {
            let Reach { present, absent, listed, is_whole } = includes.reach();
            stamp.add(present.clone());
            // A header that the compiler read may be gone again.
            present.iter().for_each(|file| super::digests::note(file));
            is_settled = is_whole && present.iter().all(|file| !stamp.files[file].is_empty());
            read.extend(present);
            stamp.folders.extend(listed.into_iter().map(|folder| (listing(&folder), folder)));
            absent.iter().for_each(|file| watch::note_file(file));
            stamp.files.extend(absent.into_iter().map(|file| (file, String::new())));
        }
        // An input that was edited meanwhile may be put back as it was hashed.
        read.retain(|file| !file.starts_with(self.project.output()));
        if is_settled && started.find_change(&read)?.is_none() {
            stamp.recipe = recipe;
        }
        stamp.store(&path)?;
        Ok(step.output)
    }
}
