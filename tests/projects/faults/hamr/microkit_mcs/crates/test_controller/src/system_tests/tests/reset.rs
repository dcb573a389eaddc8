use super::*;
use crate::system_tests::observe::sys::nominal;

/// Runs a few cases, each of which runs `case`.
fn cases(case: impl Fn()) {
    let passed = run_property(
        3,
        || 0..10,
        |_| {
            case();
            Ok(())
        },
    );
    sys_assert!(passed);
}

/// Fails unless the token stands before the Rust thread, where its dispatch is checked.
fn token_is_at_the_start() {
    inspect::put_rust_worker_sv_dispatches(-5);
    let _ = api::sstep(1);
    let taken = observe::take();
    sys_assert_eq!(taken.count(), 1);
    sys_assert!(taken.contains(Expect::SysAssert(nominal::COMPOSITION, nominal::Not_Negative)));
}

system_tests! {
    // Each of these leaves what would make the next fail.
    suite restores {
        fn soils() {
            soil();
        }

        fn statics_heaps_and_events() {
            sees_boot_state();
            inspect::put_rust_worker_order(Order { act: Act::Panic, level: EDGE });
        }

        fn unconnected_inputs() {
            sees_boot_state();
            let _ = api::sstep(1);
        }

        fn the_marking() {
            token_is_at_the_start();
            let _ = api::stop();
        }

        fn a_stopped_session() {
            sees_boot_state();
        }

        fn boot_state_for_each_case() {
            cases(|| {
                sees_boot_state();
                inspect::put_rust_worker_relay(5);
                let _ = api::stop();
            });
            sees_boot_state();
        }

        fn the_marking_for_each_case() {
            cases(token_is_at_the_start);
        }

        fn the_state_in_which_each_property_began() {
            for frames in [0, 2] {
                follows(frames);
                follows(frames + 1);
                inspect::put_rust_worker_relay(frames);
                cases(|| {
                    follows(frames + 2);
                    sys_assert_eq!(inspect::get_c_worker_echo(), Some(frames));
                    rust(Act::Work, EDGE);
                });
            }
        }

        fn that_state_after_a_crash() {
            follows(0);
            run_property(1, || 800..900, |level| {
                follows(1);
                rust(Act::Panic, level);
                Ok(())
            });
            follows(1);
        }
    }

    suite keeps {
        fn a_failure() {
            harness::fail_with(format_args!("before the property"));
            cases(soil);
        }

        fn an_untaken_violation() {
            rust(Act::Misreport, EDGE);
            cases(|| sys_assert!(observe::take().is_empty()));
        }

        fn a_violation_to_take() {
            rust(Act::Misreport, EDGE);
            cases(soil);
            sys_assert_eq!(observe::take().count(), 1);
        }

        fn an_expectation() {
            observe::expect(Expect::CepPost(Thread::rust_worker));
            cases(soil);
        }

        fn a_switch() {
            observe::set_gumbo(false);
            cases(|| rust(Act::Misreport, EDGE));
            rust(Act::Misreport, EDGE);
        }
    }

    // These pass only with `--no-reset`.
    suite in_order {
        fn first() {
            follows(0);
            let _ = api::sstep(1);
        }

        fn second() {
            follows(2);
        }

        fn cases_follow_each_other() {
            let frames = core::cell::Cell::new(3);
            cases(|| follows(frames.replace(frames.get() + 1)));
            follows(6);
        }

        fn a_thread_crashes() {
            c(Act::WriteNull, EDGE);
        }

        fn after_the_crash() {
            follows(0);
        }

        fn leaves_a_hang_behind() {
            inspect::put_c_worker_order(Order { act: Act::Spin, level: EDGE });
            let _ = api::sstep(1);
        }

        fn cannot_start() {}

        fn after_the_hang() {
            follows(0);
        }

        #[should_panic]
        fn the_body_dies() {
            panic!();
        }

        fn after_the_death() {
            follows(0);
            let _ = api::stop();
        }

        fn after_a_stop() {}
    }
}
