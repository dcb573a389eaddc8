//! A summary as JUnit XML.

use std::time::Duration;

use quick_junit::{
    NonSuccessKind, Property, Report, SerializeError, TestCase, TestCaseStatus, TestSuite,
};

use crate::summary::{
    Command, Conclusion, Condition, Fate, Provenance, Search, Summary, TestEntry,
};

const NAME: &str = "hyperstep";

pub fn render(summary: &Summary) -> Result<String, SerializeError> {
    let mut suite = TestSuite::new(match &summary.subject {
        Some(subject) => text(&subject.platform.describe(&subject.place)),
        None if summary.command == Some(Command::Prove) => format!("{NAME} prove"),
        None => NAME.to_owned(),
    });
    let properties = properties(summary).into_iter();
    suite.add_properties(properties.map(|(name, value)| Property::new(text(&name), text(&value))));
    suite.add_test_cases(summary.tests.iter().filter_map(test_case));
    suite.add_test_cases(summary.searches.iter().map(search_case));
    let conditions = summary.proofs.iter().flat_map(|proof| &proof.conditions);
    suite.add_test_cases(conditions.map(condition_case));
    suite.add_test_cases(run_case(summary, suite.failures > 0));
    suite.set_system_out(text(&summary.output.join("\n")));
    suite.time = summary.seconds.map(Duration::from_secs_f64);

    let mut report = Report::new(NAME);
    report.time = suite.time;
    report.add_test_suite(suite).to_string()
}

/// Escapes the characters that XML cannot hold. Left to itself, `quick-junit` would drop some of
/// them, along with the text after an ESC, and would let U+FFFE and U+FFFF through.
fn text(raw: &str) -> String {
    let mut text = String::with_capacity(raw.len());
    for c in raw.chars() {
        if (c.is_control() && c != '\n') || matches!(c, '\u{fffe}' | '\u{ffff}') {
            text.extend(c.escape_default());
        } else {
            text.push(c);
        }
    }
    text
}

/// A case whose time is unknown takes none, since some readers need a time on every case.
fn case(class: &str, name: &str, status: TestCaseStatus, seconds: Option<f64>) -> TestCase {
    let mut case = TestCase::new(text(name), status);
    case.set_classname(text(class)).set_time(Duration::from_secs_f64(seconds.unwrap_or(0.0)));
    case
}

fn test_case(test: &TestEntry) -> Option<TestCase> {
    let mut status = match test.outcome {
        Fate::Listed => return None,
        Fate::Passed => TestCaseStatus::success(),
        Fate::Ignored => TestCaseStatus::skipped(),
        Fate::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Fate::Lost | Fate::NeverBegan => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    if let Some(reason) = test.headline() {
        let mut lines = vec![reason.clone()];
        lines.extend(test.violations.iter().map(|what| format!("VIOLATION {what}")));
        lines.extend(test.seed.iter().map(|seed| format!("reproduce with PROPTEST_SEED={seed}")));
        status.set_message(text(&reason)).set_description(text(&lines.join("\n")));
    }
    let (suite, name) = test.name.rsplit_once("::").unwrap_or((NAME, &test.name));
    let mut case = case(suite, name, status, test.seconds);
    let mut output = test.output.join("\n");
    if test.omitted_lines > 0 {
        output += &format!("\n({} more lines are in the console log)", test.omitted_lines);
    }
    if !output.is_empty() {
        case.set_system_out(text(&output));
    }
    Some(case)
}

fn search_case(search: &Search) -> TestCase {
    let mut status = match search.status {
        Conclusion::Passed => TestCaseStatus::success(),
        Conclusion::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        _ => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    status.set_message(text(&search.message));
    let mut output = vec![search.explored.clone()];
    if let Some(finding) = &search.finding {
        let cause = finding.test.headline().unwrap_or_default();
        status.set_description(text(&format!("{cause}\n\n{}", finding.function)));
        output.extend(finding.test.output.iter().cloned());
    }
    let mut case = case("fuzz", &search.title(), status, Some(search.seconds));
    case.set_system_out(text(&output.join("\n")));
    case
}

fn condition_case(condition: &Condition) -> TestCase {
    let Condition { group, title, outcome, explanation, seconds } = condition;
    let mut status = TestCaseStatus::success();
    if let Some(word) = outcome.fault() {
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_type(word).set_message(text(explanation.first().unwrap_or(title)));
        status.set_description(text(&explanation.join("\n")));
    }
    case(group, title, status, Some(*seconds))
}

/// An extra test case for a run that did not pass, unless a failed case already accounts for that.
/// Tools that read JUnit count only cases, and would otherwise show a pass.
fn run_case(summary: &Summary, has_failure: bool) -> Option<TestCase> {
    let (kind, message) = match summary.status {
        Conclusion::Passed => return None,
        Conclusion::Failed if has_failure => return None,
        Conclusion::Failed => (NonSuccessKind::Failure, &*summary.message),
        Conclusion::Untrusted | Conclusion::Refused => (NonSuccessKind::Error, &*summary.message),
        Conclusion::Listed if summary.command == Some(Command::Prove) => {
            (NonSuccessKind::Error, &*summary.message)
        }
        Conclusion::Listed => (NonSuccessKind::Error, "the tests were listed, and none ran"),
    };
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(text(message)).set_description(text(&summary.output.join("\n")));
    Some(case(NAME, "(run)", status, None))
}

/// The fields of the subject, of each ELF and of each thread, under their names in JSON.
fn properties(summary: &Summary) -> Vec<(String, String)> {
    let mut all = vec![
        (NAME.to_owned(), summary.hyperstep.clone()),
        ("verdict".to_owned(), summary.message.clone()),
    ];
    all.extend(summary.caveats.iter().map(|it| ("caveat".to_owned(), it.message().to_owned())));
    all.extend(fields("", &summary.subject));
    all.extend(provenance(&summary.provenance));
    all.extend(summary.parts.iter().map(|it| (format!("part.{}", it.file), it.title.clone())));
    for program in summary.subject.iter().flat_map(|subject| &subject.programs) {
        all.extend(fields(&format!("program.{}.", program.domain), program));
    }
    for thread in &summary.threads {
        all.extend(fields(&format!("thread.{}.", thread.name), thread));
    }
    all
}

fn provenance(Provenance { date, git, sources }: &Provenance) -> Vec<(String, String)> {
    let mut all = vec![("date".to_owned(), date.clone())];
    all.extend(fields("git.", git));
    all.extend(sources.tools.iter().map(|(name, it)| (format!("tool.{name}"), it.clone())));
    all.extend(sources.inputs.iter().map(|it| (format!("input.{}", it.file), it.sha256.clone())));
    all.extend(sources.crates.iter().map(|it| (format!("crate.{}", it.name), it.version.clone())));
    all
}

fn fields(prefix: &str, of: &impl serde::Serialize) -> Vec<(String, String)> {
    let value = serde_json::to_value(of).expect("a summary has no maps");
    let fields = value.as_object().into_iter().flatten();
    let known = fields.filter(|(name, value)| {
        !["name", "domain", "programs", "all_tests"].contains(&name.as_str()) && !value.is_null()
    });
    Vec::from_iter(known.map(|(name, value)| {
        (format!("{prefix}{name}"), value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    }))
}
