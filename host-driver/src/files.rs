//! File operations whose errors name the file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use hyperstep_model::limits::MAX_FILE_BYTES;
use miette::{IntoDiagnostic, Result, WrapErr, bail};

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
    if fs::metadata(path).is_ok_and(|file| file.len() > MAX_FILE_BYTES as u64) {
        bail!("{} is too large: the limit is {MAX_FILE_BYTES} bytes", path.display());
    }
    fs::read_to_string(path).about("read", path)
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
    let file = File::create(path).about("create", path)?;
    if file.try_lock().is_err() {
        crate::output::status(
            "Waiting",
            format_args!("for another run to release {}", path.display()),
        );
        file.lock().about("lock", path)?;
    }
    Ok(file)
}

/// The files under `folder` with this extension, in order, apart from hidden ones and build output.
pub fn find(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_output = entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
        entry.depth() == 0 || !(entry.file_name().as_encoded_bytes().starts_with(b".") || is_output)
    };
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_wanted)
    {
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
