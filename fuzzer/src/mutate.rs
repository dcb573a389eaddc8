//! Makes one input from another.

use alloc::vec::Vec;

use crate::feedback::Pair;
use crate::input::{Input, LEAVE, PUT, WITHHOLD};
use crate::leaf::{Kind, Leaf, extend, scalars};
use crate::plan::{Lane, Plan};
use crate::search::Candidate;
use crate::values::Values;

pub const MAX_FRAMES: usize = 1024;
const MAX_STRETCHES: usize = 64;
pub const MAX_BYTES: usize = 128 * 1024;

pub struct Mutator {
    plan: &'static Plan,
    pub values: Values,
    /// The comparisons that the input's parent caused.
    pub pairs: Vec<Pair>,
}

/// Where an operand of a comparison was found in a lane's value.
#[derive(Clone, Copy)]
enum Place {
    Scalar(Leaf),
    /// Elements of a byte array: their offset, their count, and whether they are big-endian.
    Bytes(usize, usize, bool),
}

impl Mutator {
    pub fn new(plan: &'static Plan, seed: u64) -> Self {
        Self { plan, values: Values::new(plan, seed), pairs: Vec::new() }
    }

    fn max_stretches(&self) -> usize {
        (MAX_BYTES / self.plan.frame_bytes).clamp(2, MAX_STRETCHES)
    }

    fn below(&mut self, end: usize) -> usize {
        self.values.rng.usize(..end)
    }

