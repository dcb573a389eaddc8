//! `--emit`: a folder of generated files, which replaces only an earlier one.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use hyperstep_support::files::{self, FileContext};
use miette::{IntoDiagnostic, Result, ensure};
use serde::{Deserialize, Serialize};

const LISTING: &str = ".hyperstep-emitted.toml";
const VERSION: u32 = 1;

/// What an earlier run wrote. Whatever else is in its folder, such as a build, is left alone.
#[derive(Serialize, Deserialize)]
struct Listing {
    version: u32,
    files: Vec<PathBuf>,
}

pub fn replace(folder: &Path, new: &BTreeMap<PathBuf, String>) -> Result<()> {
    let (listing, help) = (folder.join(LISTING), "name a new or an empty folder");
    let old = if listing.exists() {
        files::parse_versioned::<Listing>(&listing, &files::read_text(&listing)?, VERSION)?.files
    } else {
        let is_empty = files::children(folder).is_empty();
        ensure!(is_empty, help = help, "{} has files that --emit did not write", folder.display());
        Vec::new()
    };
    let is_inside = |path: &PathBuf| path.components().all(|it| matches!(it, Component::Normal(_)));
    ensure!(
        old.iter().all(is_inside),
        help = help,
        "{} names a file outside its folder",
        listing.display()
    );
    for path in new.keys().filter(|path| !old.contains(path)).map(|path| folder.join(path)) {
        ensure!(!path.exists(), help = help, "--emit did not write {}", path.display());
    }
    for path in old.iter().filter(|path| !new.contains_key(*path)) {
        let file = folder.join(path);
        if file.exists() {
            fs::remove_file(&file).about("remove", &file)?;
        }
        // A folder that still has something stays.
        let parents = path.ancestors().skip(1).filter(|parent| *parent != Path::new(""));
        parents.for_each(|parent| _ = fs::remove_dir(folder.join(parent)));
    }
    // It comes first, so that a run that is cut off leaves a folder that the next one accepts.
    let files = new.keys().cloned().collect();
    let text = toml::to_string_pretty(&Listing { version: VERSION, files }).into_diagnostic()?;
    files::write(&listing, text)?;
    new.iter().try_for_each(|(path, text)| files::write(&folder.join(path), text))
}
