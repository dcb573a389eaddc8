//! What a reset restores, what it keeps, and doing without.

use super::*;

#[test]
fn it_restores_the_system_before_each_test_and_case() {
    for Runs { plain, .. } in &*RUNS {
        for test in [
            "soils",
            "statics_heaps_and_events",
            "unconnected_inputs",
            "the_marking",
            "a_stopped_session",
            "boot_state_for_each_case",
            "the_marking_for_each_case",
            "the_state_in_which_each_property_began",
        ] {
            passes(plain, &format!("restores::{test}"));
        }
        let [input, seed] = ["INFO  minimal failing input: 800", "INFO  reproduce with *"];
        prints(
            plain,
            "restores::that_state_after_a_crash",
            &[input, seed, &rust_panic(800), CRASHED],
        );
    }
}

#[test]
fn it_keeps_what_the_running_test_has_recorded() {
    for Runs { plain, .. } in &*RUNS {
        concludes(plain, "keeps::a_failure", "FAIL  before the property");
        concludes(
            plain,
            "keeps::an_untaken_violation",
            "FAIL  contract violation (1 in this test)",
        );
        let unmet = "FAIL  expected violation did not occur: CepPost(rust_worker)";
        concludes(plain, "keeps::an_expectation", unmet);
        passes(plain, "keeps::a_violation_to_take");
        passes(plain, "keeps::a_switch");
    }
}

#[test]
fn without_it_tests_and_cases_follow_each_other() {
    for Runs { without_reset: run, .. } in &*RUNS {
        for test in ["first", "second", "cases_follow_each_other"] {
            passes(run, &format!("in_order::{test}"));
        }
        let stopped = "FAIL  not run: the session was stopped (api::stop) by an earlier test, \
                       so nothing runs (flags 0x1)";
        prints(run, "in_order::after_a_stop", &[stopped]);
    }
}

#[test]
fn without_it_a_fault_still_resets() {
    let between = format!("INFO  between tests, run_to_slot failed: {OVERRAN}");
    let not_run = "INFO  also failed: not run: the test could not start at the frame's start: the \
                   schedule is at slot 1, whose thread overran and has not completed (flags 0x8)";
    for Runs { without_reset: run, .. } in &*RUNS {
        prints(run, "in_order::a_thread_crashes", &[&c_null_write(), CRASHED]);
        prints(run, "in_order::cannot_start", &[&between, &c_overrun(), not_run]);
        for fault in ["crash", "hang", "death"] {
            passes(run, &format!("in_order::after_the_{fault}"));
        }
    }
}
