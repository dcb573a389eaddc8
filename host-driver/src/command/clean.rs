//! `hyperstep clean`.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use hyperstep_project::ProjectDir;
use hyperstep_support::cache::Cache;
use hyperstep_support::files::{self, FileContext};
use hyperstep_support::{Context, Printer, lock};
use indicatif::HumanBytes;
use miette::Result;

/// The folder of a search's builds, which has a lock of its own.
const SEARCH: &str = "fuzz";
/// The folders of `target/hyperstep/` that are not builds, and so are kept. Runs use them without
/// holding the lock.
const KEPT: [&str; 6] = [SEARCH, "images", "logs", "replay", "runs", "tests"];
/// Where a folder is moved before it is emptied.
const BIN: &str = ".removed";

pub fn run(cx: &Context) -> Result<()> {
    let printer = &cx.printer;
    let (cache, output) = (Cache::open()?, ProjectDir::locate(&cx.inputs)?.output());
    // Take the project's lock and the cache's one at a time. A build takes both, so holding one
    // while waiting for the other could deadlock.
    let mut count = clean_builds(&output, printer)?;
    if !output.is_symlink() {
        count += clean_builds(&output.join(SEARCH), printer)?;
    }
    let _lock = lock::exclusive(&cache.lock_file(), printer)?;
    count += remove_all(cache.folder(), cache.shared(), printer)?;
    if count == 0 {
        printer.status("Removed", "nothing, since nothing is built");
    }
    Ok(())
}

/// Removes a project's builds, once none is under way. Loose files, such as the seeds, stay.
fn clean_builds(output: &Path, printer: &Printer) -> Result<usize> {
    let lock = output.join("lock");
    if output.is_symlink() {
        printer
            .warning(format_args!("{} is a link, so what it leads to is kept", output.display()));
        return Ok(0);
    } else if !lock.is_file() {
        return Ok(0);
    }
    let _lock = lock::exclusive(&lock, printer)?;
    let is_build = |path: &PathBuf| {
        let name = files::name(path);
        path.is_dir() && name != BIN && !KEPT.contains(&&*name)
    };
    remove_all(output, files::children(output).into_iter().filter(is_build), printer)
}

/// Removes these folders of `parent`, and counts those that were there. Of a link, only the link goes.
fn remove_all(
    parent: &Path,
    folders: impl IntoIterator<Item = PathBuf>,
    printer: &Printer,
) -> Result<usize> {
    let bin = parent.join(BIN);
    let empty_bin = || match fs::remove_dir_all(&bin) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result.about("remove", &bin),
    };
    empty_bin()?;
    let mut count = 0;
    for folder in folders.into_iter().filter(|folder| folder.is_symlink() || folder.is_dir()) {
        let size = if folder.is_symlink() { "only the link".to_owned() } else { size(&folder) };
        // Move the folder away first, so that an interrupted removal leaves no partial folder for a
        // build to trust.
        fs::rename(&folder, &bin).about("remove", &folder)?;
        empty_bin()?;
        printer.status("Removed", format_args!("{} ({size})", folder.display()));
        count += 1;
    }
    Ok(count)
}

fn size(folder: &Path) -> String {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    let found = entries.filter_map(|entry| entry.metadata().ok()).filter(|file| file.is_file());
    HumanBytes(found.map(|file| file.len()).sum()).to_string()
}
