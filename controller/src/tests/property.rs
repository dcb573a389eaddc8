//! Property tests: their cases, their seeds, shrinking, and restarts in the middle of one.

use std::cell::{Cell, RefCell};

use hyperstep_board::outbox::Death;
use hyperstep_board::parameters::Key;
use hyperstep_protocol::{Data, Seed};
use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;

use super::fake::*;
use crate::fault::Origin;
use crate::system::Health;

const DEFAULT_SEED: Seed = Seed(*b"hamr-microkit-system-test-seed!!");

#[track_caller]
pub fn property<S: Strategy>(
    cases: u32,
    strategy: S,
    case: impl Fn(S::Value) -> TestCaseResult,
) -> bool {
    let mut property = crate::property::Typed::new(|| strategy, case);
    crate::property::run::<InProcess>(cases, &mut property, std::panic::Location::caller())
}

/// Runs a property in which each input from 50 up goes wrong in some way.
fn from_50(go_wrong: impl Fn(u32) -> TestCaseResult) -> bool {
    property(100, 0..1000u32, |input| if input < 50 { Ok(()) } else { go_wrong(input) })
}

fn failure(message: &str) -> TestCaseResult {
    Err(TestCaseError::fail(message.to_owned()))
}

fn rejection() -> TestCaseResult {
    Err(TestCaseError::reject("no use"))
}

/// Checks that the one test failed for no other reason than that its property did.
#[track_caller]
fn assert_property_failed(output: &Output) {
    let reasons = output.starting(&["PASS", "FAIL", "INFO  also failed"]);
    let [reason] = reasons[..] else { panic!("{reasons:?}") };
    assert!(reason.starts_with(&format!("FAIL  {}:", file!())), "{reason}");
    assert!(reason.ends_with(" the property failed"), "{reason}");
}

#[test]
fn a_property_runs_as_many_cases_as_it_says_and_prints_their_lines() {
    let output = run(|| {
        assert!(property(3, 0..9u32, |_| {
            note("a case");
            Ok(())
        }));
    });
    let passed = format!("INFO  3 generated cases passed (PROPTEST_SEED={DEFAULT_SEED})");
    let fact = Data::Property { has_passed: true, seed: DEFAULT_SEED }.to_string();
    let case = "INFO  a case";
    assert_eq!(output.body(), [case, case, case, &passed, &fact, "PASS  t"]);
}

#[test]
fn a_failure_in_the_very_last_case_is_found() {
    assert_property_failed(&run(|| {
        let count = Cell::new(0);
        assert!(!property(10, Just(()), |()| {
            count.update(|count| count + 1);
            if count.get() == 10 { failure("late") } else { Ok(()) }
        }));
    }));
}

#[test]
fn each_case_and_the_rest_of_the_test_start_where_the_property_did() {
    let body = || {
        assert_eq!(value(), INITIAL);
        add(5);
        assert!(property(10, 1..9u32, |amount| {
            assert_eq!(value(), INITIAL + 5);
            add(amount);
            Ok(())
        }));
        assert_eq!(value(), INITIAL + 5);
    };
    assert_eq!(boot(&[], &[test("a", body), test("b", body)]).results(), ["PASS  a", "PASS  b"]);
}

#[test]
fn with_no_resets_cases_follow_on_until_one_halts_the_system() {
    let body = || {
        assert!(!property(10, Just(()), |()| {
            add(1);
            if value() == INITIAL + 3 {
                halt(Health::Crashed);
            }
            Ok(())
        }));
        assert_eq!(value(), INITIAL);
    };
    let output = boot(&[(Key::NoReset, "")], &[test("t", body)]);
    assert_eq!(output.results(), ["FAIL  the counter halted"]);
}

#[test]
fn a_failing_case_is_shrunk_and_only_the_simplest_is_shown() {
    let output = run(|| {
        assert!(!from_50(|input| {
            note(&format!("trying {input}"));
            failure(&format!("{input} is\ntoo large"))
        }));
    });
    let expected = [
        "INFO  trying 50",
        "INFO  50 is",
        "INFO  too large",
        "INFO  minimal failing input: 50",
        &Data::Input { is_shrunk: true, text: "50" }.to_string(),
        &format!("INFO  reproduce with PROPTEST_SEED={DEFAULT_SEED}"),
        &Data::Property { has_passed: false, seed: DEFAULT_SEED }.to_string(),
    ];
    assert_eq!(output.body().split_last().unwrap().1, expected);
    assert_property_failed(&output);
}

