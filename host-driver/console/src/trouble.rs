//! The two ways in which a command can go wrong.

use hyperstep_support::with_causes;
use hyperstep_verdict::Verdict;
use miette::{Report, Result, bail};

/// Why a line was not carried out.
#[derive(Clone)]
pub enum Trouble {
    /// The line is wrong, and has changed nothing.
    BadLine(String),
    /// The target takes no more commands.
    Ended(Verdict),
}

impl From<String> for Trouble {
    fn from(why: String) -> Self {
        Self::BadLine(why)
    }
}

impl Trouble {
    pub fn lost(error: &Report) -> Self {
        let causes = with_causes(error);
        Self::Ended(Verdict::untrusted(&format!("the target was lost: {causes}")))
    }

    pub fn ending(self) -> Result<Verdict> {
        match self {
            Self::BadLine(why) => bail!("{why}"),
            Self::Ended(verdict) => Ok(verdict),
        }
    }
}
