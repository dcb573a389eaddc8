//! What the target's `DATA | fuzz` lines say of a search. `fuzzer/` prints them.

use std::collections::BTreeMap;

use hyperstep_glue::{Action, DrivenPorts, Glue, Step, payload};
use hyperstep_model::System;
use hyperstep_protocol::console::Message;
use hyperstep_protocol::fuzz::{Clause, Effort, Line};
use hyperstep_protocol::{Data, Topic};
use hyperstep_text::counted;

use crate::discards::Discards;

/// A bound on the length of a finding. No input is this long, so a line that says so is damaged.
const MAX_FRAMES: usize = 1 << 16;

#[derive(Default)]
pub struct Account {
    /// What a frame is called in this kind of system.
    pub unit: &'static str,
    pub effort: Effort,
    /// The lanes that never got a driven value through to their consumers, each with the clause
    /// that stood in its way, if any. A lane is the fuzzer's room for one value of one port in a
    /// frame.
    pub unmet: BTreeMap<usize, Option<String>>,
    pub discards: Discards,
    pub end: Option<End>,
    /// What the finding's input did, each action after the number of its frame.
    actions: Vec<(usize, Raw)>,
    /// The same for a system of domains: each call, after the parts of its value.
    pub messages: Vec<Message>,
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

impl Account {
    pub fn new(unit: &'static str) -> Self {
        Self { unit, ..Self::default() }
    }

    /// Takes in the text of a `DATA` line.
    pub fn see(&mut self, text: &str) {
        self.is_damaged |= match Data::parse(text) {
            Ok(Data::Fuzz(line)) => self.read(line).is_none(),
            Ok(Data::Console(message)) => return self.messages.push(message),
            other => matches!(other, Err(Topic::Fuzz | Topic::Console)),
        };
    }

    fn read(&mut self, line: Line<'_>) -> Option<()> {
        let named = |Clause { name, place }| format!("{name} ({place})");
        match line {
            Line::Progress(effort) => self.effort = effort,
            Line::Broke(runs, clause) => self.discards.clauses.push((runs, named(clause))),
            Line::Failed(runs, thread) => self.discards.threads.push((runs, thread.to_owned())),
            Line::Spared(runs) => self.discards.spared = runs,
            Line::Unmet(lane, clause) => _ = self.unmet.insert(lane, clause.map(named)),
            Line::End => self.end = Some(End::OutOfTime),
            Line::Shrinking(_) => {}
            Line::Put { frame, lane } => self.actions.push((frame, Raw::Put(lane, Vec::new()))),
            Line::Bytes(offset, bytes) => {
                let (_, Raw::Put(_, pieces)) = self.actions.last_mut()? else { return None };
                pieces.push((offset, bytes.to_vec()));
            }
            Line::Clear { frame, lane } => {
                self.actions.push((frame, Raw::Other(Action::Clear(lane))))
            }
            Line::Mute(frame) => self.actions.push((frame, Raw::Other(Action::AssertionsOff))),
            Line::Found { frames: frames @ 1..MAX_FRAMES, slot } => {
                self.end = Some(End::Found { frames, slot })
            }
            Line::Found { .. } => return None,
        }
        Some(())
    }

    /// How much has been explored, in words.
    pub fn explored(&self) -> String {
        let Effort { milliseconds, runs, frames, longest, .. } = self.effort;
        let (frames, runs) = (counted(frames as usize, self.unit), counted(runs as usize, "run"));
        format!("{frames} in {runs} of up to {longest}, in {:.1} s", milliseconds as f64 / 1000.0)
    }

    pub fn is_whole(&self) -> bool {
        self.end.is_some() && !self.is_damaged
    }

    /// The steps of a test that repeats the finding. It is `None` if there is no finding, or if its
    /// lines are damaged or do not fit the system.
    pub fn steps(&self, system: &System, glue: &Glue<'_>, edge: &DrivenPorts) -> Option<Vec<Step>> {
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
            lines.iter().for_each(|line| account.see(&format!("fuzz {line}")));
            account.is_whole()
        };
        assert!(is_whole(&["progress 1 2 3 4 5 6", "unmet 0 a // b c:1", "unmet 1", "end"]));
        assert!(is_whole(&["put 0 0", "bytes 0 255 1", "found 1 0"]));
        assert!(!is_whole(&["progress 1 2 3 4 5 6"]));
        for bad in ["progress 1 2 3", "bytes 0 1", "unmet x", "found 0 0", "putt 0 0"] {
            assert!(!is_whole(&[bad, "end"]), "{bad}");
        }
    }
}
