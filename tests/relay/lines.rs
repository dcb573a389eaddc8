//! The forms of result lines, to the letter.

use insta::assert_snapshot;

use super::{RELAY, run, transcript};

#[test]
fn failures_violations_and_notes() {
    let run = run(&RELAY, &[], &["_lines::"]).ends(1, "FAILED: 19 of 23 tests failed");
    assert_eq!(run.stdout.lines().map(str::len).max(), Some(254));
    assert_snapshot!(transcript(&run));
}

#[test]
fn layers_that_the_build_turned_off() {
    let off = |variables: &[&str]| {
        let values: Vec<_> = variables.iter().map(|&name| (name, "off")).collect();
        let run = run(&RELAY, &values, &["build_switches"]).ends(1, "FAILED: ");
        format!("# {} off\n{}", variables.join(" and "), transcript(&run))
    };
    let (gumbo, sysverif) = ("GUMBO_CHECKS", "SYSVERIF_CHECKS");
    assert_snapshot!([off(&[gumbo]), off(&[sysverif]), off(&[gumbo, sysverif])].join("\n"));
}

#[test]
fn between_tests_without_a_reset() {
    let run =
        run(&RELAY, &[], &["--no-reset", "no_reset::"]).ends(1, "FAILED: 2 of 7 tests failed");
    assert_snapshot!(transcript(&run));
}
