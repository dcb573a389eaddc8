//! File operations whose errors name the file.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, SystemTime};

use hyperstep_model::limits::MAX_FILE_BYTES;
use miette::{IntoDiagnostic, Result, WrapErr, bail};

use crate::watch;

pub trait About<T> {
    /// Says what could not be done to which file.
    fn about(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T, E: std::error::Error + Send + Sync + 'static> About<T> for Result<T, E> {
    fn about(self, verb: &str, path: &Path) -> Result<T> {
        self.into_diagnostic().wrap_err_with(|| format!("cannot {verb} {}", path.display()))
    }
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).about("read", path)
}

pub fn read_text(path: &Path) -> Result<String> {
    watch::note_file(path);
    if fs::metadata(path).is_ok_and(|file| file.len() > MAX_FILE_BYTES as u64) {
        bail!("{} is too large: the limit is {MAX_FILE_BYTES} bytes", path.display());
    }
    let text = fs::read_to_string(path).about("read", path)?;
    texts().insert(path.to_owned(), blake3::hash(text.as_bytes()));
    Ok(text)
}

/// The hash of each text that was read, such as a model or a manifest.
pub type Texts = BTreeMap<PathBuf, blake3::Hash>;

fn texts() -> MutexGuard<'static, Texts> {
    static TEXTS: Mutex<Texts> = Mutex::new(Texts::new());
    TEXTS.lock().expect("nothing panics while it is held")
}

/// What [`read_text`] has read since the last call.
pub fn take_texts() -> Texts {
    std::mem::take(&mut texts())
}

pub fn read_toml<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    toml::from_str(&read_text(path)?).about("read", path)
}

/// Reads a TOML file of Hyperstep's own, which says what version of its format it has.
pub fn read_versioned<T: serde::de::DeserializeOwned>(path: &Path, known: u32) -> Result<T> {
    #[derive(serde::Deserialize)]
    struct Header {
        version: Option<u32>,
    }
    let file = path.display();
    match read_toml::<Header>(path)?.version {
        Some(version) if version == known => read_toml(path),
        Some(other) => {
            bail!("{file} has version {other}, and this Hyperstep reads version {known}")
        }
        None => bail!(help = format!("start it with `version = {known}`"), "{file} has no version"),
    }
}

/// Tells one state of a file from the next, without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision {
    inode: u64,
    pub bytes: u64,
    /// The inode's time, which unlike the file's cannot be set back.
    pub changed: SystemTime,
}

impl Revision {
    /// That of the file to which `path` leads. A folder has none.
    pub fn of(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok().filter(|file| !file.is_dir())?;
        Some(Self { inode: file.ino(), bytes: file.len(), changed: change_time(&file) })
    }
}

/// When an inode last changed.
pub fn change_time(inode: &fs::Metadata) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(inode.ctime().unsigned_abs(), inode.ctime_nsec() as u32)
}

/// A path's last part.
pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).about("create", path)
}

pub fn canonical(path: &Path) -> Result<PathBuf> {
    path.canonicalize().about("find", path)
}

/// The same for an input, which changes when it comes to be or a link to it is turned elsewhere.
pub fn canonical_input(path: &Path) -> Result<PathBuf> {
    watch::note_file(path);
    canonical(path)
}

/// Replaces a file whole, unless it has these contents already.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == contents.as_ref()) {
        return Ok(());
    }
    let folder = path.parent().unwrap_or(Path::new("."));
    create_folder(folder)?;
    let replace = || -> io::Result<()> {
        // `File::create` gives the user's usual permissions, which a plain temporary file has not.
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(contents.as_ref())?;
        file.persist(path)?;
        Ok(())
    };
    replace().about("write", path)
}

/// Waits until no other process holds `path`, and holds it until the result is dropped.
pub fn lock(path: &Path) -> Result<File> {
    hold(path, File::try_lock, File::lock)
}

/// As [`lock`], but many can hold it in this way at once.
pub fn lock_shared(path: &Path) -> Result<File> {
    hold(path, File::try_lock_shared, File::lock_shared)
}

fn hold(
    path: &Path,
    attempt: fn(&File) -> Result<(), fs::TryLockError>,
    wait: fn(&File) -> io::Result<()>,
) -> Result<File> {
    let file = File::options().read(true).append(true).create(true).open(path);
    let file = file.about("create", path)?;
    if attempt(&file).is_err() {
        crate::output::status(
            "Waiting",
            format_args!("for another run to release {}", path.display()),
        );
        wait(&file).about("lock", path)?;
    }
    Ok(file)
}

/// `folder` and all that is under it, in order, apart from hidden names, build output and links
/// that lead nowhere.
pub fn walk(folder: &Path) -> impl Iterator<Item = walkdir::Result<walkdir::DirEntry>> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_output = entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
        entry.depth() == 0 || !(entry.file_name().as_encoded_bytes().starts_with(b".") || is_output)
    };
    let entries = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name();
    // An editor's lock is a link to nothing. A link to a folder above holds nothing new.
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

/// The files with this extension that a [`walk`] finds.
pub fn find(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    watch::note_folder(folder);
    let mut found = Vec::new();
    for entry in walk(folder) {
        let path = entry.about("search", folder)?.into_path();
        if path.extension().is_some_and(|found| found == extension) && path.is_file() {
            found.push(path);
        }
    }
    Ok(found)
}

/// What `folder` holds, in order. A folder that is not there holds nothing.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    let mut children: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    children.sort();
    children
}
