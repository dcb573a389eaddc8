//! `--strict`, which every command that can end in `OK` takes.

use clap::Args;
use hyperstep_verdict::Verdict;

#[derive(Args)]
pub struct StrictArgs {
    /// Fail if there is any caveat, that is, if anything was left unchecked
    #[arg(long)]
    strict: bool,
}

impl StrictArgs {
    /// Call this last, when the verdict has all its caveats.
    pub fn judge(&self, verdict: Verdict) -> Verdict {
        if self.strict { verdict.strict() } else { verdict }
    }
}
