//! System tests for the car park. Run them with `run-tests`.
//!
//! A test steps the schedule (`api`), and reads and writes ports and state variables while it is
//! paused (`inspect`). Each test starts with every thread just initialized.
//!
//! Every dispatch is also checked against the contracts in sysml/CarPark.sysml. To see one fail,
//! change `vacancies > 0` to `vacancies > 1` in src/sign.c.

use crate::system_tests::harness::run_property;
use crate::system_tests::inspect::channels;
use crate::system_tests::observe::{Expect, Thread};
use crate::system_tests::{api, inspect, observe};
use crate::{sys_assert, sys_assert_eq, system_tests};
use data::CarPark::Message;

system_tests! {
    suite car_park {
        // `hstep(1)` runs one hyperperiod: the counter, then the sign.
        fn an_arrival_takes_a_space() {
            inspect::put_gate_counter_arrival(0); // An event has no value, so any will do.
            api::hstep(1);
            sys_assert_eq!(inspect::get_gate_counter_vacancies(), Some(9));
        }

        // Setting a state variable (`sv`) saves driving the system there.
        fn the_tenth_car_fills_it() {
            inspect::put_gate_counter_sv_cars(9);
            api::hstep(1);
            sys_assert_eq!(inspect::get_street_sign_shown(), Some(Message::Spaces));

            inspect::put_gate_counter_arrival(0);
            api::hstep(1);
            sys_assert_eq!(inspect::get_street_sign_shown(), Some(Message::Full));
        }

        // A test can stop before a thread, and replace what was sent to it. Breaking the thread's
        // assumption fails the test, unless the test expects that.
        fn the_sign_rejects_a_negative_count() {
            observe::expect(Expect::CepPre(Thread::street_sign));
            api::run_to_thread(channels::street_sign_MON);
            inspect::put_gate_counter_vacancies(-1);
            api::sstep(1);
        }

        // A property test tries generated inputs, and shrinks one that fails.
        fn no_more_than_ten_cars_get_in() {
            sys_assert!(run_property(32, || 1..20, |arrivals: i32| {
                for _ in 0..arrivals {
                    inspect::put_gate_counter_arrival(0);
                    api::hstep(1);
                }
                let cars = inspect::get_gate_counter_sv_cars();
                proptest::prop_assert_eq!(cars, Some(arrivals.min(10)));
                Ok(())
            }));
        }
    }
}
