//! The course of a boot: initialization, resets, restarts and time limits.

use hyperstep_board::outbox::Death;
use hyperstep_board::parameters::Key;
use hyperstep_protocol::{Data, FATAL};
use hyperstep_scheduler::Cause;

use super::fake::*;
use crate::declared::Test;
use crate::fault::{FaultReport, Origin};
use crate::ledger::Stage;
use crate::system::Health;

const THREAD: Origin = Origin::Thread("motor");

fn must_not_run() {
    unreachable!("this body must not run");
}

#[test]
fn a_boot_lists_its_tests_runs_each_and_counts_them() {
    let tests = [test("a", || {}), test("b", || fail("no")), test("c", || {})];
    let expected = [
        "INFO  run=7f",
        "LIST  a",
        "LIST  b",
        "LIST  c",
        "BEGIN a",
        "PASS  a",
        "BEGIN b",
        "FAIL  no",
        "BEGIN c",
        "PASS  c",
        "SUMMARY",
        "DONE  matched=3 passed=2 failed=1 init=ok run=7f",
    ];
    assert_eq!(boot(&[(Key::Run, "7f")], &tests).all(), expected);
}

#[test]
fn a_listing_runs_nothing() {
    let output = boot(&[(Key::List, "")], &[test("a", must_not_run)]);
    assert_eq!(output.all(), ["LIST  a", "DONE  matched=1 passed=0 failed=0 init=ok list=1"]);
    assert_eq!(value(), 0, "the system has not booted");
}

#[test]
fn the_watchdog_and_the_shuffle_are_reported_before_the_tests() {
    let output = boot(&[(Key::ProbeTick, ""), (Key::Shuffle, "9")], &[test("a", || {})]);
    let watchdog = Data::Watchdog(true).to_string();
    assert_eq!(output.all()[1..4], [&watchdog, "INFO  shuffle=9", "BEGIN a"]);
}

#[test]
fn a_fault_during_initialization_fails_every_test() {
    let init_fault = Some(death(THREAD, Death::Panic));
    let system = Counter { init_fault, log: "starting\n".into(), ..Counter::default() };
    let output = boot_on(system, &[], &[test("a", must_not_run), test("b", must_not_run)]);
    let failure = "FAIL  not run: during initialization, thread motor panicked at a.rs:7: boom";
    let halted = Data::Halted("motor").to_string();
    let done = "DONE  matched=2 passed=0 failed=2 init=failed";
    assert_eq!(output.all()[3..], [&halted, "BEGIN a", failure, "BEGIN b", failure, done]);
    assert_eq!(output.log(), ["counter: starting"]);
}

#[test]
fn a_fault_during_initialization_fails_a_run_of_no_tests() {
    let system = Counter { init_fault: Some(crash(THREAD)), ..Counter::default() };
    assert_eq!(boot_on(system, &[], &[]).last(), "DONE  matched=0 passed=0 failed=0 init=failed");
}

#[test]
fn a_violation_during_initialization_fails_the_run_and_no_test() {
    let system = Counter {
        log: "starting\n".into(),
        on_initial_check: |_, ledger| {
            assert!(ledger.violation("a", "a") && ledger.violation("b", "b"))
        },
        ..Counter::default()
    };
    let tests = [test("t", || {}), test("u", || assert!(violate("later")))];
    let output = boot_on(system, &[], &tests);
    assert_eq!(output.starting(&["VIOLATION"]), ["VIOLATION a", "VIOLATION b", "VIOLATION later"]);
    assert_eq!(output.log(), ["counter: starting"]);
    assert_eq!(output.last(), "DONE  matched=2 passed=1 failed=1 init=failed");
}

#[test]
fn the_log_of_a_clean_initialization_is_not_shown() {
    let system = Counter { log: "starting\n".into(), ..Counter::default() };
    assert_eq!(boot_on(system, &[], &[test("t", || fail("no"))]).log(), [""; 0]);
}

#[test]
fn each_test_starts_from_the_initial_state_with_its_checks_on() {
    let body = || {
        assert_eq!(value(), INITIAL);
        add(1);
        assert!(with(|session| std::mem::take(&mut session.system.checks_are_on)));
    };
    assert_eq!(boot(&[], &[test("a", body), test("b", body)]).results(), ["PASS  a", "PASS  b"]);
}

