//! Hyperstep's folder in the user's cache.

use std::fs::{self, File};
use std::ops::Deref;
use std::path::{Path, PathBuf};

use miette::{Result, miette};

use crate::files::{self, FileContext};
use crate::lock;
use crate::printer::Printer;

include!(concat!(env!("OUT_DIR"), "/runtime.rs"));

/// The folder that all of a user's projects share.
pub struct Cache(PathBuf);

/// The unpacked sources of the target crates. It holds a shared lock on the cache, so that
/// `hyperstep clean` cannot empty the cache under a build.
pub struct Runtime {
    folder: PathBuf,
    _lock: File,
}

impl Deref for Runtime {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.folder
    }
}

impl Cache {
    /// Finds the cache folder, and creates it if it is not there.
    pub fn open() -> Result<Self> {
        let home = dirs::cache_dir()
            .ok_or_else(|| miette!("there is no cache folder: set HOME or XDG_CACHE_HOME"))?;
        let folder = home.join("hyperstep");
        files::create_folder(&folder)?;
        Ok(Self(files::canonical(&folder)?))
    }

    /// The path of the cache folder.
    pub fn folder(&self) -> &Path {
        &self.0
    }

    /// The SDK that `hyperstep setup` stored.
    pub fn sdk(&self) -> PathBuf {
        self.0.join("sdk")
    }

    /// The virtual environment that has sdfgen.
    pub fn python(&self) -> PathBuf {
        self.0.join("python")
    }

    /// The Z3 that `hyperstep setup` installed.
    pub fn z3(&self) -> PathBuf {
        self.python().join("bin/z3")
    }

    /// Cargo's intermediate files, which all projects share.
    pub fn cargo(&self) -> PathBuf {
        self.0.join("cargo")
    }

    fn runtimes(&self) -> PathBuf {
        self.0.join("runtime")
    }

    /// The folders that may be emptied, because any build can fill them again.
    pub fn shared(&self) -> [PathBuf; 2] {
        [self.cargo(), self.runtimes()]
    }

    /// The file that a process locks while it uses or empties the [shared](Self::shared) folders.
    pub fn lock_file(&self) -> PathBuf {
        self.0.join("lock")
    }

    /// Unpacks the embedded sources of the target crates, unless the cache has them already.
    pub fn runtime(&self, printer: &Printer) -> Result<Runtime> {
        let lock = lock::shared(&self.lock_file(), printer)?;
        let folder = self.runtimes().join(RUNTIME_HASH);
        if !folder.is_dir() {
            install(&folder, |draft| {
                FILES
                    .iter()
                    .try_for_each(|(name, contents)| files::write(&draft.join(name), contents))?;
                keep_target_members(draft)
            })?;
        }
        Ok(Runtime { folder, _lock: lock })
    }
}

/// Removes the members that were not embedded from the workspace manifest in `root`.
fn keep_target_members(root: &Path) -> Result<()> {
    let path = root.join("Cargo.toml");
    let mut manifest: toml::Table = files::parse_toml(&path, &files::read_text(&path)?)?;
    let workspace = manifest["workspace"].as_table_mut().expect("it is this workspace's manifest");
    workspace.remove("default-members");
    let members = workspace["members"].as_array_mut().expect("it is this workspace's manifest");
    members.retain(|member| member.as_str().is_some_and(|member| root.join(member).is_dir()));
    files::write(&path, manifest.to_string())
}

/// Creates `folder` atomically: `fill` writes a temporary folder, which is then renamed. If another
/// process gets there first, its copy stays.
pub fn install(folder: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let parent = folder.parent().expect("it is inside the cache");
    files::create_folder(parent)?;
    let draft = tempfile::tempdir_in(parent).about("write in", parent)?;
    fill(draft.path())?;
    match fs::rename(draft.path(), folder) {
        Err(_) if folder.is_dir() => Ok(()),
        result => result.about("create", folder),
    }
}
