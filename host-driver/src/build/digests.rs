//! Remembers the hashes of large files, so that an unchanged rerun does not read every library again.
//!
//! A hash stands only while its file has the same [`Revision`], which no write or move keeps.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, UNIX_EPOCH};

use miette::Result;

use crate::files::{self, About, Revision};

/// Anything smaller, such as a source, is read every time.
const LARGE: u64 = 256 << 10;

/// By path and revision.
type Hashes = BTreeMap<String, String>;

struct Known {
    earlier: Hashes,
    used: Hashes,
    /// Every file that the build has gone by.
    read: BTreeSet<PathBuf>,
}

static KNOWN: Mutex<Known> =
    Mutex::new(Known { earlier: Hashes::new(), used: Hashes::new(), read: BTreeSet::new() });

fn known() -> MutexGuard<'static, Known> {
    KNOWN.lock().expect("nothing panics while it is held")
}

/// Whether a further write would be sure to get another time from the file system's clock.
fn is_settled(revision: &Revision) -> bool {
    let is_fine =
        revision.changed.duration_since(UNIX_EPOCH).is_ok_and(|it| it.subsec_nanos() != 0);
    let tick = Duration::from_millis(if is_fine { 50 } else { 2000 });
    revision.changed.elapsed().is_ok_and(|age| age > tick)
}

fn read(file: &Path) -> io::Result<String> {
    Ok(blake3::Hasher::new().update_reader(File::open(file)?)?.finalize().to_string())
}

/// A file's hash, unless it cannot be read.
pub fn hash(file: &Path) -> Option<String> {
    let revision = Revision::of(file).filter(|it| it.bytes >= LARGE && is_settled(it));
    let key = revision.as_ref().map(|revision| format!("{file:?} {revision:?}"));
    let found = key.as_ref().and_then(|key| {
        let known = known();
        known.used.get(key).or(known.earlier.get(key)).cloned()
    });
    let hash = found.or_else(|| read(file).ok())?;
    note(file);
    known()
        .used
        .extend(key.filter(|_| Revision::of(file) == revision).map(|key| (key, hash.clone())));
    Some(hash)
}

/// Says that the build has read a file.
pub fn note(file: &Path) {
    known().read.insert(file.to_owned());
}

/// The files that were hashed or noted since the last call.
pub fn take_read() -> BTreeSet<PathBuf> {
    std::mem::take(&mut known().read)
}

/// Does `work` with the hashes that `store` has, and then keeps there those that were used.
pub fn keeping<T>(store: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let earlier = fs::read(store).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let (used, read) = Default::default();
    *known() = Known { earlier: earlier.unwrap_or_default(), used, read };
    let result = work()?;
    files::write(store, serde_json::to_vec_pretty(&known().used).about("write", store)?)?;
    Ok(result)
}
