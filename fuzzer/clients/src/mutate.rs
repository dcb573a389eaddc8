//! Makes new steps, and changes inputs.

use alloc::vec::Vec;

use hyperstep_fuzzer::search::Candidate;

use crate::input::{Input, Step};
use crate::plan::{Function, Lane, Plan};
use crate::values::Values;

const MAX_FRAMES: usize = 4096;
const MAX_STEPS: usize = 48;
/// Inputs of more frames than this are slow, so they get only a share of all frames.
const LONG: usize = 64;
/// The kernel's limits on a message.
const MAX_WORDS: usize = 120;
const LABEL_MASK: u64 = (1 << 52) - 1;

pub struct Mutator {
    plan: &'static Plan,
    pub values: Values,
    /// How many frames long inputs may yet take. Each short one earns some.
    credit: isize,
}

impl Mutator {
    pub fn new(plan: &'static Plan, seed: u64) -> Self {
        Self { plan, values: Values::new(plan, seed), credit: 0 }
    }

    /// A plainly random input.
    pub fn draw(&mut self) -> Input {
        let mut input = Input::default();
        (0..self.values.rng.usize(1..=8)).for_each(|_| input.0.extend(self.steps(&[])));
        input
    }

    /// A new step, to follow the `earlier` ones. One that wakes no domain is mostly followed by another.
    fn steps(&mut self, earlier: &[Step]) -> Vec<Step> {
        let mut steps = Vec::new();
        loop {
            // A lane with no values soon has nothing new to offer.
            let [one, other] = [(); 2].map(|()| self.values.rng.usize(..self.plan.lanes.len()));
            let is_plain =
                matches!(self.plan.lanes[one].function, Function::Notify | Function::Interrupt);
            let is_call = self.plan.lanes[other].function == Function::BeginCall;
            let step = steps.push_mut(self.step(if is_plain || is_call { other } else { one }));
            // Two steps often work together only if they name the same thing.
            if let Some(Step { values, .. }) =
                self.values.rng.choice(earlier).filter(|it| it.lane == step.lane)
            {
                let pairs = step.values.iter_mut().zip(values).filter(|_| self.values.one_in(3));
                pairs.for_each(|(value, known)| *value = *known);
                self.fit(step);
            }
            if !self.is_quiet(step) || self.values.one_in(8) {
                return steps;
            }
        }
    }

    fn is_quiet(&self, step: &Step) -> bool {
        matches!(self.plan.lanes[step.lane].function, Function::WriteRegion | Function::Answer)
    }

    fn step(&mut self, lane: usize) -> Step {
        let (Lane { function, peer, .. }, values) = (&self.plan.lanes[lane], &mut self.values);
        let mut step = Step { lane, values: Vec::new(), width: 8, offset: 0, repeats: 1 };
        match function {
            Function::BeginCall | Function::Answer => {
                let words = if values.one_in(8) { values.spread(7) as usize } else { 4 };
                step.values.push(values.label(*peer));
                step.values.extend((0..words).map(|_| values.number(*peer)));
            }
            Function::WriteRegion => {
                step.width = [1, 2, 4, 4, 4, 8][values.rng.usize(..6)];
                let bits = if values.one_in(4) { 20 } else { 3 };
                step.offset = values.spread(bits) as u32 * step.width as u32;
                step.values = match values.one_in(6) {
                    true => alloc::vec![values.number(*peer); 1 + values.spread(9) as usize],
                    false => (0..=values.spread(2)).map(|_| values.number(*peer)).collect(),
                };
            }
            Function::TypeIn => {
                (step.width, step.values) =
                    (1, (0..=values.spread(3)).map(|_| values.key(*peer)).collect());
            }
            _ => {}
        }
        self.fit(&mut step);
        step
    }

    /// Brings a step within what its lane allows.
    fn fit(&self, step: &mut Step) {
        let lane = &self.plan.lanes[step.lane];
        step.values.iter_mut().for_each(|value| *value &= u64::MAX >> (64 - 8 * step.width));
        match lane.function {
            Function::BeginCall | Function::Answer => {
                step.values.truncate(1 + MAX_WORDS);
                step.values[0] &= LABEL_MASK;
            }
            Function::WriteRegion => {
                step.offset %= lane.number;
                step.values.truncate((lane.number - step.offset) as usize / step.width);
            }
            _ => {}
        }
    }

