//! What is wrong with a model, where, and what to do about it.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use miette::{Diagnostic, LabeledSpan, NamedSource, SourceCode};

use crate::Location;
use crate::source::{Source, Span};

/// Showing a source line takes a pass over its file, so only this many errors are shown with theirs.
const MAX_SHOWN: usize = 100;

/// A longer line is named, and not shown.
const MAX_SHOWN_LINE: usize = 1000;

/// Every error that was found, in the order of the files and their lines. There is at least one.
///
/// `Display` gives their number, and [`Diagnostic::related`] gives the first with their source.
/// The alternate form, `{:#}`, lists them as plain text.
#[derive(thiserror::Error)]
pub struct Errors(Vec<Error>);

/// One error in a model.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    help: String,
    site: Option<Site>,
}

#[derive(Debug)]
struct Site {
    location: Location,
    code: Arc<NamedSource<String>>,
    labels: Vec<LabeledSpan>,
}

impl Errors {
    pub(crate) fn new(errors: Vec<Error>) -> Self {
        Self(errors)
    }

    /// Makes errors of faults, without repeats. A definition is checked once for each instance, so
    /// the same fault can come several times.
    pub(crate) fn from_faults(mut faults: Vec<Fault>, sources: &[Source]) -> Self {
        let mut seen = HashSet::new();
        faults.retain(|fault| seen.insert((fault.span, fault.message.clone())));
        faults.sort_by_key(|fault| fault.span);
        Self(faults.into_iter().map(|fault| fault.into_error(sources)).collect())
    }

    /// The errors.
    pub fn as_slice(&self) -> &[Error] {
        &self.0
    }

    pub(crate) fn into_vec(self) -> Vec<Error> {
        self.0
    }
}

impl From<Error> for Errors {
    fn from(error: Error) -> Self {
        Self(vec![error])
    }
}

impl fmt::Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.len() {
            1 => write!(f, "the model has 1 error")?,
            count => write!(f, "the model has {count} errors")?,
        }
        if f.alternate() {
            for error in &self.0 {
                writeln!(f)?;
                if let Some(Location { file, line, .. }) = error.location() {
                    write!(f, "{}:{line}: ", file.display())?;
                }
                write!(f, "{error}\n  help: {}", error.help)?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:#}")
    }
}

impl Diagnostic for Errors {
    fn help<'a>(&'a self) -> Option<Box<dyn fmt::Display + 'a>> {
        (self.0.len() > MAX_SHOWN).then(|| Box::new(format!("the first {MAX_SHOWN} follow")) as _)
    }

    fn related<'a>(&'a self) -> Option<Box<dyn Iterator<Item = &'a dyn Diagnostic> + 'a>> {
        Some(Box::new(self.0.iter().take(MAX_SHOWN).map(|error| error as &dyn Diagnostic)))
    }
}

impl Error {
    pub(crate) fn unplaced(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into(), site: None }
    }

    /// What to do about it.
    pub fn advice(&self) -> &str {
        &self.help
    }

    /// Where it is, unless it is about a whole file or the whole model.
    pub fn location(&self) -> Option<&Location> {
        self.site.as_ref().map(|site| &site.location)
    }
}

impl Diagnostic for Error {
    fn help<'a>(&'a self) -> Option<Box<dyn fmt::Display + 'a>> {
        Some(Box::new(&self.help))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&*self.site.as_ref()?.code)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.site.as_ref()?.labels.iter().cloned()))
    }
}

/// An error that is not yet tied to its file's text.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub span: Span,
    message: String,
    help: String,
    other: Option<(Span, &'static str)>,
}

impl Fault {
    pub fn new(span: Span, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: help.into(), other: None }
    }

    /// The fault for input past one of the [`limits`](crate::limits).
    pub fn limit(span: Span, what: &str, limit: usize, help: &str) -> Self {
        Self::new(span, format!("{what}: the limit is {limit}"), help)
    }

    /// Points at a second place too.
    pub fn and(self, span: Span, label: &'static str) -> Self {
        Self { other: Some((span, label)), ..self }
    }

    fn into_error(self, sources: &[Source]) -> Error {
        let Self { span, message, mut help, other } = self;
        let mut labels =
            vec![LabeledSpan::new_primary_with_span(Some("here".into()), span.range())];
        match other {
            Some((other, label)) if other.file == span.file => {
                labels.push(LabeledSpan::at(other.range(), label));
            }
            // A diagnostic shows one file.
            Some((other, label)) => {
                let Location { file, line, .. } = other.locate(sources);
                help = format!("{help} ({label}: {}:{line})", file.display());
            }
            None => {}
        }
        let code = Arc::clone(&sources[span.file].code);
        let (location, text) = (span.locate(sources), code.inner().as_bytes());
        let [before, after] =
            [span.start.saturating_sub(MAX_SHOWN_LINE), span.start + MAX_SHOWN_LINE];
        let mut lines = text[before..after.min(text.len())].split(|&byte| byte == b'\n');
        if lines.any(|line| line.len() >= MAX_SHOWN_LINE) {
            help = format!("{help} (at {}:{})", location.file.display(), location.line);
            labels.clear();
        }
        let site = Site { location, code, labels };
        Error { message, help, site: Some(site) }
    }
}
