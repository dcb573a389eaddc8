//! HAMR's threads as a field to search.

use fastrand::Rng;
use hyperstep_protocol::fuzz::{Clause, Line};

use crate::discards::Discards;
use crate::execute::{End, Executor};
use crate::input::Input;
use crate::mutate::{MAX_FRAMES, Mutator};
use crate::plan::Plan;
use crate::search::{self, Field, Search, Trial, Until, tell};
use crate::shrink::Shrinker;
use crate::study::Studies;

struct Threads {
    plan: &'static Plan,
    executor: Executor,
    mutator: Mutator,
    discards: Discards,
    studies: Studies,
}

/// Searches for as long as the run parameters say. A finding fails the running test.
pub fn run(plan: &'static Plan) {
    search::run(|seed| Threads {
        plan,
        executor: Executor::new(plan),
        mutator: Mutator::new(plan, seed),
        discards: Discards::default(),
        studies: Studies::default(),
    });
}

impl Field for Threads {
    type Input = Input;

    fn rng(&mut self) -> &mut Rng {
        &mut self.mutator.values.rng
    }

    fn set_deadline(&mut self, milliseconds: u64) {
        self.executor.deadline = milliseconds;
    }

    fn idle_inputs(&self) -> [Input; 2] {
        [1, MAX_FRAMES / 8].map(|frames| Input::idle(self.plan.frame_bytes, frames))
    }

    fn run(&mut self, input: &Input, is_studied: bool) -> Trial {
        let outcome = match is_studied {
            true => self.executor.run_logged(input, &mut self.mutator.pairs),
            false => self.executor.run(input),
        };
        self.discards.see(&outcome);
        let is_finding = matches!(outcome.end, End::Found(_));
        if is_studied && !is_finding {
            self.mutator.values.learn_from_ports();
        }
        let is_discarded = matches!(outcome.end, End::Discarded(_));
        Trial {
            frames: outcome.frames,
            novel_frames: outcome.novel_frames,
            is_finding,
            is_discarded,
        }
    }

    fn study(search: &mut Search<Self>, parent: &Input) -> Until<(), Self> {
        let Self { plan, executor, mutator, studies, .. } = &mut search.field;
        let Some(study) = studies.next(plan, mutator, parent, search.effort) else { return Ok(()) };
        let cost = study.run(executor.feedback, |input| search.explore(input))?;
        search.field.studies.charge(cost);
        Ok(())
    }

    fn mutate(&mut self, input: &mut Input, corpus: &[Input]) {
        let other = self.mutator.values.among(corpus).expect("it has its seeds");
        self.mutator.mutate(input, other);
    }

    fn draw(&mut self, input: &mut Input) {
        self.mutator.draw(input);
    }

    fn sum_up(&self) {
        self.discards.print(self.plan.system);
        for (lane, fate) in self.executor.fates.iter().enumerate().filter(|(_, f)| !f.is_met()) {
            tell(Line::Unmet(
                lane,
                fate.obstacle.map(|it| Clause { name: it.name, place: it.place }),
            ));
        }
    }

    fn shrink(&mut self, found: Input, corpus: &[Input]) -> Input {
        Shrinker::new(self.plan, &mut self.executor, found).shrink(&mut self.mutator, corpus)
    }

    fn show(&mut self, found: &Input) -> Option<(usize, usize)> {
        self.executor.is_printing = true;
        let outcome = self.executor.run(found);
        let End::Found(slot) = outcome.end else { return None };
        Some((outcome.frames, slot))
    }
}
