//! The results of the run so far, and the rule by which a test passes.
//!
//! The ledger lies in memory that outlasts the controller's restarts, so nothing in it is on the heap.

use core::cell::Cell;
use core::fmt::Display;

use hyperstep_board::Bytes;
use hyperstep_protocol::{LogLine, MAX_LINE, Note, Seed, TestLine};

use crate::line::{Line, Lossy};
use crate::printer::Printer;
use crate::record::{Case, Evidence, Record};

/// How many expectations one test can have.
pub const MAX_EXPECTED: usize = 8;

/// What is running, which decides where a failure is recorded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// The system initializes. A violation fails the run.
    Boot,
    /// No test is running. A violation is not reported.
    BetweenTests,
    /// A test's body.
    Test,
    /// A case of a property, with this seed.
    Case(Seed),
    /// One run of the fuzzer.
    FuzzRun,
}

struct Expected<E: Evidence> {
    expectation: E::Expectation,
    is_met: bool,
}

pub struct Ledger<E: Evidence> {
    pub printer: Printer,
    /// Whether log lines are kept, and printed only if their test fails.
    pub captures_logs: bool,
    pub stage: Stage,
    passed: usize,
    failed: usize,
    /// Whether a fault or a violation came before the first test.
    pub init_failed: bool,
    expected: heapless::Vec<Expected<E>, MAX_EXPECTED>,
    /// Fails a test whose property has failed, even if its body ignores what `run_property` returned.
    pub failed_property: Option<Line>,
    /// The record of the running test, or of initialization.
    pub test: Record<E>,
    /// The running case.
    pub case: Case<E>,
    /// The simplest case that has failed so far.
    pub simplest: Case<E>,
}

impl<E: Evidence> Ledger<E> {
    pub fn new(printer: Printer, captures_logs: bool) -> Self {
        Self {
            printer,
            captures_logs,
            stage: Stage::Boot,
            passed: 0,
            failed: 0,
            init_failed: false,
            expected: heapless::Vec::new(),
            failed_property: None,
            test: Record::default(),
            case: Case::default(),
            simplest: Case::default(),
        }
    }

    /// How many tests have passed.
    pub fn passed(&self) -> usize {
        self.passed
    }

    /// How many tests have failed.
    pub fn failed(&self) -> usize {
        self.failed
    }

    /// How many tests have their result.
    pub fn finished(&self) -> usize {
        self.passed + self.failed
    }

    /// The record of the running case, or else of the running test.
    #[inline]
    pub fn record(&mut self) -> &mut Record<E> {
        match self.stage {
            Stage::Case(_) | Stage::FuzzRun => &mut self.case.record,
            _ => &mut self.test,
        }
    }

    /// Fails the running case, or else the running test.
    pub fn fail(&mut self, reason: impl Display) {
        let reason = self.printer.line(reason);
        self.record().fail(reason);
    }

    /// Prints one of the protocol's lines, or holds it back with the running case.
    pub fn say(&mut self, line: impl Display) {
        self.print_or_hold(self.printer.line(line));
    }

    /// As [`say`](Self::say), for a note. One that comes between tests is dropped.
    pub fn note(&mut self, text: impl Display) {
        if self.stage != Stage::BetweenTests {
            self.print_or_hold(self.printer.note_line(text));
        }
    }

    fn print_or_hold(&mut self, line: Line) {
        match self.stage {
            Stage::Case(_) | Stage::FuzzRun => self.case.hold(line),
            _ => self.printer.print_line(&line),
        }
    }

    /// Takes what `source` has logged, and the count of further bytes for which it had no room.
    pub fn log(&mut self, source: &str, bytes: &Bytes, dropped: usize) {
        if self.stage == Stage::FuzzRun {
            return;
        }
        for text in bytes.split(|byte| byte.get() == b'\n').filter(|text| !text.is_empty()) {
            let text: heapless::Vec<u8, MAX_LINE> =
                text.iter().take(MAX_LINE).map(Cell::get).collect();
            self.log_line(source, Lossy(&text));
        }
        if dropped > 0 {
            self.log_line(source, format_args!("({dropped} more bytes were logged)"));
        }
    }

