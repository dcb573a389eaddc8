//! The files on which runs have depended, each as the last run found it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{self, Path, PathBuf};
use std::time::SystemTime;

use crate::files::{self, Revision};

/// The extensions and names of source files. A new one in a watched folder counts as a change.
const EXTENSIONS: [&str; 4] = ["sysml", "rs", "c", "h"];
const NAMES: [&str; 4] = ["hyperstep.toml", "Cargo.toml", "meta.py", "microkit.schedule.xml"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Absent,
    /// A folder, with its inode number.
    Folder(u64),
    File(Revision),
    /// The file changed during the run, so the run may have read either version.
    Unknown,
}

impl State {
    fn of(path: &Path) -> Self {
        let folder = || fs::metadata(path).map_or(Self::Absent, |found| Self::Folder(found.ino()));
        Revision::of(path).map_or_else(folder, Self::File)
    }
}

/// The state of every input. An input is never forgotten, since a run that fails early reads only
/// some of them.
pub struct Watched {
    files: BTreeMap<PathBuf, State>,
    /// The folders in which any new source file counts as a change.
    searched: BTreeSet<PathBuf>,
    is_output: Box<dyn Fn(&Path) -> bool + Send>,
    run_began: SystemTime,
}

/// The inputs as they are at one time.
#[derive(PartialEq, Eq)]
pub struct DiskState {
    files: BTreeMap<PathBuf, State>,
    /// The folders in which a change to an input would raise an event. Each has its inode number,
    /// which tells it from a folder that replaces it.
    pub folders: BTreeMap<PathBuf, u64>,
}

fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|end| EXTENSIONS.iter().any(|known| end == *known))
        || NAMES.iter().any(|name| path.ends_with(name))
}

impl Watched {
    pub fn new(is_output: Box<dyn Fn(&Path) -> bool + Send>) -> Self {
        let (files, searched) = Default::default();
        Self { files, searched, is_output, run_began: SystemTime::now() }
    }

    /// The absolute form of `path`, unless it is build output.
    fn input(&self, path: &Path) -> Option<PathBuf> {
        path::absolute(path).ok().filter(|path| !(self.is_output)(path))
    }

    pub fn add_file(&mut self, path: &Path) {
        let Some(path) = self.input(path) else { return };
        self.files.entry(path).or_insert_with_key(|path| match State::of(path) {
            State::File(file) if file.changed >= self.run_began => State::Unknown,
            state => state,
        });
    }

    pub fn add_product(&mut self, path: &Path) {
        self.files.extend(self.input(path).map(|path| (path.clone(), State::of(&path))));
    }

    pub fn add_folder(&mut self, path: &Path) {
        if let Some(folder) = self.input(path)
            && self.searched.insert(folder.clone())
        {
            self.add_file(&folder);
            self.search(&folder).0.iter().for_each(|file| self.add_file(file));
        }
    }

    /// The sources and the folders under `folder`.
    fn search(&self, folder: &Path) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let entries = files::walk(folder).flatten().filter(|entry| !(self.is_output)(entry.path()));
        let (mut sources, mut folders) = (Vec::new(), Vec::new());
        for entry in entries {
            if entry.file_type().is_dir() {
                folders.push(entry.into_path());
            } else if is_source(entry.path()) {
                sources.push(entry.into_path());
            }
        }
        (sources, folders)
    }

    pub fn scan(&self) -> DiskState {
        let (mut paths, mut folders) = (Vec::from_iter(self.files.keys().cloned()), Vec::new());
        for (sources, below) in self.searched.iter().map(|folder| self.search(folder)) {
            paths.extend(sources);
            folders.extend(below);
        }
        // A file also changes when the target of its link does, or when a folder above is replaced.
        let targets = Vec::from_iter(paths.iter().filter_map(|path| path.canonicalize().ok()));
        let above = paths.iter().chain(&targets).flat_map(|path| path.ancestors().skip(1));
        let folders = BTreeSet::from_iter(above.chain(folders.iter().map(PathBuf::as_path)));
        let folders = folders.into_iter().filter_map(|folder| {
            let inode = fs::read_dir(folder).and_then(|_| fs::metadata(folder)).ok()?.ino();
            Some((folder.canonicalize().ok()?, inode))
        });
        DiskState {
            folders: folders.collect(),
            files: paths.iter().map(|path| (path.clone(), State::of(path))).collect(),
        }
    }

    pub fn differ_from(&self, found: &DiskState) -> bool {
        self.files != found.files
    }

    /// Records `found` as what the next run will find, and returns the files that have changed.
    pub fn accept(&mut self, found: DiskState) -> Vec<PathBuf> {
        let old = std::mem::replace(&mut self.files, found.files);
        self.run_began = SystemTime::now();
        let changed = self.files.iter().filter(|&(path, state)| old.get(path) != Some(state));
        changed.map(|(path, _)| path.clone()).collect()
    }
}
