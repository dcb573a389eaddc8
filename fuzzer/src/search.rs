//! The main loop, for any kind of system, and what it tells the driver.

use alloc::vec::Vec;

use fastrand::Rng;
use hyperstep_board::parameters::Key;
use hyperstep_board::unit;
use hyperstep_controller::runtime::harness;
use hyperstep_protocol::Data;
use hyperstep_protocol::fuzz::{Effort, Line};

/// How much of the controller's heap the corpus may take.
const CORPUS_BYTES: usize = 3 << 20;
/// How many frames are spent on mutations of one corpus entry before another is chosen.
const TURN_FRAMES: u64 = 256;
const REPORT_MILLISECONDS: u64 = 250;
/// The time limit on shrinking. Only slow systems reach it. Unlike the limits on steps and hangs,
/// it makes the result depend on the machine.
const SHRINKING_MILLISECONDS: u64 = 60_000;

/// All that one run does.
pub trait Candidate: Clone {
    /// How many frames it plays.
    fn frames(&self) -> usize;

    /// About how much of the heap it takes.
    fn weight(&self) -> usize;

    /// Cuts it down to at most this many frames, which are not 0.
    fn truncate(&mut self, frames: usize);

    /// Makes it a copy of `other`.
    fn copy(&mut self, other: &Self);
}

/// How a run went.
pub struct Trial {
    /// How many frames began.
    pub frames: usize,
    /// The number of frames up to and including the last that brought news, or 0 if none did.
    pub novel_frames: usize,
    /// Whether the system failed.
    pub is_finding: bool,
    /// Whether it was cut short for something that is not the system's fault.
    pub is_discarded: bool,
}

/// A system, with the means to make input for it and to play that.
pub trait Field: Sized {
    /// Its input.
    type Input: Candidate;

    /// The source of all chance.
    fn rng(&mut self) -> &mut Rng;

    /// Has runs cut short at this time, by the controller's clock.
    fn set_deadline(&mut self, milliseconds: u64);

    /// The shortest input that drives nothing, and one that is long enough to show what that does.
    fn idle_inputs(&self) -> [Self::Input; 2];

    /// Plays an input from a reset. `is_studied` says that mutations of it follow.
    fn run(&mut self, input: &Self::Input, is_studied: bool) -> Trial;

    /// Takes from an input what its news does not need, before it is kept. Says whether that has
    /// happened to make it fail.
    fn trim(&mut self, _: &mut Self::Input) -> bool {
        false
    }

    /// May explore some inputs by a method of its own, before mutations of `parent` are tried.
    fn study(_: &mut Search<Self>, _parent: &Self::Input) -> Until<(), Self> {
        Ok(())
    }

    /// Changes an input a little, perhaps with parts of those in the corpus.
    fn mutate(&mut self, input: &mut Self::Input, corpus: &[Self::Input]);

    /// Replaces an input by a plainly random one.
    fn draw(&mut self, input: &mut Self::Input);

    /// Tells the driver what a search that found nothing has left out.
    fn sum_up(&self);

    /// Returns a simpler input that fails too, or this one.
    fn shrink(&mut self, found: Self::Input, corpus: &[Self::Input]) -> Self::Input;

    /// Plays a finding, and tells the driver each thing that it does. Returns its frames and the slot
    /// in which it fails, if it does.
    fn show(&mut self, found: &Self::Input) -> Option<(usize, usize)>;
}

/// Prints a line for the driver.
pub fn tell(line: Line<'_>) {
    harness().print(Data::Fuzz(line));
}

/// A search that is under way.
pub struct Search<F: Field> {
    pub(crate) field: F,
    /// The inputs that reached something new, oldest first.
    corpus: Vec<F::Input>,
    corpus_bytes: usize,
    pub(crate) effort: Effort,
    /// When the search began and when it ends, in milliseconds on the controller's clock.
    started: u64,
    deadline: u64,
}

/// Why the search is over.
pub enum Stop<I> {
    /// Its time is up.
    Time,
    /// This input fails.
    Found(I),
}

/// A result, unless the search is over.
pub type Until<T, F> = Result<T, Stop<<F as Field>::Input>>;

