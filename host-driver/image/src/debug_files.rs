//! An image's executables with their debug information, which names the folders of its build.

use std::fs;
use std::path::{Path, PathBuf};

use hyperstep_support::Scratch;
use hyperstep_support::files::{self, FileContext};
use miette::Result;
use serde::{Deserialize, Serialize};

use crate::builder::Builder;

/// The file, beside saved executables, that has their [`Index`].
const INDEX: &str = "image.json";

/// The executables of one image.
pub struct DebugFiles {
    /// The folder that has them.
    pub folder: PathBuf,
    /// The project's folder at build time. With `cache`, it tells the user's source lines from
    /// others.
    pub root: PathBuf,
    /// Hyperstep's cache folder at build time.
    pub cache: PathBuf,
    /// Keeps the folder of a fresh build's executables from being removed.
    _scratch: Option<Scratch>,
}

#[derive(Serialize, Deserialize)]
struct Index {
    image_sha256: String,
    root: PathBuf,
    cache: PathBuf,
}

impl DebugFiles {
    /// Links or copies the executables into a scratch folder, so that a run still has their symbols
    /// after another build has replaced them.
    pub(crate) fn keep(build: &Builder<'_>, executables: &[PathBuf]) -> Result<Self> {
        let scratch = Scratch::new(&build.plan.output.join("runs"), &build.cx.interrupt)?;
        let folder = scratch.path().to_owned();
        for file in executables {
            let held = folder.join(files::name(file));
            fs::hard_link(file, &held)
                .or_else(|_| fs::copy(file, &held).map(drop))
                .about("copy", file)?;
        }
        let (root, cache) = (build.plan.root.to_owned(), build.cache.folder().to_owned());
        Ok(Self { folder, root, cache, _scratch: Some(scratch) })
    }

    /// Those that were saved beside an image, if they are of the image with this hash.
    pub(crate) fn beside(image: &Path, sha256: &str) -> Option<Self> {
        let folder = image.with_added_extension("symbols");
        let Index { image_sha256, root, cache } =
            serde_json::from_slice(&fs::read(folder.join(INDEX)).ok()?).ok()?;
        (image_sha256 == sha256).then_some(Self { folder, root, cache, _scratch: None })
    }

    pub(crate) fn save_beside(&self, image: &Path, sha256: &str) -> Result<()> {
        let folder = image.with_added_extension("symbols");
        _ = fs::remove_file(folder.join(INDEX));
        for file in self.executables() {
            files::write(&folder.join(files::name(&file)), files::read(&file)?)?;
        }
        let (image_sha256, root, cache) =
            (sha256.to_owned(), self.root.clone(), self.cache.clone());
        let index =
            serde_json::to_vec(&Index { image_sha256, root, cache }).about("write", &folder)?;
        files::write(&folder.join(INDEX), index)
    }

    pub(crate) fn executables(&self) -> Vec<PathBuf> {
        let files = files::children(&self.folder).into_iter();
        files.filter(|file| file.extension().is_some_and(|end| end == "elf")).collect()
    }
}
