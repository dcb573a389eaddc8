//! What the controller knows of the run. It outlasts a restart.

use core::fmt::Arguments;

use hyperstep_board::Unit;
use hyperstep_observers::table::Clause;
use hyperstep_observers::{Expect, Name, Reporter, Violation};
use hyperstep_protocol::{self as protocol, Data, Seed, TestLine};
use hyperstep_scheduler::TestStatus;

use crate::figures::Tally;
use crate::gaps::Gaps;
use crate::line::Line;
use crate::record::{Case, Record};

/// How many expectations one test can have.
pub const MAX_EXPECTED: usize = 8;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Stage {
    /// The controller has not started before.
    #[default]
    New,
    /// Threads initialize. A violation fails the run.
    Boot,
    /// No test is running. A violation belongs to nobody.
    Between,
    /// A test's body is running.
    Test,
    /// It is running a case of a property, with this seed.
    Case(Seed),
    /// It is one run of the fuzzer.
    Run,
}

pub struct Expectation {
    pub expect: Expect<Name>,
    pub is_met: bool,
}

#[derive(Default)]
pub struct Ledger {
    pub stage: Stage,
    pub passed: usize,
    pub failed: usize,
    pub init_failed: bool,
    /// By the index of their thread.
    pub tallies: heapless::Vec<Tally, { Unit::MAX }>,
    pub gaps: Gaps,
    /// The scheduler's status at each level of the archive.
    pub saved: [TestStatus; 2],
    pub expectations: heapless::Vec<Expectation, MAX_EXPECTED>,
    /// Why the test fails if it does not act on a property's result.
    pub failed_property: Option<Line>,
    pub test: Record,
    pub case: Case,
    /// The simplest case that has failed so far.
    pub simplest: Case,
}

impl Ledger {
    /// The record of the running case, or else of the running test.
    pub fn record(&mut self) -> &mut Record {
        match self.stage {
            Stage::Case(_) | Stage::Run => &mut self.case.record,
            _ => &mut self.test,
        }
    }

    pub fn fail(&mut self, reason: Arguments<'_>) {
        self.record().fail(Line::new(reason));
    }

    /// Prints a result line, or holds it back with the running case.
    pub fn say(&mut self, line: Line) {
        match self.stage {
            Stage::Case(_) | Stage::Run => self.case.hold(line),
            _ => line.print(),
        }
    }
}

impl Reporter for Ledger {
    fn violation(&mut self, violation: Violation<Name>, what: protocol::Violation<'_>) -> bool {
        if self.stage == Stage::Between {
            return false;
        }
        if let Some(known) = self.expectations.iter_mut().find(|e| e.expect.matches(&violation)) {
            known.is_met = true;
            self.note(format_args!("expected violation: {what}"));
            return false;
        }
        self.init_failed |= self.stage == Stage::Boot;
        self.record().violations.add(violation);
        self.say(Line::of(TestLine::Violation(Line::of(what).as_str())));
        true
    }

    /// It is said at once, even in a case whose other lines are held back.
    fn allowed(&mut self, invariant: &'static Clause, how: Arguments<'_>) {
        if self.gaps.is_first_breach(invariant) {
            let Clause { name, place, .. } = *invariant;
            Line::note(format_args!("allowed: the invariant {name} ({place}) was broken")).print();
            Line::note(format_args!("first at {how}")).print();
            Line::of(Data::Allowed { name, place }).print();
        }
    }

    fn note(&mut self, note: Arguments<'_>) {
        if self.stage != Stage::Between {
            self.say(Line::note(note));
        }
    }

    fn data(&mut self, data: Data<'_>) {
        self.say(Line::of(data));
    }
}
