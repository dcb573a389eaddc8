//! These are judged by what they print. Most of them fail.

use super::*;
use proptest::strategy::Strategy;

system_tests! {
    suite assertion_lines {
        fn a_condition() {
            sys_assert!(total().is_none());
            harness::fail_with(format_args!("the body went on"));
        }

        fn an_equality() {
            sys_assert_eq!(total(), Some(1));
            harness::fail_with(format_args!("the body went on"));
        }

        fn an_equality_without_debug() {
            #[derive(PartialEq)]
            struct Opaque(u8);
            sys_assert_eq!(Opaque(1), Opaque(2));
        }

        fn a_message() {
            sys_assert!(1 > 2, "{} is too small", 1);
        }

        fn the_harness_by_hand() {
            harness::line(format_args!("INFO  {:x<300}", "cut"));
            harness::fail("a.rs", 7, "a condition");
            harness::fail_with(format_args!("a reason\nTEST | PASS  forged"));
        }
    }

    suite command_lines {
        fn rejected() {
            api::run_to_state(1, 1);
            api::run_to_slot(5);
            api::run_to_thread(9);
            api::run_to_hp(1);
            let status = api::run_to_state(1, 0);
            sys_assert_eq!((position(status), status.flags), ((1, 1), api::FLAG_BAD_COMMAND));
            sys_assert_eq!(api::sstep(1).flags, 0);
        }

        fn padding_is_no_thread_and_slots_end() {
            api::run_to_thread(0);
            api::run_to_state(3, 5);
        }

        fn unreachable() {
            api::hstep(1);
            api::hstep(u32::MAX);
        }

        fn stopped() {
            api::stop();
            sys_assert_eq!(position(api::sstep(1)), (0, 0));
            api::info_state();
            api::run_to_slot(5);
        }
    }

    suite contract_lines {
        fn a_guarantee() {
            relay(13);
        }

        fn an_assumption() {
            relay(-1);
            relay(1);
        }

        fn a_system_assertion() {
            relay(72);
        }

        fn a_violation_beside_a_failed_assertion() {
            relay(13);
            sys_assert!(total() == Some(13));
        }

        fn expected() {
            observe::expect(Expect::CepPre(Thread::b_left));
            observe::expect(Expect::SysAssert(probes::COMPOSITION, probes::Fed));
            relay(72);
            relay(-1);
        }

        fn expected_in_vain() {
            observe::expect(Expect::CepPre(Thread::b_left));
            observe::expect(Expect::SysAssert(pair::COMPOSITION, pair::Sum));
            relay(13);
        }

        fn expected_with_the_checks_off() {
            observe::set_gumbo(false);
            observe::set_sysverif(false);
            observe::expect(Expect::CepPost(Thread::b_left));
            observe::expect(Expect::SysAssert(pair::COMPOSITION, pair::Sum));
            relay(13);
        }

        fn expected_too_much() {
            for thread in [Thread::a_source, Thread::b_left, Thread::c_right, Thread::d_clock] {
                observe::expect(Expect::CepPre(thread));
                observe::expect(Expect::CepPost(thread));
            }
            observe::expect(Expect::SysAssert(pair::COMPOSITION, pair::Sum));
        }
    }

    suite injection_lines {
        fn a_setup_conflict() {
            api::sstep(1);
            set_left(Some(1), 0);
            set_right(Some(2), 0);
        }

        fn late() {
            api::run_to_thread(c_right_MON);
            inspect::put_a_source_parcel(1);
        }

        fn late_but_harmless() {
            api::run_to_thread(c_right_MON);
            inspect::put_a_source_level(1);
            observe::set_sysverif(false);
            inspect::put_a_source_parcel(1);
            observe::set_sysverif(true);
            api::run_to_slot(4);
            inspect::put_a_source_parcel(1);
        }
    }

    suite property_lines {
        fn passed() {
            sys_assert!(harness::run_property(5, || 1..10, |parcel| {
                relay(parcel);
                proptest::prop_assert_eq!(total(), Some(parcel));
                Ok(())
            }));
        }

        fn failed() {
            let passed = harness::run_property(32, || 20..60, |parcel| {
                relay(parcel);
                proptest::prop_assert_eq!(total(), Some(parcel.min(30)));
                Ok(())
            });
            sys_assert!(passed);
        }

        fn aborted() {
            let impossible = || (0..9).prop_filter("never", |_| false);
            sys_assert!(harness::run_property(1, impossible, |_| Ok(())));
        }
    }
}
