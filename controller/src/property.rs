//! Property tests: proptest makes and simplifies the inputs, and each case runs on the system.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cell::LazyCell;
use core::fmt::Display;
use core::marker::PhantomData;
use core::panic::Location;

use hyperstep_board::parameters::Key;
use hyperstep_board::snapshot::Level;
use hyperstep_protocol::{Data, Note, Seed};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{
    Config, Reason, RngAlgorithm, TestCaseError, TestCaseResult, TestRng, TestRunner,
};

use crate::ledger::{Ledger, Stage};
use crate::line::{Draft, Line};
use crate::printer::Printer;
use crate::record::Evidence;
use crate::session::{Platform, Session};
use crate::system::{Health, SystemUnderTest};

/// Shrinking is bounded by attempts rather than by time, so that a seed repeats it.
const MAX_SHRINKS: u32 = 1024;
const MAX_REJECTS: u32 = 1024;

/// The seed of a run that is given none, or one of all zeros.
const DEFAULT_SEED: Seed = Seed(*b"hamr-microkit-system-test-seed!!");

/// A strategy with its test, whatever the type of their inputs.
pub trait Property {
    /// Draws a new input.
    fn generate(&mut self, runner: &mut TestRunner) -> Result<(), Reason>;

    /// Moves on from the input to a simpler one if it has failed, or else back toward the last that
    /// did. Says whether there is one.
    fn move_on(&mut self, has_failed: bool) -> bool;

    /// Passes the input's text to `begin`, and then runs the test on the input.
    fn run(&self, begin: &dyn Fn(&Draft)) -> TestCaseResult;
}

/// The [`Property`] of a strategy that is made when its first input is needed.
pub struct Typed<M, S: Strategy, T> {
    strategy: LazyCell<S, M>,
    tree: Option<S::Tree>,
    test: T,
}

impl<M: FnOnce() -> S, S: Strategy, T: Fn(S::Value) -> TestCaseResult> Typed<M, S, T> {
    pub fn new(make_strategy: M, test: T) -> Self {
        Self { strategy: LazyCell::new(make_strategy), tree: None, test }
    }
}

impl<M: FnOnce() -> S, S: Strategy, T: Fn(S::Value) -> TestCaseResult> Property for Typed<M, S, T> {
    fn generate(&mut self, runner: &mut TestRunner) -> Result<(), Reason> {
        // The last input may take much of the heap.
        self.tree = None;
        self.tree = Some(self.strategy.new_tree(runner)?);
        Ok(())
    }

    fn move_on(&mut self, has_failed: bool) -> bool {
        let tree = self.tree.as_mut().expect("an input was drawn");
        if has_failed { tree.simplify() } else { tree.complicate() }
    }

    fn run(&self, begin: &dyn Fn(&Draft)) -> TestCaseResult {
        let input = self.tree.as_ref().expect("an input was drawn").current();
        begin(&Draft::of(format_args!("{input:?}")));
        (self.test)(input)
    }
}

/// Runs a property on `cases` inputs for each seed, and says whether it passed on all. If not, the
/// running test fails at `place`, whatever it does with the answer.
pub fn run<P: Platform>(cases: u32, property: &mut dyn Property, place: &Location<'_>) -> bool {
    let passed = match P::with(|session| begin(session, cases)) {
        Ok(seeds) => {
            let mut search = Search::<P> { property, hangs: 0, platform: PhantomData };
            seeds.into_iter().all(|seed| search.run(cases, seed))
        }
        Err(why) => abort::<P>(why),
    };
    if !passed {
        let (file, line) = (place.file(), place.line());
        P::with(|Session { ledger, .. }| {
            let reason = ledger.printer.line(format_args!("{file}:{line} the property failed"));
            ledger.failed_property = Some(reason);
        });
    }
    passed
}

/// Saves the state, and returns the seeds to try: the test's saved seeds, and then the run's.
fn begin<S: SystemUnderTest>(
    session: &mut Session<S>,
    cases: u32,
) -> Result<Vec<Seed>, &'static str> {
    if cases == 0 {
        return Err("a property needs at least one case");
    } else if session.ledger.stage != Stage::Test {
        return Err("a property cannot run inside a case of another");
    } else if session.system.health() != Health::Running {
        return Err("the system has already had a fault in this test");
    }
    session.system.drain_logs(session.ledger);
    session.system.save(Level::Property)?;
    let (name, parameters) = (session.test.map(|test| test.name), session.options.parameters);
    let saved = parameters.all(Key::SavedSeed).filter_map(|entry| entry.split_once(' '));
    let saved = saved.filter(|&(_, test)| Some(test) == name).map(|(seed, _)| parse_seed(seed));
    let fresh = parameters.get(Key::Seed).map_or(DEFAULT_SEED, parse_seed);
    Ok(saved.chain([fresh]).collect())
}

fn parse_seed(hex: &str) -> Seed {
    let seed: Seed = hex.parse().expect("the driver checks seeds");
    if seed.0 == [0; 32] { DEFAULT_SEED } else { seed }
}

/// Says why a property cannot go on, and returns its result: it has not passed.
fn abort<P: Platform>(why: impl Display) -> bool {
    P::with(|session| session.ledger.note(format_args!("aborted: {why}")));
    false
}

enum Outcome {
    Passed,
    Rejected,
    /// With proptest's message, if it was the body that failed the case.
    Failed(String),
}

