//! How often each clause of the contracts was checked.

use core::fmt::{self, Display};

use crate::reader::Reader;

/// What follows `DATA | coverage `. The files come first, then the clauses, and then the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Line<'a> {
    /// One of the model's files.
    File {
        /// The number by which clauses name it.
        index: usize,
        /// Its path.
        path: &'a str,
    },
    /// The counts of one clause.
    Clause {
        /// How often it was checked.
        checked: u64,
        /// How many of the checks found its antecedent true.
        exercised: u64,
        /// The index of its file.
        file: usize,
        /// The line on which it starts.
        line: u32,
        /// Its kind, its owner and its name, with spaces between.
        title: &'a str,
    },
    /// This many clauses were sent.
    End(usize),
}

impl<'a> Line<'a> {
    pub(crate) fn read(text: &mut Reader<'a>) -> Option<Self> {
        Some(match text.word() {
            "file" => Self::File { index: text.value()?, path: text.rest() },
            "clause" => Self::Clause {
                checked: text.value()?,
                exercised: text.value()?,
                file: text.value()?,
                line: text.value()?,
                title: text.rest(),
            },
            "end" => Self::End(text.value()?),
            _ => return None,
        })
    }
}

impl Display for Line<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File { index, path } => write!(f, "file {index} {path}"),
            Self::Clause { checked, exercised, file, line, title } => {
                write!(f, "clause {checked} {exercised} {file} {line} {title}")
            }
            Self::End(count) => write!(f, "end {count}"),
        }
    }
}
