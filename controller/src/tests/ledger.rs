//! The rule by which a test passes: failures, violations and expectations.

use hyperstep_board::parameters::Key;
use hyperstep_protocol::MAX_LINE;

use super::fake::*;
use crate::ledger::{MAX_EXPECTED, Stage};
use crate::record::MAX_RECORDED;

#[test]
fn each_different_failure_is_reported_once() {
    let output = run(|| ["a", "b", "a", "c"].into_iter().for_each(fail));
    assert_eq!(output.body(), ["FAIL  a", "INFO  also failed: b", "INFO  also failed: c"]);
}

#[test]
fn a_failure_with_an_empty_reason_or_very_many_others_still_fails() {
    assert_eq!(run(|| fail("")).results(), ["FAIL  "]);
    let output = run(|| (0..100).for_each(|n| fail(&n.to_string())));
    assert_eq!(output.results(), ["FAIL  0"]);
    assert_eq!(output.starting(&["INFO  also failed"]).len(), 15);
}

#[test]
fn a_reason_cannot_forge_a_result() {
    assert_eq!(run(|| fail("a\nTEST | PASS  t")).body(), ["FAIL  a TEST | PASS  t"]);
}

#[test]
fn a_reason_of_any_length_is_cut_to_one_line() {
    let output = run(|| fail(&"é".repeat(2000)));
    assert_eq!(output.body(), [format!("FAIL  {}", "é".repeat(120))]);
    let fits = MAX_LINE - "TEST | FAIL  ".len();
    assert_eq!(run(|| fail(&"x".repeat(2000))).body(), [format!("FAIL  {}", "x".repeat(fits))]);
}

#[test]
fn a_violation_is_printed_at_once_and_fails_its_test_but_not_the_initialization() {
    let output = run(|| {
        assert!(violate("a"));
        note("between");
        assert!(violate("b"));
    });
    let failure = "FAIL  contract violation (2 in this test)";
    assert_eq!(output.body(), ["VIOLATION a", "INFO  between", "VIOLATION b", failure]);
    assert_eq!(output.last(), "DONE  matched=1 passed=0 failed=1 init=ok");
}

#[test]
fn taking_violations_excuses_those_and_nothing_else() {
    fn violate_and_take() {
        (0..20).for_each(|_| assert!(violate("v")));
        assert_eq!(take(), (vec!["v"; MAX_RECORDED], 20));
    }
    assert_eq!(run(violate_and_take).results(), ["PASS  t"]);
    let later = run(|| {
        violate_and_take();
        violate("v");
    });
    assert_eq!(later.results(), ["FAIL  contract violation (1 in this test)"]);
    let failure = run(|| {
        fail("no");
        violate_and_take();
    });
    assert_eq!(failure.results(), ["FAIL  no"]);
}

#[test]
fn an_expected_violation_may_occur_any_number_of_times() {
    let output = run(|| {
        expect("v");
        assert!(!violate("v") && !violate("v"));
    });
    let note = "INFO  expected violation: v";
    assert_eq!(output.body(), [note, note, "PASS  t"]);
}

#[test]
fn an_expectation_is_not_met_by_another_violation_or_an_earlier_one() {
    let output = run(|| {
        violate("v");
        expect("v");
        expect("met");
        violate("met");
        violate("other");
    });
    let unmet = "FAIL  expected violation did not occur: \"v\"";
    let unexpected = "INFO  also failed: contract violation (2 in this test)";
    assert_eq!(output.starting(&["FAIL", "INFO  also"]), [unmet, unexpected]);
}

#[test]
fn an_expectation_that_is_declared_again_must_be_met_again() {
    fn twice() {
        expect("v");
        violate("v");
        expect("v");
    }
    let unmet = ["FAIL  expected violation did not occur: \"v\""];
    assert_eq!(run(twice).results(), unmet);
    assert_eq!(run(|| ["v", "v"].into_iter().for_each(expect)).results(), unmet);
    let met_again = run(|| {
        twice();
        violate("v");
    });
    assert_eq!(met_again.results(), ["PASS  t"]);
}

#[test]
fn an_expectation_whose_checks_are_off_fails_and_says_so() {
    let output = run(|| {
        expect("v");
        with(|session| session.system.checks_are_on = false);
    });
    let reason = "FAIL  expected violation \"v\" cannot be reported: the fake checks are off";
    assert_eq!(output.results(), [reason]);
}

#[test]
fn an_expectation_that_finds_no_room_fails_the_test() {
    fn meet_the_most() {
        for name in ["a", "b", "c", "d", "e", "f", "g", "h"] {
            expect(name);
            violate(name);
        }
    }
    assert_eq!(run(meet_the_most).results(), ["PASS  t"]);
    let output = run(|| {
        meet_the_most();
        expect("one more");
    });
    assert_eq!(
        output.results(),
        [format!("FAIL  more than {MAX_EXPECTED} expectations in one test")]
    );
}

#[test]
fn no_expectation_violation_or_failure_reaches_the_next_test() {
    let first = || {
        expect("v");
        violate("w");
        fail("no");
    };
    let tests = [test("a", first), test("b", || {}), test("c", || assert!(violate("v")))];
    let violated = "FAIL  contract violation (1 in this test)";
    assert_eq!(boot(&[], &tests).results(), ["FAIL  no", "PASS  b", violated]);
}

#[test]
fn a_run_of_the_fuzzer_fails_the_test_only_if_it_is_reported() {
    fn fuzz() {
        with(|session| session.ledger.stage = Stage::FuzzRun);
        violate("v");
        with(|session| {
            session.ledger.log("counter", bytes("never shown"), 0);
            session.ledger.stage = Stage::Test;
        });
    }
    assert_eq!(run(fuzz).body(), ["PASS  t"]);
    let reported = run(|| {
        fuzz();
        with(|session| {
            let ledger = &mut *session.ledger;
            ledger.case.report_to(&mut ledger.test, &ledger.printer);
        });
    });
    assert_eq!(reported.body(), ["VIOLATION v", "FAIL  contract violation (1 in this test)"]);
}

#[test]
fn a_log_is_shown_only_for_a_failure_unless_it_is_not_captured() {
    let failing = || {
        log("second");
        fail("no");
    };
    let tests = [test("a", || log("first")), test("b", failing)];
    assert_eq!(boot(&[], &tests).log(), ["test: second"]);
    assert_eq!(boot(&[(Key::NoCapture, "")], &tests).log(), ["test: first", "test: second"]);
}

#[test]
fn a_log_is_split_into_lines_that_cannot_forge_a_result() {
    let output = run(|| {
        with(|session| session.ledger.log("counter", bytes(b"a\xff\n\nTEST | PASS  t\n"), 3));
        fail("no");
    });
    let lines = ["a\u{fffd}", "TEST | PASS  t", "(3 more bytes were logged)"];
    assert_eq!(output.log(), lines.map(|line| format!("counter: {line}")));
    assert_eq!(output.results(), ["FAIL  no"]);
}