    fn log_line(&mut self, source: &str, text: impl Display) {
        let line = self.printer.line(LogLine { source, text: self.printer.line(text).as_str() });
        if self.captures_logs { self.record().log(line) } else { self.printer.print_line(&line) }
    }

    /// Declares that the test causes a violation. The violation no longer fails the test, and the
    /// test fails if it never occurs.
    pub fn expect(&mut self, expectation: E::Expectation) {
        if let Some(known) = self.expected.iter_mut().find(|it| it.expectation == expectation) {
            // A test that declares it again must cause it again. Every case of a property repeats
            // the call, though, and any one of them may be the case that causes it.
            known.is_met &= self.stage != Stage::Test;
        } else if self.expected.push(Expected { expectation, is_met: false }).is_err() {
            self.fail(format_args!("more than {MAX_EXPECTED} expectations in one test"));
        }
    }

    /// Takes a violation with its wording, and says whether it counts as a failure.
    pub fn violation(&mut self, violation: E::Violation, wording: impl Display) -> bool {
        if self.stage == Stage::BetweenTests {
            return false;
        }
        let mut expected = self.expected.iter_mut();
        if let Some(known) = expected.find(|it| E::meets(&violation, it.expectation)) {
            known.is_met = true;
            self.note(format_args!("expected violation: {wording}"));
            return false;
        }
        self.init_failed |= self.stage == Stage::Boot;
        self.record().violations.add(violation);
        let wording = self.printer.line(wording);
        self.say(TestLine::Violation(wording.as_str()));
        true
    }

    /// Prints a test's `BEGIN`, and forgets the test before it.
    pub fn begin_test(&mut self, name: &str) {
        self.printer.print(TestLine::Begin(name));
        self.test.clear();
        self.expected.clear();
        self.failed_property = None;
    }

    /// Fails a test that cannot begin, since the system did not initialize.
    pub fn fail_unstarted_test(&mut self, name: &str, reason: &Line) {
        self.printer.print(TestLine::Begin(name));
        self.printer.print(TestLine::Fail(reason.as_str()));
        self.failed += 1;
    }

    /// Decides the running test's result, and prints it. Nothing else prints a `PASS`.
    ///
    /// `disabled_layer` names the layer of checks that would report an expected violation, if it is off.
    pub fn end_test(
        &mut self,
        name: &str,
        disabled_layer: impl Fn(E::Expectation) -> Option<&'static str>,
    ) {
        self.stage = Stage::BetweenTests;
        self.add_final_failures(disabled_layer);
        let Self { test, printer, .. } = self;
        let [first, others @ ..] = &test.failures[..] else {
            self.passed += 1;
            return printer.print(TestLine::Pass(name));
        };
        self.failed += 1;
        test.print_log(printer);
        test.timeline.print(printer);
        printer.print(TestLine::Fail(first.as_str()));
        others.iter().for_each(|reason| printer.note(Note::AlsoFailed(reason.as_str())));
    }

    /// Fails the test for each unmet expectation, for violations that it did not take, and for a
    /// failed property that has left no other reason.
    fn add_final_failures(
        &mut self,
        disabled_layer: impl Fn(E::Expectation) -> Option<&'static str>,
    ) {
        let Self { test, printer, .. } = self;
        for unmet in self.expected.iter().filter(|it| !it.is_met).map(|it| it.expectation) {
            test.fail(match disabled_layer(unmet) {
                None => printer.line(format_args!("expected violation did not occur: {unmet:?}")),
                Some(layer) => printer.line(format_args!(
                    "expected violation {unmet:?} cannot be reported: the {layer} checks are off"
                )),
            });
        }
        if let count @ 1.. = test.violations.count {
            test.fail(printer.line(format_args!("contract violation ({count} in this test)")));
        }
        if let Some(reason) = self.failed_property.take().filter(|_| test.is_clean()) {
            test.fail(reason);
        }
    }
}
