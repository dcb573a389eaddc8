//! Reads the user's files, and remembers which were read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use miette::Result;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::files;
use crate::watched::Watched;

/// The hash of each text that was read, such as a model or a manifest.
pub type Texts = BTreeMap<PathBuf, blake3::Hash>;

/// What a file held when it was read.
#[derive(Clone)]
pub struct Content {
    /// The hash of its bytes.
    pub sha256: String,
    /// Whether it was read as text.
    pub is_text: bool,
}

/// The SHA-256 of some bytes, in hex.
pub fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// The files on which one command depends. A build checks that the texts are still on the disk,
/// and `--watch` waits for any of the files to change. A clone shares the record.
#[derive(Clone, Default)]
pub struct Inputs {
    texts: Arc<Mutex<Texts>>,
    contents: Arc<Mutex<BTreeMap<PathBuf, Content>>>,
    /// What `--watch` compares with the disk. `None` without that flag.
    watched: Option<Arc<Mutex<Watched>>>,
}

pub(crate) fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().expect("a panic ends the driver")
}

impl Inputs {
    pub(crate) fn watched_by(watched: Arc<Mutex<Watched>>) -> Self {
        Self { watched: Some(watched), ..Self::default() }
    }

    /// Records that the command depends on a file, or on its absence.
    pub fn note_file(&self, path: &Path) {
        self.watched.iter().for_each(|watched| locked(watched).add_file(path));
    }

    /// As [`note_file`](Self::note_file), for a file that the user's build may have just written.
    /// Only a later change to it counts.
    pub fn note_product(&self, path: &Path) {
        self.watched.iter().for_each(|watched| locked(watched).add_product(path));
    }

    /// Whether `--watch` is waiting for changes to what is noted.
    pub fn is_watched(&self) -> bool {
        self.watched.is_some()
    }

    /// Records that the command depends on which source files are under a folder.
    pub fn note_folder(&self, path: &Path) {
        self.watched.iter().for_each(|watched| locked(watched).add_folder(path));
    }

    /// Calls [`files::read_text`], and records the file and the hash of its text.
    pub fn read_text(&self, path: &Path) -> Result<String> {
        self.note_file(path);
        let text = files::read_text(path)?;
        locked(&self.texts).insert(path.to_owned(), blake3::hash(text.as_bytes()));
        self.note_content(path, text.as_bytes(), true);
        Ok(text)
    }

    /// Records what a file held when the command read it, and returns its SHA-256.
    pub fn note_content(&self, path: &Path, bytes: &[u8], is_text: bool) -> String {
        let sha256 = sha256(bytes);
        locked(&self.contents).insert(path.to_owned(), Content { sha256: sha256.clone(), is_text });
        sha256
    }

    /// Every file whose content was recorded.
    pub fn contents(&self) -> BTreeMap<PathBuf, Content> {
        locked(&self.contents).clone()
    }

    /// Reads a TOML file.
    pub fn read_toml<T: DeserializeOwned>(&self, path: &Path) -> Result<T> {
        files::parse_toml(path, &self.read_text(path)?)
    }

    /// Reads a TOML file of Hyperstep's own, which must have this version.
    pub fn read_versioned<T: DeserializeOwned>(&self, path: &Path, known: u32) -> Result<T> {
        files::parse_versioned(path, &self.read_text(path)?, known)
    }

    /// Calls [`files::canonical`], and records `path`, so that `--watch` notices if it appears or
    /// if a link on the way to it changes.
    pub fn canonical(&self, path: &Path) -> Result<PathBuf> {
        self.note_file(path);
        files::canonical(path)
    }

    /// Calls [`files::find`], and records the folder.
    pub fn find(&self, folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
        self.note_folder(folder);
        files::find(folder, extension)
    }

    /// The texts that were read since the last call.
    pub fn take_texts(&self) -> Texts {
        std::mem::take(&mut locked(&self.texts))
    }
}
