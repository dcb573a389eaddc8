use super::*;

system_tests! {
    suite ports {
        fn a_getter_sees_initialization_and_injections_once() {
            sys_assert!(inspect::get_a_source_hello().is_some());
            sys_assert_eq!(inspect::get_a_source_hello(), None);
            sys_assert_eq!(inspect::get_a_source_level(), None);
            inspect::put_a_source_dial(4);
            sys_assert_eq!([inspect::get_a_source_dial(), inspect::get_a_source_dial()], [Some(4), None]);
        }

        fn a_getter_takes_nothing_from_the_threads() {
            inspect::put_a_source_feed(5);
            sys_assert_eq!(inspect::get_a_source_feed(), Some(5));
            api::sstep(1);
            sys_assert_eq!(inspect::get_a_source_parcel(), Some(5));
            sys_assert_eq!(arrivals(), (Some(5), Some(5)));
        }

        fn a_later_write_replaces_an_earlier_one() {
            inspect::put_a_source_feed(1);
            relay(2);
            sys_assert_eq!(arrivals(), (Some(2), Some(2)));
        }

        fn a_producer_overwrites_an_injection() {
            inspect::put_a_source_parcel(1);
            inspect::put_a_source_feed(2);
            sys_assert_eq!(arrivals(), (Some(2), Some(2)));
        }

        fn an_injection_never_counts_against_its_producer() {
            inspect::put_a_source_parcel(1);
            inspect::put_a_source_level(200);
            sys_assert_eq!(arrivals(), (Some(1), Some(201)));
        }

        fn feedback_arrives_in_the_next_frame() {
            relay(1);
            sys_assert_eq!(inspect::get_a_source_sv_acks(), Some(0));
            api::sstep(1);
            sys_assert_eq!(inspect::get_a_source_sv_acks(), Some(1));
        }

        fn a_clear_is_for_one_consumer() {
            inspect::put_a_source_feed(5);
            api::sstep(1);
            inspect::clear_c_right_parcel();
            sys_assert_eq!(arrivals(), (Some(5), None));
        }

        fn a_clear_spares_a_later_injection() {
            inspect::put_a_source_feed(1);
            inspect::clear_a_source_feed();
            sys_assert_eq!(arrivals(), (Some(0), None));
            inspect::clear_a_source_feed();
            inspect::put_a_source_feed(2);
            sys_assert_eq!(arrivals(), (Some(2), Some(2)));
        }

        fn a_cleared_event_is_not_checked() {
            inspect::put_a_source_feed(-1);
            api::sstep(1);
            inspect::clear_b_left_parcel();
            sys_assert_eq!(arrivals(), (Some(0), Some(-1)));
        }
    }

    suite state {
        fn it_is_published_after_initialization_and_each_dispatch() {
            sys_assert_eq!([total(), total()], [Some(0), None]);
            api::hstep(1);
            sys_assert_eq!([total(), total()], [Some(0), None]);
        }

        fn an_injection_is_adopted_at_the_next_dispatch() {
            inspect::put_b_left_sv_total(10);
            sys_assert_eq!([total(), total()], [Some(0), None]);
            relay(1);
            sys_assert_eq!(total(), Some(11));
            relay(1);
            sys_assert_eq!(total(), Some(12));
        }

        fn the_precondition_sees_an_injection() {
            observe::expect(Expect::CepPre(Thread::b_left));
            inspect::put_b_left_sv_total(-1);
            relay(1);
            sys_assert_eq!([total(), total()], [Some(0), None]);
        }

        fn an_injection_outlasts_a_rejection() {
            observe::expect(Expect::CepPre(Thread::b_left));
            inspect::put_b_left_sv_total(10);
            relay(-1);
            relay(1);
            sys_assert_eq!(total(), Some(11));
        }

        fn a_c_thread_that_exposes_none_gives_none() {
            api::hstep(1);
            sys_assert_eq!(inspect::get_c_right_sv_hidden(), None);
        }
    }

    suite batches {
        fn order_does_not_matter() {
            api::sstep(1);
            set_left(Some(5), 0);
            set_right(None, 0);
            sys_assert_eq!(arrivals(), (Some(5), None));
            api::sstep(1);
            set_right(None, 0);
            set_left(Some(5), 0);
            sys_assert_eq!(arrivals(), (Some(5), None));
        }

        fn none_leaves_the_others_what_was_sent() {
            inspect::put_a_source_feed(5);
            api::sstep(1);
            set_left(None, 0);
            sys_assert_eq!(arrivals(), (Some(0), Some(5)));
        }

        fn some_replaces_what_was_sent() {
            inspect::put_a_source_feed(5);
            api::sstep(1);
            set_left(Some(6), 0);
            set_right(Some(6), 0);
            sys_assert_eq!(arrivals(), (Some(6), Some(6)));
        }

        fn a_consumer_can_be_set_again() {
            api::sstep(1);
            set_left(Some(5), 0);
            set_left(Some(6), 0);
            sys_assert_eq!(arrivals(), (Some(6), Some(6)));
        }

        fn a_data_port_is_simply_written() {
            api::sstep(1);
            set_left(Some(5), 10);
            set_right(Some(5), 20);
            sys_assert_eq!(arrivals(), (Some(5), Some(25)));
        }

        fn any_command_ends_one() {
            api::sstep(1);
            set_left(None, 0);
            api::info_state();
            set_right(Some(5), 0);
            sys_assert_eq!(arrivals(), (Some(5), Some(5)));
        }

        fn a_put_ends_one_and_reaches_every_consumer() {
            api::sstep(1);
            set_left(None, 0);
            set_right(Some(5), 0);
            inspect::put_a_source_parcel(6);
            sys_assert_eq!(arrivals(), (Some(6), Some(6)));
            api::sstep(1);
            set_left(Some(5), 0);
            inspect::put_a_source_parcel(6);
            set_right(Some(7), 0);
            sys_assert_eq!(arrivals(), (Some(7), Some(7)));
        }
    }
}

/// Runs to the frame's end, and gives the left total and the right echo.
fn arrivals() -> (Option<i32>, Option<i32>) {
    api::hstep(1);
    (total(), inspect::get_c_right_echo())
}