/// The search for the simplest input on which one property fails.
struct Search<'a, P> {
    property: &'a mut dyn Property,
    hangs: u32,
    platform: PhantomData<P>,
}

impl<P: Platform> Search<'_, P> {
    /// Says whether all the cases of one seed passed.
    fn run(&mut self, cases: u32, seed: Seed) -> bool {
        let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.0);
        let mut runner = TestRunner::new_with_rng(Config::with_cases(cases), rng);
        let (mut passed, mut rejected) = (0, 0);
        while passed < cases {
            if let Err(why) = self.property.generate(&mut runner) {
                return abort::<P>(why);
            }
            match self.attempt(seed) {
                Outcome::Passed => {
                    passed += 1;
                    P::with(|Session { ledger, .. }| ledger.case.print_lines(&ledger.printer));
                }
                Outcome::Rejected if rejected == MAX_REJECTS => {
                    return abort::<P>("Too many global rejects");
                }
                Outcome::Rejected => rejected += 1,
                Outcome::Failed(message) => {
                    let message = self.shrink(seed).unwrap_or(message);
                    P::with(|session| report_simplest(session.ledger, &message, seed));
                    return false;
                }
            }
        }
        P::with(|Session { ledger, .. }| {
            ledger.note(format_args!("{passed} generated cases passed (PROPTEST_SEED={seed})"));
            ledger.say(Data::Property { has_passed: true, seed });
        });
        true
    }

    /// Leaves the simplest failing case in the ledger, and returns its message if it is a new one.
    fn shrink(&mut self, seed: Seed) -> Option<String> {
        let (mut message, mut has_failed) = (None, true);
        for _ in 0..MAX_SHRINKS {
            if self.hangs == P::System::MAX_HANGS || !self.property.move_on(has_failed) {
                break;
            }
            let outcome = self.attempt(seed);
            has_failed = matches!(outcome, Outcome::Failed(_));
            if let Outcome::Failed(simpler) = outcome {
                message = Some(simpler);
            }
        }
        message
    }

    /// Runs one case.
    fn attempt(&mut self, seed: Seed) -> Outcome {
        let result =
            self.property.run(&|input| P::with(|session| begin_case(session, input, seed)));
        P::with(|session| {
            self.hangs += u32::from(session.system.health() == Health::Hung);
            end_case(session, result, seed)
        })
    }
}

fn begin_case<S: SystemUnderTest>(session: &mut Session<S>, input: &Draft, seed: Seed) {
    let Session { ledger, options, .. } = session;
    ledger.case.begin(ledger.printer.line(input));
    // With resets, each case follows straight on from the test's steps so far.
    if options.keeps_timeline && options.resets {
        ledger.case.record.timeline.copy_from(&ledger.test.timeline);
    }
    ledger.stage = Stage::Case(seed);
}

fn end_case<S: SystemUnderTest>(
    session: &mut Session<S>,
    result: TestCaseResult,
    seed: Seed,
) -> Outcome {
    let Session { system, ledger, .. } = session;
    system.conclude(ledger, matches!(result, Err(TestCaseError::Fail(_))));
    // What the system did wrong counts even if the body then rejects the input.
    let outcome = match (result, ledger.case.record.is_clean()) {
        (Err(TestCaseError::Fail(why)), _) => Outcome::Failed(why.to_string()),
        (_, false) => Outcome::Failed(String::new()),
        (Err(TestCaseError::Reject(_)), true) => Outcome::Rejected,
        (Ok(()), true) => Outcome::Passed,
    };
    if let Outcome::Failed(_) = outcome {
        ledger.simplest.copy_failed(&ledger.case, seed);
    }
    ledger.stage = Stage::Test;
    if session.needs_restore() {
        session.system.restore(Level::Property);
    }
    outcome
}

fn report_simplest<E: Evidence>(ledger: &mut Ledger<E>, message: &str, seed: Seed) {
    let Ledger { simplest, test, printer, .. } = ledger;
    simplest.report_to(test, printer);
    message.lines().for_each(|line| printer.note(line));
    print_input(printer, &simplest.input, true);
    print_failing_seed(printer, seed);
}

/// After a restart, reports the property that was running, if one was.
pub fn report_interrupted<E: Evidence>(ledger: &mut Ledger<E>) {
    let Ledger { simplest, case, test, printer, stage, .. } = ledger;
    let mut seed = simplest.unreported;
    // The restart came while a failed case was being shrunk. Its cause may be the panic that the
    // test expects, which fails nothing, so that case must fail the test itself.
    if seed.is_some() {
        simplest.report_to(test, printer);
        let input = &simplest.input;
        test.fail(printer.line(format_args!("the property had already failed on {input}")));
    }
    if let Stage::Case(running) = *stage {
        seed = Some(running);
        case.report_to(test, printer);
        print_input(printer, &case.input, false);
    }
    if let Some(seed) = seed {
        print_failing_seed(printer, seed);
    }
}

fn print_input(printer: &Printer, input: &Line, is_shrunk: bool) {
    let words = if is_shrunk { "minimal failing input" } else { "failing input, not shrunk" };
    printer.note(format_args!("{words}: {input}"));
    printer.print(Data::Input { is_shrunk, text: input.as_str() });
}

fn print_failing_seed(printer: &Printer, seed: Seed) {
    printer.note(Note::Reproduce(seed));
    printer.print(Data::Property { has_passed: false, seed });
}
