//! What a boot's output says of a failure.

use hyperstep_runner::{Output, Record};
use hyperstep_verdict::Event;

/// What came before the first test, and then what each test printed.
fn outputs(record: &Record) -> impl Iterator<Item = &Output> {
    let tests = record.transcript.tests.iter().map(|test| &test.output);
    [&record.transcript.opening].into_iter().chain(tests)
}

pub fn lines(record: &Record) -> impl Iterator<Item = &String> {
    outputs(record).flat_map(|output| &output.lines)
}

pub fn has_failed_at_boot(record: &Record) -> bool {
    let opening = &record.transcript.opening;
    !opening.findings.is_empty() || opening.halted.is_some()
}

/// A run's first violation, or else why its test failed.
pub fn failure(record: &Record) -> Option<String> {
    lines(record).find_map(|line| match Event::parse(line) {
        Event::Violation(what) | Event::Fail(what) => Some(what),
        _ => None,
    })
}

/// What identifies a failure on any target: its first violation, or else the thread that was
/// halted. How and where a thread faults is left out, since that differs between targets.
pub fn identity(record: &Record) -> Option<String> {
    let mut causes = outputs(record).filter_map(|output| {
        output.findings.first().map(|it| it.what.clone()).or(output.halted.clone())
    });
    causes.next().or_else(|| failure(record))
}
