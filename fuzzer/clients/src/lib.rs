//! `hyperstep fuzz` on a Microkit system: it plays the stand-ins as clients that cannot be trusted.
//!
//! The loop and the corpus are `hyperstep-fuzzer`'s, and a *frame* is one step here. The ELFs have no
//! instrumentation. So values come from boundaries and from the constants in the ELFs, and an input
//! is kept if it brings a new reply or a new state of memory.

#![cfg_attr(not(test), no_std)]
#![forbid(unsafe_code)]

extern crate alloc;

mod execute;
mod input;
mod mutate;
pub mod plan;
mod shrink;
mod values;
mod watch;

use fastrand::Rng;
use hyperstep_fuzzer::search::{self, Field, Trial};

use self::execute::Executor;
use self::input::Input;
use self::mutate::Mutator;
use self::plan::Plan;

struct Domains {
    executor: Executor,
    mutator: Mutator,
}

/// Searches for as long as the run parameters say. A finding fails the running test.
pub fn run(plan: &'static Plan) {
    search::run(|seed| Domains {
        executor: Executor::new(plan),
        mutator: Mutator::new(plan, seed),
    });
}

impl Field for Domains {
    type Input = Input;

    fn rng(&mut self) -> &mut Rng {
        &mut self.mutator.values.rng
    }

    fn set_deadline(&mut self, milliseconds: u64) {
        self.executor.deadline = milliseconds;
    }

    fn idle_inputs(&self) -> [Input; 2] {
        Default::default()
    }

    fn run(&mut self, input: &Input, is_studied: bool) -> Trial {
        let trial = self.executor.run(input);
        if is_studied {
            self.mutator.values.seen.clone_from(&self.executor.watch.seen);
        }
        trial
    }

    fn trim(&mut self, input: &mut Input) -> bool {
        shrink::trim(&mut self.executor, input)
    }

    fn mutate(&mut self, input: &mut Input, corpus: &[Input]) {
        self.mutator.mutate(input, corpus);
    }

    fn draw(&mut self, input: &mut Input) {
        *input = self.mutator.draw();
    }

    /// Every lane is driven, and nothing can stand in its way.
    fn sum_up(&self) {}

    fn shrink(&mut self, found: Input, _: &[Input]) -> Input {
        shrink::simplest(&mut self.executor, found)
    }

    fn show(&mut self, found: &Input) -> Option<(usize, usize)> {
        self.executor.is_printing = true;
        let trial = self.executor.run(found);
        trial.is_finding.then_some((trial.frames, 0))
    }
}
