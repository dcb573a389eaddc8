//! Remembers the hashes of large files, so that an unchanged rerun does not read every library again.
//!
//! A hash is reused only while its file has the same [`Revision`]. Any write or move changes that.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, UNIX_EPOCH};

use hyperstep_support::Inputs;
use hyperstep_support::files::{self, FileContext, Revision};
use miette::Result;

/// The size from which a file's hash is remembered. Smaller files are read every time.
const LARGE: u64 = 256 << 10;

/// Hashes, keyed by a file's path and revision.
type Hashes = BTreeMap<String, String>;

/// The hashes of the files that one build reads.
pub struct Digests {
    inputs: Inputs,
    /// The hashes that the last build stored.
    earlier: Hashes,
    current: Mutex<Current>,
}

#[derive(Default)]
struct Current {
    /// The hashes of large files that this build has used, to be stored for the next.
    used: Hashes,
    /// Every file that the build has read.
    read: BTreeSet<PathBuf>,
}

/// Whether the file's last change is more than one tick of the file system's clock ago. Until then,
/// another write could leave its change time the same.
fn is_settled(revision: &Revision) -> bool {
    let is_fine =
        revision.changed.duration_since(UNIX_EPOCH).is_ok_and(|it| it.subsec_nanos() != 0);
    let tick = Duration::from_millis(if is_fine { 50 } else { 2000 });
    revision.changed.elapsed().is_ok_and(|age| age > tick)
}

fn read(file: &Path) -> io::Result<String> {
    Ok(blake3::Hasher::new().update_reader(File::open(file)?)?.finalize().to_string())
}

impl Digests {
    /// Starts with the hashes that `store` has, if it can be read.
    pub fn load(store: &Path, inputs: Inputs) -> Self {
        let earlier = fs::read(store).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self { inputs, earlier: earlier.unwrap_or_default(), current: Mutex::default() }
    }

    /// Keeps the hashes that were used, for the next build.
    pub fn store(&self, store: &Path) -> Result<()> {
        files::write(store, serde_json::to_vec_pretty(&self.current().used).about("write", store)?)
    }

    fn current(&self) -> MutexGuard<'_, Current> {
        self.current.lock().expect("nothing panics while it is held")
    }

    /// A file's hash, which is empty if the file cannot be read.
    pub fn hash(&self, file: &Path) -> String {
        self.inputs.note_file(file);
        let revision = Revision::of(file).filter(|it| it.bytes >= LARGE && is_settled(it));
        let key = revision.as_ref().map(|revision| format!("{file:?} {revision:?}"));
        let known = |key: &String| self.current().used.get(key).or(self.earlier.get(key)).cloned();
        let Some(hash) = key.as_ref().and_then(known).or_else(|| read(file).ok()) else {
            return String::new();
        };
        self.note(file);
        let key = key.filter(|_| Revision::of(file) == revision);
        self.current().used.extend(key.map(|key| (key, hash.clone())));
        hash
    }

    /// Records that the build has read a file.
    pub fn note(&self, file: &Path) {
        self.current().read.insert(file.to_owned());
    }

    /// The files that were hashed or noted since the last call.
    pub fn take_read(&self) -> BTreeSet<PathBuf> {
        std::mem::take(&mut self.current().read)
    }
}
