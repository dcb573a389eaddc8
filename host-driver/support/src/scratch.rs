//! Folders that last only as long as the run that made them, however it ends.

use std::fs::{self, File};
use std::path::Path;

use miette::Result;
use tempfile::TempDir;

use crate::files::{self, FileContext};
use crate::interrupt::Interrupt;

/// A temporary folder. It is locked while in use, so a later run can tell that an unlocked one was
/// left by a killed run.
pub struct Scratch {
    folder: TempDir,
    interrupt: Interrupt,
    _lock: File,
}

impl Scratch {
    /// Makes a scratch folder in `parent`, and removes those that killed runs have left there.
    pub fn new(parent: &Path, interrupt: &Interrupt) -> Result<Self> {
        files::create_folder(parent)?;
        // Lock the parent, or another run could find the new folder still unlocked and remove it.
        let _alone = lock(parent)?;
        for old in files::children(parent) {
            if File::open(&old).is_ok_and(|old| old.try_lock().is_ok()) {
                _ = fs::remove_dir_all(old);
            }
        }
        let folder = tempfile::tempdir_in(parent).about("write in", parent)?;
        interrupt.add_scratch_folder(folder.path());
        Ok(Self { _lock: lock(folder.path())?, folder, interrupt: interrupt.clone() })
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        self.interrupt.forget_scratch_folder(self.path());
    }
}

fn lock(folder: &Path) -> Result<File> {
    File::open(folder).and_then(|file| file.lock().map(|()| file)).about("lock", folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_abandoned_folders_are_removed() {
        let (parent, interrupt) =
            (tempfile::tempdir().unwrap(), Interrupt::new(Default::default()));
        let (abandoned, first) =
            (parent.path().join(".tmp1"), Scratch::new(parent.path(), &interrupt).unwrap());
        files::write(&abandoned.join("image"), "old").unwrap();
        let second = Scratch::new(parent.path(), &interrupt).unwrap();
        assert!(!abandoned.exists() && first.path().exists() && second.path().exists());
        drop((first, second));
        assert!(files::children(parent.path()).is_empty());
    }
}
