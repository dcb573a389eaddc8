//! File operations whose errors name the file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use miette::{IntoDiagnostic, Result, WrapErr, bail};
use serde::de::DeserializeOwned;

/// The size of the largest text file that [`read_text`] accepts.
const MAX_TEXT_BYTES: usize = 16 << 20;

/// Adds the name of a file to an error.
pub trait FileContext<T> {
    /// Wraps the error in "cannot `verb` `path`".
    fn about(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T, E: std::error::Error + Send + Sync + 'static> FileContext<T> for Result<T, E> {
    fn about(self, verb: &str, path: &Path) -> Result<T> {
        self.into_diagnostic().wrap_err_with(|| format!("cannot {verb} {}", path.display()))
    }
}

/// Reads a whole file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).about("read", path)
}

/// Reads a UTF-8 file, unless it is larger than 16 MiB.
pub fn read_text(path: &Path) -> Result<String> {
    if fs::metadata(path).is_ok_and(|file| file.len() > MAX_TEXT_BYTES as u64) {
        bail!("{} is too large: the limit is {MAX_TEXT_BYTES} bytes", path.display());
    }
    fs::read_to_string(path).about("read", path)
}

/// Parses the text of the TOML file at `path`.
pub(crate) fn parse_toml<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T> {
    toml::from_str(text).about("read", path)
}

/// Parses a TOML file in one of Hyperstep's own formats. Its `version` must be `known`, and is
/// checked first, so that a newer file is not reported as malformed.
pub fn parse_versioned<T: DeserializeOwned>(path: &Path, text: &str, known: u32) -> Result<T> {
    #[derive(serde::Deserialize)]
    struct Header {
        version: Option<u32>,
    }
    let file = path.display();
    match parse_toml::<Header>(path, text)?.version {
        Some(version) if version == known => parse_toml(path, text),
        Some(other) => {
            bail!("{file} has version {other}, and this Hyperstep reads version {known}")
        }
        None => bail!(help = format!("start it with `version = {known}`"), "{file} has no version"),
    }
}

/// A file's inode, size and change time. Any write or move changes these, so comparing two
/// revisions detects a change without reading the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision {
    inode: u64,
    /// The file's size.
    pub bytes: u64,
    /// The inode's change time. Unlike the modification time, no program can set it back.
    pub changed: SystemTime,
}

impl Revision {
    /// The revision of the file at `path`, following links. `None` for a folder or a missing file.
    pub fn of(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok().filter(|file| !file.is_dir())?;
        Some(Self { inode: file.ino(), bytes: file.len(), changed: change_time(&file) })
    }
}

/// When an inode last changed.
pub fn change_time(inode: &fs::Metadata) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(inode.ctime().unsigned_abs(), inode.ctime_nsec() as u32)
}

/// The last component of a path, or an empty string if it has none.
pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Creates a folder, with those above it.
pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).about("create", path)
}

/// The absolute path of an existing file or folder, with all links resolved.
pub fn canonical(path: &Path) -> Result<PathBuf> {
    path.canonicalize().about("find", path)
}

/// Writes a file atomically, creating its folder. A file that has these contents already is left
/// alone, so that its times do not change.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == contents.as_ref()) {
        return Ok(());
    }
    let folder = path.parent().unwrap_or(Path::new("."));
    create_folder(folder)?;
    let replace = || -> io::Result<()> {
        // `File::create_new` gives the user's usual permissions. A plain temporary file is private.
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(contents.as_ref())?;
        file.persist(path)?;
        Ok(())
    };
    replace().about("write", path)
}

/// As [`write()`], for a file that is then run.
pub fn write_program(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    write(path, contents)?;
    fs::set_permissions(path, PermissionsExt::from_mode(0o755)).about("write", path)
}

/// `folder` and all that is under it, in order, apart from hidden names, build output and links
/// that lead nowhere.
pub fn walk(folder: &Path) -> impl Iterator<Item = walkdir::Result<walkdir::DirEntry>> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || !(entry.file_name().as_encoded_bytes().starts_with(b".") || is_build_output(entry))
    };
    let entries = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name();
    // Dangling links, such as Emacs's lock files, and links that loop are skipped without an error.
    let leads_nowhere = |error: &walkdir::Error| {
        let is_dangling = |path: &Path| {
            fs::metadata(path).is_err_and(|cause| cause.kind() != io::ErrorKind::PermissionDenied)
        };
        error.depth() > 0
            && (error.loop_ancestor().is_some() || error.path().is_some_and(is_dangling))
    };
    entries
        .into_iter()
        .filter_entry(is_wanted)
        .filter(move |it| !it.as_ref().is_err_and(leads_nowhere))
}

/// Whether a walk has come to a folder that a build has marked as its output.
pub fn is_build_output(entry: &walkdir::DirEntry) -> bool {
    entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists()
}

/// The files with this extension that a [`walk`] finds.
pub fn find(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in walk(folder) {
        let path = entry.about("search", folder)?.into_path();
        if path.extension().is_some_and(|found| found == extension) && path.is_file() {
            found.push(path);
        }
    }
    Ok(found)
}

/// The entries of `folder`, sorted. The list is empty if the folder cannot be read.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    let mut children: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    children.sort();
    children
}
