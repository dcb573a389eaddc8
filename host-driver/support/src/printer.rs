//! The two streams: results on standard output, and all else on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use hyperstep_verdict::Verdict;
use indicatif::{ProgressBar, ProgressStyle};
use miette::{IntoDiagnostic, Result, WrapErr, bail};

/// Whatever prints takes one of these. A clone shares its state.
#[derive(Clone, Default)]
pub struct Printer(Arc<State>);

#[derive(Default)]
struct State {
    /// If standard output is kept for a document, the one that stands for an unfinished run.
    unfinished: OnceLock<String>,
    /// Why the first result that was lost could not be written.
    loss: OnceLock<io::Error>,
    group: Mutex<()>,
}

impl Printer {
    /// Keeps standard output for a [`document`](Self::document), and sends results to standard
    /// error. `unfinished` is the document of a command that is interrupted.
    pub fn reserve_stdout(&self, unfinished: String) {
        _ = self.0.unfinished.set(unfinished);
    }

    /// The last words of a command that is interrupted.
    pub(crate) fn abandon(&self, verdict: &Verdict) {
        self.0.unfinished.get().inspect(|text| _ = self.document(text));
        self.result(verdict);
    }

    /// Prints a report, which is of no use unless it arrives whole.
    pub fn document(&self, text: impl Display) -> Result<()> {
        let written = writeln!(io::stdout(), "{text}").into_diagnostic();
        written.wrap_err("cannot write the report to standard output")
    }

    /// Prints a line of results. A reader that has gone away, such as `head`, does not change the
    /// verdict. A full disk does.
    pub fn result(&self, line: impl Display) {
        if self.0.unfinished.get().is_some() {
            self.diagnostic(line);
        } else if let Err(error) = writeln!(io::stdout(), "{line}")
            && error.kind() != io::ErrorKind::BrokenPipe
        {
            _ = self.0.loss.set(error);
        }
    }

    /// Fails if some [`result`](Self::result) could not be written.
    pub fn check_stdout(&self) -> Result<()> {
        self.0.loss.get().map_or(Ok(()), |error| bail!("cannot write to standard output: {error}"))
    }

    /// Prints the caveats, one a line, and then the last line.
    pub fn verdict(&self, verdict: &Verdict) {
        verdict.caveats().iter().for_each(|caveat| self.result(caveat));
        self.result(verdict);
    }

    /// Prints a line on standard error.
    pub fn diagnostic(&self, line: impl Display) {
        _ = writeln!(io::stderr(), "{line}");
    }

    /// Says what is being done, in Cargo's layout.
    pub fn status(&self, verb: &str, what: impl Display) {
        self.diagnostic(format_args!("{verb:>12} {what}"));
    }

    /// Prints a warning. What was left unchecked is a caveat, and never a warning.
    pub fn warning(&self, what: impl Display) {
        self.diagnostic(format_args!("warning: {what}"));
    }

    /// Prints an error in full, and then its first line where a verdict would be.
    pub fn refusal(&self, error: &miette::Report) {
        self.diagnostic(format_args!("{error:?}"));
        let message = error.to_string();
        self.result(format_args!("FAILED: {}", message.lines().next().unwrap_or_default()));
    }

    /// Keeps the lines that `print` prints apart from those of other calls of this method.
    pub fn together(&self, print: impl FnOnce()) {
        let _alone = self.0.group.lock();
        print();
    }

    /// Starts a spinner with these words.
    pub fn progress(&self, what: &'static str) -> Progress {
        let style = ProgressStyle::with_template("{spinner:>12} {msg} ({elapsed})");
        let bar = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
        bar.set_message(what);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Progress { bar, printer: self.clone() }
    }
}

/// A spinner on a terminal, below the lines that are printed through it.
pub struct Progress {
    bar: ProgressBar,
    printer: Printer,
}

impl Progress {
    /// As [`Printer::status`].
    pub fn status(&self, verb: &str, what: impl Display) {
        self.bar.suspend(|| self.printer.status(verb, what));
    }

    /// Replaces its words, and says whether anybody can see them.
    pub fn show(&self, what: String) -> bool {
        self.bar.set_message(what);
        !self.bar.is_hidden()
    }

    /// As [`Printer::diagnostic`].
    pub fn diagnostic(&self, text: &str) {
        self.bar.suspend(|| self.printer.diagnostic(text.trim_end()));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
