//! Files, and positions in them.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use miette::NamedSource;

use crate::Location;

/// One file of a model.
#[derive(Debug)]
pub(crate) struct Source {
    path: Arc<Path>,
    pub code: Arc<NamedSource<String>>,
    line_starts: Vec<usize>,
}

impl Source {
    pub fn new(path: PathBuf, text: String) -> Self {
        let after_newlines = text.match_indices('\n').map(|(at, _)| at + 1);
        Self {
            line_starts: std::iter::once(0).chain(after_newlines).collect(),
            code: Arc::new(NamedSource::new(path.display().to_string(), text)),
            path: path.into(),
        }
    }

    pub fn text(&self) -> &str {
        self.code.inner()
    }
}

/// Some bytes of one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    /// An index into the model's sources.
    pub file: usize,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(file: usize, Range { start, end }: Range<usize>) -> Self {
        Self { file, start, end }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { end: last.end, ..self }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn locate(self, sources: &[Source]) -> Location {
        let source = &sources[self.file];
        let line = source.line_starts.partition_point(|&start| start <= self.start);
        Location {
            file: Arc::clone(&source.path),
            line: u32::try_from(line).unwrap_or(u32::MAX),
            span: self.range(),
        }
    }
}

/// A name as it is written, without its quotes.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub text: String,
    pub span: Span,
}

impl std::fmt::Display for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

/// One or more names, joined by `::` or `.`.
#[derive(Clone, Debug)]
pub(crate) struct NamePath {
    pub qualifiers: Vec<Name>,
    pub last: Name,
}

impl NamePath {
    pub fn new(mut names: Vec<Name>) -> Option<Self> {
        let last = names.pop()?;
        Some(Self { qualifiers: names, last })
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.qualifiers.iter().chain([&self.last])
    }

    /// Its only name, if it has no qualifiers.
    pub fn simple(&self) -> Option<&Name> {
        self.qualifiers.is_empty().then_some(&self.last)
    }

    pub fn span(&self) -> Span {
        self.qualifiers.first().unwrap_or(&self.last).span.to(self.last.span)
    }
}
