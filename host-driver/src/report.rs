//! Reports of a run. Each format is written from one [`Summary`].

mod findings;
pub mod junit;
mod misuse;
mod page;
mod summary;
mod tally;

use std::fs::{self, File};
use std::io::Read;
use std::path::{self, Path, PathBuf};

use clap::{Args, ValueEnum};
use hyperstep_verdict::{Status, Verdict};
use miette::{Result, bail};
pub use misuse::misuse;
pub use page::Model;
pub use summary::{BootEntry, Subject, Summary, ThreadEntry};

use crate::files::{self, About};
use crate::output;

/// How far into a file a report's mark is looked for.
const HEAD_BYTES: u64 = 1024;

#[derive(Args)]
pub struct ReportArgs {
    /// Write a JUnit report, which fails unless the run passes
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write an HTML page with the verdict, the system, its coverage and each failure's timeline
    #[arg(long = "report", value_name = "FILE")]
    page: Option<PathBuf>,
    /// What goes to standard output
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    message_format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    /// The result lines, then the verdict
    Human,
    /// One JSON document. The lines go to standard error
    Json,
}

impl ReportArgs {
    pub fn shows_coverage(&self) -> bool {
        self.message_format == Format::Json || self.has_page()
    }

    pub fn has_page(&self) -> bool {
        self.page.is_some()
    }

    /// Does a run and reports it, however it ends.
    pub fn around(&self, run: impl FnOnce() -> Result<(Verdict, Summary)>) -> Result<Status> {
        if self.message_format == Format::Json {
            output::reserve_stdout(Summary::unfinished().to_json());
        }
        let attempt = || {
            // A driver that is killed leaves this, and not an earlier run's pass.
            self.write_files(&Summary::unfinished())?;
            let (verdict, summary) = run()?;
            self.write_files(&summary)?;
            self.print(&summary)?;
            output::verdict(&verdict);
            output::check_stdout()?;
            Ok(verdict.status())
        };
        attempt().inspect_err(|error| self.refuse(error))
    }

    fn refuse(&self, error: &miette::Report) {
        let summary = Summary::refused(error);
        // The first error is the one to show, and what is left in the file fails already.
        _ = self.write_files(&summary);
        _ = self.print(&summary);
    }

    fn write_files(&self, summary: &Summary) -> Result<()> {
        let junit = self.junit.iter().try_for_each(|file| {
            let path = replaceable(file, "<testsuite", "a JUnit report, so --junit")?;
            files::write(&path, junit::render(summary).about("write", file)?)
        });
        // One that cannot be written must not leave an earlier pass in the other.
        let page = self.page.iter().try_for_each(|file| {
            let path = replaceable(file, page::MARK, "a page of Hyperstep's, so --report")?;
            files::write(&path, page::render(summary).about("write", file)?)
        });
        junit.and(page)
    }

    fn print(&self, summary: &Summary) -> Result<()> {
        match self.message_format {
            Format::Json => output::document(summary.to_json()),
            Format::Human => Ok(()),
        }
    }
}

/// A flag with its value forgotten takes the next argument, which may be a log or a source.
fn replaceable(file: &Path, mark: &str, what: &str) -> Result<PathBuf> {
    let Ok(old) = fs::metadata(file) else { return path::absolute(file).about("write", file) };
    let mut head = Vec::new();
    if old.is_file() {
        let read = File::open(file).and_then(|old| old.take(HEAD_BYTES).read_to_end(&mut head));
        read.about("read", file)?;
    }
    let head = String::from_utf8_lossy(&head);
    let head = head.trim_start_matches('\u{feff}').trim();
    if !old.is_file() || !(head.is_empty() || head.starts_with('<') && head.contains(mark)) {
        bail!("{} is not {what} will not replace it", file.display());
    }
    files::canonical(file)
}
