//! The console logs that a project keeps.
//!
//! A log opens with its image's label, so that `hyperstep verdict` finds the faults and caveats
//! that the run found.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use hyperstep_image::Label;
use hyperstep_protocol::LogLine;
use hyperstep_support::files::{self, FileContext};
use hyperstep_verdict::Event;
use miette::{Result, miette};

const KEPT_LOGS: usize = 100;
/// The source of the `LOG` line that holds the label. It cannot clash with a thread's name, which
/// always includes the name of the thread's process.
const SOURCE: &str = "hyperstep";
const LABEL: &str = "image ";

/// Starts the log of the boot with this ID.
pub fn create(folder: &Path, id: &str, label: Option<&Label>) -> Result<(PathBuf, File)> {
    files::create_folder(folder)?;
    let path = folder.join(format!("{id}.log"));
    let mut log = File::create(&path).about("create", &path)?;
    if let Some(label) = label {
        let json = serde_json::to_string(label).about("write", &path)?;
        writeln!(log, "{}", LogLine { source: SOURCE, text: &format!("{LABEL}{json}") })
            .about("write", &path)?;
    }
    Ok((path, log))
}

/// The label, if this is the line that has it.
pub fn label(event: &Event) -> Option<Result<Label>> {
    let Event::Log { source, text } = event else { return None };
    let json = text.strip_prefix(LABEL).filter(|_| source == SOURCE)?;
    Some(serde_json::from_str(json).map_err(|why| miette!("the image's label is damaged: {why}")))
}

/// Removes all but the newest logs.
pub fn prune(folder: &Path) {
    let mut old = files::children(folder);
    old.sort_by_cached_key(|log| {
        std::cmp::Reverse(fs::metadata(log).and_then(|log| log.modified()).ok())
    });
    old.iter().skip(KEPT_LOGS).for_each(|log| _ = fs::remove_file(log));
}
