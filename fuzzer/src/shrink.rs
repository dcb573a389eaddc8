//! Makes a finding short, and its values simple.

use alloc::vec::Vec;

use crate::execute::{End, Executor};
use crate::input::{Input, LEAVE, PUT};
use crate::leaf::{Kind, Leaf, scalars};
use crate::mutate::{MAX_BYTES, Mutator};
use crate::plan::{Lane, Plan};
use crate::search::Candidate;

/// The budget of slots for a stage of shrinking. Slots are counted rather than time, so that a seed
/// gives the same result.
const SLOTS: u64 = if cfg!(target_os = "none") { 10_000 } else { 300_000 };
/// How many hangs shrinking may cause. Each one lasts until the watchdog fires, which is slow.
const MAX_HANGS: usize = 8;

pub struct Shrinker<'a> {
    plan: &'static Plan,
    executor: &'a mut Executor,
    best: Input,
    draft: Input,
    /// The executor's count of frames at which this stage gives up. `last_hang` is the like for
    /// hangs, over all stages.
    last_frame: u64,
    last_hang: usize,
}

impl<'a> Shrinker<'a> {
    pub fn new(plan: &'static Plan, executor: &'a mut Executor, best: Input) -> Self {
        let last_hang = executor.hangs + MAX_HANGS;
        Self { plan, executor, draft: best.clone(), best, last_frame: 0, last_hang }
    }

    pub fn shrink(mut self, mutator: &mut Mutator, corpus: &[Input]) -> Input {
        self.simplify();
        self.spell_out();
        self.shorten(mutator, corpus);
        self.simplify();
        self.best
    }

    fn allow(&mut self, slots: u64) {
        self.last_frame = self.executor.frames + slots / self.plan.system.slots.len() as u64;
    }

    fn is_spent(&self) -> bool {
        self.executor.frames >= self.last_frame
            || self.executor.hangs >= self.last_hang
            || self.executor.is_late()
    }

    /// Keeps a change if the system still fails.
    fn attempt(&mut self, change: impl FnOnce(&mut Input)) -> bool {
        if self.is_spent() {
            return false;
        }
        self.draft.copy(&self.best);
        change(&mut self.draft);
        if self.draft.stretches() == 0 || self.draft == self.best {
            return false;
        }
        let outcome = self.executor.run(&self.draft);
        let has_failed = matches!(outcome.end, End::Found(_));
        if has_failed {
            self.draft.truncate(outcome.frames);
            self.best.copy(&self.draft);
        }
        has_failed
    }

    /// Turns what the producers' own code sent into explicit puts, so that the frames that only
    /// brought a producer to that state can be dropped. It is undone unless the input gets shorter.
    fn spell_out(&mut self) {
        let (before, frames) = (self.best.clone(), self.best.frames());
        if frames == 1 || frames * self.plan.frame_bytes > MAX_BYTES || self.is_spent() {
            return;
        }
        let mut recording = before.clone();
        (0..frames).for_each(|frame| _ = recording.split(frame));
        self.executor.recording = Some(recording);
        self.executor.run(&before);
        let recording = self.executor.recording.take().expect("the executor leaves it there");
        if self.attempt(|input| input.copy(&recording)) {
            self.drop_frames();
        }
        if self.best.frames() >= frames {
            self.best = before;
        }
    }

    /// Mutates inputs in search of a shorter one that fails. A shorter one may need other values,
    /// which dropping frames cannot find.
    fn shorten(&mut self, mutator: &mut Mutator, corpus: &[Input]) {
        self.allow(SLOTS);
        if self.best.frames() > 1 && !self.is_spent() {
            self.executor.run_logged(&self.best, &mut mutator.pairs);
        }
        while self.best.frames() > 1 && !self.is_spent() {
            // Short attempts are cheap, and gain the most.
            let most = 2 << mutator.values.rng.u32(..=self.best.frames().ilog2() + 1);
            let frames = self.best.frames().min(most + 1);
            let other = mutator.values.among(corpus).expect("the corpus has its seeds");
            self.attempt(|input| {
                if mutator.values.one_in(4) {
                    input.copy(other);
                }
                mutator.mutate(input, other);
                input.truncate(frames - 1);
            });
        }
    }

    fn simplify(&mut self) {
        self.allow(8 * SLOTS);
        loop {
            let before = self.best.clone();
            self.drop_frames();
            for lane in self.plan.lanes {
                self.attempt(|input| (0..input.stretches()).for_each(|s| leave(input, s, lane)));
                self.each_stretch(|this, stretch| {
                    this.attempt(|input| leave(input, stretch, lane));
                    this.simplify_value(stretch, lane);
                });
            }
            self.merge();
            if self.best == before {
                return;
            }
        }
    }

