//! The schedule is source, left, right, clock and padding.

extern crate alloc;

use crate::system_tests::inspect::channels::{a_source_MON, b_left_MON, c_right_MON, d_clock_MON};
use crate::system_tests::observe::sys::{pair, probes};
use crate::system_tests::observe::{Expect, Kind, Thread};
use crate::system_tests::{api, harness, inspect, observe};
use crate::{sys_assert, sys_assert_eq, system_test_files, system_tests};

system_test_files! {
    mod stepping_tests;
    mod port_tests;
    mod schema_tests;
    mod observe_tests;
    mod line_tests;
    mod run_tests;
    mod bare_tests;
}

/// Has the source send `parcel` in this frame, and runs to the frame's end.
fn relay(parcel: i32) {
    inspect::put_a_source_feed(parcel);
    api::hstep(1);
}

fn total() -> Option<i32> {
    inspect::get_b_left_sv_total()
}

fn set_left(parcel: Option<i32>, level: i32) {
    inspect::set_b_left(inspect::b_left_PreState { parcel, level, sv_total: 0 });
}

fn set_right(parcel: Option<i32>, level: i32) {
    inspect::set_c_right(inspect::c_right_PreState { parcel, level });
}

fn position(status: api::TestStatus) -> (u32, u32) {
    (status.hyperperiod_num, status.current_timeslice)
}
