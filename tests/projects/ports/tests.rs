use data::Post::{Letter, Weight};

use crate::system_tests::inspect::channels;
use crate::system_tests::observe::{self, Expect, Thread};
use crate::system_tests::{api, inspect};
use crate::{sys_assert, sys_assert_eq, system_tests};

/// What the Rust reader and the C reader saw in a frame with this order.
fn frame(order: i32) -> [Option<i32>; 2] {
    inspect::put_a_source_order(order);
    let _ = api::hstep(1);
    [inspect::get_b_crab_seen(), inspect::get_c_sea_seen()]
}

system_tests! {
    suite good {
        fn a_get_drops_and_counts_an_invalid_value_and_its_sender_is_blamed() {
            sys_assert_eq!(frame(1), [Some(1100); 2]);
            for (order, seen) in [(2, 111), (3, 122), (4, 133)] {
                sys_assert_eq!(frame(order), [Some(seen); 2]);
                sys_assert_eq!(inspect::get_a_source_letter(), None);
                let taken = observe::take();
                sys_assert!(taken.count() == 1 && taken.contains(Expect::CepPost(Thread::a_source)));
            }
            sys_assert_eq!(frame(9), [Some(9933); 2]);
        }

        fn a_reset_restores_the_counts_and_the_last_valid_value() {
            let _ = api::run_to_thread(channels::b_crab_MON);
            let endless = Letter { address: [b'x'; 101], ..Letter::default() };
            inspect::put_a_source_notice(endless);
            sys_assert_eq!(frame(0), [Some(1); 2]);
        }

        fn an_unread_event_is_checked_once() {
            inspect::put_a_source_single(7);
            let _ = api::hstep(1);
            sys_assert!(observe::take().contains(Expect::CepPost(Thread::b_crab)));
            let _ = api::hstep(2);
        }

        fn only_a_clause_on_a_deep_port_alone_binds_earlier_puts() {
            frame(5);
            sys_assert!(observe::take().is_empty());
            frame(6);
            sys_assert!(observe::take().contains(Expect::CepPost(Thread::a_source)));
        }

        fn an_assumption_binds_each_queued_value() {
            observe::expect(Expect::CepPre(Thread::c_sea));
            [1, -1, 2].into_iter().for_each(inspect::put_a_source_bulk);
            let _ = api::hstep(1);
        }
    }

    suite bad {
        fn heavy() {
            inspect::put_b_crab_weight(Weight { grams: 101 });
            sys_assert_eq!(frame(1), [Some(1100); 2]);
        }

        fn insane() {
            frame(13);
        }
    }
}
