//! Dispatches that are easy to count, across resets, a restart and a crash of each thread.

use crate::system_tests::{api, harness::run_property, inspect};

crate::system_tests! {
    suite cars {
        fn arrive_in_four_cases() {
            assert!(run_property(4, || 0..9, |_: i32| {
                inspect::put_gate_counter_arrival(0);
                api::hstep(3);
                Ok(())
            }));
        }

        #[should_panic]
        fn restart_the_controller() {
            api::hstep(1);
            panic!();
        }

        fn crash_the_counter() {
            api::hstep(1);
            inspect::put_gate_counter_sv_cars(7);
            api::hstep(1);
        }

        fn crash_the_sign() {
            inspect::put_gate_counter_sv_cars(5);
            api::hstep(1);
        }

        fn fill_it_and_leave() {
            inspect::put_gate_counter_sv_cars(10);
            api::hstep(1);
            inspect::put_gate_counter_departure(0);
            api::hstep(1);
        }
    }
}
