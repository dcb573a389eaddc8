//! What each test printed, and how long it took, for reports.

use std::time::{Duration, Instant};

use hyperstep_verdict::Event;

use crate::timeline::{Step, Timeline};

/// The most text that is kept of each kind in one test, and of one boot.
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
    pub ignored: Vec<String>,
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

#[derive(Default)]
pub struct Output {
    /// Whole result, log and fault lines.
    pub lines: Vec<String>,
    /// The text of each `VIOLATION`.
    pub violations: Vec<String>,
    /// How many more lines are only in the console log.
    pub omitted: usize,
    /// The size of its log lines and that of its other lines, so that a talkative thread cannot
    /// crowd out a violation.
    bytes: [usize; 2],
}

impl Transcript {
    /// Takes in the next line, with the event that it is.
    pub fn see(&mut self, event: &Event, line: &str) {
        match event {
            Event::Data(figure)
                if self.bytes < BOOT_BYTES
                    && let Some(text) = figure.strip_prefix("timeline ")
                    && let Some(test) = self.tests.last_mut() =>
            {
                self.bytes += text.len() + size_of::<Step>();
                test.timeline.see(text);
            }
            Event::List { .. }
            | Event::Done(_)
            | Event::Data(_)
            | Event::Boot(_)
            | Event::Other(_) => {}
            Event::Begin(name) => self.tests.push(TestOutput {
                name: name.clone(),
                time: Duration::ZERO,
                output: Output::default(),
                timeline: Timeline::default(),
                began: Instant::now(),
            }),
            Event::Info(note)
                if self.tests.is_empty()
                    && self.bytes < BOOT_BYTES
                    && let Some(name) = note.strip_prefix("ignored: ") =>
            {
                self.bytes += line.len() + size_of::<String>();
                self.ignored.push(name.to_owned());
            }
            _ => self.keep(event, line),
        }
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
            return;
        }
        *kept += bytes;
        self.bytes += bytes;
        output.lines.push(line.to_owned());
        if let Event::Violation(what) = event {
            output.violations.push(what.clone());
        }
    }
}
