//! Property tests: proptest makes and simplifies the inputs, and each case runs on the system.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Display};
use core::panic::Location;

use hyperstep_board::parameters::Key;
use hyperstep_board::snapshot::Level;
use hyperstep_protocol::{Data, Note, Seed};
use hyperstep_scheduler::FLAG_OVERRUN;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{
    Config, RngAlgorithm, TestCaseError, TestCaseResult, TestRng, TestRunner,
};

use crate::ledger::Stage;
use crate::line::{self, Line};
use crate::session::{self, Session};
use crate::stepping::HALTED;

/// Shrinking is bounded by attempts rather than by time, so that a seed repeats it.
const MAX_SHRINKS: u32 = 1024;
/// Each hang costs a whole watchdog.
const MAX_HANGS: u32 = 3;
const MAX_REJECTS: u32 = 1024;

/// The seed of a run that is given none, or one of all zeros.
const DEFAULT_SEED: Seed = Seed(*b"hamr-microkit-system-test-seed!!");

fn parse_seed(hex: &str) -> Seed {
    let seed: Seed = hex.parse().expect("the driver checks seeds");
    if seed.0 == [0; 32] { DEFAULT_SEED } else { seed }
}

fn print_input(input: &Line, is_shrunk: bool) {
    let words = if is_shrunk { "minimal failing input" } else { "failing input, not shrunk" };
    Line::note(format_args!("{words}: {input}")).print();
    line::print(Data::Input { is_shrunk, text: input.as_str() });
}

fn print_failing_seed(seed: Seed) {
    Line::note(Note::Reproduce(seed)).print();
    line::print(Data::Property { has_passed: false, seed });
}

enum Outcome {
    Passed,
    Rejected,
    /// With proptest's message, if it was the body that failed the case.
    Failed(String),
}

/// Runs `test` on `cases` inputs from the strategy, and says whether it passed on all.
///
/// Each case starts from the state in which this was called, and so does the rest of the test. A
/// case fails by an `Err`, by a violation that it neither expects nor takes, or by a thread's fault.
/// It is then shrunk, and the test fails.
#[track_caller]
pub fn run_property<S: Strategy>(
    cases: u32,
    make_strategy: impl FnOnce() -> S,
    test: impl Fn(S::Value) -> TestCaseResult,
) -> bool {
    let passed = match session::with(|session| session.begin_property(cases)) {
        Ok(seeds) => {
            let strategy = make_strategy();
            let mut search = Search { test: &test, hangs: 0 };
            seeds.into_iter().all(|seed| search.run(&strategy, cases, seed))
        }
        Err(why) => abort(why),
    };
    if !passed {
        let place = Location::caller();
        let reason =
            Line::new(format_args!("{}:{} the property failed", place.file(), place.line()));
        session::with(|session| session.ledger.failed_property = Some(reason));
    }
    passed
}

fn abort(why: impl Display) -> bool {
    session::note(format_args!("aborted: {why}"));
    false
}

struct Search<'a, V> {
    test: &'a dyn Fn(V) -> TestCaseResult,
    hangs: u32,
}

