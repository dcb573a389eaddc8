use super::*;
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
    }

    suite hang {
        fn is_shrunk_three_times() {
            let attempts = core::cell::Cell::new(0);
            run_property(1, || 50_000..100_000, |level| {
                attempts.set(attempts.get() + 1);
                c(Act::Spin, level);
                Ok(())
            });
            harness::line(format_args!("INFO  {} attempts", attempts.get()));
        }
    }

    suite seed {
        // In effect, only one seed makes it fail.
        fn rarely_fails() {
            run_property(1, || proptest::strategy::Strategy::no_shrink(0..u64::MAX), |number| {
                prop_assert!(number != RARE && false, "{}", number);
                Ok(())
            });
        }
    }
}

/// The first number that the end-to-end tests' seed gives.
const RARE: u64 = 0;
