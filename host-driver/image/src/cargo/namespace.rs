//! Keeps projects apart in the Cargo build folder that they share.
//!
//! Registry crates and Hyperstep's own are compiled once for all projects. A project's own crates
//! carry its prefix in their names, which also says whose files to remove when it is gone.

use std::fs;
use std::path::{Path, PathBuf};

use hyperstep_support::cache::Cache;
use hyperstep_support::files;
use miette::Result;

/// The prefix of one project's crate names. It is recorded twice: the project's *claim* file holds
/// the prefix, and a file named after the prefix in [`owners`] holds the claim's path.
pub struct Namespace {
    pub prefix: String,
}

/// The folder with one file for each prefix.
fn owners(cache: &Cache) -> PathBuf {
    cache.cargo().join("owners")
}

impl Namespace {
    /// Reads the prefix from the file `claim`. If that is missing, or was copied or moved from
    /// another project, a new prefix is chosen.
    pub fn open(claim: &Path, cache: &Cache) -> Result<Self> {
        match fs::read_to_string(claim) {
            Ok(prefix) if owner(&owners(cache).join(&prefix)).as_deref() == Some(claim) => {
                Ok(Self { prefix })
            }
            _ => Self::renew(claim, cache),
        }
    }

    /// Chooses and records a new prefix.
    fn renew(claim: &Path, cache: &Cache) -> Result<Self> {
        let prefix = format!("hs{:012x}", fastrand::u64(..1 << 48));
        files::write(claim, &prefix)?;
        files::write(&owners(cache).join(&prefix), claim.to_string_lossy().as_bytes())?;
        remove_abandoned(cache);
        Ok(Self { prefix })
    }
}

/// The claim file that an entry of [`owners`] names, if that file still holds the entry's prefix.
fn owner(entry: &Path) -> Option<PathBuf> {
    let claim = PathBuf::from(fs::read_to_string(entry).ok()?);
    (entry.file_name()?.to_str()? == fs::read_to_string(&claim).ok()?).then_some(claim)
}

/// Removes what was compiled under prefixes that no project claims. Failures are ignored.
fn remove_abandoned(cache: &Cache) {
    let entries =
        files::children(&owners(cache)).into_iter().filter(|entry| owner(entry).is_none());
    let names = entries.filter_map(|entry| Some(entry.file_name()?.to_str()?.to_owned()));
    let abandoned: Vec<_> = names.filter(|name| name.starts_with("hs")).collect();
    if abandoned.is_empty() {
        return;
    }
    for entry in walkdir::WalkDir::new(cache.cargo()).max_depth(4).into_iter().flatten() {
        let name = entry.file_name().to_string_lossy();
        if abandoned.iter().any(|prefix| name.contains(prefix)) {
            _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
        }
    }
}
