//! The input of one run: what to do on each lane in each frame, from the reset on.

use alloc::vec::Vec;
use core::ops::Range;

use crate::search::Candidate;

/// The action that leaves a lane alone, so that consumers get whatever the producer sent.
pub const LEAVE: u8 = 0;
/// The action that puts the lane's value on its connection.
pub const PUT: u8 = 1;
/// The action that keeps the producer's event from reaching its consumers.
pub const WITHHOLD: u8 = 2;

/// A list of *stretches*. A stretch is the bytes of one frame with a count of repeats, so that
/// holding the ports steady for many frames takes little memory and is a single mutation.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    /// For each stretch, how many frames in a row play it.
    pub repeats: Vec<usize>,
    bytes: Vec<u8>,
    frame_bytes: usize,
}

impl Input {
    /// An input of `frames` frames, in which nothing is driven.
    pub fn idle(frame_bytes: usize, frames: usize) -> Self {
        Self { repeats: [frames].into(), bytes: alloc::vec![0; frame_bytes], frame_bytes }
    }

    pub fn stretches(&self) -> usize {
        self.repeats.len()
    }

    fn span(&self, stretches: Range<usize>) -> Range<usize> {
        stretches.start * self.frame_bytes..stretches.end * self.frame_bytes
    }

    pub fn frame(&self, stretch: usize) -> &[u8] {
        &self.bytes[self.span(stretch..stretch + 1)]
    }

    pub fn frame_mut(&mut self, stretch: usize) -> &mut [u8] {
        let span = self.span(stretch..stretch + 1);
        &mut self.bytes[span]
    }

    /// Returns the stretch that plays this frame (the last stretch, if the input is shorter), and
    /// the number of that stretch's first frame.
    pub fn locate(&self, frame: usize) -> (usize, usize) {
        let (mut stretch, mut start) = (0, 0);
        while stretch + 1 < self.stretches() && start + self.repeats[stretch] <= frame {
            start += self.repeats[stretch];
            stretch += 1;
        }
        (stretch, start)
    }

    /// Inserts a stretch of one frame before the stretch `at`, with the bytes of `original`.
    pub fn insert(&mut self, at: usize, original: usize) {
        self.bytes.extend_from_within(self.span(original..original + 1));
        self.bytes[at * self.frame_bytes..].rotate_right(self.frame_bytes);
        self.repeats.insert(at, 1);
    }

    /// Splits a stretch if need be, so that one starts at `frame`, and returns that one's index.
    /// The frame must lie within the input.
    pub fn split(&mut self, frame: usize) -> usize {
        let (stretch, start) = self.locate(frame);
        if frame == start {
            return stretch;
        }
        self.insert(stretch, stretch);
        self.repeats[stretch] = frame - start;
        self.repeats[stretch + 1] -= frame - start;
        stretch + 1
    }

    pub fn append(&mut self, other: &Self, stretches: Range<usize>) {
        self.bytes.extend(&other.bytes[other.span(stretches.clone())]);
        self.repeats.extend(&other.repeats[stretches]);
    }

    pub fn remove(&mut self, stretches: Range<usize>) {
        self.bytes.drain(self.span(stretches.clone()));
        self.repeats.drain(stretches);
    }
}

impl Candidate for Input {
    /// This reuses the buffers. The derived `clone_from` would allocate new ones.
    fn copy(&mut self, other: &Self) {
        self.repeats.clone_from(&other.repeats);
        self.bytes.clone_from(&other.bytes);
    }

    fn frames(&self) -> usize {
        self.repeats.iter().sum()
    }

    fn weight(&self) -> usize {
        128 + self.bytes.len() + size_of_val(&self.repeats[..])
    }

    fn truncate(&mut self, frames: usize) {
        let (stretch, start) = self.locate(frames - 1);
        self.remove(stretch + 1..self.stretches());
        self.repeats[stretch] = self.repeats[stretch].min(frames - start);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn played(input: &Input) -> Vec<u8> {
        (0..input.frames()).map(|frame| input.frame(input.locate(frame).0)[1]).collect()
    }

    #[test]
    fn splitting_changes_no_frame_and_truncating_keeps_the_first() {
        let mut input = Input::idle(2, 5);
        let later = input.split(2);
        assert_eq!((later, played(&input)), (1, vec![0; 5]));
        input.frame_mut(later)[1] = 7;
        input.insert(0, later);
        assert_eq!(played(&input), [7, 0, 0, 7, 7, 7]);
        input.truncate(9);
        assert_eq!(input.frames(), 6);
        input.truncate(2);
        assert_eq!((played(&input), input.stretches()), (vec![7, 0], 2));
    }
}
