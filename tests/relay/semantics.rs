//! Tests that assert for themselves, and the choice of tests.

use super::{RELAY, run};

#[test]
fn stepping_injection_and_checks_behave_as_the_manual_says() {
    let suites = [
        "stepping::",
        "ports::",
        "state::",
        "batches::",
        "schema::",
        "aliases::",
        "taking::",
        "no_gumbo::",
        "no_sysverif::",
        "after_switches::",
        "bare",
    ];
    run(&RELAY, &[], &suites).ends(0, "OK: 56 of 56 tests passed");
}

#[test]
fn a_listing_has_every_test_in_order_and_runs_none() {
    let listing = run(&RELAY, &[], &["--list", "bare"]).ends(0, "OK: listed 2 tests").results();
    assert_eq!(listing[1], "LIST  stepping::the_schedule_is_the_trees (not selected)");
    let end = [
        "LIST  endless::spin (not selected)",
        "LIST  bare",
        "LIST  bare_with_a_static",
        "DONE  matched=2 passed=0 failed=0 init=ok list=1 run=ID",
    ];
    assert_eq!(listing[listing.len() - end.len()..], end);
    assert!(listing[1..listing.len() - 1].iter().all(|line| line.starts_with("LIST  ")));
}

#[test]
fn exact_matches_whole_names() {
    let names = ["--exact", "bare", "no_gumbo::the_other_layer_still_reports"];
    run(&RELAY, &[], &[&names[..], &["stepping::"]].concat())
        .ends(1, r#"FAILED: the filter "stepping::" matched no test"#);
    let run = run(&RELAY, &[], &names).ends(0, "OK: 2 of 2 tests passed");
    assert_eq!(run.lines_of("bare"), ["PASS  bare"]);
}

#[test]
fn a_filter_that_matches_nothing_fails() {
    let run = run(&RELAY, &[], &["no such test"]).ends(1, "FAILED: the filter matched no test");
    run.says("DONE  matched=0 passed=0 failed=0 init=ok");
}

#[test]
fn a_run_counts_its_dispatches() {
    // Two hyperperiods of four threads, with one rejection if the checks are on.
    let test = ["an_injection_outlasts_a_rejection"];
    run(&RELAY, &[], &test).says("Dispatches 7 run, 7 checked, 1 rejected");
    run(&RELAY, &[("GUMBO_CHECKS", "off")], &test).says("Dispatches 8 run, 0 checked, 0 rejected");
}