#[test]
fn a_suites_switches_run_before_its_body_and_can_fail_it() {
    let output = boot(&[], &[Test::new("t", || fail("body"), || fail("switch"))]);
    assert_eq!(output.body(), ["FAIL  switch", "INFO  also failed: body"]);
}

#[test]
fn with_no_resets_state_carries_over_until_the_system_halts() {
    let tests = [
        test("a", || add(1)),
        test("b", || {
            assert_eq!(value(), INITIAL + 1);
            halt(Health::Crashed);
        }),
        test("c", || {
            assert_eq!(value(), INITIAL);
            add(1);
            halt(Health::Hung);
        }),
        test("d", || assert_eq!(value(), INITIAL)),
    ];
    let halted = "FAIL  the counter halted";
    let output = boot(&[(Key::NoReset, "")], &tests);
    assert_eq!(output.results(), ["PASS  a", halted, halted, "PASS  d"]);
}

#[test]
fn a_test_whose_start_cannot_be_reached_fails_and_does_not_run() {
    let system =
        Counter { on_run_to_start: |_, ledger| ledger.fail("stuck"), ..Counter::default() };
    let tests = [test("a", must_not_run), test("b", must_not_run).should_panic("")];
    let output = boot_on(system, &[(Key::NoReset, "")], &tests);
    assert_eq!(output.body(), ["FAIL  stuck", "BEGIN b", "FAIL  stuck"]);
}

#[test]
fn a_violation_between_tests_is_not_reported() {
    let on_run_to_start: Hook = |_, ledger| {
        assert!(!ledger.violation("v", "v"));
        ledger.note("about v");
    };
    let system = Counter { on_run_to_start, ..Counter::default() };
    let output = boot_on(system, &[(Key::NoReset, "")], &[test("a", || {}), test("b", || {})]);
    assert_eq!(output.body(), ["PASS  a", "BEGIN b", "PASS  b"]);
    assert_eq!(output.last(), "DONE  matched=2 passed=2 failed=0 init=ok");
}

#[test]
fn a_body_that_dies_fails_only_its_own_test() {
    let tests = [
        test("a", || {}),
        test("b", || {
            add(1);
            log("from the test");
            with(|session| session.system.log += "from the system");
            die(death(Origin::Test, Death::Panic))
        }),
        test("c", || assert_eq!(value(), INITIAL)),
        test("d", || die(crash(Origin::Test))),
    ];
    let output = boot(&[], &tests);
    let crashed = "FAIL  the test crashed on a bad memory access at 0x10 [trace 0 abc]";
    let panicked = "FAIL  the test panicked at a.rs:7: boom";
    assert_eq!(output.results(), ["PASS  a", panicked, "PASS  c", crashed]);
    assert_eq!(output.log(), ["test: from the test", "counter: from the system"]);
    assert_eq!(output.starting(&["LIST"]).len(), 4, "a restart does not list them again");
    assert_eq!(output.last(), "DONE  matched=4 passed=2 failed=2 init=ok");
}

#[test]
fn a_body_that_dies_in_a_run_of_the_fuzzer_fails_its_test() {
    let output = run(|| {
        with(|session| session.ledger.stage = Stage::FuzzRun);
        die(death(Origin::Controller, Death::Panic))
    });
    assert_eq!(output.results(), ["FAIL  the controller panicked at a.rs:7: boom"]);
}

#[test]
fn should_panic_is_met_only_by_the_expected_panic_of_the_tests_own_code() {
    let result = |body| boot(&[], &[test("t", body).should_panic("boom")]).results().concat();
    assert_eq!(result(|| panic_as_expected()), "PASS  t");
    assert_eq!(result(|| {}), "FAIL  the test did not panic");
    let others: [(fn(), &str); 5] = [
        (|| die(death(Origin::Test, Death::Panic)), "the test panicked"),
        (|| die(death(Origin::Test, Death::OutOfMemory)), "the test exhausted its heap"),
        (|| die(crash(Origin::Test)), "the test crashed"),
        (|| die(death(Origin::Controller, Death::ExpectedPanic)), "the controller panicked"),
        (|| die(death(THREAD, Death::ExpectedPanic)), "thread motor panicked"),
    ];
    for (body, reason) in others {
        assert!(result(body).starts_with(&format!("FAIL  {reason}")), "{reason}");
    }
}

