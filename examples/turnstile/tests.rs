//! The turnstile's tests. `reader`, `accounts` and `gate` run their own ELFs, and the tests play the
//! `kiosk`, the `timer` and the card reader's hardware.

use alloc::rc::Rc;
use core::cell::Cell;

use proptest::prelude::*;

use crate::system_tests::{harness, pd, region};
use crate::{plain, sys_assert, sys_assert_eq, system_tests};

// As in src/turnstile.h.
const BALANCE: u64 = 1;
const TOP_UP: u64 = 2;
const CHARGE: u64 = 3;
const DONE: u64 = 0;
const NO_SUCH_CARD: u64 = 1;
const NOT_ALLOWED: u64 = 4;
const SET_TIMEOUT: u64 = 1;
const FARE: u64 = 250;
const MAX_BALANCE: u64 = 10_000;

// A channel's number is its `id` at the stand-in's own end, in turnstile.system.
const KIOSK_TO_ACCOUNTS: u32 = 0;
const KIOSK_TO_GATE: u32 = 1;
const TIMER_TO_GATE: u32 = 0;
const READER_INTERRUPT: u32 = 0;

plain! {
    struct Registers {
        is_enabled: u32,
        has_card: u32,
        card: u32,
    }
}

fn top_up(card: u64, amount: u64) -> u64 {
    pd::kiosk::call(KIOSK_TO_ACCOUNTS, TOP_UP, &[card, amount]).label
}

fn balance(card: u64) -> u64 {
    pd::kiosk::call(KIOSK_TO_ACCOUNTS, BALANCE, &[card]).words[0]
}

/// Plays the card reader, whose registers are RAM.
fn tap(card: u32) {
    region::reader_registers::write(0, Registers { is_enabled: 1, has_card: 1, card });
    pd::reader::interrupt(READER_INTERRUPT);
}

fn is_unlocked() -> bool {
    pd::gate::read::<bool>("is_unlocked")
}

/// Plays the timer driver, in time that passes only when a test says so.
struct Timer {
    milliseconds_left: Rc<Cell<Option<u64>>>,
}

impl Timer {
    fn start() -> Self {
        let milliseconds_left = Rc::new(Cell::new(None));
        let shared = milliseconds_left.clone();
        pd::timer::on_call(TIMER_TO_GATE, move |call| {
            shared.set(Some(call.words[0]));
            pd::Message::new(0, &[])
        });
        Self { milliseconds_left }
    }

    fn pass(&self, milliseconds: u64) {
        match self.milliseconds_left.take() {
            Some(left) if left <= milliseconds => pd::timer::notify(TIMER_TO_GATE),
            left => self.milliseconds_left.set(left.map(|left| left - milliseconds)),
        }
    }
}

system_tests! {
    suite accounts {
        fn a_top_up_is_kept() {
            let reply = pd::kiosk::call(KIOSK_TO_ACCOUNTS, TOP_UP, &[3, 500]);
            sys_assert_eq!(reply, pd::Message::new(DONE, &[500]));
            sys_assert_eq!(pd::accounts::read::<[u32; 16]>("balances")[3], 500);
        }

        // The last test's top-up is gone, since each test starts from the state after `init`.
        fn the_kiosk_cannot_charge_a_card() {
            top_up(3, 100);
            sys_assert_eq!(pd::kiosk::call(KIOSK_TO_ACCOUNTS, CHARGE, &[3, 1]).label, NOT_ALLOWED);
            sys_assert_eq!(balance(3), 100);
        }

        // A case in which a domain crashes fails too, and is shrunk like any other.
        fn an_unknown_card_is_refused() {
            sys_assert!(harness::run_property(200, || 16..u64::MAX >> 16, |card| {
                prop_assert_eq!(top_up(card, 1), NO_SUCH_CARD);
                Ok(())
            }));
        }

        fn no_top_up_takes_a_balance_past_its_limit() {
            let amount = || prop_oneof![0..2 * MAX_BALANCE, u64::MAX - MAX_BALANCE..];
            sys_assert!(harness::run_property(200, || [amount(), amount()], |amounts| {
                let mut expected = 0u64;
                for amount in amounts {
                    let sum = expected.checked_add(amount).filter(|&sum| sum <= MAX_BALANCE);
                    prop_assert_eq!(top_up(0, amount) == DONE, sum.is_some());
                    expected = sum.unwrap_or(expected);
                }
                prop_assert_eq!(balance(0), expected);
                Ok(())
            }));
        }
    }

    suite reader {
        fn the_device_is_enabled() {
            sys_assert_eq!(region::reader_registers::read::<Registers>(0).is_enabled, 1);
        }

        fn a_tap_is_taken_and_acknowledged() {
            tap(7);
            sys_assert_eq!(region::reader_registers::read::<Registers>(0).has_card, 0);
            sys_assert_eq!(region::taps::read::<[u32; 3]>(0), [1, 1, 7]);
            sys_assert!(pd::reader::acknowledged(READER_INTERRUPT));
        }

        fn a_full_queue_drops_a_tap() {
            // While the arm is unlocked, the gate takes nothing from the queue.
            pd::gate::write("is_unlocked", true);
            (0..9).for_each(tap);
            sys_assert_eq!(pd::reader::read::<u32>("dropped"), 1);
            sys_assert_eq!(region::taps::read::<[u32; 8]>(8), [0, 1, 2, 3, 4, 5, 6, 7]);
        }
    }

    suite gate {
        fn an_empty_card_is_refused() {
            tap(5);
            sys_assert!(!is_unlocked());
            sys_assert!(pd::kiosk::notified(KIOSK_TO_GATE));
            // The release kernel has no console.
            if pd::CAN_PRINT {
                sys_assert_eq!(pd::printed(), "gate: ready\ngate: refused card 5\n");
            }
        }

        // The test answers the gate's call itself, when it chooses to.
        fn the_arm_stays_locked_until_the_timer_is_set() {
            top_up(5, FARE);
            tap(5);
            let call = pd::timer::called(TIMER_TO_GATE);
            sys_assert_eq!(call, Some(pd::Message::new(SET_TIMEOUT, &[5000])));
            sys_assert!(!is_unlocked());
            pd::timer::answer(TIMER_TO_GATE, 0, &[]);
            sys_assert!(is_unlocked());
        }

        fn a_fare_unlocks_the_arm_for_five_seconds() {
            let timer = Timer::start();
            top_up(5, FARE + 10);
            tap(5);
            sys_assert_eq!(balance(5), 10);
            timer.pass(4999);
            sys_assert!(is_unlocked());
            timer.pass(1);
            sys_assert!(!is_unlocked());
        }

        fn the_kiosk_can_lock_the_arm() {
            pd::gate::write("is_unlocked", true);
            pd::kiosk::notify(KIOSK_TO_GATE);
            sys_assert!(!is_unlocked());
        }

        fn each_passenger_pays_once() {
            let passengers = || proptest::collection::vec(0..4u32, 0..12);
            sys_assert!(harness::run_property(50, passengers, |cards| {
                let timer = Timer::start();
                (0..4).for_each(|card| _ = top_up(card, MAX_BALANCE));
                for &card in &cards {
                    tap(card);
                    timer.pass(5000);
                }
                let left: u64 = (0..4).map(balance).sum();
                prop_assert_eq!(4 * MAX_BALANCE - left, FARE * cards.len() as u64);
                Ok(())
            }));
        }
    }
}
