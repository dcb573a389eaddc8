//! Gives each test one entry, however many boots named it.

use std::collections::HashMap;

use hyperstep_runner::timeline::Timeline;
use hyperstep_runner::{Record, TestOutput, Transcript};
use hyperstep_verdict::{Boot, Outcome, Test};

use super::{Fate, TestEntry};

pub fn tests(boots: &[(&Boot, &Transcript)]) -> Vec<TestEntry> {
    let mut entries = HashMap::<&str, TestEntry>::new();
    for (boot, transcript) in boots {
        let outputs = transcript.tests.iter().rev().map(|printed| (&printed.name, printed));
        let outputs: HashMap<_, _> = outputs.collect();
        for test in boot.tests() {
            // Passing on another boot does not undo a failure or a loss.
            let entry = begun(test, outputs.get(&test.name).copied());
            if entries.get(&*test.name).is_none_or(|other| other.outcome < entry.outcome) {
                entries.insert(&test.name, entry);
            }
        }
    }
    for name in boots.iter().flat_map(|(boot, _)| boot.never_begun()) {
        let reason = Some("the test never began");
        entries.entry(name).or_insert_with(|| plain(name, Fate::NeverBegan, reason));
    }
    for name in boots.iter().flat_map(|(_, transcript)| &transcript.ignored) {
        entries.entry(name).or_insert_with(|| plain(name, Fate::Ignored, None));
    }
    let listed = boots.iter().flat_map(|(boot, _)| boot.listed());
    listed.filter_map(|test| entries.remove(test.name)).collect()
}

/// The failure of a boot's only test, with whatever went wrong before that test began.
pub fn failure(name: String, Record { boot, transcript, .. }: &Record) -> TestEntry {
    let test = tests(&[(boot, transcript)]).pop();
    let test = test.unwrap_or_else(|| plain("", Fate::Failed, None));
    let opening = &transcript.opening;
    let findings = [opening.findings.clone(), test.findings].concat();
    TestEntry {
        name,
        outcome: Fate::Failed,
        reason: test.reason.or_else(|| Some(boot.verdict().message())),
        violations: findings.iter().map(|it| it.what.clone()).collect(),
        findings,
        halted: opening.halted.clone().or(test.halted),
        output: [opening.lines.clone(), test.output].concat(),
        ..test
    }
}

fn plain(name: &str, outcome: Fate, reason: Option<&str>) -> TestEntry {
    TestEntry {
        name: name.to_owned(),
        outcome,
        reason: reason.map(str::to_owned),
        seconds: None,
        seed: None,
        violations: Vec::new(),
        output: Vec::new(),
        omitted_lines: 0,
        timeline: Timeline::default(),
        findings: Vec::new(),
        halted: None,
        input: None,
    }
}

fn begun(test: &Test, printed: Option<&TestOutput>) -> TestEntry {
    let mut entry = match &test.outcome {
        Outcome::Passed => plain(&test.name, Fate::Passed, None),
        Outcome::Failed(reason) => plain(&test.name, Fate::Failed, Some(reason)),
        Outcome::Lost => plain(&test.name, Fate::Lost, Some("the test began, and has no result")),
    };
    entry.seed.clone_from(&test.seed);
    if let Some(TestOutput { time, output, timeline, .. }) = printed {
        // A lost test has no known duration, since it ran on past its last line.
        entry.seconds = (entry.outcome != Fate::Lost).then_some(time.as_secs_f64());
        entry.violations = output.findings.iter().map(|it| it.what.clone()).collect();
        entry.findings.clone_from(&output.findings);
        entry.halted.clone_from(&output.halted);
        entry.input.clone_from(&output.input);
        entry.output.clone_from(&output.lines);
        entry.timeline.clone_from(timeline);
        entry.omitted_lines = output.omitted;
    }
    entry
}
