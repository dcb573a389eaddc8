//! Decides when the solver runs, and on what. A *study* is one use of it, on one lane's value in
//! the last stretch of an input.

use alloc::vec;
use alloc::vec::Vec;

use hyperstep_protocol::fuzz::Effort;

use crate::feedback::Feedback;
use crate::input::{Input, PUT};
use crate::leaf::Kind;
use crate::mutate::Mutator;
use crate::plan::{Lane, Plan};
use crate::search::Candidate;
use crate::solver::solve;

/// Studies get one part in this many of the search's cost, which is its frames plus its resets.
const SHARE: u64 = 4;
/// The cost at which a study is given up.
const MAX_COST: u64 = 16_384;
/// The most frames of a parent that are played before the value that is studied.
const MAX_LEAD: usize = 32;
/// The most of the plan's words that one study tries.
const MAX_WORDS: usize = 64;

/// The studies so far.
#[derive(Default)]
pub struct Studies {
    count: usize,
    cost: u64,
}

pub struct Study {
    input: Input,
    lane: &'static Lane,
    words: Vec<&'static [u8]>,
    slack: usize,
    most_per_site: u8,
}

impl Studies {
    /// The next study, if one is due. The lanes take turns. Each is first studied alone in a run's
    /// first frame, and from then on at the end of a corpus entry.
    pub fn next(
        &mut self,
        plan: &'static Plan,
        mutator: &mut Mutator,
        parent: &Input,
        effort: Effort,
    ) -> Option<Study> {
        // Only `host` traces comparisons.
        if cfg!(target_os = "none") || SHARE * self.cost > effort.frames + effort.runs {
            return None;
        }
        let lane = &plan.lanes[self.count % plan.lanes.len()];
        let is_first = self.count < plan.lanes.len();
        self.count += 1;
        let mut input =
            if is_first { Input::idle(plan.frame_bytes, 1) } else { lead(parent, mutator) };
        let frame = input.frame_mut(input.stretches() - 1);
        let was_put = frame[lane.offset] == PUT;
        if mutator.values.one_in(2) {
            mutator.quieten(frame);
        }
        frame[lane.offset] = PUT;
        if !was_put || mutator.values.one_in(2) {
            mutator.values.invent(lane, &mut frame[lane.value()]);
        }
        // A loop may be the check of a header, or a long way round to that.
        let most_per_site = if !is_first && mutator.values.one_in(3) { 2 } else { 64 };
        let has_bytes = lane.leaves.iter().any(|leaf| leaf.bytes == 1 && leaf.count > 2);
        let mut words = if has_bytes { plan.words.to_vec() } else { Vec::new() };
        mutator.values.rng.shuffle(&mut words);
        words.truncate(MAX_WORDS);
        let slack = if is_first { 0 } else { mutator.values.rng.usize(..4) };
        Some(Study { input, lane, words, slack, most_per_site })
    }

    pub fn charge(&mut self, cost: u64) {
        self.cost += cost;
    }
}

/// The start of `parent`, with a last stretch that is either its own last frame or one more.
fn lead(parent: &Input, mutator: &mut Mutator) -> Input {
    let mut input = parent.clone();
    input.truncate(MAX_LEAD);
    let mut last = input.split(input.frames() - 1);
    if mutator.values.one_in(2) {
        input.insert(last, last);
        last += 1;
    }
    // The code that compares the value may get it only in a later frame.
    input.repeats[last] = mutator.values.rng.usize(1..=3);
    input
}

impl Study {
    /// Solves the lane's integers, and returns the cost. `explore` runs an input, and its error ends
    /// the search.
    pub fn run<E>(
        self,
        feedback: &Feedback,
        mut explore: impl FnMut(&Input) -> Result<(), E>,
    ) -> Result<u64, E> {
        let Self { mut input, lane, words, slack, most_per_site } = self;
        let mut free = vec![0; lane.size];
        for leaf in lane.leaves.iter().filter(|it| matches!(it.kind, Kind::Signed | Kind::Unsigned))
        {
            free[leaf.offset..leaf.nth(leaf.count).offset].fill(u8::MAX);
        }
        let (frames, mut cost) = (input.frames(), 0);
        let (stretch, first_frame) = input.locate(frames - 1);
        let ended =
            solve(input.frame(stretch)[lane.value()].to_vec(), free, (&words, slack), |value| {
                input.frame_mut(stretch)[lane.value()].copy_from_slice(value);
                let (result, trace) =
                    feedback.trace(first_frame, most_per_site, || explore(&input));
                result.map_err(Some)?;
                cost += frames as u64 + 1;
                if cost < MAX_COST { Ok(trace) } else { Err(None) }
            });
        ended.err().flatten().map_or(Ok(cost), Err)
    }
}