impl<V: fmt::Debug> Search<'_, V> {
    fn run(&mut self, strategy: &impl Strategy<Value = V>, cases: u32, seed: Seed) -> bool {
        let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.0);
        let mut runner = TestRunner::new_with_rng(Config::with_cases(cases), rng);
        let (mut passed, mut rejected) = (0, 0);
        while passed < cases {
            let mut tree = match strategy.new_tree(&mut runner) {
                Ok(tree) => tree,
                Err(why) => return abort(why),
            };
            match self.attempt(tree.current(), seed) {
                Outcome::Passed => {
                    passed += 1;
                    session::with(|session| session.ledger.case.print_lines());
                }
                Outcome::Rejected if rejected == MAX_REJECTS => {
                    return abort("Too many global rejects");
                }
                Outcome::Rejected => rejected += 1,
                Outcome::Failed(message) => {
                    let message = self.shrink(&mut tree, seed).unwrap_or(message);
                    session::with(|session| session.report_simplest(&message, seed));
                    return false;
                }
            }
        }
        session::note(format_args!("{passed} generated cases passed (PROPTEST_SEED={seed})"));
        session::with(|_| line::print(Data::Property { has_passed: true, seed }));
        true
    }

    /// Leaves the simplest failing case in the ledger, and returns its message if it is a new one.
    fn shrink(&mut self, tree: &mut dyn ValueTree<Value = V>, seed: Seed) -> Option<String> {
        let (mut message, mut has_failed) = (None, true);
        for _ in 0..MAX_SHRINKS {
            if self.hangs == MAX_HANGS
                || !(if has_failed { tree.simplify() } else { tree.complicate() })
            {
                break;
            }
            let outcome = self.attempt(tree.current(), seed);
            has_failed = matches!(outcome, Outcome::Failed(_));
            if let Outcome::Failed(simpler) = outcome {
                message = Some(simpler);
            }
        }
        message
    }

    fn attempt(&mut self, input: V, seed: Seed) -> Outcome {
        let text = Line::new(format_args!("{input:?}"));
        session::with(|session| {
            session.ledger.case.begin(text);
            if session.keeps_timeline && session.resets {
                session.ledger.case.record.timeline.clone_from(&session.ledger.test.timeline);
            }
            session.ledger.stage = Stage::Case(seed);
        });
        let result = (self.test)(input);
        session::with(|session| {
            self.hangs += u32::from(session.status().flags & FLAG_OVERRUN != 0);
            session.end_case(result, seed)
        })
    }
}

impl Session {
    /// Saves the state, and returns the seeds to try.
    fn begin_property(&mut self, cases: u32) -> Result<Vec<Seed>, &'static str> {
        if cases == 0 {
            return Err("a property needs at least one case");
        } else if self.ledger.stage != Stage::Test {
            return Err("a property cannot run inside a case of another");
        } else if self.status().flags & HALTED != 0 {
            return Err("a thread has already failed in this test");
        }
        self.batch.clear();
        self.save(Level::Property);
        let name = self.test.map(|test| test.name);
        let saved = self.parameters.all(Key::SavedSeed).filter_map(|entry| entry.split_once(' '));
        let saved = saved.filter(|&(_, test)| Some(test) == name).map(|(seed, _)| parse_seed(seed));
        let fresh = self.parameters.get(Key::Seed).map_or(DEFAULT_SEED, parse_seed);
        Ok(saved.chain([fresh]).collect())
    }

    fn end_case(&mut self, result: TestCaseResult, seed: Seed) -> Outcome {
        self.collect_log(hyperstep_board::Unit::CONTROLLER);
        // What the system did wrong counts even if the body then rejects the input.
        let outcome = match (result, self.ledger.case.record.is_clean()) {
            (Err(TestCaseError::Fail(why)), _) => Outcome::Failed(why.to_string()),
            (_, false) => Outcome::Failed(String::new()),
            (Err(TestCaseError::Reject(_)), true) => Outcome::Rejected,
            (Ok(()), true) => Outcome::Passed,
        };
        if let Outcome::Failed(_) = outcome {
            self.ledger.simplest.clone_from(&self.ledger.case);
            self.ledger.simplest.unreported = Some(seed);
        }
        self.ledger.stage = Stage::Test;
        if self.resets || self.status().flags & HALTED != 0 {
            self.restore(Level::Property);
        }
        outcome
    }

    fn report_simplest(&mut self, message: &str, seed: Seed) {
        let ledger = &mut *self.ledger;
        ledger.simplest.report_to(&mut ledger.test);
        message.lines().for_each(|line| Line::note(line).print());
        print_input(&ledger.simplest.input, true);
        print_failing_seed(seed);
    }

    /// Reports the property, if any, in which the test's body died.
    pub fn abandon_property(&mut self) {
        let ledger = &mut *self.ledger;
        let mut seed = ledger.simplest.unreported;
        // A death while shrinking may be the panic that the test expects, so it cannot stand in for
        // the case that was being shrunk.
        if seed.is_some() {
            ledger.simplest.report_to(&mut ledger.test);
            let input = &ledger.simplest.input;
            ledger.test.fail(Line::new(format_args!("the property had already failed on {input}")));
        }
        if let Stage::Case(running) = ledger.stage {
            seed = Some(running);
            ledger.stage = Stage::Test;
            ledger.case.report_to(&mut ledger.test);
            print_input(&ledger.case.input, false);
        }
        if let Some(seed) = seed {
            print_failing_seed(seed);
        }
    }
}
