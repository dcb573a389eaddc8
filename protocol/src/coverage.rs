//! How often each clause of the contracts was checked.

use core::fmt::{self, Display};

use crate::reader::Reader;

/// In a [`Line::Test`], the mark of a clause that the test did not exercise.
pub const UNUSED: u8 = b'.';
/// The mark of a clause that the test exercised.
pub const EXERCISED: u8 = b'x';
/// The mark of a clause that the test exercised, and claims to verify.
pub const CLAIMED: u8 = b'v';

/// What follows `DATA | coverage `. Each test has its own lines. After the last test come the
/// clauses, in the order of the image's topology, and then the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Line<'a> {
    /// What the running test did with some of the clauses.
    Test {
        /// The index of the first of them.
        first: usize,
        /// A mark for each.
        marks: &'a str,
    },
    /// The counts of one clause.
    Clause {
        /// How often it was checked.
        checked: u64,
        /// How many of the checks found its antecedent true.
        exercised: u64,
        /// In how many of those it did not hold.
        broken: u64,
    },
    /// This many clauses were sent.
    End(usize),
}

impl<'a> Line<'a> {
    pub(crate) fn read(text: &mut Reader<'a>) -> Option<Self> {
        Some(match text.word() {
            "test" => Self::Test { first: text.value()?, marks: text.rest() },
            "clause" => Self::Clause {
                checked: text.value()?,
                exercised: text.value()?,
                broken: text.value()?,
            },
            "end" => Self::End(text.value()?),
            _ => return None,
        })
    }
}

impl Display for Line<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Test { first, marks } => write!(f, "test {first} {marks}"),
            Self::Clause { checked, exercised, broken } => {
                write!(f, "clause {checked} {exercised} {broken}")
            }
            Self::End(count) => write!(f, "end {count}"),
        }
    }
}
