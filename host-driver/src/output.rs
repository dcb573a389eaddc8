//! The two streams: results on standard output, and all else on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::OnceLock;
use std::time::Duration;

use hyperstep_verdict::Verdict;
use indicatif::{ProgressBar, ProgressStyle};
use miette::{IntoDiagnostic, Result, WrapErr, bail};

/// If standard output is kept for a document, the one that stands for a run that did not finish.
static UNFINISHED: OnceLock<String> = OnceLock::new();
/// Why the first result that was lost could not be written.
static LOSS: OnceLock<io::Error> = OnceLock::new();

/// Keeps standard output for a [`document`], and sends results to standard error.
pub fn reserve_stdout(unfinished: String) {
    _ = UNFINISHED.set(unfinished);
}

/// The last words of a command that is cut short.
pub fn abandon(verdict: &Verdict) {
    UNFINISHED.get().inspect(|text| _ = document(text));
    result(verdict);
}

/// Prints a report, which is of no use unless it arrives whole.
pub fn document(text: impl Display) -> Result<()> {
    let written = writeln!(io::stdout(), "{text}").into_diagnostic();
    written.wrap_err("cannot write the report to standard output")
}

/// A reader that has gone away, such as `head`, does not change the verdict. A full disk does.
pub fn result(line: impl Display) {
    if UNFINISHED.get().is_some() {
        diagnostic(line);
    } else if let Err(error) = writeln!(io::stdout(), "{line}")
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        _ = LOSS.set(error);
    }
}

/// Fails if some [`result`] could not be written.
pub fn check_stdout() -> Result<()> {
    LOSS.get().map_or(Ok(()), |error| bail!("cannot write to standard output: {error}"))
}

/// The caveats, one a line, and then the last line.
pub fn verdict(verdict: &Verdict) {
    verdict.caveats().iter().for_each(result);
    result(verdict);
}

pub fn diagnostic(line: impl Display) {
    _ = writeln!(io::stderr(), "{line}");
}

/// Says what is being done, in Cargo's layout.
pub fn status(verb: &str, what: impl Display) {
    diagnostic(format_args!("{verb:>12} {what}"));
}

pub fn warning(what: impl Display) {
    diagnostic(format_args!("warning: {what}"));
}

/// An error in full, and then its first line where a verdict would be.
pub fn refusal(error: &miette::Report) {
    diagnostic(format_args!("{error:?}"));
    result(format_args!("FAILED: {}", error.to_string().lines().next().unwrap_or_default()));
}

/// A spinner on a terminal, below the lines that are printed through it.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn start(what: &'static str) -> Self {
        let style = ProgressStyle::with_template("{spinner:>12} {msg} ({elapsed})");
        let bar = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
        bar.set_message(what);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self(bar)
    }

    pub fn status(&self, verb: &str, what: impl Display) {
        self.0.suspend(|| status(verb, what));
    }

    /// Replaces its words, and says whether anybody can see them.
    pub fn show(&self, what: String) -> bool {
        self.0.set_message(what);
        !self.0.is_hidden()
    }

    pub fn diagnostic(&self, text: &str) {
        self.0.suspend(|| diagnostic(text.trim_end()));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

/// A number with its noun.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
