//! The word and the colour of each outcome.

use crate::summary::{Conclusion, Decision, Fate, Standing};

/// An outcome that the page shows as a tag.
pub trait Graded {
    /// Its word, and the CSS class of its colour: `good`, `weak`, `bad` or `idle`.
    fn tag(&self) -> (&'static str, &'static str);

    fn word(&self) -> &'static str {
        self.tag().0
    }

    fn tone(&self) -> &'static str {
        self.tag().1
    }
}

/// How a clause fared, from best to worst. A line that several share shows the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    Proved,
    Exercised,
    Assumed,
    Vacuous,
    Unchecked,
    Unproved,
    Broken,
}

impl From<Standing> for Grade {
    fn from(standing: Standing) -> Self {
        match standing {
            Standing::Assumed => Self::Assumed,
            Standing::Proved => Self::Proved,
            Standing::Unproved => Self::Unproved,
        }
    }
}

impl Graded for Grade {
    fn tag(&self) -> (&'static str, &'static str) {
        match self {
            Self::Proved => ("proved", "good"),
            Self::Exercised => ("exercised", "good"),
            Self::Assumed => ("assumed", "weak"),
            Self::Vacuous => ("vacuous", "weak"),
            Self::Unchecked => ("unchecked", "idle"),
            Self::Unproved => ("unproved", "bad"),
            Self::Broken => ("broken", "bad"),
        }
    }
}

impl Graded for Fate {
    fn tag(&self) -> (&'static str, &'static str) {
        match self {
            Self::Passed => ("passed", "good"),
            Self::Failed => ("failed", "bad"),
            Self::Lost => ("lost", "bad"),
            Self::NeverBegan => ("never began", "bad"),
            Self::Ignored => ("ignored", "idle"),
            Self::Listed => ("listed", "idle"),
        }
    }
}

impl Graded for Conclusion {
    fn tag(&self) -> (&'static str, &'static str) {
        match self {
            Self::Passed => ("passed", "good"),
            Self::Failed => ("failed", "bad"),
            Self::Untrusted => ("untrusted", "bad"),
            Self::Refused => ("refused", "bad"),
            Self::Listed => ("listed", "idle"),
        }
    }
}

impl Graded for Decision {
    fn tag(&self) -> (&'static str, &'static str) {
        (Decision::word(*self), if *self == Self::Proved { "good" } else { "bad" })
    }
}
