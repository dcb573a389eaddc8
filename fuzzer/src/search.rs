//! The main loop, and what it tells the driver.

use alloc::vec::Vec;

use hyperstep_board::parameters::Key;
use hyperstep_board::unit;
use hyperstep_controller::drive::{self, tell};
use hyperstep_protocol::fuzz::{Clause, Effort, Line};

use crate::discards::Discards;
use crate::execute::{End, Executor, Outcome};
use crate::input::Input;
use crate::mutate::{MAX_FRAMES, Mutator};
use crate::plan::Plan;
use crate::shrink::Shrinker;

/// How much of the controller's heap the corpus may take.
const CORPUS_BYTES: usize = 3 << 20;
/// How many frames are spent on mutations of one corpus entry before another is chosen.
const TURN_FRAMES: u64 = 256;
const REPORT_MILLISECONDS: u64 = 250;
/// The time limit on shrinking. Only slow threads reach it. Unlike the limits on slots and hangs,
/// it makes the result depend on the machine.
const SHRINKING_MILLISECONDS: u64 = 60_000;

struct Search {
    executor: Executor,
    mutator: Mutator,
    /// The inputs that reached something new, oldest first.
    corpus: Vec<Input>,
    corpus_bytes: usize,
    runs: u64,
    discards: Discards,
    longest: usize,
    /// When the search began, in milliseconds on the controller's clock.
    started: u64,
    reported: u64,
}

/// Why the search is over.
enum Stop {
    Time,
    Found(Input),
}

/// Searches for as long as the run parameters say. A finding fails the running test.
pub fn run(plan: &'static Plan) {
    if drive::has_failed_at_boot() {
        return;
    }
    let parameters = unit::parameters();
    let number = |key| parameters.number(key).expect("the driver sets it for a search");
    let mut search = Search {
        executor: Executor::new(plan),
        mutator: Mutator::new(plan, number(Key::SearchSeed)),
        corpus: Vec::new(),
        corpus_bytes: 0,
        runs: 0,
        discards: Discards::default(),
        longest: 0,
        started: drive::milliseconds(),
        reported: 0,
    };
    search.executor.deadline = search.started + 1000 * number(Key::SearchSeconds);
    let Err(stop) = match parameters.has(Key::SearchBlindly) {
        true => search.blindly(plan),
        false => search.guided(plan),
    };
    search.report();
    match stop {
        Stop::Time => search.sum_up(plan),
        Stop::Found(input) => search.present(plan, input),
    }
}

type Until<T> = Result<T, Stop>;

impl Search {
    fn blindly(&mut self, plan: &Plan) -> Until<core::convert::Infallible> {
        let mut input = Input::idle(plan.frame_bytes, 1);
        self.corpus.push(input.clone());
        loop {
            self.mutator.draw(&mut input);
            self.attempt(&input)?;
        }
    }

    fn guided(&mut self, plan: &Plan) -> Until<core::convert::Infallible> {
        let mut child = Input::idle(plan.frame_bytes, 1);
        self.corpus.push(child.clone());
        // First see what the system does when nothing is driven.
        self.explore(&Input::idle(plan.frame_bytes, MAX_FRAMES / 8))?;
        loop {
            let parent = self.choose().clone();
            let outcome = self.executor.run_logged(&parent, &mut self.mutator.pairs);
            self.settle(&parent, outcome)?;
            self.mutator.values.learn_from_ports();
            let (last_frame, fewest) = (self.executor.frames + TURN_FRAMES, self.runs + 8);
            while self.executor.frames < last_frame || self.runs < fewest {
                let other = self.mutator.values.among(&self.corpus).expect("it has its seeds");
                child.copy(&parent);
                self.mutator.mutate(&mut child, other);
                self.explore(&child)?;
            }
        }
    }

    /// Picks the corpus entry to mutate next. It favours new entries, which have got furthest, and
    /// short ones, which are cheaper to run.
    fn choose(&mut self) -> &Input {
        let (rng, count) = (&mut self.mutator.values.rng, self.corpus.len());
        let start = if rng.bool() { 0 } else { count.saturating_sub(4 << rng.usize(..5)) };
        let [one, other] = [(); 2].map(|()| &self.corpus[rng.usize(start..count)]);
        if other.frames() < one.frames() && rng.bool() { other } else { one }
    }

    /// Runs an input, and keeps as much of it as reached something new.
    fn explore(&mut self, input: &Input) -> Until<()> {
        let frames @ 1.. = self.attempt(input)? else { return Ok(()) };
        let mut kept = input.clone();
        kept.truncate(frames);
        self.corpus_bytes += kept.weight();
        // Clone again to shed the capacity that truncating left, which `weight` does not count.
        self.corpus.push(kept.clone());
        while self.corpus_bytes > CORPUS_BYTES {
            let index = self.mutator.values.rng.usize(1..self.corpus.len());
            self.corpus_bytes -= self.corpus.remove(index).weight();
        }
        Ok(())
    }

    /// Runs an input, and returns the number of frames up to the last that brought news, or 0.
    fn attempt(&mut self, input: &Input) -> Until<usize> {
        let outcome = self.executor.run(input);
        self.settle(input, outcome)
    }

    fn settle(&mut self, input: &Input, outcome: Outcome) -> Until<usize> {
        self.runs += 1;
        self.discards.see(&outcome);
        self.longest = self.longest.max(outcome.frames);
        if let End::Found(_) = outcome.end {
            let mut found = input.clone();
            found.truncate(outcome.frames);
            return Err(Stop::Found(found));
        }
        match drive::milliseconds() {
            now if now >= self.executor.deadline => return Err(Stop::Time),
            now if now >= self.started + self.reported + REPORT_MILLISECONDS => self.report(),
            _ => {}
        }
        Ok(outcome.novel_frames)
    }

    fn report(&mut self) {
        self.reported = drive::milliseconds() - self.started;
        tell(Line::Progress(Effort {
            milliseconds: self.reported,
            runs: self.runs,
            frames: self.executor.frames,
            longest: self.longest as u64,
            discarded: self.discards.total(),
            kept: self.corpus.len() as u64 - 1,
        }));
    }

    fn sum_up(&self, plan: &Plan) {
        drive::end(false);
        self.discards.print(plan.system);
        for (lane, fate) in self.executor.fates.iter().enumerate().filter(|(_, f)| !f.is_met()) {
            tell(Line::Unmet(
                lane,
                fate.obstacle.map(|it| Clause { name: it.name, place: it.place }),
            ));
        }
        tell(Line::End);
    }

    fn present(&mut self, plan: &'static Plan, found: Input) {
        tell(Line::Shrinking(found.frames()));
        self.executor.deadline = drive::milliseconds() + SHRINKING_MILLISECONDS;
        let shrinker = Shrinker::new(plan, &mut self.executor, found);
        let simplest = shrinker.shrink(&mut self.mutator, &self.corpus);
        (self.executor.deadline, self.executor.is_printing) = (u64::MAX, true);
        let outcome = self.executor.run(&simplest);
        drive::end(true);
        match outcome.end {
            End::Found(slot) => tell(Line::Found { frames: outcome.frames, slot }),
            _ => {
                panic!("a failure did not repeat after a reset, so the system is not deterministic")
            }
        }
    }
}
