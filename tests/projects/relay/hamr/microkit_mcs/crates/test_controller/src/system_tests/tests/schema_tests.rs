use super::*;
use alloc::vec::Vec;

system_tests! {
    suite schema {
        fn a_place_is_checked_once_as_it_is_entered() {
            relay(71);
            let places = [
                ("after source", 0),
                ("before left", 0),
                ("after left", 1),
                ("after right", 2),
                ("at joined", 2),
                ("at END", 2),
            ];
            sys_assert_eq!(sightings(probes::Sent), places);
        }

        fn before_is_checked_ahead_of_a_later_injection() {
            api::run_to_thread(b_left_MON);
            inspect::put_a_source_parcel(71);
            api::sstep(1);
            sys_assert_eq!(sightings(probes::Sent), [("after left", 1)]);
        }

        fn start_is_checked_as_soon_as_end_is_reached() {
            inspect::put_a_source_feed(75);
            api::sstep(3);
            sys_assert_eq!(sightings(pair::Sum), [("after right", 2), ("at START", 2)]);
            // The clock is in no schema, and the source is not in this one.
            api::run_to_thread(c_right_MON);
            sys_assert_eq!(sightings(pair::Sum), []);
        }

        fn a_rejection_suspends_every_composition_for_the_frame() {
            relay(75);
            observe::take();
            inspect::put_a_source_feed(-1);
            api::run_to_thread(c_right_MON);
            inspect::put_a_source_parcel(71);
            api::hstep(1);
            sys_assert!(observe::take().iter().map(|v| v.kind).eq([Kind::CepPre]));

            api::sstep(1);
            sys_assert!(observe::take().iter().map(|v| (v.property, v.point, v.hp, v.slot))
                .eq([(pair::Sum, "at START", 2, 0)]));
        }

        fn resumption_sees_injections_since_the_last_completion() {
            relay(-1);
            inspect::put_a_source_parcel(71);
            inspect::put_a_source_feed(1);
            api::sstep(1);
            sys_assert_eq!(sightings(probes::Sent), [("at START", 0)]);
        }

        fn a_rejected_input_stays_pending() {
            relay(-1);
            api::hstep(2);
            sys_assert!(observe::take().iter().map(|v| (v.kind, v.hp)).eq((0..3).map(|hp| (Kind::CepPre, hp))));
        }
    }

    suite aliases {
        fn an_event_lasts_one_frame() {
            relay(71);
            observe::take();
            api::hstep(1);
            sys_assert!(observe::take().is_empty());
        }

        fn an_output_ignores_a_clear_and_an_input_follows_it() {
            inspect::put_a_source_feed(71);
            api::sstep(1);
            observe::take();
            inspect::clear_b_left_parcel();
            api::sstep(1);
            sys_assert!(observe::take().iter().map(|v| v.property).eq([probes::Sent]));
        }

        fn an_injected_output_stands_until_a_send_replaces_it() {
            inspect::put_a_source_parcel(71);
            api::sstep(1);
            sys_assert_eq!(sightings(probes::Sent), [("after source", 0), ("before left", 0)]);
            api::hstep(1);
            observe::take();

            inspect::put_a_source_parcel(71);
            relay(1);
            sys_assert_eq!(sightings(probes::Sent), []);
        }

        fn a_late_injection_is_not_sent_in_the_next_frame() {
            api::run_to_thread(c_right_MON);
            inspect::put_a_source_parcel(71);
            api::hstep(1);
            observe::take();
            api::sstep(2);
            sys_assert!(observe::take().iter().map(|v| v.property).eq([probes::Received]));
        }

        fn an_event_input_is_what_the_dispatch_received() {
            relay(71);
            sys_assert_eq!(sightings(probes::Received), [("after left", 1), ("at END", 2)]);
            sys_assert_eq!(total(), Some(71));
        }

        fn so_is_an_unconnected_one() {
            relay(72);
            sys_assert_eq!(sightings(probes::Fed), [("after source", 0), ("at END", 2)]);
        }

        fn a_data_output_includes_injections() {
            inspect::put_a_source_level(73);
            api::hstep(1);
            sys_assert_eq!(sightings(probes::Published), [("after left", 1), ("at START", 2)]);
        }

        fn a_data_input_is_latched_at_the_dispatch() {
            inspect::put_a_source_dial(73);
            api::hstep(1);
            sys_assert_eq!(sightings(probes::Latched), [("after left", 1), ("at START", 2)]);
            inspect::put_a_source_dial(1);
            api::hstep(1);
            sys_assert_eq!(sightings(probes::Latched), [("after source", 0)]);
        }

        fn a_rejected_dispatch_latches_nothing() {
            inspect::put_a_source_dial(73);
            relay(-1);
            api::sstep(1);
            sys_assert_eq!(sightings(probes::Latched), []);
        }

        fn injected_state_shows_once_its_thread_has_run() {
            inspect::put_b_left_sv_total(74);
            api::hstep(1);
            sys_assert_eq!(sightings(probes::Total), [("after left", 1)]);
        }
    }
}

/// Takes all violations, and gives the points and slots of this property's.
fn sightings(property: &str) -> Vec<(&'static str, u32)> {
    let taken = observe::take();
    taken.iter().filter(|v| v.property == property).map(|v| (v.point, v.slot)).collect()
}