    pub fn mutate(&mut self, input: &mut Input, corpus: &[Input]) {
        if input.0.len() > MAX_STEPS / 2 {
            self.drop_some(&mut input.0);
        }
        for _ in 0..=self.values.spread(2) {
            self.change(&mut input.0, corpus);
        }
        input.0.truncate(MAX_STEPS);
        if input.frames() > LONG && self.credit < 0 {
            input.0.iter_mut().for_each(|step| step.repeats = step.repeats.min(2));
            input.truncate(LONG);
        }
        input.truncate(MAX_FRAMES);
        let frames = input.frames().cast_signed();
        self.credit += if input.frames() > LONG { -frames } else { 1 + frames / 4 };
    }

    fn drop_some(&mut self, steps: &mut Vec<Step>) {
        let start = self.values.rng.usize(..steps.len());
        steps.drain(start..=self.values.rng.usize(start..steps.len()));
    }

    fn change(&mut self, steps: &mut Vec<Step>, corpus: &[Input]) {
        let (kind, count) = (self.values.rng.u32(..24), steps.len());
        let at = self.values.rng.usize(..count.max(1));
        match kind {
            _ if count == 0 || kind < 5 => {
                for _ in 0..=self.values.spread(4) {
                    let new = self.steps(steps);
                    steps.extend(new);
                }
            }
            5 | 6 => {
                let new = self.steps(steps);
                steps.splice(at..at, new);
            }
            7..10 => self.change_value(&mut steps[at]),
            // What one step has set up, a like one may use. A step costs less than a reset, so this
            // tries many, each with the step that follows if it wakes no domain itself.
            10..16 => {
                let at = if self.values.rng.bool() { count - 1 } else { at };
                let end = count.min(at + 1 + usize::from(self.is_quiet(&steps[at])));
                for _ in 0..=self.values.rng.usize(..16) {
                    let mut copy = Step { repeats: 1, ..steps[at].clone() };
                    self.change_value(&mut copy);
                    steps.push(copy);
                    steps.extend_from_within(at + 1..end);
                }
            }
            16 => self.drop_some(steps),
            17 | 19 => {
                let bits = if self.values.one_in(4) { 12 } else { 8 };
                steps[at].repeats = 1 + self.values.spread(bits) as usize;
            }
            18 => steps.extend_from_within(at..),
            // The last steps of an input in the corpus are those that brought its news.
            _ => {
                let Input(other) = &corpus[self.values.rng.usize(..corpus.len())];
                let at = if self.values.rng.bool() { 0 } else { count };
                let start = other.len().saturating_sub(1 + self.values.spread(4) as usize);
                steps.splice(at..at, other[start..].iter().cloned());
            }
        }
    }

    fn change_value(&mut self, step: &mut Step) {
        let (Lane { function, peer, .. }, values) = (&self.plan.lanes[step.lane], &mut self.values);
        // The first values of a message tend to matter most.
        let count = if values.rng.bool() { step.values.len().min(3) } else { step.values.len() };
        let Some(value) = values.rng.choice(&mut step.values[..count]) else { return };
        *value = match function {
            _ if values.one_in(5) => value.wrapping_add_signed(values.rng.i64(-4..=4)),
            Function::TypeIn => values.key(*peer),
            _ => values.number(*peer),
        };
        self.fit(step);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Domain;

    #[test]
    fn every_step_stays_within_what_its_lane_allows() {
        const fn lane(function: Function) -> Lane {
            Lane { function, owner: 0, number: 4096, peer: 0 }
        }
        static PLAN: Plan = Plan {
            lanes: &[
                lane(Function::BeginCall),
                lane(Function::WriteRegion),
                lane(Function::Notify),
            ],
            servers: &[],
            listeners: &[],
            domains: &[Domain { constants: &[u64::MAX], variables: &[] }],
            regions: &[],
        };
        let (mut mutator, mut input) = (Mutator::new(&PLAN, 1), Input::default());
        for _ in 0..3000 {
            let corpus = [mutator.draw()];
            mutator.mutate(&mut input, &corpus);
            assert!(input.frames() <= MAX_FRAMES);
            assert!(input.0.iter().all(|step| match step.lane {
                0 => step.values[0] >> 52 == 0 && step.values.len() <= 121,
                1 => !step.values.is_empty() && step.offset as usize + step.bytes().len() <= 4096,
                _ => step.values.is_empty(),
            }));
        }
    }
}
