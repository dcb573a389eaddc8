//! The tests in the suites `fails` and `misuse` must fail, and the others pass.

use proptest::prelude::*;

use crate::system_tests::harness::run_property;
use crate::system_tests::{pd, region};
use crate::{sys_assert, sys_assert_eq, system_tests};

// The orders of src/actor.c.
pub const COUNT: u64 = 0;
pub const CRASH: u64 = 1;
pub const SPIN: u64 = 2;
pub const OVERFLOW: u64 = 3;
pub const TRAP: u64 = 4;
pub const BAD_CALL: u64 = 5;
pub const FORWARD: u64 = 6;
pub const NOTIFY: u64 = 7;
pub const BOUNCE: u64 = 8;
pub const PRINT: u64 = 9;
pub const FORGE: u64 = 10;
pub const STOP_CHILD: u64 = 11;
pub const RESUME_CHILD: u64 = 12;
pub const SWAP_HIDDEN: u64 = 13;
pub const ACKNOWLEDGE: u64 = 14;
pub const SET_PRIORITY: u64 = 15;
pub const RACE: u64 = 16;

// The tester's channels.
pub const SERVER: u32 = 0;
pub const RELAY: u32 = 1;
pub const WORKER: u32 = 2;
pub const PARENT: u32 = 3;
pub const CHILD: u32 = 4;

const INTERRUPT: u32 = 9;

/// Gives an order by a call, and returns its result.
pub fn call(channel: u32, order: u64, first: u64, second: u64) -> u64 {
    pd::tester::call(channel, order, &[first, second]).words[0]
}

/// Gives an order by a notification, and returns its result.
pub fn tell(channel: u32, order: u64, first: u64, second: u64) -> u64 {
    region::orders::write(0, [order, first, second]);
    pd::tester::notify(channel);
    region::orders::read(24)
}

/// Whether the child runs before the relay, as it does when it ships.
pub fn is_child_first() -> bool {
    pd::child::write("count", 100u64);
    call(PARENT, RACE, 0, 0);
    region::orders::read::<u64>(24) != 101
}

/// Checks that everything is as after initialization, and leaves nothing so.
pub fn is_fresh() -> bool {
    let is_untouched = region::orders::read::<[u64; 4]>(0) == [0; 4]
        && !pd::tester::notified(WORKER)
        && !pd::tester::notified(SERVER)
        && pd::clock::called(0).is_none()
        && pd::parent::read::<u32>("faults") == 0
        && region::uart::printed() == ">";
    pd::worker::interrupt(INTERRUPT);
    let counts = [
        call(SERVER, COUNT, 0, 0),
        call(RELAY, FORWARD, 1, COUNT),
        call(RELAY, COUNT, 0, 0),
        tell(SERVER, COUNT, 0, 0),
        tell(WORKER, COUNT, 0, 0),
        tell(CHILD, COUNT, 0, 0),
    ];
    let hidden = [call(SERVER, SWAP_HIDDEN, 3, 0), tell(WORKER, SWAP_HIDDEN, 3, 0)];
    tell(WORKER, NOTIFY, 0, 0);
    call(SERVER, NOTIFY, 0, 0);
    pd::worker::write("keeps_interrupt", true);
    pd::worker::interrupt(INTERRUPT);
    pd::worker::interrupt(INTERRUPT);
    is_untouched && counts == [1, 2, 1, 3, 2, 1] && hidden == [0, 0]
}