#[test]
fn a_failed_property_fails_its_test_whatever_follows_and_no_other_test() {
    let body = || {
        from_50(|_| {
            violate("v");
            Ok(())
        });
        assert_eq!(take().1, 1);
        assert!(property(1, Just(()), |()| Ok(())));
    };
    assert_property_failed(&run(body));
    assert_eq!(boot(&[], &[test("a", body), test("b", || {})]).results()[1], "PASS  b");

    let then_panic = || {
        from_50(|_| failure("no"));
        panic_as_expected()
    };
    assert_property_failed(&boot(&[], &[test("t", then_panic).should_panic("")]));
}

#[test]
fn a_violation_fails_a_case_even_if_its_input_is_then_rejected() {
    fn violate_then(result: TestCaseResult) {
        assert!(!from_50(|_| {
            violate("v");
            result.clone()
        }));
    }
    for output in [run(|| violate_then(Ok(()))), run(|| violate_then(rejection()))] {
        let failure = "FAIL  contract violation (1 in this test)";
        let expected = ["VIOLATION v", "INFO  minimal failing input: 50", failure];
        assert_eq!(
            output.starting(&["VIOLATION", "INFO  minimal", "INFO  also", "FAIL"]),
            expected
        );
    }
}

#[test]
fn a_case_can_take_its_own_violations_and_not_the_tests() {
    let output = run(|| {
        violate("the test's");
        assert!(from_50(|_| {
            violate("the case's");
            assert_eq!(take(), (vec!["the case's"], 1));
            Ok(())
        }));
    });
    assert_eq!(output.results(), ["FAIL  contract violation (1 in this test)"]);
}

#[test]
fn any_one_case_can_meet_an_expectation_that_all_declare() {
    fn violate_in_case(number: u32) {
        let count = Cell::new(0);
        assert!(property(3, Just(()), |()| {
            expect("v");
            count.update(|count| count + 1);
            if count.get() == number {
                violate("v");
            }
            Ok(())
        }));
    }
    assert_eq!(run(|| violate_in_case(1)).results(), ["PASS  t"]);
    let unmet = "FAIL  expected violation did not occur: \"v\"";
    assert_eq!(run(|| violate_in_case(4)).results(), [unmet]);
}

#[test]
fn shrinking_goes_on_after_crashes_but_stops_at_the_third_hang() {
    fn halts(health: Health) -> u32 {
        let count = Cell::new(0);
        assert!(!from_50(|_| {
            count.update(|count| count + 1);
            halt(health);
            Ok(())
        }));
        count.get()
    }
    let crashes = run(|| assert!(halts(Health::Crashed) > 3));
    assert_eq!(crashes.starting(&["INFO  minimal"]), ["INFO  minimal failing input: 50"]);
    let hangs = run(|| assert_eq!(halts(Health::Hung), 3));
    assert_eq!(hangs.results(), ["FAIL  the counter halted"]);
}

#[test]
fn rejected_inputs_are_not_cases() {
    let output = run(|| {
        let accepted = Cell::new(0);
        assert!(property(20, any::<bool>(), |is_wanted| {
            accepted.update(|count| count + u32::from(is_wanted));
            if is_wanted { Ok(()) } else { rejection() }
        }));
        assert_eq!(accepted.get(), 20);
    });
    assert_eq!(output.results(), ["PASS  t"]);
}

#[test]
fn a_property_that_cannot_run_its_cases_fails() {
    let no_cases = || assert!(!property(0, Just(()), |()| Ok(())));
    let no_inputs =
        || assert!(!property(1, Just(()).prop_filter("never", |()| false), |()| Ok(())));
    let all_rejected = || {
        let count = Cell::new(0);
        assert!(!property(1, Just(()), |()| {
            count.update(|count| count + 1);
            assert!(count.get() <= 1025, "it does not give up");
            rejection()
        }));
        assert_eq!(count.get(), 1025);
    };
    let nested = || {
        property(1, Just(()), |()| {
            assert!(!property(1, Just(()), |()| Ok(())));
            Ok(())
        });
    };
    let halted = || {
        with(|session| session.system.health = Health::Crashed);
        assert!(!property(1, Just(()), |()| Ok(())));
    };
    let bodies: [(fn(), &str); 5] = [
        (no_cases, "a property needs at least one case"),
        (no_inputs, "Too many local rejects"),
        (all_rejected, "Too many global rejects"),
        (nested, "a property cannot run inside a case of another"),
        (halted, "the system has already had a fault in this test"),
    ];
    for (body, why) in bodies {
        let output = run(body);
        assert_eq!(output.body()[0], format!("INFO  aborted: {why}"));
        assert_property_failed(&output);
    }
}

