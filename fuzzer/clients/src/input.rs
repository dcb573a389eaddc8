//! The input of one run: the steps from the reset on.

use alloc::vec::Vec;

use hyperstep_fuzzer::search::Candidate;

/// One use of a lane, perhaps several times in a row. That of an answer only chooses the message with
/// which later calls are answered.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub lane: usize,
    /// A message's label and words, or the numbers to write or to type.
    pub values: Vec<u64>,
    /// The size of each value, in bytes.
    pub width: usize,
    /// Where in a region they are written.
    pub offset: u32,
    pub repeats: usize,
}

impl Step {
    pub fn bytes(&self) -> Vec<u8> {
        self.values
            .iter()
            .flat_map(|value| value.to_le_bytes().into_iter().take(self.width))
            .collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input(pub Vec<Step>);

impl Candidate for Input {
    fn frames(&self) -> usize {
        self.0.iter().map(|step| step.repeats).sum()
    }

    fn weight(&self) -> usize {
        64 + self.0.iter().map(|step| 96 + 8 * step.values.len()).sum::<usize>()
    }

    fn truncate(&mut self, mut frames: usize) {
        self.0.retain_mut(|step| {
            step.repeats = step.repeats.min(frames);
            frames -= step.repeats;
            step.repeats > 0
        });
    }

    fn copy(&mut self, other: &Self) {
        self.0.clone_from(&other.0);
    }
}
