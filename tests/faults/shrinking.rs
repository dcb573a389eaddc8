//! A failing case is shrunk to its edge, and only that case is reported.

use super::*;
use crate::support::SEED;

const EDGE: &str = "INFO  minimal failing input: 701";

fn reproduce() -> String {
    format!("INFO  reproduce with PROPTEST_SEED={SEED}")
}

#[test]
fn a_threads_fault_is_shrunk_to_its_edge() {
    for Runs { plain, .. } in &*RUNS {
        for (test, reason) in [
            ("shrink::rust_panic", rust_panic(701)),
            ("shrink::c_crash", c_null_write()),
            ("shrink::rejected_case", rust_panic(701)),
        ] {
            prints(plain, test, &[EDGE, &reproduce(), &reason, CRASHED]);
        }
    }
}

#[test]
fn a_violation_is_shrunk_and_printed_once() {
    let lines = [
        "VIOLATION CEP_Post rust_worker hp=0 slot=0",
        "INFO  rust_worker pre: *Some(Order { act: Misreport, level: 701 }) }",
        "INFO  rust_worker post: *",
        "INFO  clause counts *",
        EDGE,
        &reproduce(),
        "FAIL  contract violation (1 in this test)",
    ];
    RUNS.iter().for_each(|runs| prints(&runs.plain, "shrink::violation", &lines));
}

#[test]
fn an_assertion_is_shrunk() {
    let message = format!("INFO  701 is too high at {}", short_place("properties.rs", "too high"));
    let lines = [&message, EDGE, &reproduce(), "FAIL  src/system_tests/* the property failed"];
    RUNS.iter().for_each(|runs| prints(&runs.plain, "shrink::assertion", &lines));
}

#[test]
fn a_body_that_dies_reports_its_input_unshrunk() {
    let place = short_place("properties.rs", "the body met");
    let reason = format!("FAIL  the test panicked at {place}: the body met 62672");
    for Runs { plain, .. } in &*RUNS {
        let input = "INFO  failing input, not shrunk: 62672";
        prints(plain, "shrink::dying_body", &[input, &reproduce(), &reason]);
        passes(plain, "shrink::clean");
    }
}

#[test]
fn shrinking_ends_at_the_third_hang() {
    let lines = [
        &overran_note(3),
        "INFO  minimal failing input: 57834",
        &reproduce(),
        "INFO  3 attempts",
        &c_overrun(),
        &format!("INFO  also failed: hstep failed: {OVERRAN}"),
    ];
    RUNS.iter().for_each(|runs| prints(&runs.plain, "shrink::hang", &lines));
}

#[test]
fn shrinking_is_bounded_by_attempts() {
    let lines = [
        "INFO  minimal failing input: *",
        &reproduce(),
        "INFO  1025 attempts",
        &c_null_write(),
        CRASHED,
    ];
    RUNS.iter().for_each(|runs| prints(&runs.plain, "shrink::long_input", &lines));
}
