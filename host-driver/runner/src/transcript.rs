//! What each test printed, and how long it took, for reports.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use hyperstep_protocol::{self as protocol, Data, Note, Violation, may_be_cut};
use hyperstep_verdict::Event;
use serde::{Deserialize, Serialize};

use crate::timeline::{Step, Timeline};

/// The most text that is kept for one test, counted separately for its result lines and its other
/// lines. `BOOT_BYTES` is the limit for a whole boot.
const TEST_BYTES: usize = 64 << 10;
const BOOT_BYTES: usize = 16 << 20;

/// One boot's lines, sorted by test.
#[derive(Default)]
pub struct Transcript {
    /// What came before the first test.
    pub opening: Output,
    /// One for each `BEGIN`, in order.
    pub tests: Vec<TestOutput>,
    /// The tests that were left out for their `#[ignore]`.
    pub ignored: BTreeSet<String>,
    bytes: usize,
}

/// What one test printed.
pub struct TestOutput {
    /// Its name, as `suite::name`.
    pub name: String,
    /// By this machine's clock, from its `BEGIN` to its last line.
    pub time: Duration,
    /// Its lines.
    pub output: Output,
    /// The dispatches before its failure, if the target printed them.
    pub timeline: Timeline,
    began: Instant,
}

/// What one test printed, or what came before the first.
#[derive(Default)]
pub struct Output {
    /// Whole result, log and fault lines.
    pub lines: Vec<String>,
    /// Each violation that the test did not expect.
    pub findings: Vec<Finding>,
    /// The first thread that panicked, crashed or overran.
    pub halted: Option<String>,
    /// The first input on which a property failed, and whether it was shrunk.
    pub input: Option<(String, bool)>,
    /// How many more lines are only in the console log.
    pub omitted: usize,
    /// Whether a violation's line was omitted. Later broken clauses are then dropped, since they
    /// may not belong to the last finding that was kept.
    lacks_finding: bool,
    /// The size of its log lines and that of its other lines, so that a talkative thread cannot
    /// crowd out a violation.
    bytes: [usize; 2],
}

/// One `VIOLATION`, with its reasons.
#[derive(Clone, Serialize, Deserialize)]
pub struct Finding {
    /// The text of its line.
    pub what: String,
    /// The clauses that are false or undefined.
    pub clauses: Vec<BrokenClause>,
}

impl Finding {
    /// What was violated, unless the line was cut.
    pub fn violation(&self) -> Option<Violation<'_>> {
        Violation::parse(&self.what)
    }
}

/// A clause that is false or undefined.
#[derive(Clone, Serialize, Deserialize)]
pub struct BrokenClause {
    /// Its name.
    pub name: String,
    /// Its file and line.
    pub place: String,
    /// What is wrong with it, such as "does not hold".
    pub how: String,
    /// Whether the target's line was too long, so that the fields may lack their ends.
    pub is_cut: bool,
}

impl BrokenClause {
    fn new(clause: protocol::BrokenClause<'_>, is_cut: bool) -> Self {
        let mut how = match clause.undefined {
            "" => "does not hold".to_owned(),
            why => format!("is undefined: {why}"),
        };
        how.extend((!clause.subject.is_empty()).then(|| format!(", for {}", clause.subject)));
        Self { name: clause.name.to_owned(), place: clause.place.to_owned(), how, is_cut }
    }
}

impl Transcript {
    /// Takes in the next line, with the event that it is.
    pub fn see(&mut self, event: &Event, line: &str) {
        match event {
            Event::Data(text) => self.see_data(text),
            Event::List { .. } | Event::Done(_) | Event::Boot(_) | Event::Other(_) => {}
            Event::Begin(name) => self.tests.push(TestOutput {
                name: name.clone(),
                time: Duration::ZERO,
                output: Output::default(),
                timeline: Timeline::default(),
                began: Instant::now(),
            }),
            Event::Info(_)
                if self.tests.is_empty()
                    && self.bytes < BOOT_BYTES
                    && let Some(Note::Ignored(name)) = event.note() =>
            {
                self.bytes += line.len() + size_of::<String>();
                self.ignored.insert(name.to_owned());
            }
            _ => self.keep(event, line),
        }
    }

    fn see_data(&mut self, text: &str) {
        let Some(data) = Data::parse(text).ok().filter(|_| self.bytes < BOOT_BYTES) else { return };
        let (output, timeline) = match self.tests.last_mut() {
            Some(test) => (&mut test.output, Some(&mut test.timeline)),
            None => (&mut self.opening, None),
        };
        match data {
            Data::Timeline(line) if let Some(timeline) = timeline => {
                timeline.see(line, may_be_cut(text))
            }
            Data::Broken(clause)
                if !output.lacks_finding
                    && let Some(finding) = output.findings.last_mut() =>
            {
                finding.clauses.push(BrokenClause::new(clause, may_be_cut(text)));
            }
            Data::Ignored(test) => _ = self.ignored.insert(test.to_owned()),
            Data::Halted(thread) => _ = output.halted.get_or_insert_with(|| thread.to_owned()),
            Data::Input { is_shrunk, text } => {
                _ = output.input.get_or_insert_with(|| (text.to_owned(), is_shrunk))
            }
            _ => return,
        }
        self.bytes += text.len() + size_of::<Step>();
    }

    fn keep(&mut self, event: &Event, line: &str) {
        let output = self.tests.last_mut().map_or(&mut self.opening, |test| {
            test.time = test.began.elapsed();
            &mut test.output
        });
        let bytes = line.len() + size_of::<String>();
        let kept = &mut output.bytes[usize::from(event.is_result())];
        if *kept + bytes > TEST_BYTES || self.bytes + bytes > BOOT_BYTES {
            output.omitted += 1;
            output.lacks_finding |= matches!(event, Event::Violation(_));
            return;
        }
        *kept += bytes;
        self.bytes += bytes;
        output.lines.push(line.to_owned());
        if let Event::Violation(what) = event {
            output.findings.push(Finding { what: what.clone(), clauses: Vec::new() });
        }
    }
}
