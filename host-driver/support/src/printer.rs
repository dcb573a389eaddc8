//! The two streams: results on standard output, and all else on standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use hyperstep_verdict::Verdict;
use indicatif::{ProgressBar, ProgressStyle};
use miette::{IntoDiagnostic, Result, WrapErr, bail};

/// Writes a command's output to standard output and standard error. Clones share their state.
#[derive(Clone, Default)]
pub struct Printer(Arc<State>);

#[derive(Default)]
struct State {
    /// Set if standard output is reserved for a document. It is the document to print if the
    /// command is interrupted.
    unfinished: OnceLock<String>,
    /// The first error in writing a result to standard output.
    write_error: OnceLock<io::Error>,
    group: Mutex<()>,
}

impl Printer {
    /// Keeps standard output for a [`document`](Self::document), and sends results to standard
    /// error. `unfinished` is the document of a command that is interrupted.
    pub fn reserve_stdout(&self, unfinished: String) {
        _ = self.0.unfinished.set(unfinished);
    }

    /// Prints the output of an interrupted command: its unfinished document, if any, and `verdict`.
    pub(crate) fn interrupted(&self, verdict: &Verdict) {
        self.0.unfinished.get().inspect(|text| _ = self.document(text));
        self.result(verdict);
    }

    /// Prints a report on standard output. Any failure is an error, since part of a report is of no
    /// use.
    pub fn document(&self, text: impl Display) -> Result<()> {
        let written = writeln!(io::stdout(), "{text}").into_diagnostic();
        written.wrap_err("cannot write the report to standard output")
    }

    /// Prints a line of results. A closed pipe, as with `| head`, is ignored. Any other failure,
    /// such as a full disk, is kept for [`check_stdout`](Self::check_stdout).
    pub fn result(&self, line: impl Display) {
        if self.0.unfinished.get().is_some() {
            self.diagnostic(line);
        } else if let Err(error) = writeln!(io::stdout(), "{line}")
            && error.kind() != io::ErrorKind::BrokenPipe
        {
            _ = self.0.write_error.set(error);
        }
    }

    /// Fails if some [`result`](Self::result) could not be written.
    pub fn check_stdout(&self) -> Result<()> {
        self.0
            .write_error
            .get()
            .map_or(Ok(()), |error| bail!("cannot write to standard output: {error}"))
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

    /// Prints a warning. Do not use this for something that was left unchecked: that is a caveat.
    pub fn warning(&self, what: impl Display) {
        self.diagnostic(format_args!("warning: {what}"));
    }

    /// Prints an error in full, and then its first line where a verdict would be.
    pub fn fatal_error(&self, error: &miette::Report) {
        self.diagnostic(format_args!("{error:?}"));
        let message = error.to_string();
        self.result(format_args!("FAILED: {}", message.lines().next().unwrap_or_default()));
    }

    /// Calls `print` under a lock, so that its lines do not interleave with those of another call.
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
    /// Prints as [`Printer::status`] does, above the spinner.
    pub fn status(&self, verb: &str, what: impl Display) {
        self.bar.suspend(|| self.printer.status(verb, what));
    }

    /// Replaces the spinner's message. Returns whether the spinner is visible, which needs a
    /// terminal.
    pub fn show(&self, what: String) -> bool {
        self.bar.set_message(what);
        !self.bar.is_hidden()
    }

    /// Prints as [`Printer::diagnostic`] does, above the spinner.
    pub fn diagnostic(&self, text: &str) {
        self.bar.suspend(|| self.printer.diagnostic(text.trim_end()));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