    /// Visits each stretch, last first, since a change that is kept may cut the input short.
    fn each_stretch(&mut self, mut visit: impl FnMut(&mut Self, usize)) {
        for stretch in (0..self.best.stretches()).rev() {
            if stretch < self.best.stretches() {
                visit(self, stretch);
            }
        }
    }

    fn drop_frames(&mut self) {
        for size in halves(self.best.stretches() as u128) {
            self.each_stretch(|this, start| {
                let end = start + size as usize;
                if start % size as usize == 0 && end <= this.best.stretches() {
                    this.attempt(|input| input.remove(start..end));
                }
            });
        }
        self.each_stretch(|this, stretch| {
            for step in halves(this.best.repeats[stretch] as u128 - 1).map(|step| step as usize) {
                if this.best.repeats.get(stretch).is_some_and(|&repeats| repeats > step) {
                    this.attempt(|input| input.repeats[stretch] -= step);
                }
            }
        });
    }

    /// Tries to replace two adjacent stretches with one of them, repeated for the frames of both,
    /// so that the generated test has a loop there.
    fn merge(&mut self) {
        self.each_stretch(|this, later| {
            let Some(earlier) = later.checked_sub(1) else { return };
            [(earlier, later), (later, earlier)].into_iter().any(|(kept, dropped)| {
                this.attempt(|input| {
                    input.repeats[kept] += input.repeats[dropped];
                    input.remove(dropped..dropped + 1);
                })
            });
        });
    }

    fn value(&self, stretch: usize, lane: &Lane) -> Option<&[u8]> {
        let frame = (stretch < self.best.stretches()).then(|| self.best.frame(stretch))?;
        (frame[lane.offset] == PUT).then(|| &frame[lane.value()])
    }

    fn set(&mut self, stretch: usize, lane: &Lane, leaves: &[Leaf], number: i128) -> bool {
        self.value(stretch, lane).is_some()
            && self.attempt(|input| {
                let value = &mut input.frame_mut(stretch)[lane.value()];
                leaves.iter().for_each(|leaf| leaf.set(value, number));
            })
    }

    fn simplify_value(&mut self, stretch: usize, lane: &Lane) {
        let nonzero = |this: &Self| -> Vec<Leaf> {
            let value = this.value(stretch, lane);
            scalars(lane.leaves).filter(|leaf| value.is_some_and(|it| leaf.get(it) != 0)).collect()
        };
        for size in halves(nonzero(self).len() as u128) {
            for leaves in nonzero(self).chunks(size as usize) {
                self.set(stretch, lane, leaves, 0);
            }
        }
        // After a bad memory access, values are only zeroed. The least index that faults on this
        // target may lie in mapped memory on the one that confirms the finding.
        if self.executor.has_strayed {
            return;
        }
        for leaf in nonzero(self) {
            let Some(mut number) = self.value(stretch, lane).map(|it| leaf.get(it)) else { return };
            if leaf.kind == Kind::Float {
                self.simplify_float(stretch, lane, leaf, leaf.float(number));
                continue;
            }
            if number < 0 && self.set(stretch, lane, &[leaf], number.abs() - 1) {
                number = number.abs() - 1;
            }
            for step in halves(number.unsigned_abs().saturating_sub(1)) {
                let nearer = number - number.signum() * step as i128;
                if step < number.unsigned_abs() && self.set(stretch, lane, &[leaf], nearer) {
                    number = nearer;
                }
            }
        }
    }

    /// Tries 1, and then the float with ever more decimal places.
    fn simplify_float(&mut self, stretch: usize, lane: &Lane, leaf: Leaf, float: f64) {
        let rounded = [1.0, 10.0, 100.0, 1000.0].map(|scale| (float * scale) as i32 as f64 / scale);
        for simpler in [1.0].into_iter().chain(rounded).map(|simpler| leaf.bits(simpler)) {
            if simpler == leaf.bits(float) || self.set(stretch, lane, &[leaf], simpler) {
                return;
            }
        }
    }
}

fn leave(input: &mut Input, stretch: usize, lane: &Lane) {
    input.frame_mut(stretch)[lane.offset..lane.value().end].fill(LEAVE);
}

/// `whole`, then its half rounded up, and so on down to 1.
fn halves(whole: u128) -> impl Iterator<Item = u128> {
    core::iter::successors((whole > 0).then_some(whole), |&n| (n > 1).then(|| n.div_ceil(2)))
}
