//! File locks, which keep concurrent runs out of each other's folders.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;

use miette::Result;

use crate::files::FileContext;
use crate::printer::Printer;

/// Waits until no other process holds `path`, and holds it until the result is dropped.
pub fn exclusive(path: &Path, printer: &Printer) -> Result<File> {
    hold(path, File::try_lock, File::lock, printer)
}

/// Like [`exclusive`], but other processes may hold a shared lock on `path` at the same time.
pub fn shared(path: &Path, printer: &Printer) -> Result<File> {
    hold(path, File::try_lock_shared, File::lock_shared, printer)
}

fn hold(
    path: &Path,
    attempt: fn(&File) -> Result<(), TryLockError>,
    wait: fn(&File) -> io::Result<()>,
    printer: &Printer,
) -> Result<File> {
    let file = File::options().read(true).append(true).create(true).open(path);
    let file = file.about("create", path)?;
    if attempt(&file).is_err() {
        printer.status("Waiting", format_args!("for another run to release {}", path.display()));
        wait(&file).about("lock", path)?;
    }
    Ok(file)
}
