//! Joins the JSON reports of partitions, searches and proofs into one. Nothing here does I/O.
//!
//! ```text
//! JSON ──▶ Piece ──▶ pieces that fit ──▶ Summary
//!          piece.rs  sources.rs, fit.rs  sum.rs
//! ```

mod fit;
mod piece;
mod sources;
mod sum;

use hyperstep_text::counted;
use hyperstep_verdict::{Status, Verdict};
use miette::Result;
pub use piece::Piece;

use crate::summary::{Command, Fate, Summary};

/// Reports that belong together, and their sum.
pub struct Merged {
    /// The worst of their verdicts, with all of their caveats.
    pub verdict: Verdict,
    /// A line for each, with its own verdict.
    pub lines: Vec<String>,
    /// The sum. It counts as unfinished until it is [given a verdict](Summary::conclude).
    pub summary: Summary,
}

/// Joins the pieces, unless one is missing, doubled or from other sources. Their order does not
/// matter.
pub fn merge(mut pieces: Vec<Piece>) -> Result<Merged> {
    pieces.sort_by_cached_key(|it| (it.command, it.share().number, it.title(), it.file.clone()));
    let doubts = sources::check(&pieces)?;
    let gaps = fit::check(&pieces)?;
    let caveats = pieces.iter().flat_map(|piece| piece.summary.caveats.clone());
    let verdict = judge(&pieces).with(caveats).with(doubts).with(gaps);
    let lines = Vec::from_iter(pieces.iter().map(|piece| {
        let word = if piece.status == Status::Passed { "ok" } else { "FAIL" };
        format!("{word:<4} {}", piece.account())
    }));
    Ok(Merged { verdict, lines, summary: sum::of(pieces)? })
}

fn judge(pieces: &[Piece]) -> Verdict {
    let bad = pieces.iter().filter(|piece| piece.status != Status::Passed);
    let causes = Vec::from_iter(bad.map(Piece::account)).join("; ");
    match pieces.iter().map(|piece| piece.status).max() {
        Some(Status::Passed) => Verdict::passed(&achievements(pieces)),
        Some(Status::Failed) => Verdict::failed(&causes),
        Some(Status::Untrusted) => Verdict::untrusted(&causes),
        None => Verdict::untrusted("there is no report to merge"),
    }
}

/// What pieces that have all passed add up to.
fn achievements(pieces: &[Piece]) -> String {
    let tests = pieces.iter().flat_map(|piece| &piece.summary.tests);
    let tests = tests.filter(|test| test.outcome == Fate::Passed).count();
    let [searches, proofs] = [Command::Fuzz, Command::Prove]
        .map(|command| pieces.iter().filter(|piece| piece.command == command).count());
    let noun = if searches == 1 { "search" } else { "searches" };
    let all = [
        (tests, format!("{tests} of {tests} tests passed")),
        (searches, format!("{searches} {noun} found nothing")),
        (proofs, format!("{} passed", counted(proofs, "proof"))),
    ];
    Vec::from_iter(all.into_iter().filter(|it| it.0 > 0).map(|it| it.1)).join(", ")
}
