//! Tells whether a file can have changed since some moment, even if it was changed back.
//!
//! It goes by the inode's change time. Each write or move sets that, and no program can set it back.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use hyperstep_support::files::{self, FileContext};
use miette::Result;

/// The longest tick of any file system's clock.
const COARSEST_TICK: Duration = Duration::from_secs(2);

/// A point in time, with which the change times of files are compared.
pub struct Moment {
    /// The time on the file system's clock, which lags behind the system's, or may be a server's.
    time: SystemTime,
    folder: PathBuf,
}

/// Reads the clock of the file system that holds `folder`, by creating a nameless file there.
fn time_in(folder: &Path) -> Result<SystemTime> {
    let file = tempfile::tempfile_in(folder).and_then(|file| file.metadata());
    Ok(files::change_time(&file.about("write in", folder)?))
}

impl Moment {
    /// The present moment, on the file system that holds `folder`.
    pub fn now(folder: &Path) -> Result<Self> {
        Ok(Self { time: time_in(folder)?, folder: folder.to_owned() })
    }

    /// Finds one of `paths`, or a folder or link on the way to one, that has changed since this
    /// moment. Paths that do not exist are skipped.
    pub fn find_change<'a>(
        &self,
        paths: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<Option<PathBuf>> {
        let mut parts = BTreeSet::new();
        paths.into_iter().for_each(|path| add_parts(path, &mut parts));
        let found =
            parts.into_iter().filter_map(|part| Some((part.symlink_metadata().ok()?, part)));
        let found = Vec::from_iter(found);
        // A time in the future comes from a wrong clock, and not from a change during the build.
        let end = time_in(&self.folder)? + COARSEST_TICK;
        let has_changed = |inode: &Metadata| {
            let time = files::change_time(inode);
            let tick = if inode.ctime_nsec() == 0 { COARSEST_TICK } else { Duration::ZERO };
            // A new entry in a folder is no change. It sets both of the folder's times, whereas a
            // move of the folder sets only the change time.
            let is_entry = inode.is_dir() && inode.modified().is_ok_and(|other| other == time);
            self.time <= time + tick && time <= end && !is_entry
        };
        Ok(found.into_iter().find(|(inode, _)| has_changed(inode)).map(|(_, part)| part))
    }
}

/// Adds a path with the folders above it, and the same for the target of each link among them.
fn add_parts(path: &Path, parts: &mut BTreeSet<PathBuf>) {
    for part in path.ancestors() {
        if !parts.insert(part.to_owned()) {
            return;
        }
        if let (Ok(target), Some(folder), true) =
            (fs::read_link(part), part.parent(), part.exists())
        {
            add_parts(&folder.join(target), parts);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    /// Runs `action`, and returns the name of the part of `link/file` that is found to have
    /// changed. `link` leads to the folder `real`.
    fn change_by(action: impl FnOnce(&Path)) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        files::write(&root.join("real/file"), "one").unwrap();
        symlink("real", root.join("link")).unwrap();
        let made = time_in(root).unwrap();
        while time_in(root).unwrap() <= made {}
        let moment = Moment::now(root).unwrap();
        action(root);
        moment.find_change(&[root.join("link/file")]).unwrap().map(|path| files::name(&path))
    }

    #[test]
    fn a_change_shows_even_when_it_is_undone() {
        let rewrite = |root: &Path| {
            let file = root.join("real/file");
            let time = file.metadata().unwrap().modified().unwrap();
            ["two", "one"].iter().for_each(|text| fs::write(&file, text).unwrap());
            fs::File::open(file).unwrap().set_modified(time).unwrap();
        };
        assert_eq!(change_by(rewrite).as_deref(), Some("file"));
        for (path, name) in [("real/file", "file"), ("real", "real"), ("link", "link")] {
            let move_and_return = |root: &Path| {
                fs::rename(root.join(path), root.join("aside")).unwrap();
                fs::rename(root.join("aside"), root.join(path)).unwrap();
            };
            assert_eq!(change_by(move_and_return).as_deref(), Some(name));
        }
    }

    #[test]
    fn a_read_or_a_new_neighbour_is_no_change() {
        let action = |root: &Path| {
            fs::copy(root.join("real/file"), root.join("real/copy")).unwrap();
        };
        assert_eq!(change_by(action), None);
    }
}