/// Searches for as long as the run parameters say, in the field that `open` makes of their seed. A
/// finding fails the running test.
pub fn run<F: Field>(open: impl FnOnce(u64) -> F) {
    if harness().has_failed_at_boot() {
        return;
    }
    let parameters = unit::parameters();
    let number = |key| parameters.number(key).expect("the driver sets it for a search");
    let (mut field, started) = (open(number(Key::SearchSeed)), harness().milliseconds());
    let deadline = started + 1000 * number(Key::SearchSeconds);
    field.set_deadline(deadline);
    let [shortest, longer] = field.idle_inputs();
    let corpus = [shortest.clone()].into();
    let mut search =
        Search { field, corpus, corpus_bytes: 0, effort: Effort::default(), started, deadline };
    let Err(stop) = match parameters.has(Key::SearchBlindly) {
        true => search.blindly(shortest),
        false => search.guided(longer),
    };
    search.report();
    match stop {
        Stop::Time => {
            harness().end_run(false);
            search.field.sum_up();
            tell(Line::End);
        }
        Stop::Found(input) => search.present(input),
    }
}

impl<F: Field> Search<F> {
    fn blindly(&mut self, mut input: F::Input) -> Until<core::convert::Infallible, F> {
        loop {
            self.field.draw(&mut input);
            self.attempt(&input, false)?;
        }
    }

    fn guided(&mut self, mut child: F::Input) -> Until<core::convert::Infallible, F> {
        // First see what the system does when nothing is driven.
        self.explore(&child)?;
        loop {
            let parent = self.choose().clone();
            F::study(self, &parent)?;
            self.attempt(&parent, true)?;
            let (last_frame, fewest) = (self.effort.frames + TURN_FRAMES, self.effort.runs + 8);
            while self.effort.frames < last_frame || self.effort.runs < fewest {
                child.copy(&parent);
                self.field.mutate(&mut child, &self.corpus);
                self.explore(&child)?;
            }
        }
    }

    /// Picks the corpus entry to mutate next. It favours new entries, which have got furthest, and
    /// short ones, which are cheaper to run.
    fn choose(&mut self) -> &F::Input {
        let (rng, count) = (self.field.rng(), self.corpus.len());
        let start = if rng.bool() { 0 } else { count.saturating_sub(4 << rng.usize(..5)) };
        let [one, other] = [(); 2].map(|()| &self.corpus[rng.usize(start..count)]);
        if other.frames() < one.frames() && rng.bool() { other } else { one }
    }

    /// Runs an input, and keeps as much of it as reached something new.
    pub(crate) fn explore(&mut self, input: &F::Input) -> Until<(), F> {
        let frames @ 1.. = self.attempt(input, false)? else { return Ok(()) };
        let mut kept = input.clone();
        kept.truncate(frames);
        if self.field.trim(&mut kept) {
            return Err(Stop::Found(kept));
        }
        self.corpus_bytes += kept.weight();
        // Clone again to shed the capacity that truncating left, which `weight` does not count.
        self.corpus.push(kept.clone());
        while self.corpus_bytes > CORPUS_BYTES {
            let index = self.field.rng().usize(1..self.corpus.len());
            self.corpus_bytes -= self.corpus.remove(index).weight();
        }
        Ok(())
    }

    /// Runs an input, and returns the number of frames up to the last that brought news, or 0.
    fn attempt(&mut self, input: &F::Input, is_studied: bool) -> Until<usize, F> {
        let (trial, effort) = (self.field.run(input, is_studied), &mut self.effort);
        effort.runs += 1;
        effort.frames += trial.frames as u64;
        effort.discarded += u64::from(trial.is_discarded);
        effort.longest = effort.longest.max(trial.frames as u64);
        if trial.is_finding {
            let mut found = input.clone();
            found.truncate(trial.frames);
            return Err(Stop::Found(found));
        }
        match harness().milliseconds() {
            now if now >= self.deadline => return Err(Stop::Time),
            now if now >= self.started + effort.milliseconds + REPORT_MILLISECONDS => self.report(),
            _ => {}
        }
        Ok(trial.novel_frames)
    }

    fn report(&mut self) {
        self.effort.milliseconds = harness().milliseconds() - self.started;
        self.effort.kept = self.corpus.len() as u64 - 1;
        tell(Line::Progress(self.effort));
    }

    fn present(&mut self, found: F::Input) {
        tell(Line::Shrinking(found.frames()));
        self.field.set_deadline(harness().milliseconds() + SHRINKING_MILLISECONDS);
        let simplest = self.field.shrink(found, &self.corpus);
        self.field.set_deadline(u64::MAX);
        let end = self.field.show(&simplest);
        harness().end_run(true);
        let (frames, slot) = end
            .expect("a failure did not repeat after a reset, so the system is not deterministic");
        tell(Line::Found { frames, slot });
    }
}
