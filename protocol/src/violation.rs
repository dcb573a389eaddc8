//! What follows `VIOLATION`, in HAMR's forms.

use core::fmt::{self, Display};

use crate::reader::{Reader, words};

/// When something happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// At boot.
    Init,
    /// In a slot of the schedule.
    Slot {
        /// The hyperperiod.
        hp: u32,
        /// The slot.
        slot: u32,
    },
}

words! {
    /// A check of one thread's contract.
    ThreadCheck {
        /// Its `initialize` guarantees.
        IepPost = "IEP_Post",
        /// Its assumptions.
        CepPre = "CEP_Pre",
        /// Its guarantees.
        CepPost = "CEP_Post",
    }
}

/// A check that did not hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Violation<'a> {
    /// Of a thread's contract.
    Thread {
        /// Which part of the contract.
        check: ThreadCheck,
        /// The thread.
        thread: &'a str,
        /// When.
        at: Position,
    },
    /// Of a property's assertion.
    Assertion {
        /// The composition that has the property.
        composition: &'a str,
        /// The property.
        property: &'a str,
        /// The assertion's point, as the model spells it.
        point: &'a str,
        /// When.
        at: Position,
    },
    /// The schedule is no order that a composition's schema allows.
    Schedule {
        /// The composition.
        composition: &'a str,
        /// Where the two part, in words.
        why: &'a str,
    },
}

impl Position {
    /// Splits text into what precedes the position at its end, and that position.
    fn split(text: &str) -> Option<(&str, Self)> {
        if let Some(start) = text.strip_suffix(" init") {
            return Some((start, Self::Init));
        }
        let (start, position) = text.split_at(text.rfind(" hp=")?);
        let mut words = Reader::new(&position[1..]);
        let at = Self::Slot { hp: words.keyed("hp")?, slot: words.keyed("slot")? };
        words.is_empty().then_some((start, at))
    }
}

impl<'a> Violation<'a> {
    /// Reads the text of a `VIOLATION` line, unless it was cut or has an unknown form.
    pub fn parse(text: &'a str) -> Option<Self> {
        Some(match text.split_once(' ')? {
            ("Schedule", rest) => {
                let (composition, why) = rest.split_once(": ")?;
                Self::Schedule { composition, why }
            }
            ("SysAssert", rest) => {
                let (rest, at) = Position::split(rest)?;
                let (composition, rest) = rest.split_once('/')?;
                let (property, point) = rest.split_once(" at ")?;
                Self::Assertion { composition, property, point, at }
            }
            (check, rest) => {
                let (thread, at) = Position::split(rest)?;
                Self::Thread { check: check.parse().ok()?, thread, at }
            }
        })
    }

    /// When it was found.
    pub fn position(self) -> Position {
        match self {
            Self::Thread { at, .. } | Self::Assertion { at, .. } => at,
            Self::Schedule { .. } => Position::Init,
        }
    }
}

impl Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Init => f.write_str("init"),
            Self::Slot { hp, slot } => write!(f, "hp={hp} slot={slot}"),
        }
    }
}

impl Display for Violation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Thread { check, thread, at } => write!(f, "{check} {thread} {at}"),
            Self::Assertion { composition, property, point, at } => {
                write!(f, "SysAssert {composition}/{property} at {point} {at}")
            }
            Self::Schedule { composition, why } => write!(f, "Schedule {composition}: {why}"),
        }
    }
}
