//! What went wrong in one test, or in one case of a property.

use heapless::{Deque, Vec};
use hyperstep_observers::{Name, Violation};
use hyperstep_protocol::{LogLine, Seed};

use crate::line::Line;
use crate::timeline::Timeline;

/// How many violations `take` can return.
pub const MAX_RECORDED: usize = 16;
const MAX_FAILURES: usize = 16;
const MAX_LOG_LINES: usize = 100;

/// Violations that nobody has expected or taken.
#[derive(Clone, Default)]
pub struct Violations {
    /// The first few.
    pub kept: Vec<Violation<Name>, MAX_RECORDED>,
    /// How many there were.
    pub count: u32,
}

impl Violations {
    pub(crate) fn add(&mut self, violation: Violation<Name>) {
        self.count = self.count.saturating_add(1);
        // Past the limit they are only counted.
        let _ = self.kept.push(violation);
    }
}

#[derive(Clone, Default)]
pub struct Record {
    /// The first few different reasons to fail.
    pub failures: Vec<Line, MAX_FAILURES>,
    pub violations: Violations,
    pub timeline: Timeline,
    /// The last lines that were logged.
    log: Deque<Line, MAX_LOG_LINES>,
    has_lost_log: bool,
}

impl Record {
    pub fn clear(&mut self) {
        self.failures.clear();
        self.violations = Violations::default();
        self.timeline.clear();
        self.log.clear();
        self.has_lost_log = false;
    }

    pub fn is_clean(&self) -> bool {
        self.failures.is_empty() && self.violations.count == 0
    }

    pub fn fail(&mut self, reason: Line) {
        if !self.failures.contains(&reason) {
            // A full list fails the test already.
            let _ = self.failures.push(reason);
        }
    }

    pub fn log(&mut self, line: Line) {
        if self.log.is_full() {
            self.log.pop_front();
            self.has_lost_log = true;
        }
        // There is room now.
        let _ = self.log.push_back(line);
    }

    pub fn print_log(&self) {
        if self.has_lost_log {
            let text = Line::new(format_args!("these are the last {MAX_LOG_LINES} lines"));
            Line::of(LogLine { source: "hyperstep", text: text.as_str() }).print();
        }
        self.log.iter().for_each(Line::print);
    }

    /// Takes over all that `other` holds.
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

/// One case of a property. Its result lines are held back until it is known to matter.
#[derive(Clone, Default)]
pub struct Case {
    pub input: Line,
    pub record: Record,
    /// Its seed, if it has failed and has yet to be reported.
    pub unreported: Option<Seed>,
    lines: Vec<Line, 96>,
    lost_lines: usize,
}

impl Case {
    pub fn begin(&mut self, input: Line) {
        self.input = input;
        self.record.clear();
        self.lines.clear();
        self.lost_lines = 0;
    }

    pub fn hold(&mut self, line: Line) {
        self.lost_lines += usize::from(self.lines.push(line).is_err());
    }

    /// Prints its lines, and makes all that went wrong in it the test's.
    pub fn report_to(&mut self, test: &mut Record) {
        self.print_lines();
        test.absorb(&self.record);
        self.unreported = None;
    }

    pub fn print_lines(&self) {
        self.lines.iter().for_each(Line::print);
        if self.lost_lines > 0 {
            Line::note(format_args!("{} more lines of this case are not shown", self.lost_lines))
                .print();
        }
    }
}