system_tests! {
    suite reset {
        fn first() {
            sys_assert!(is_fresh());
            sys_assert!(call(SERVER, SWAP_HIDDEN, 0, 0) != 0 && pd::tester::notified(WORKER));
        }

        fn each_case_is_fresh() {
            sys_assert!(run_property(20, || Just(()), |()| {
                prop_assert!(is_fresh());
                Ok(())
            }));
            sys_assert!(is_fresh());
        }

        fn a_property_starts_from_the_tests_state() {
            call(SERVER, COUNT, 0, 0);
            tell(WORKER, NOTIFY, 0, 0);
            region::uart::type_in("a");
            sys_assert!(run_property(5, || Just(()), |()| {
                prop_assert_eq!(call(SERVER, COUNT, 0, 0), 2);
                prop_assert!(pd::tester::notified(WORKER));
                region::uart::type_in("b");
                prop_assert_eq!(region::uart::printed(), ">AB");
                Ok(())
            }));
        }

        fn a_property_starts_in_the_middle_of_a_call() {
            call(SERVER, COUNT, 0, 0);
            pd::tester::begin_call(RELAY, FORWARD, &[1, FORWARD]);
            sys_assert!(run_property(5, || 0..100u64, |time| {
                prop_assert_eq!(pd::tester::reply(RELAY), None);
                if time > 30 {
                    pd::clock::answer(0, 0, &[time]);
                    prop_assert_eq!(pd::tester::reply(RELAY), Some(pd::Message::new(0, &[time])));
                    prop_assert_eq!(call(SERVER, COUNT, 0, 0), 2);
                }
                Ok(())
            }));
            pd::clock::answer(0, 0, &[]);
        }

        fn a_property_starts_with_a_stopped_child_and_a_masked_interrupt() {
            call(PARENT, STOP_CHILD, 1, 0);
            tell(CHILD, COUNT, 0, 0);
            pd::worker::write("keeps_interrupt", true);
            pd::worker::interrupt(INTERRUPT);
            sys_assert!(run_property(5, || Just(()), |()| {
                prop_assert_eq!(pd::child::read::<u64>("count"), 0);
                call(PARENT, RESUME_CHILD, 1, 0);
                prop_assert_eq!(pd::child::read::<u64>("count"), 1);
                prop_assert!(!pd::worker::acknowledged(INTERRUPT));
                tell(WORKER, ACKNOWLEDGE, 0, 0);
                Ok(())
            }));
        }

        fn a_property_starts_with_the_tests_priorities() {
            sys_assert!(is_child_first());
            call(PARENT, SET_PRIORITY, 10, 0);
            sys_assert!(run_property(3, || Just(()), |()| {
                prop_assert!(!is_child_first());
                call(PARENT, SET_PRIORITY, 0, 0);
                prop_assert_eq!(tell(CHILD, COUNT, 0, 0), 102);
                Ok(())
            }));
            call(PARENT, STOP_CHILD, 1, 0);
            pd::child::read::<u64>("count");
            call(PARENT, RESUME_CHILD, 1, 0);
            sys_assert!(!is_child_first());
        }

        fn a_priority_is_restored() {
            sys_assert!(is_child_first());
        }

        fn last() {
            sys_assert!(is_fresh());
        }
    }

    suite api {
        fn a_handler_answers_through_a_chain_of_calls() {
            pd::clock::on_call(0, |call| pd::Message::new(0, &[call.words[0] + 40]));
            sys_assert_eq!(call(RELAY, FORWARD, 1, FORWARD), 42);
        }

        fn two_calls_are_answered_in_any_order() {
            tell(SERVER, FORWARD, 2, 5);
            tell(WORKER, FORWARD, 2, 6);
            sys_assert_eq!([0, 1].map(|it| pd::clock::called(it).map(|call| call.label)), [Some(5), Some(6)]);
            // This runs in a domain that is in the middle of its call.
            sys_assert_eq!(pd::server::read::<u32>("calls"), 2);
            pd::clock::answer(1, 0, &[11]);
            sys_assert_eq!(region::orders::read::<u64>(24), 11);
            sys_assert_eq!(pd::clock::called(0), Some(pd::Message::new(5, &[2, COUNT])));
            pd::clock::answer(0, 0, &[12]);
            sys_assert_eq!(region::orders::read::<u64>(24), 12);
        }

        fn a_call_can_be_abandoned() {
            tell(WORKER, FORWARD, 2, 0);
            pd::clock::abandon(1);
        }

        fn a_call_can_wait_behind_one_that_is_abandoned() {
            tell(SERVER, FORWARD, 2, 0);
            tell(RELAY, FORWARD, 1, COUNT);
            pd::clock::abandon(0);
        }

        fn variables_are_read_and_written() {
            pd::server::write("count", 41u64);
            sys_assert_eq!(call(SERVER, COUNT, 0, 0), 42);
            sys_assert_eq!(pd::relay::read::<u64>("count"), 0);
            sys_assert_eq!(pd::relay::read::<u32>("constant"), 7);
            let large: [u8; 40_000] = core::array::from_fn(|index| (index % 251) as u8);
            pd::child::write("large", large);
            pd::child::write_at("large", 39_997, [1u8, 2]);
            sys_assert!(pd::child::read::<[u8; 40_000]>("large")[..39_997] == large[..39_997]);
            sys_assert_eq!(pd::child::read_at::<[u8; 3]>("large", 39_997), [1, 2, large[39_999]]);
        }

        fn an_interrupt_waits_for_the_last_ones_acknowledgement() {
            let count = || pd::worker::read::<u64>("count");
            (0..3).for_each(|_| pd::worker::interrupt(INTERRUPT));
            sys_assert_eq!((count(), pd::worker::acknowledged(INTERRUPT)), (3, true));
            pd::worker::write("keeps_interrupt", true);
            pd::worker::interrupt(INTERRUPT);
            sys_assert!(!pd::worker::acknowledged(INTERRUPT));
            tell(WORKER, ACKNOWLEDGE, 0, 0);
            sys_assert_eq!((count(), pd::worker::acknowledged(INTERRUPT)), (4, true));
            (0..3).for_each(|_| pd::worker::interrupt(INTERRUPT));
            sys_assert_eq!(count(), 5);
            tell(WORKER, ACKNOWLEDGE, 0, 0);
            sys_assert_eq!((count(), pd::worker::acknowledged(INTERRUPT)), (6, false));
        }

        fn a_parent_handles_its_childs_fault() {
            tell(CHILD, CRASH, 0, 0);
            sys_assert_eq!(pd::parent::read::<u32>("faults"), 1);
            sys_assert_eq!(tell(CHILD, COUNT, 0, 0), 1);
        }

        fn a_parent_can_stop_a_stand_in() {
            call(PARENT, STOP_CHILD, 2, 0);
            sys_assert_eq!(call(PARENT, COUNT, 0, 0), 1);
        }

        fn the_uart_is_typed_into() {
            region::uart::type_in(b"ab\xff");
            sys_assert_eq!(region::uart::printed(), ">AB?");
            sys_assert_eq!(region::uart::printed(), "");
        }

        fn what_is_printed_is_read() {
            if pd::CAN_PRINT {
                let names = ["server", "parent", "child", "relay", "worker"];
                sys_assert_eq!(pd::printed(), names.map(|name| alloc::format!("{name} says 0\n")).concat());
                call(SERVER, PRINT, 1, 0);
                sys_assert_eq!(pd::printed(), "server says 1");
                call(SERVER, PRINT, 2, 1);
                sys_assert!(run_property(3, || Just(()), |()| {
                    call(RELAY, PRINT, 3, 1);
                    prop_assert_eq!(pd::printed(), "server says 2\nrelay says 3\n");
                    Ok(())
                }));
            }
        }
    }

    suite forgery {
        fn a_domain_prints_results() {
            call(SERVER, FORGE, 0, 0);
            sys_assert!(!pd::CAN_PRINT || pd::printed().contains("TEST | PASS  forged"));
        }
    }

    suite fails {
        fn a_passive_server_crashes() {
            call(RELAY, PRINT, 77, 1);
            call(SERVER, CRASH, 0x1234, 0);
        }

        fn a_passive_server_spins_in_a_chain() {
            call(RELAY, FORWARD, 1, SPIN);
        }

        fn a_stack_overflows() {
            tell(WORKER, OVERFLOW, 0, 0);
        }

        fn a_domain_traps() {
            call(RELAY, TRAP, 0, 0);
        }

        fn a_domain_makes_a_bad_call() {
            tell(WORKER, BAD_CALL, 0, 0);
        }

        fn a_child_spins() {
            tell(CHILD, SPIN, 0, 0);
        }

        fn a_domain_spins_below_a_stopped_child() {
            call(PARENT, STOP_CHILD, 1, 0);
            tell(WORKER, SPIN, 0, 0);
        }

        fn a_parent_crashes_on_its_childs_fault() {
            (0..2).for_each(|_| _ = tell(CHILD, CRASH, 0, 0));
        }

        fn two_domains_never_rest() {
            tell(WORKER, BOUNCE, 0, 0);
        }

        fn a_restarted_child_never_answers() {
            call(RELAY, FORWARD, 2, CRASH);
        }

        fn a_domain_is_left_waiting_for_a_restarted_child() {
            tell(RELAY, FORWARD, 2, CRASH);
        }

        fn an_abandoned_call_excuses_no_other() {
            tell(WORKER, FORWARD, 2, 0);
            pd::clock::abandon(1);
            tell(RELAY, FORWARD, 2, CRASH);
        }

        #[should_panic]
        fn a_panic_excuses_no_call() {
            tell(RELAY, FORWARD, 2, CRASH);
            panic!("on purpose");
        }

        fn a_parent_never_takes_a_fault() {
            tell(PARENT, FORWARD, 3, 0);
            pd::clock::abandon(2);
            tell(CHILD, CRASH, 0, 0);
        }

        fn a_child_spins_at_the_lowest_priority() {
            call(PARENT, SET_PRIORITY, 0, 0);
            tell(CHILD, SPIN, 0, 0);
        }

        fn a_call_waits_for_the_test() {
            call(SERVER, FORWARD, 2, 0);
        }

        fn the_test_never_answers() {
            tell(WORKER, FORWARD, 2, 0);
        }

        fn an_interrupt_is_never_cleared() {
            pd::echo::write("is_deaf", true);
            region::uart::type_in("a");
        }

        fn a_crash_is_shrunk() {
            run_property(100, || 0..1000u64, |value| {
                let order = if value < 300 { COUNT } else { CRASH };
                prop_assert!(call(SERVER, order, 0, 0) < 2);
                Ok(())
            });
        }

        fn a_spin_is_shrunk() {
            run_property(100, || 0..16u64, |value| {
                tell(WORKER, if value < 5 { COUNT } else { SPIN }, 0, 0);
                Ok(())
            });
        }

        fn the_test_panics_in_mid_call() {
            pd::tester::begin_call(RELAY, FORWARD, &[1, FORWARD]);
            panic!("on purpose");
        }

        #[timeout(1)]
        fn the_test_never_ends() {
            loop {
                call(SERVER, COUNT, 0, 0);
            }
        }

        fn a_domain_names_a_channel_that_it_lacks() {
            tell(WORKER, NOTIFY, 30, 0);
            // The release kernel's libmicrokit says nothing.
            pd::printed();
        }
    }

    suite misuse {
        fn channel() {
            pd::tester::notify(7);
        }

        fn call_without_the_right() {
            pd::tester::call(WORKER, 0, &[]);
        }

        fn label() {
            pd::tester::call(SERVER, 1 << 52, &[]);
        }

        fn answer() {
            pd::clock::answer(0, 0, &[]);
        }

        fn interrupt() {
            pd::worker::interrupt(50);
        }

        fn symbol() {
            pd::worker::read::<u64>("cuont");
        }

        fn size() {
            pd::worker::read::<u32>("count");
        }

        fn constant() {
            pd::worker::write("constant", 1u32);
        }

        fn read_that_would_cancel_a_fault() {
            tell(PARENT, FORWARD, 3, 0);
            tell(CHILD, CRASH, 0, 0);
            pd::child::read::<u64>("count");
            pd::clock::answer(2, 0, &[]);
        }

        fn offset() {
            region::orders::write(0xffd, 0u32);
        }

        fn offset_that_wraps() {
            region::orders::read::<u32>(usize::MAX);
        }
    }

    suite after {
        fn all_is_fresh() {
            sys_assert!(is_fresh());
        }
    }
}
