//! Folders that last only as long as the run that made them, however it ends.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use miette::Result;
use tempfile::TempDir;

use crate::files::{self, About};

/// The folders that this process holds.
static HELD: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn held() -> MutexGuard<'static, Vec<PathBuf>> {
    HELD.lock().expect("nothing panics with it")
}

/// A folder that is locked while it is in use, so that one which is not locked was abandoned.
pub struct Scratch {
    folder: TempDir,
    _lock: File,
}

impl Scratch {
    /// Makes one in `parent`, and removes what killed runs have left there.
    pub fn new(parent: &Path) -> Result<Self> {
        files::create_folder(parent)?;
        // No run may find another's folder between its creation and its lock.
        let _alone = lock(parent)?;
        for old in files::children(parent) {
            if File::open(&old).is_ok_and(|old| old.try_lock().is_ok()) {
                _ = fs::remove_dir_all(old);
            }
        }
        let folder = tempfile::tempdir_in(parent).about("write in", parent)?;
        held().push(folder.path().to_owned());
        Ok(Self { _lock: lock(folder.path())?, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        held().retain(|path| path != self.path());
    }
}

fn lock(folder: &Path) -> Result<File> {
    File::open(folder).and_then(|file| file.lock().map(|()| file)).about("lock", folder)
}

/// For a process that is about to end without dropping them.
pub fn remove_all() {
    held().iter().for_each(|folder| _ = fs::remove_dir_all(folder));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_abandoned_folders_are_removed() {
        let parent = tempfile::tempdir().unwrap();
        let (abandoned, first) =
            (parent.path().join(".tmp1"), Scratch::new(parent.path()).unwrap());
        files::write(&abandoned.join("image"), "old").unwrap();
        let second = Scratch::new(parent.path()).unwrap();
        assert!(!abandoned.exists() && first.path().exists() && second.path().exists());
        drop((first, second));
        assert_eq!(files::children(parent.path()), [] as [PathBuf; 0]);
    }
}
