//! Puts an SDK in the cache, whole or not at all. The caller holds the setup lock.

use std::fs;
use std::path::{Path, PathBuf};

use miette::Result;

use super::Sdk;
use crate::cache::Cache;
use crate::files::{self, FileContext};
use crate::printer::Printer;

/// A folder beside the stored SDK in which to make the next one.
pub struct Draft {
    pub folder: PathBuf,
    /// Where the stored SDK lies.
    destination: PathBuf,
}

impl Draft {
    pub fn new(cache: &Cache) -> Result<Self> {
        // The name is fixed, so that what a killed setup left is removed by the next.
        let folder = cache.sdk().with_extension("draft");
        if folder.exists() {
            fs::remove_dir_all(&folder).about("remove", &folder)?;
        }
        files::create_folder(&folder)?;
        Ok(Self { folder, destination: cache.sdk() })
    }

    /// Replaces the stored SDK by one inside this draft.
    pub fn store(self, sdk: &Sdk, printer: &Printer) -> Result<()> {
        // Move the old SDK aside. Removing it in place could be cut short, and leave half of it
        // there.
        let (destination, old) = (&self.destination, self.folder.join("old"));
        if destination.symlink_metadata().is_ok() {
            fs::rename(destination, &old).about("replace", destination)?;
        }
        fs::rename(&sdk.folder, destination)
            .inspect_err(|_| _ = fs::rename(&old, destination))
            .about("create", destination)?;
        printer.status(
            "Stored",
            format_args!("{} in {}", super::describe(&sdk.version), destination.display()),
        );
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.folder);
    }
}

/// Copies an SDK into the cache, where later runs find it.
pub fn store_copy(sdk: &Sdk, cache: &Cache, printer: &Printer) -> Result<()> {
    let draft = Draft::new(cache)?;
    let copy = draft.folder.join("copy");
    copy_folder(&sdk.folder, &copy)?;
    draft.store(&Sdk::open(&copy)?, printer)
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    for entry in walkdir::WalkDir::new(from).follow_links(true) {
        let entry = entry.about("read", from)?;
        let copy = to.join(entry.path().strip_prefix(from).expect("the walk stays inside"));
        if entry.file_type().is_dir() {
            files::create_folder(&copy)?;
        } else {
            fs::copy(entry.path(), &copy).about("copy", entry.path())?;
        }
    }
    Ok(())
}
