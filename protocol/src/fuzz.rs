//! What a search tells the driver. A *lane* is a driven port, by its index.

use core::fmt::{self, Display};

use crate::reader::{Reader, SEPARATOR};

/// The most bytes of a value in one line.
pub const LINE_BYTES: usize = 32;

/// How much has been explored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effort {
    /// For how long.
    pub milliseconds: u64,
    /// How many runs there were.
    pub runs: u64,
    /// How many frames they had in all.
    pub frames: u64,
    /// How many frames the longest had.
    pub longest: u64,
    /// How many runs were discarded.
    pub discarded: u64,
    /// How many inputs are kept for mutation.
    pub kept: u64,
}

/// A clause of the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clause<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its file and line.
    pub place: &'a str,
}

/// What follows `DATA | fuzz `.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Line<'a> {
    /// The effort so far.
    Progress(Effort),
    /// This many runs were discarded, because the driving broke this clause.
    Broke(u64, Clause<'a>),
    /// This many runs were discarded, because this thread failed and is not the one under test.
    Failed(u64, &'a str),
    /// This many runs got past the frame in which those threads fail on average.
    Spared(u64),
    /// Nothing was ever driven on this lane, perhaps because of this clause.
    Unmet(usize, Option<Clause<'a>>),
    /// The time is up, and nothing was found.
    End,
    /// A failure was found in this many frames, and is being shrunk.
    Shrinking(usize),
    /// The finding puts a value, which is zeros apart from the `Bytes` that follow.
    Put {
        /// The frame.
        frame: usize,
        /// The lane.
        lane: usize,
    },
    /// The bytes at this offset in the value that was last put.
    Bytes(usize, heapless::Vec<u8, LINE_BYTES>),
    /// The finding discards what is pending.
    Clear {
        /// The frame.
        frame: usize,
        /// The lane.
        lane: usize,
    },
    /// The finding turns the system assertions off in this frame.
    Mute(usize),
    /// The finding is whole.
    Found {
        /// How many frames it has.
        frames: usize,
        /// The slot of the last frame in which it fails.
        slot: usize,
    },
}

impl<'a> Line<'a> {
    pub(crate) fn read(text: &mut Reader<'a>) -> Option<Self> {
        let clause =
            |text: &mut Reader<'a>| Clause { name: text.field(), place: text.last_field() };
        Some(match text.word() {
            "progress" => Self::Progress(Effort {
                milliseconds: text.value()?,
                runs: text.value()?,
                frames: text.value()?,
                longest: text.value()?,
                discarded: text.value()?,
                kept: text.value()?,
            }),
            "broke" => Self::Broke(text.value()?, clause(text)),
            "failed" => Self::Failed(text.value()?, text.word()),
            "spared" => Self::Spared(text.value()?),
            "unmet" => Self::Unmet(text.value()?, (!text.is_empty()).then(|| clause(text))),
            "end" => Self::End,
            "shrinking" => Self::Shrinking(text.value()?),
            "put" => Self::Put { frame: text.value()?, lane: text.value()? },
            "bytes" => {
                let (offset, mut bytes) = (text.value()?, heapless::Vec::new());
                while !text.is_empty() {
                    bytes.push(text.value()?).ok()?;
                }
                Self::Bytes(offset, bytes)
            }
            "clear" => Self::Clear { frame: text.value()?, lane: text.value()? },
            "mute" => Self::Mute(text.value()?),
            "found" => Self::Found { frames: text.value()?, slot: text.value()? },
            _ => return None,
        })
    }
}

impl Display for Line<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Progress(Effort { milliseconds, runs, frames, longest, discarded, kept }) => {
                write!(f, "progress {milliseconds} {runs} {frames} {longest} {discarded} {kept}")
            }
            Self::Broke(runs, Clause { name, place }) => {
                write!(f, "broke {runs} {name}{SEPARATOR} {place}")
            }
            Self::Failed(runs, thread) => write!(f, "failed {runs} {thread}"),
            Self::Spared(runs) => write!(f, "spared {runs}"),
            Self::Unmet(lane, None) => write!(f, "unmet {lane}"),
            Self::Unmet(lane, Some(Clause { name, place })) => {
                write!(f, "unmet {lane} {name}{SEPARATOR} {place}")
            }
            Self::End => f.write_str("end"),
            Self::Shrinking(frames) => write!(f, "shrinking {frames}"),
            Self::Put { frame, lane } => write!(f, "put {frame} {lane}"),
            Self::Bytes(offset, bytes) => {
                write!(f, "bytes {offset}")?;
                bytes.iter().try_for_each(|byte| write!(f, " {byte}"))
            }
            Self::Clear { frame, lane } => write!(f, "clear {frame} {lane}"),
            Self::Mute(frame) => write!(f, "mute {frame}"),
            Self::Found { frames, slot } => write!(f, "found {frames} {slot}"),
        }
    }
}
