//! The tests that `cargo xtask bench shipped` times on the example of a Microkit system.

use proptest::prelude::*;

use crate::system_tests::harness::run_property;
use crate::system_tests::pd;
use crate::{sys_assert, sys_assert_eq, system_tests};

const TOP_UP: u64 = 2;

system_tests! {
    fn one_call() {
        sys_assert_eq!(pd::kiosk::call(0, TOP_UP, &[0, 1]).words, [1]);
    }

    fn notifications() {
        (0..30_000).for_each(|_| pd::kiosk::notify(1));
    }

    fn cases() {
        sys_assert!(run_property(4_000, || (0..16u64, 0..1000u64), |(card, amount)| {
            prop_assert_eq!(pd::kiosk::call(0, TOP_UP, &[card, amount]).words, [amount]);
            Ok(())
        }));
    }
}
