//! Attributes on tests, and assertions' messages.

use super::*;

#[test]
fn an_ignored_test_is_reported_and_runs_only_when_asked_for() {
    let tests = ["attribute::ignored_and_failing", "attribute::ignored_and_passing"];
    for Runs { plain, ignored, .. } in &*RUNS {
        let results = plain.results();
        for test in tests.map(String::from) {
            assert!(results.contains(&format!("INFO  ignored: {test}")), "{plain}");
            assert!(!begun(plain).contains(&test), "{plain}");
        }
        assert!(results.last().unwrap().ends_with(" init=ok ignored=2 run=ID"), "{plain}");

        assert_eq!(begun(ignored), tests);
        assert_eq!(verdict(ignored), (1, &*format!("FAILED: 1 of 2 tests failed: {}", tests[0])));
    }
}

#[test]
fn cfg_decides_whether_a_test_exists() {
    for Runs { plain, .. } in &*RUNS {
        passes(plain, "attribute::left_in");
        assert!(!plain.stdout.contains("left_out"), "{plain}");
    }
}

#[test]
fn only_the_bodys_own_panic_satisfies_should_panic() {
    let place = short_place("attributes.rs", "for another reason");
    let other = format!("FAIL  the test panicked at {place}: for another reason");
    for Runs { plain, .. } in &*RUNS {
        let prints =
            |test: &str, lines: &[&str]| prints(plain, &format!("attribute::{test}"), lines);
        for test in ["panics", "clean", "panics_with_the_message"] {
            passes(plain, &format!("attribute::{test}"));
        }
        prints("panics_with_another_message", &[&other]);
        prints("does_not_panic", &["FAIL  the test did not panic"]);
        let also = "INFO  also failed: the test did not panic";
        prints("only_a_thread_panics", &[&rust_panic(701), CRASHED, also]);
        prints("crashes_instead", &["FAIL  the test crashed on a bad memory access at 0x0 in *"]);
        prints("exhausts_the_heap_instead", &["FAIL  the test exhausted its heap *"]);
        let violation = "FAIL  contract violation (1 in this test)";
        concludes(plain, "attribute::panics_after_a_violation", violation);
    }
}

#[test]
fn a_panic_while_shrinking_does_not_hide_the_failed_case() {
    let notes = ["INFO  failing input, not shrunk: *", "INFO  reproduce with *"];
    let earlier = "FAIL  the property had already failed on 63045";
    for Runs { plain, .. } in &*RUNS {
        let test = "attribute::panics_while_shrinking";
        prints(plain, &format!("{test}_in_the_strategy"), &[notes[1], earlier]);
        let also = earlier.replace("FAIL  ", "INFO  also failed: ");
        prints(plain, test, &[notes[0], notes[1], &rust_panic(63045), CRASHED, &also]);
        passes(plain, "attribute::panics_in_a_case");
    }
}

#[test]
fn assertions_print_their_message_and_both_values() {
    let fail = |text, rest| format!("FAIL  {} {rest}", short_place("attributes.rs", text));
    for Runs { plain, .. } in &*RUNS {
        let reason = fail("the edge is", "EDGE < 0: the edge is 701");
        prints(plain, "attribute::asserts_with_a_message", &[&reason]);
        let reason = fail("frame {}", "Some(EDGE) == None: frame 3");
        let lines = ["INFO    left: Some(701)", "INFO   right: None", &reason];
        prints(plain, "attribute::compares_with_a_message", &lines);
    }
}
