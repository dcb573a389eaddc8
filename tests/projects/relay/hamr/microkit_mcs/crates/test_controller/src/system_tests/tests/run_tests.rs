//! Each of these suites needs a run of its own kind.

use super::*;

system_tests! {
    // For `GUMBO_CHECKS=off` and `SYSVERIF_CHECKS=off`.
    suite build_switches {
        fn break_both_layers() {
            relay(72);
            relay(-1);
            let attempts = api::info_state().obs_seq;
            harness::line(format_args!("INFO  live={} attempts={attempts} total={:?}", observe::any_live(), total()));
        }

        fn turn_both_on() {
            observe::set_gumbo(true);
            observe::set_sysverif(true);
        }
    }

    suite build_switches_against_a_suite(gumbo = on, sysverif = on) {
        fn turn_both_on() {}
    }

    // For `--no-reset`, in this order.
    suite no_reset {
        fn leave_a_frame_half_run() {
            observe::set_gumbo(false);
            sys_assert_eq!(total(), Some(0));
            inspect::put_a_source_feed(-1);
            api::sstep(1);
        }

        fn the_rest_was_rejected_and_not_reported() {
            sys_assert_eq!(position(api::info_state()), (1, 0));
            sys_assert_eq!((total(), inspect::get_c_right_echo()), (None, Some(-1)));
            inspect::put_a_source_feed(13);
            api::sstep(1);
        }

        fn a_broken_guarantee_between_tests_is_not_reported() {
            sys_assert_eq!(total(), Some(14));
            set_left(Some(1), 0);
        }

        fn a_new_test_is_a_new_batch() {
            set_right(Some(666), 0);
            api::sstep(1);
        }

        fn the_thread_panics_on_the_way_here() {}

        fn stop() {
            api::stop();
        }

        fn after_the_stop() {}
    }

    // For runs that are cut short.
    suite endless {
        fn spin() {
            loop {
                core::hint::spin_loop();
            }
        }
    }
}
