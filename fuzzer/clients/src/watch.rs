//! Turns what can be seen of the system into features.

use alloc::vec::Vec;
use core::ops::Range;

use hyperstep_fuzzer::feedback::{Feedback, mix};
use hyperstep_protocol::call::Call;
use hyperstep_shipped::drive;

use crate::plan::{Function, Plan};

const MAX_SEEN: usize = 64;

pub struct Watch {
    plan: &'static Plan,
    feedback: &'static Feedback,
    /// Some of the numbers that the run has shown.
    pub seen: Vec<u64>,
    /// The features that the run has reached, and that no kept input does.
    pub news: Vec<u64>,
    /// The parts of regions that the run itself has written, which say nothing of the system.
    written: Vec<(u32, Range<u32>)>,
    bytes: Vec<u8>,
}

/// Small numbers each have a class of their own, and others go by their length.
fn class(value: u64) -> u64 {
    if value < 5 { value } else { 5 + u64::from(value.ilog2()).min(15) }
}

fn key(numbers: impl IntoIterator<Item = u64>) -> u64 {
    numbers.into_iter().fold(0, mix)
}

impl Watch {
    pub fn new(plan: &'static Plan) -> Self {
        Self {
            plan,
            feedback: Feedback::install(),
            seen: Vec::new(),
            news: Vec::new(),
            written: Vec::new(),
            bytes: Vec::new(),
        }
    }

    pub fn begin_run(&mut self) {
        self.seen.clear();
        self.news.clear();
        self.written.clear();
    }

    fn reach(&mut self, key: u64) {
        if !self.feedback.has(key) && !self.news.contains(&key) {
            self.news.push(key);
        }
    }

    /// Takes the run's news to be known from now on.
    pub fn keep_news(&self) {
        self.news.iter().for_each(|&key| self.feedback.reach(key));
    }

    fn remember(&mut self, value: u64) {
        if value > 1 && self.seen.len() < MAX_SEEN && !self.seen.contains(&value) {
            self.seen.push(value);
        }
    }

    /// Sees a message that came on the end of this call, perhaps as the reply to one with a `label`.
    pub fn message(&mut self, call: Call, label: u64, bytes: &[u8]) {
        let words = bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
        let head = [call.owner.into(), call.number.into(), label.min(8), bytes.len() as u64];
        let head = key(head.into_iter().chain(words.clone().take(1).map(|label| label.min(64))));
        for (index, word) in (0..4).zip(words) {
            self.reach(key([head, index, word.min(1)]));
            self.remember(word);
        }
    }

    pub fn wrote(&mut self, Call { owner, number, bytes, .. }: Call) {
        self.written.push((owner, number..number + bytes));
    }

    /// Sees a word of the variable or the region with this key.
    fn word(&mut self, place: u64, index: usize, bytes: &[u8]) {
        let value = bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte));
        if value != 0 {
            // In an array, it matters little which element has which value.
            self.reach(key([place, 0, class(index as u64)]));
            self.reach(key([place, 1 + (index as u64).min(1), class(value)]));
            self.remember(value);
        }
    }

    /// Sees the state in which a run has left the system.
    pub fn end_run(&mut self) {
        let mut bytes = core::mem::take(&mut self.bytes);
        for (index, domain) in self.plan.domains.iter().enumerate() {
            if domain.variables.is_empty() || !drive::peek(index, domain.variables, &mut bytes) {
                continue;
            }
            let mut rest = &bytes[..];
            for &(address, count) in domain.variables {
                let words = rest.split_off(..count).expect("it was read").chunks(4);
                words
                    .enumerate()
                    .for_each(|(at, word)| self.word(key([index as u64, address]), at, word));
            }
        }
        self.bytes = bytes;
        for (owner, &bytes) in (0..).zip(self.plan.regions) {
            let start = drive::perform(
                Call { function: Function::ReadRegion, owner, number: 0, bytes },
                &[],
            );
            for (at, word) in
                (0..).step_by(4).zip(start.chunks(4)).filter(|(_, word)| *word != [0; 4])
            {
                if self
                    .written
                    .iter()
                    .all(|(region, it)| *region != owner || it.end <= at || at + 4 <= it.start)
                {
                    self.word(owner.into(), at as usize / 4, word);
                }
            }
        }
        for &(owner, number) in self.plan.listeners {
            let call = Call { function: Function::Notified, owner, number, bytes: 0 };
            self.reach(key([owner, number, drive::perform(call, &[])[0].into()].map(u64::from)));
        }
    }
}
