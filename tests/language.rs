//! What each construct of a model means, as the generated observers see it.
//!
//! The cases are in `projects/language/tests.rs`. Each step there prints what it must break.

mod expressions;
mod forms;

use regex::Regex;

use crate::support::{Fixture, Outcome, Project, emulated_target};

struct Runs {
    host: Outcome,
    emulated: Outcome,
    other_root: Outcome,
    no_tests: Outcome,
}

static RUNS: Fixture<Runs> = Fixture::new(|| {
    let project = Project::fixture("language");
    expressions::fill_in(&project);
    let (host, emulated) = (project.test("host", &[]), project.test(emulated_target(), &[]));
    project.write("{empty}.rs", "");
    let no_tests = project.test("host", &["--tests", "{empty}.rs"]);
    expressions::take_out(&project);
    let other_root = project.test("host", &["--system", "Strict", "roots::"]);
    Runs { host, emulated, other_root, no_tests }
});

/// Asserts that every test of a suite passes, and that each step breaks what it says and no more.
#[track_caller]
fn check(suite: &str) {
    let run = &RUNS.host;
    let step = Regex::new(r"^INFO  line (\d+) breaks \[(.*)\]$").unwrap();
    let finding = Regex::new(
        r"^VIOLATION (\w+)|^INFO  clause (?:modifies, which leaves out )?(\w+) \(.*?\) (?:does not hold|is undefined: (.*))",
    )
    .unwrap();
    let (mut steps, mut wrong) = (0, Vec::new());
    let results = run.results();
    let tests = results.iter().filter_map(|line| line.strip_prefix("LIST  "));
    for test in tests.filter(|test| test.starts_with(&format!("{suite}::"))) {
        let (lines, mut broken) = (run.lines_of(test), Vec::new());
        assert!(lines.contains(&format!("PASS  {test}")), "{test}: {lines:#?}");
        for line in &lines {
            if let Some(found) = finding.captures(line) {
                broken.extend(found.iter().skip(1).flatten().map(|word| word.as_str()));
            } else if let Some(step) = step.captures(line) {
                let (found, wanted) = (std::mem::take(&mut broken).join(" "), &step[2]);
                if found != wanted {
                    wrong.push(format!("tests.rs:{}: [{found}], not [{wanted}]", &step[1]));
                }
                steps += 1;
            }
        }
    }
    assert!(steps > 0, "{suite} took no step in {run}");
    assert!(wrong.is_empty(), "{wrong:#?}");
}

macro_rules! suites {
    ($($suite:ident)*) => {$(
        #[test]
        fn $suite() {
            check(stringify!($suite));
        }
    )*};
}

suites!(expressions base_types integration invariants compute sporadic stand_ins compositions keywords);

#[test]
fn the_emulated_target_says_the_same() {
    assert_eq!((RUNS.host.status, RUNS.emulated.status), (Some(0), Some(0)), "{}", RUNS.emulated);
    assert_eq!(RUNS.emulated.results(), RUNS.host.results());
}

#[test]
fn each_unchecked_clause_is_named() {
    let note = Regex::new(r"^INFO  clause (.*?) \(.*?\) (?:of .* )?is unchecked:? (.*)").unwrap();
    let results = RUNS.host.results();
    let notes = results.iter().filter_map(|line| note.captures(line));
    let notes: Vec<_> = notes.map(|found| format!("{}: {}", &found[1], &found[2])).collect();
    assert_eq!(
        notes,
        [
            "unchecked0: vague has no executable form",
            "unchecked1: lawful has no executable form",
            "obeyed: its thread is a stand-in",
            "kept: until its C thread exposes its state",
            "modifies, which leaves out secret: until its C thread exposes its state",
        ]
    );
}

#[test]
fn each_root_has_its_own_contracts() {
    assert_eq!(RUNS.host.lines_of("roots::ten"), ["PASS  roots::ten"]);
    let (run, lines) = (&RUNS.other_root, RUNS.other_root.lines_of("roots::ten"));
    assert_eq!(run.status, Some(1), "{run}");
    assert!(lines.iter().any(|line| line.starts_with("INFO  clause tiny ")), "{run}");
}

#[test]
fn initialize() {
    let broken = |run: &Outcome| {
        let lines = run.results().into_iter().filter(|line| line.ends_with("does not hold"));
        lines.filter(|line| line.contains(" fresh ") || line.contains(" primed ")).collect()
    };
    let [none, one]: [Vec<_>; 2] = [&RUNS.host, &RUNS.other_root].map(broken);
    assert!(none.is_empty(), "{none:?}");
    assert!(matches!(&one[..], [line] if line.contains(" primed ")), "{}", RUNS.other_root);
}

#[test]
fn a_file_with_no_tests_is_named() {
    let run = &RUNS.no_tests;
    assert!(run.status == Some(2) && run.stderr.contains("{empty}.rs has no tests"), "{run}");
    assert!(!run.stderr.contains("__TESTS"), "{run}");
}
