//! What went wrong in one test, or in one case of a property.

use core::fmt::Debug;

use heapless::{Deque, Vec};
use hyperstep_protocol::{LogLine, Seed};

use crate::line::Line;
use crate::printer::Printer;
use crate::timeline::{Step, Timeline};

/// How many violations `take` can return.
pub const MAX_RECORDED: usize = 16;
const MAX_FAILURES: usize = 16;
const MAX_LOG_LINES: usize = 100;
const MAX_HELD_LINES: usize = 96;

/// The types in which one kind of system reports what it did. A system with no contracts uses
/// `Infallible` for the first two.
///
/// Their values outlast a restart, so they must not point into the heap.
pub trait Evidence: Clone + 'static {
    /// A contract that was broken.
    type Violation: Copy;
    /// A test's declaration that it causes some violation.
    type Expectation: Copy + PartialEq + Debug;
    /// An entry of the timeline.
    type Step: Step;

    /// Whether `violation` is one that `expectation` declares.
    fn meets(violation: &Self::Violation, expectation: Self::Expectation) -> bool;
}

/// Violations that the test has neither expected nor taken.
#[derive(Clone)]
pub struct Violations<E: Evidence> {
    /// The first few.
    pub kept: Vec<E::Violation, MAX_RECORDED>,
    /// How many there were.
    pub count: u32,
}

impl<E: Evidence> Default for Violations<E> {
    fn default() -> Self {
        Self { kept: Vec::new(), count: 0 }
    }
}

impl<E: Evidence> Violations<E> {
    pub fn add(&mut self, violation: E::Violation) {
        self.count = self.count.saturating_add(1);
        // Past the limit they are only counted.
        let _ = self.kept.push(violation);
    }
}

/// The failures of a test or a case, with the log and the timeline that explain them.
#[derive(Clone)]
pub struct Record<E: Evidence> {
    /// The first few different reasons to fail.
    pub failures: Vec<Line, MAX_FAILURES>,
    pub violations: Violations<E>,
    pub timeline: Timeline<E::Step>,
    /// The last lines that were logged.
    log: Deque<Line, MAX_LOG_LINES>,
    has_lost_log: bool,
}

impl<E: Evidence> Default for Record<E> {
    fn default() -> Self {
        Self {
            failures: Vec::new(),
            violations: Violations::default(),
            timeline: Timeline::default(),
            log: Deque::new(),
            has_lost_log: false,
        }
    }
}

impl<E: Evidence> Record<E> {
    pub fn clear(&mut self) {
        self.failures.clear();
        self.violations = Violations::default();
        self.timeline.clear();
        self.log.clear();
        self.has_lost_log = false;
    }

    /// Whether nothing has gone wrong.
    #[inline]
    pub fn is_clean(&self) -> bool {
        self.failures.is_empty() && self.violations.count == 0
    }

    pub fn fail(&mut self, reason: Line) {
        if !self.failures.contains(&reason) {
            // A full list fails the test already.
            let _ = self.failures.push(reason);
        }
    }

    /// Call this before each step of the system. It says whether that step goes on the timeline.
    pub fn admit_step(&mut self) -> bool {
        self.timeline.admit(!self.is_clean())
    }

    pub fn log(&mut self, line: Line) {
        if self.log.is_full() {
            self.log.pop_front();
            self.has_lost_log = true;
        }
        // There is room now.
        let _ = self.log.push_back(line);
    }

    pub fn print_log(&self, printer: &Printer) {
        if self.has_lost_log {
            let text = printer.line(format_args!("these are the last {MAX_LOG_LINES} lines"));
            printer.print(LogLine { source: "hyperstep", text: text.as_str() });
        }
        self.log.iter().for_each(|line| printer.print_line(line));
    }

    /// Adds all that `other` holds to this record.
    fn absorb(&mut self, other: &Self) {
        if self.is_clean() {
            self.timeline.adopt(&other.timeline);
        }
        other.failures.iter().for_each(|reason| self.fail(reason.clone()));
        let count = self.violations.count.saturating_add(other.violations.count);
        other.violations.kept.iter().for_each(|&violation| self.violations.add(violation));
        self.violations.count = count;
        other.log.iter().for_each(|line| self.log(line.clone()));
        self.has_lost_log |= other.has_lost_log;
    }
}

/// One case of a property, or one run of the fuzzer.
///
/// Its result lines are held back, since most cases that are tried while shrinking are never shown.
#[derive(Clone)]
pub struct Case<E: Evidence> {
    pub input: Line,
    pub record: Record<E>,
    /// Its seed, if it has failed and has yet to be reported.
    pub unreported: Option<Seed>,
    lines: Vec<Line, MAX_HELD_LINES>,
    lost_lines: usize,
}

impl<E: Evidence> Default for Case<E> {
    fn default() -> Self {
        Self {
            input: Line::default(),
            record: Record::default(),
            unreported: None,
            lines: Vec::new(),
            lost_lines: 0,
        }
    }
}

impl<E: Evidence> Case<E> {
    pub fn begin(&mut self, input: Line) {
        self.input = input;
        self.record.clear();
        self.lines.clear();
        self.lost_lines = 0;
    }

    /// Becomes a copy of a case that has just failed with this seed.
    ///
    /// A clone passes through the stack and is large, so this is kept out of the frame that every
    /// case runs below.
    #[inline(never)]
    pub fn copy_failed(&mut self, case: &Self, seed: Seed) {
        self.clone_from(case);
        self.unreported = Some(seed);
    }

    /// Keeps a result line to print later.
    pub fn hold(&mut self, line: Line) {
        self.lost_lines += usize::from(self.lines.push(line).is_err());
    }

    /// Prints its lines, and adds all that went wrong in it to the test's record.
    pub fn report_to(&mut self, test: &mut Record<E>, printer: &Printer) {
        self.print_lines(printer);
        test.absorb(&self.record);
        self.unreported = None;
    }

    pub fn print_lines(&self, printer: &Printer) {
        self.lines.iter().for_each(|line| printer.print_line(line));
        if self.lost_lines > 0 {
            printer.note(format_args!("{} more lines of this case are not shown", self.lost_lines));
        }
    }
}
