//! Makes a finding short and its values simple, and takes the idle steps from an input that is kept.

use hyperstep_fuzzer::search::Candidate;

use crate::execute::Executor;
use crate::input::{Input, Step};

/// The budget of runs. They are counted rather than time, so that a seed gives the same result.
const MAX_RUNS: usize = 3000;
const TRIMMING_RUNS: usize = 16;
/// How many hangs shrinking may cause. Each one lasts until a short watchdog fires.
const MAX_HANGS: usize = 40;

struct Shrinker<'a> {
    executor: &'a mut Executor,
    best: Input,
    /// How many more runs it may make.
    runs: usize,
    /// If it is set, a change need only keep this feature, and one that fails ends the work.
    feature: Option<u64>,
}

/// Drops the steps that the first news of an input's run does not need. What the rest reaches is
/// known from then on. Says whether that fails.
///
/// Each later mutation pays for every step that is kept.
pub fn trim(executor: &mut Executor, input: &mut Input) -> bool {
    let feature = executor.watch.news.first().copied();
    let mut shrinker = Shrinker { executor, best: input.clone(), runs: TRIMMING_RUNS, feature };
    shrinker.attempt(|Input(steps)| drop(steps.drain(..steps.len().saturating_sub(1))));
    shrinker.drop_steps();
    *input = shrinker.best;
    let is_finding = executor.run(input).is_finding;
    executor.watch.keep_news();
    is_finding
}

/// The simplest input that was found to fail as well.
pub fn simplest(executor: &mut Executor, found: Input) -> Input {
    let mut shrinker = Shrinker { executor, best: found, runs: MAX_RUNS, feature: None };
    loop {
        let before = shrinker.best.clone();
        shrinker.drop_steps();
        (0..before.0.len()).rev().for_each(|step| shrinker.simplify(step));
        if shrinker.best == before {
            return before;
        }
    }
}

impl Shrinker<'_> {
    /// Keeps a change if the system still fails.
    fn attempt(&mut self, change: impl FnOnce(&mut Input)) -> bool {
        let mut draft = self.best.clone();
        change(&mut draft);
        let is_spent =
            self.runs == 0 || self.executor.hangs >= MAX_HANGS || self.executor.is_late();
        if is_spent || draft == self.best {
            return false;
        }
        self.runs -= 1;
        let trial = self.executor.run(&draft);
        let has_feature = self.feature.is_some_and(|key| self.executor.watch.news.contains(&key));
        if trial.is_finding && self.feature.is_some() {
            self.runs = 0;
        }
        if trial.is_finding || has_feature {
            draft.truncate(trial.frames);
            self.best = draft;
        }
        trial.is_finding || has_feature
    }

    fn change_step(&mut self, index: usize, change: impl FnOnce(&mut Step)) -> bool {
        self.attempt(|Input(steps)| steps.get_mut(index).map_or((), change))
    }

    /// Drops runs of steps, the longest first.
    fn drop_steps(&mut self) {
        let lengths =
            core::iter::successors(Some(self.best.0.len().div_ceil(2)), |length| Some(length / 2));
        for length in lengths.take_while(|&length| length > 0) {
            let mut start = 0;
            while start + length <= self.best.0.len() {
                if !self.attempt(|Input(steps)| drop(steps.drain(start..start + length))) {
                    start += length;
                }
            }
        }
    }

    /// Brings a number of a step down toward `low`, by halving the distance.
    fn lower(&mut self, index: usize, mut low: u64, mut high: u64, set: impl Fn(&mut Step, u64)) {
        let mut trial = low;
        while low < high {
            if self.change_step(index, |step| set(step, trial)) {
                high = trial;
            } else {
                low = trial + 1;
            }
            // While the two are far apart, it is their lengths that are halved.
            trial = if high / 4 > low {
                low.max(1).isqrt() * high.isqrt()
            } else {
                low + high.saturating_sub(low) / 2
            }
            .max(low);
        }
    }

    fn simplify(&mut self, index: usize) {
        let Some(Step { repeats, values, .. }) = self.best.0.get(index).cloned() else { return };
        self.lower(index, 1, repeats as u64, |step, repeats| step.repeats = repeats as usize);
        self.change_step(index, |step| step.values.iter_mut().skip(2).for_each(|it| *it = 0));
        self.lower(index, 1, values.len() as u64, |step, count| {
            step.values.truncate(count as usize)
        });
        for at in 0..values.len() {
            let value = self.best.0.get(index).and_then(|step| step.values.get(at));
            self.lower(index, 0, value.copied().unwrap_or(0), |step, value| {
                step.values[at] = value
            });
        }
    }
}