#[test]
fn an_expected_panic_hides_no_earlier_failure() {
    let result = |body| boot(&[], &[test("t", body).should_panic("")]).results().concat();
    let after_failure = || {
        fail("no");
        panic_as_expected()
    };
    let after_violation = || {
        violate("v");
        panic_as_expected()
    };
    let after_expectation = || {
        expect("v");
        panic_as_expected()
    };
    assert_eq!(result(after_failure), "FAIL  no");
    assert_eq!(result(after_violation), "FAIL  contract violation (1 in this test)");
    assert_eq!(result(after_expectation), "FAIL  expected violation did not occur: \"v\"");
}

#[test]
fn a_tests_own_time_limit_overrides_the_runs() {
    assert_eq!(run(|| assert_eq!(time_limit(), Some(60))).results(), ["PASS  t"]);
    let tests = [
        test("a", || assert_eq!(time_limit(), Some(5))),
        test("b", || assert_eq!(time_limit(), Some(90))).timeout(90),
    ];
    let own = Data::Timeout(90).to_string();
    let output = boot(&[(Key::Timeout, "5")], &tests);
    assert_eq!(output.body(), ["PASS  a", "BEGIN b", "INFO  timeout=90", &own, "PASS  b"]);
}

#[test]
fn a_test_that_runs_out_of_time_fails_even_in_its_expected_panic() {
    fn late(fault: FaultReport) -> ! {
        die(FaultReport { cause: Cause::Timeout, ..fault })
    }
    let tests = [
        test("a", || die(death(Origin::Controller, Death::Timeout))),
        test("b", || late(crash(THREAD))).timeout(2),
        test("c", || late(death(Origin::Test, Death::ExpectedPanic))).should_panic(""),
    ];
    let plain = "FAIL  the test ran past its time limit of 60 s [trace 0 abc]";
    let waiting =
        "FAIL  the test ran past its time limit of 2 s, waiting for thread motor [trace 0 abc]";
    assert_eq!(boot(&[], &tests).results(), [plain, waiting, plain]);
}

#[test]
fn a_fault_outside_every_test_ends_the_run_with_no_done() {
    fn fault() {
        die(death(Origin::Controller, Death::Panic))
    }
    let systems = [
        (Counter { on_initial_check: |_, _| fault(), ..Counter::default() }, 0),
        (Counter { on_run_to_start: |_, _| fault(), ..Counter::default() }, 0),
        (Counter { on_summary: fault, ..Counter::default() }, 1),
    ];
    let fatal = format!("{FATAL}: outside every test, the controller panicked at a.rs:7: boom");
    for (system, results) in systems {
        let output = boot_on(system, &[(Key::NoReset, "")], &[test("t", || {})]);
        assert_eq!((output.last(), output.results().len()), (&*fatal, results));
    }
}

#[test]
fn a_fault_is_worded_by_its_cause() {
    let caused = |cause| FaultReport { cause, ..crash(THREAD) };
    let message = bytes(b"/registry/dep-1.0/src/lib.rs:3: in /x/src/\xff");
    for (fault, words) in [
        (caused(Cause::Overrun), "overran its slot's watchdog"),
        (caused(Cause::Timeout), "ran out of time"),
        (caused(Cause::Instruction), "crashed on an illegal instruction"),
        (caused(Cause::Arithmetic), "crashed on a division by zero"),
        (FaultReport { is_stack_overflow: true, ..crash(THREAD) }, "overflowed its stack"),
        (
            FaultReport { message, ..death(THREAD, Death::Panic) },
            "panicked at dep-1.0/src/lib.rs:3: in /x/src/\u{fffd}",
        ),
    ] {
        assert_eq!(fault.to_string(), format!("thread motor {words} [trace 0 abc]"));
    }
}
