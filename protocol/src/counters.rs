//! The counters of code coverage. Only the driver knows which lines they stand for.

use core::fmt::{self, Display};

use crate::reader::Reader;

/// What follows `DATA | counters `. Each thread's counters come first, and then its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Line {
    /// A counter that is not zero.
    Counter {
        /// Its index among the thread's counters.
        index: usize,
        /// Its total.
        count: u64,
    },
    /// The end of one thread's counters.
    End {
        /// How many it has.
        all: usize,
        /// How many of them were sent.
        sent: usize,
    },
}

impl Line {
    pub(crate) fn read(text: &mut Reader<'_>) -> Option<Self> {
        Some(match text.word() {
            "at" => Self::Counter { index: text.value()?, count: text.value()? },
            "end" => Self::End { all: text.keyed("all")?, sent: text.keyed("sent")? },
            _ => return None,
        })
    }
}

impl Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Counter { index, count } => write!(f, "at {index} {count}"),
            Self::End { all, sent } => write!(f, "end all={all} sent={sent}"),
        }
    }
}
