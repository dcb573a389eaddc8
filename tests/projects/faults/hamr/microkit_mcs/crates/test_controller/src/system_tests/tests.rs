//! Many of these tests are meant to fail. `tests/faults/` in the checkout says which, and how.

extern crate alloc;

use crate::system_tests::harness::{self, run_property};
use crate::system_tests::observe::{Expect, Thread};
use crate::system_tests::{api, inspect, observe};
use crate::{sys_assert, sys_assert_eq, system_test_files, system_tests};
use core::hint::black_box;
use data::Faults::{Act, Hidden, Order};

system_test_files! {
    mod attributes;
    mod containment;
    mod limits;
    mod logs;
    mod properties;
    mod reset;
}

/// The lowest level at which a thread acts.
const EDGE: i32 = 701;

/// Has the Rust thread act, in the rest of this frame.
fn rust(act: Act, level: i32) {
    inspect::put_rust_worker_order(Order { act, level });
    let _ = api::hstep(1);
}

fn c(act: Act, level: i32) {
    inspect::put_c_worker_order(Order { act, level });
    let _ = api::hstep(1);
}

/// Changes all that a reset restores, and stops before the Rust thread with an event pending.
fn soil() {
    rust(Act::Work, EDGE);
    inspect::put_rust_worker_relay(5);
}

/// Runs a frame, and fails unless exactly `frames` have run before it.
fn follows(frames: i32) {
    let status = api::info_state();
    sys_assert_eq!((status.hyperperiod_num, status.current_timeslice), (frames as u32, 0));
    let _ = api::hstep(1);
    let n = frames + 1;
    sys_assert_eq!(inspect::get_rust_worker_sv_dispatches(), Some(n));
    let in_rust = Hidden { initialized: 100 + n, zeroed: n, heap: 300 + n, tally: 400 + n };
    sys_assert_eq!(inspect::get_rust_worker_hidden(), Some(in_rust));
    let in_c = Hidden { initialized: 200 + n, zeroed: n, ..Hidden::default() };
    sys_assert_eq!(inspect::get_c_worker_hidden(), Some(in_c));
}

fn sees_boot_state() {
    sys_assert_eq!(inspect::get_rust_worker_relay(), None);
    follows(0);
    sys_assert_eq!(inspect::get_c_worker_echo(), None);
    rust(Act::Work, EDGE);
}