    fn lane(&mut self) -> &'static Lane {
        &self.plan.lanes[self.below(self.plan.lanes.len())]
    }

    /// Picks a stretch to change. It favours the last, since a kept input ends where it brought
    /// news.
    fn stretch(&mut self, input: &Input) -> usize {
        if self.values.one_in(3) { input.stretches() - 1 } else { self.below(input.stretches()) }
    }

    fn length(&mut self) -> usize {
        let longest = if self.values.one_in(32) { MAX_FRAMES / 2 } else { 2 << self.below(5) };
        1 + self.below(longest)
    }

    /// Replaces `input` with independent frames of random values, for `--random`.
    pub fn draw(&mut self, input: &mut Input) {
        input.truncate(1);
        for _ in 0..self.below(self.max_stretches()) {
            input.insert(input.stretches(), 0);
        }
        for stretch in 0..input.stretches() {
            let frame = input.frame_mut(stretch);
            for lane in self.plan.lanes {
                frame[lane.offset] = [LEAVE, WITHHOLD, PUT, PUT][self.below(4)];
                if frame[lane.offset] == PUT {
                    self.values.draw(lane, &mut frame[lane.value()]);
                }
            }
        }
    }

    pub fn mutate(&mut self, input: &mut Input, other: &Input) {
        for _ in 0..1 << self.below(3) {
            self.change(input, other);
            if input.stretches() > self.max_stretches() {
                input.remove(self.max_stretches()..input.stretches());
            }
        }
        // Sometimes run for longer, since a change's effect on the state may show only later.
        if self.values.one_in(4) {
            *input.repeats.last_mut().expect("an input has a frame") += self.length();
        }
        input.truncate(MAX_FRAMES);
    }

    fn change(&mut self, input: &mut Input, other: &Input) {
        let (stretch, lane, end) = (self.stretch(input), self.lane(), input.stretches());
        match self.below(16) {
            0..4 if !self.pairs.is_empty() => self.solve(input),
            0..7 => self.change_lane(lane, input.frame_mut(stretch)),
            7 => self.refill(input.frame_mut(stretch)),
            8..11 => {
                let at = if self.values.one_in(4) { stretch } else { end };
                input.insert(at, stretch);
                match self.below(3) {
                    0 => self.refill(input.frame_mut(at)),
                    1 => self.change_lane(lane, input.frame_mut(at)),
                    _ => self.quieten(input.frame_mut(at)),
                }
                input.repeats[at] = if self.values.one_in(2) { 1 } else { self.length() };
            }
            11 => input.repeats[stretch] = self.length(),
            12 => {
                let frame = self.below(input.frames());
                let stretch = input.split(frame);
                if input.repeats[stretch] > 1 && self.values.one_in(2) {
                    input.split(frame + 1);
                }
                self.change_lane(lane, input.frame_mut(stretch));
            }
            13 if end > 1 => input.remove(stretch..stretch + 1),
            14 => {
                // One lane holds steady from here on.
                self.change_lane(lane, input.frame_mut(stretch));
                let room = lane.offset..lane.value().end;
                let held = input.frame(stretch)[room.clone()].to_vec();
                (stretch..end)
                    .for_each(|s| input.frame_mut(s)[room.clone()].copy_from_slice(&held));
            }
            _ => {
                let start = self.below(other.stretches());
                input.remove(stretch + 1..end);
                input.append(other, start..other.stretches());
            }
        }
    }

    fn change_lane(&mut self, lane: &Lane, frame: &mut [u8]) {
        let was_put = core::mem::replace(&mut frame[lane.offset], PUT) == PUT;
        match self.below(8) {
            0 => frame[lane.offset] = WITHHOLD,
            1 if was_put => frame[lane.offset] = LEAVE,
            3.. if was_put => self.values.tweak(lane, &mut frame[lane.value()]),
            _ => self.values.invent(lane, &mut frame[lane.value()]),
        }
    }

    fn refill(&mut self, frame: &mut [u8]) {
        let density = 1 + self.below(4);
        for lane in self.plan.lanes {
            frame[lane.offset] = [LEAVE, WITHHOLD][self.below(2)];
            if self.below(4) < density {
                frame[lane.offset] = PUT;
                self.values.invent(lane, &mut frame[lane.value()]);
            }
        }
    }

    /// Makes a frame put no events, and leaves its data values as they are, so that only time
    /// passes.
    pub fn quieten(&mut self, frame: &mut [u8]) {
        let connections = self.plan.system.connections;
        let events = self.plan.lanes.iter().filter(|lane| connections[lane.connection].is_event);
        let action = [LEAVE, WITHHOLD][self.below(2)];
        events.for_each(|lane| frame[lane.offset] = action);
    }

    /// Picks a logged comparison, finds one operand in the input, and replaces it with the other
    /// operand or a number next to that.
    fn solve(&mut self, input: &mut Input) {
        let index = self.below(self.pairs.len());
        let Pair { mut sides, bytes, frame } = self.pairs[index];
        sides.rotate_left(self.below(2));
        let [seen, wanted] = sides.map(|side| extend(side, bytes as usize));
        let wanted = wanted.wrapping_add([-1, 0, 0, 1][self.below(4)]);
        let (last, _) = input.locate(frame as usize);
        let last = if self.values.one_in(4) { self.below(last + 1) } else { last };
        for stretch in (0..=last).rev().take(8) {
            if let Some((lane, place)) = self.find(input.frame(stretch), [seen, wanted], bytes) {
                let value = &mut input.frame_mut(stretch)[lane.value()];
                match place {
                    Place::Scalar(leaf) => leaf.store(value, wanted.into()),
                    Place::Bytes(start, count, is_big) => {
                        value[start..][..count]
                            .copy_from_slice(&spell(wanted, count, is_big)[..count]);
                    }
                }
                return;
            }
        }
        // The operand is not in the input, so it was computed. In case it is a sum with a driven
        // value, move some scalar by the gap between the operands, or set it to the wanted one.
        let (lane, stretch) = (self.lane(), self.below(last + 1));
        let frame = input.frame_mut(stretch);
        frame[lane.offset] = PUT;
        if let Some(leaf) = self.values.scalar(lane) {
            let value = &mut frame[lane.value()];
            let gap = i128::from(wanted) - i128::from(seen);
            let choices = [leaf.get(value) + gap, leaf.get(value) - gap, wanted.into()];
            leaf.store(value, choices[self.below(3)]);
        }
    }

    /// Picks at random one of the places in a frame that hold `seen` and have room for `wanted`.
    fn find(
        &mut self,
        frame: &[u8],
        [seen, wanted]: [i64; 2],
        bytes: u32,
    ) -> Option<(&'static Lane, Place)> {
        let (mut found, mut count, lanes) = (None, 0, self.plan.lanes);
        let named = self.plan.integers;
        let mask = u64::MAX >> (64 - 8 * bytes);
        let needed = ((seen | wanted) as u64 & mask).max(1).ilog2() as usize / 8 + 1;
        for lane in lanes.iter().filter(|lane| frame[lane.offset] == PUT) {
            let value = &frame[lane.value()];
            // Many elements of an array may match. Prefer an index that is a constant in the
            // contracts.
            let mut offer = |place, index: usize| {
                let weight = if named.binary_search(&(index as i128)).is_ok() { 64 } else { 1 };
                count += weight;
                if self.values.rng.usize(..count) < weight {
                    found = Some((lane, place));
                }
            };
            for leaf in lane.leaves {
                let is_text = leaf.bytes == 1 && !matches!(leaf.kind, Kind::Choice(_));
                if is_text && needed > 1 && leaf.count >= needed {
                    for is_big in [false, true] {
                        let pattern = &spell(seen, needed, is_big)[..needed];
                        let windows = value[leaf.offset..][..leaf.count].windows(needed);
                        for (start, _) in windows.enumerate().filter(|(_, it)| *it == pattern) {
                            offer(Place::Bytes(leaf.offset + start, needed, is_big), start);
                        }
                    }
                } else {
                    for (index, element) in scalars(&[*leaf]).enumerate() {
                        if (element.get(value) as i64 ^ seen) as u64 & mask == 0 {
                            offer(Place::Scalar(element), index);
                        }
                    }
                }
            }
        }
        found
    }
}

/// The low `count` bytes of a number, at the start of the array.
fn spell(number: i64, count: usize, is_big: bool) -> [u8; 8] {
    let mut bytes = number.to_le_bytes();
    if is_big {
        bytes[..count].reverse();
    }
    bytes
}
