use super::*;
use proptest::collection::vec;
use proptest::strategy::Strategy;
use proptest::{prop_assert, prop_assume};

/// Has a thread act at levels on both sides of its edge.
fn search(thread: fn(Act, i32), act: Act) {
    let passed = run_property(
        100,
        || 0..100_000,
        |level| {
            thread(act, level);
            Ok(())
        },
    );
    sys_assert!(!passed);
    sees_boot_state();
}

fn count_attempts<S: Strategy>(strategy: S, case: impl Fn(S::Value)) {
    let attempts = core::cell::Cell::new(0);
    run_property(
        1,
        || strategy,
        |input| {
            attempts.set(attempts.get() + 1);
            case(input);
            Ok(())
        },
    );
    harness::line(format_args!("INFO  {} attempts", attempts.get()));
}

system_tests! {
    suite shrink {
        fn rust_panic() {
            search(rust, Act::Panic);
        }

        fn c_crash() {
            search(c, Act::WriteNull);
        }

        fn violation() {
            search(rust, Act::Misreport);
        }

        fn assertion() {
            run_property(100, || 0..100_000, |level| {
                prop_assert!(level < EDGE, "{} is too high", level);
                Ok(())
            });
        }

        fn rejected_case() {
            run_property(100, || 0..100_000, |level| {
                rust(Act::Panic, level);
                prop_assume!(level < EDGE);
                Ok(())
            });
        }

        fn dying_body() {
            run_property(100, || 0..100_000, |level| {
                assert!(level < EDGE, "the body met {level}");
                Ok(())
            });
        }

        fn clean() {
            sees_boot_state();
        }

        fn hang() {
            count_attempts(50_000..100_000, |level| c(Act::Spin, level));
        }

        fn long_input() {
            count_attempts(vec(0..100, 1000), |_| c(Act::WriteNull, EDGE));
        }
    }

    suite seed {
        // In effect, only one seed makes it fail.
        fn rarely_fails() {
            run_property(1, || (0..u64::MAX).no_shrink(), |number| {
                prop_assert!(number != RARE);
                Ok(())
            });
        }

        fn never_fails() {
            run_property(1, || 0..10, |_| Ok(()));
        }
    }
}

/// The first number that the end-to-end tests' seed gives.
const RARE: u64 = 5441596435691781150;