/// The inputs of a property's cases, as notes.
fn inputs(entries: &[(Key, &str)]) -> Vec<String> {
    let body = || {
        let seen = RefCell::new(Vec::new());
        assert!(property(2, any::<u64>(), |input| {
            seen.borrow_mut().push(input);
            Ok(())
        }));
        seen.take().iter().for_each(|input| note(&format!("input {input}")));
    };
    let output = boot(entries, &[test("t", body)]);
    output.starting(&["INFO  input"]).into_iter().map(String::from).collect()
}

#[test]
fn the_seed_decides_the_inputs_and_all_zeros_mean_the_default() {
    let with_seed = |seed: Seed| inputs(&[(Key::Seed, &seed.to_string())]);
    assert_eq!(with_seed(Seed([1; 32])), with_seed(Seed([1; 32])));
    assert_ne!(with_seed(Seed([1; 32])), with_seed(Seed([2; 32])));
    assert_eq!(inputs(&[]), with_seed(DEFAULT_SEED));
    assert_eq!(inputs(&[]), with_seed(Seed([0; 32])));
}

#[test]
fn a_tests_own_saved_seeds_are_tried_before_the_runs() {
    let [own, other] = [1, 2].map(|byte| Seed([byte; 32]).to_string());
    let saved = [(Key::SavedSeed, &*format!("{other} u")), (Key::SavedSeed, &*format!("{own} t"))];
    assert_eq!(inputs(&saved), [inputs(&[(Key::Seed, &own)]), inputs(&[])].concat());
}

#[test]
fn a_property_fails_if_any_of_its_seeds_does() {
    fn fail_in_case(number: u32) {
        let count = Cell::new(0);
        assert!(!property(1, Just(()), |()| {
            count.update(|count| count + 1);
            if count.get() == number { failure("no") } else { Ok(()) }
        }));
    }
    let saved = Seed([1; 32]);
    let bodies: [(fn(), Seed); 2] =
        [(|| fail_in_case(1), saved), (|| fail_in_case(2), DEFAULT_SEED)];
    for (body, seed) in bodies {
        let output = boot(&[(Key::SavedSeed, &format!("{saved} t"))], &[test("t", body)]);
        let advice = format!("INFO  reproduce with PROPTEST_SEED={seed}");
        assert_eq!(output.starting(&["INFO  reproduce"]), [advice]);
        assert_property_failed(&output);
    }
}

#[test]
fn a_body_that_dies_in_a_case_is_reported_with_that_cases_input_and_lines() {
    let body = || {
        property(1, Just(7), |_| {
            note("so far");
            die(death(Origin::Test, Death::Panic))
        });
    };
    let expected = [
        "INFO  so far",
        "INFO  failing input, not shrunk: 7",
        &Data::Input { is_shrunk: false, text: "7" }.to_string(),
        &format!("INFO  reproduce with PROPTEST_SEED={DEFAULT_SEED}"),
        &Data::Property { has_passed: false, seed: DEFAULT_SEED }.to_string(),
        "FAIL  the test panicked at a.rs:7: boom",
        "BEGIN b",
        "PASS  b",
    ];
    let next = test("b", || panic_as_expected()).should_panic("");
    assert_eq!(boot(&[], &[test("a", body), next]).body(), expected);
}

#[test]
fn an_expected_panic_in_a_case_hides_no_violation_in_it() {
    let body = || {
        from_50(|_| {
            violate("v");
            panic_as_expected()
        });
    };
    let output = boot(&[], &[test("t", body).should_panic("")]);
    assert_eq!(output.results(), ["FAIL  contract violation (1 in this test)"]);
}

#[test]
fn an_expected_panic_while_shrinking_hides_no_failed_case() {
    let body = || {
        let has_failed = Cell::new(false);
        from_50(|_| if has_failed.replace(true) { panic_as_expected() } else { failure("no") });
    };
    let tests = [test("a", body), test("b", || panic_as_expected())];
    let output = boot(&[], &tests.map(|test| test.should_panic("")));
    let [first, second] = output.results()[..] else { panic!("{:?}", output.all()) };
    assert!(first.starts_with("FAIL  the property had already failed on "), "{first}");
    assert_eq!(second, "PASS  b");
}
