//! Writes the reports that were asked for, however a run ends.

use std::fs::{self, File};
use std::io::Read;
use std::path::{self, Path, PathBuf};

use hyperstep_support::Printer;
use hyperstep_support::files::{self, FileContext};
use hyperstep_verdict::{Status, Verdict};
use miette::{Result, bail};

use crate::summary::Summary;
use crate::{junit, page};

/// How far into a file a report's mark is looked for.
const HEAD_BYTES: u64 = 1024;

/// The reports that the user has asked for.
pub struct Reports {
    /// Where to write JUnit XML.
    pub junit: Option<PathBuf>,
    /// Where to write the page.
    pub page: Option<PathBuf>,
    /// Whether standard output takes the JSON document, in place of the result lines.
    pub is_json: bool,
}

impl Reports {
    /// Whether the user has asked for any.
    pub fn are_wanted(&self) -> bool {
        self.shows_coverage() || self.junit.is_some()
    }

    /// Whether any of them shows contract coverage.
    pub fn shows_coverage(&self) -> bool {
        self.is_json || self.page.is_some()
    }

    /// Does a run and reports it, however it ends.
    pub fn around(
        &self,
        printer: &Printer,
        run: impl FnOnce() -> Result<(Verdict, Summary)>,
    ) -> Result<Status> {
        self.reserve_stdout(printer);
        let attempt = || {
            // Write "unfinished" reports first, so that a driver that is killed does not leave an
            // earlier run's pass behind.
            self.write_files(&Summary::unfinished())?;
            let (verdict, summary) = run()?;
            self.write_files(&summary)?;
            self.print(&summary, printer)?;
            printer.verdict(&verdict);
            printer.check_stdout()?;
            Ok(verdict.status())
        };
        attempt().inspect_err(|error| self.refuse(error, printer))
    }

    /// Makes each report say that the command was refused.
    pub fn refuse(&self, error: &miette::Report, printer: &Printer) {
        self.reserve_stdout(printer);
        let summary = Summary::refused(error);
        // Ignore errors here. The caller shows the original one, which matters more.
        _ = self.write_files(&summary);
        _ = self.print(&summary, printer);
    }

    fn reserve_stdout(&self, printer: &Printer) {
        if self.is_json {
            printer.reserve_stdout(Summary::unfinished().to_json());
        }
    }

    fn write_files(&self, summary: &Summary) -> Result<()> {
        let junit = self.junit.iter().try_for_each(|file| {
            let path = replaceable(file, "<testsuite", "a JUnit report, so --junit")?;
            files::write(&path, junit::render(summary).about("write", file)?)
        });
        // Write the page even if the JUnit file failed, so that it does not keep an earlier run's
        // pass.
        let page = self.page.iter().try_for_each(|file| {
            let path = replaceable(file, page::MARK, "a page of Hyperstep's, so --report")?;
            files::write(&path, page::render(summary).about("write", file)?)
        });
        junit.and(page)
    }

    fn print(&self, summary: &Summary, printer: &Printer) -> Result<()> {
        if self.is_json { printer.document(summary.to_json()) } else { Ok(()) }
    }
}

/// Returns the path to write, unless it holds something other than an earlier report. If the user
/// forgets a flag's value, the flag takes the next argument, which may name a log or a source file.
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
