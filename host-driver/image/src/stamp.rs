//! Stamps, which record a step's command and the hashes of its files, so that an unchanged step can
//! be skipped.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use hyperstep_support::files::{self, FileContext};
use miette::Result;
use serde::{Deserialize, Serialize};

use crate::digests::Digests;

/// What a step was last run on.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    /// The step's command and the identity of its tools. Empty if the step must run again.
    pub recipe: String,
    /// The hash of each file that it read or wrote.
    pub files: HashMap<PathBuf, String>,
    /// The hash of the names in each folder where it looked for a file.
    folders: Vec<(String, PathBuf)>,
}

/// The hash of the names in a folder.
fn listing(folder: &Path) -> String {
    let names = Vec::from_iter(files::children(folder).iter().map(|child| files::name(child)));
    blake3::hash(names.join("/").as_bytes()).to_string()
}

/// Reads a Makefile rule that a compiler wrote, and returns the files that it depends on.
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

    /// Reads a stamp. A missing or damaged one gives an empty stamp, so that the step runs.
    pub fn load(path: &Path) -> Self {
        fs::read(path)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default()
    }

    pub fn store(&self, path: &Path) -> Result<()> {
        files::write(path, serde_json::to_vec_pretty(self).about("write", path)?)
    }

    /// Whether the step had this recipe, and every file and folder is as recorded.
    pub fn is_current(&self, recipe: &str, digests: &Digests) -> bool {
        self.recipe == recipe
            && self.files.iter().all(|(file, old)| digests.hash(file) == *old)
            && self.folders.iter().all(|(old, folder)| listing(folder) == *old)
    }

    /// Records the names that a folder holds.
    pub fn add_folder(&mut self, folder: PathBuf) {
        self.folders.push((listing(&folder), folder));
    }

    /// Records the hash of each of `files` that the stamp does not have yet.
    pub fn add(&mut self, files: impl IntoIterator<Item = PathBuf>, digests: &Digests) {
        for file in files {
            self.files.entry(file).or_insert_with_key(|file| digests.hash(file));
        }
    }
}
