//! What the target's `DATA | fuzz` lines say of a search. `fuzzer/` prints them.

use std::collections::BTreeMap;
use std::fmt;

use hyperstep_glue::{Action, Edge, Glue, Step, payload};
use hyperstep_model::System;
use hyperstep_text::counted;

use crate::discards::Discards;

/// More than any input has.
const MAX_FRAMES: usize = 1 << 16;

#[derive(Default)]
pub struct Account {
    pub effort: Effort,
    /// How many frames the finding had before it was shrunk.
    pub unshrunk: Option<usize>,
    /// The lanes on which nothing was ever driven, each with the clause in its way, if any.
    pub unmet: BTreeMap<usize, Option<String>>,
    pub discards: Discards,
    pub end: Option<End>,
    /// Each with its frame.
    actions: Vec<(usize, Raw)>,
    is_damaged: bool,
}

#[derive(Clone, Copy)]
pub enum End {
    OutOfTime,
    Found { frames: usize, slot: usize },
}

enum Raw {
    /// A lane, and the pieces of its value that are not zero, by their offsets.
    Put(usize, Vec<(usize, Vec<u8>)>),
    Other(Action),
}

/// How much has been explored.
#[derive(Clone, Copy, Default)]
pub struct Effort {
    pub milliseconds: usize,
    pub runs: usize,
    frames: usize,
    longest: usize,
    pub discarded: usize,
    pub kept: usize,
}

impl fmt::Display for Effort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (frames, runs) = (counted(self.frames, "frame"), counted(self.runs, "run"));
        let (longest, seconds) = (self.longest, self.milliseconds as f64 / 1000.0);
        write!(f, "{frames} in {runs} of up to {longest}, in {seconds:.1} s")
    }
}

impl Account {
    /// Takes in what follows `fuzz `.
    pub fn see(&mut self, text: &str) {
        self.is_damaged |= self.read(text).is_none();
    }

    fn read(&mut self, text: &str) -> Option<()> {
        let (kind, rest) = text.split_once(' ').unwrap_or((text, ""));
        if kind == "unmet" {
            let (lane, clause) = rest.split_once(' ').unzip();
            self.unmet.insert(lane.unwrap_or(rest).parse().ok()?, clause.map(str::to_owned));
            return Some(());
        }
        if let "broke" | "failed" = kind {
            let (count, name) = rest.split_once(' ')?;
            let list = if kind == "broke" {
                &mut self.discards.clauses
            } else {
                &mut self.discards.threads
            };
            list.push((count.parse().ok()?, name.to_owned()));
            return Some(());
        }
        let numbers = rest.split_whitespace().map(|word| word.parse().ok());
        match (kind, &numbers.collect::<Option<Vec<usize>>>()?[..]) {
            ("progress", &[milliseconds, runs, frames, longest, discarded, kept]) => {
                self.effort = Effort { milliseconds, runs, frames, longest, discarded, kept };
            }
            ("spared", &[runs]) => self.discards.spared = runs,
            ("shrinking", &[frames]) => self.unshrunk = Some(frames),
            ("put", &[frame, lane]) => self.actions.push((frame, Raw::Put(lane, Vec::new()))),
            ("bytes", &[offset, ref bytes @ ..]) => {
                let (_, Raw::Put(_, pieces)) = self.actions.last_mut()? else { return None };
                let bytes = bytes.iter().map(|&byte| u8::try_from(byte).ok());
                pieces.push((offset, bytes.collect::<Option<_>>()?));
            }
            ("clear", &[frame, lane]) => {
                self.actions.push((frame, Raw::Other(Action::Clear(lane))))
            }
            ("mute", &[frame]) => self.actions.push((frame, Raw::Other(Action::Mute))),
            ("found", &[frames @ 1..MAX_FRAMES, slot]) => {
                self.end = Some(End::Found { frames, slot })
            }
            ("end", []) => self.end = Some(End::OutOfTime),
            _ => return None,
        }
        Some(())
    }

    pub fn is_whole(&self) -> bool {
        self.end.is_some() && !self.is_damaged
    }

    /// The finding as a test's steps, unless its lines make no sense.
    pub fn steps(&self, system: &System, glue: &Glue<'_>, edge: &Edge) -> Option<Vec<Step>> {
        let Some(End::Found { frames, slot }) = self.end.filter(|_| self.is_whole()) else {
            return None;
        };
        let mut actions = vec![Vec::new(); frames];
        for (frame, raw) in &self.actions {
            actions.get_mut(*frame)?.push(match raw {
                &Raw::Other(Action::Clear(lane)) => edge.port(lane).map(|_| Action::Clear(lane))?,
                Raw::Other(action) => action.clone(),
                Raw::Put(lane, pieces) => {
                    let ty = payload(&system[edge.port(*lane)?]);
                    let mut bytes = vec![0; glue.size(ty)];
                    for (offset, piece) in pieces {
                        bytes.get_mut(*offset..)?.get_mut(..piece.len())?.copy_from_slice(piece);
                    }
                    Action::Put(*lane, glue.decode(ty, &bytes)?)
                }
            });
        }
        (slot < system.schedule.len()).then(|| glue.steps(edge, &actions, slot))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_account_with_no_end_or_with_a_line_that_makes_no_sense_is_not_whole() {
        let is_whole = |lines: &[&str]| {
            let mut account = Account::default();
            lines.iter().for_each(|line| account.see(line));
            account.is_whole()
        };
        assert!(is_whole(&["progress 1 2 3 4 5 6", "unmet 0 a (b c:1)", "unmet 1", "end"]));
        assert!(is_whole(&["put 0 0", "bytes 0 255 1", "found 1 0"]));
        assert!(!is_whole(&["progress 1 2 3 4 5 6"]));
        for bad in ["progress 1 2 3", "bytes 0 1", "unmet x", "found 0 0", "putt 0 0"] {
            assert!(!is_whole(&[bad, "end"]), "{bad}");
        }
    }
}
