//! Stepping the schedule. Tests find this module as `crate::system_tests::api`.
//!
//! The *position* is the next slot to run. Nothing runs except during one of these commands, and
//! each checks the contracts of the dispatches on its way. A count of zero does nothing.
//!
//! Each command returns a [`TestStatus`]. If that has a flag, the test fails and its body goes on.
//!
//! ```
//! # use hyperstep_controller::{api, sys_assert_eq};
//! fn two_hyperperiods_and_a_slot() {
//!     api::hstep(2);
//!     let status = api::sstep(1);
//!     sys_assert_eq!((status.hyperperiod_num, status.current_timeslice), (2, 1));
//! }
//! ```

use hyperstep_scheduler::Verb;
pub use hyperstep_scheduler::{
    FLAG_BAD_COMMAND, FLAG_FAULT, FLAG_OVERRUN, FLAG_STOPPED, FLAG_UNREACHABLE, MAX_SCHEDULE_SLOTS,
    TestStatus,
};

pub use crate::plan::TestSchedule;
use crate::runtime;

fn command(verb: Verb, first: u32, second: u32) -> TestStatus {
    runtime::with(|session| session.system.command(verb, first, second, session.ledger))
}

/// The schedule under test.
///
/// ```
/// # use hyperstep_controller::{api, sys_assert};
/// fn the_first_slot_runs_a_thread() {
///     sys_assert!(api::schedule().is_user_partition[0]);
/// }
/// ```
pub fn schedule() -> &'static TestSchedule {
    runtime::with(|session| &session.system.plan.schedule)
}

/// Passes `n` slots. Padding, rejected dispatches and the slots of idle sporadic threads count.
///
/// ```
/// # use hyperstep_controller::{api, sys_assert_eq};
/// fn all_the_slots_make_a_hyperperiod() {
///     sys_assert_eq!(api::sstep(api::schedule().num_timeslices).hyperperiod_num, 1);
/// }
/// ```
pub fn sstep(n: u32) -> TestStatus {
    command(Verb::Sstep, n, 0)
}

/// Runs until the schedule has wrapped to slot 0 `n` times.
///
/// ```
/// # use hyperstep_controller::{api, sys_assert_eq};
/// fn a_hyperperiod_that_has_begun_counts_as_one() {
///     api::sstep(1);
///     sys_assert_eq!(api::hstep(1).hyperperiod_num, 1);
/// }
/// ```
pub fn hstep(n: u32) -> TestStatus {
    command(Verb::Hstep, n, 0)
}

/// Runs until `slot` is next. It is rejected if there is no such slot.
///
/// ```
/// # use hyperstep_controller::{api, sys_assert_eq};
/// fn slot_2_has_yet_to_run() {
///     sys_assert_eq!(api::run_to_slot(2).current_timeslice, 2);
/// }
/// ```
pub fn run_to_slot(slot: u32) -> TestStatus {
    command(Verb::RunToSlot, slot, 0)
}

/// Runs until the thread with this channel is next. It is rejected if no slot has that channel.
///
/// The generated `inspect::channels` has a constant for each thread.
///
/// ```
/// # use hyperstep_controller::{api, sys_assert_eq};
/// # #[allow(non_upper_case_globals)]
/// # mod channels { pub const ctl_dosing_MON: u32 = 3; }
/// fn dosing_runs_alone() {
///     api::run_to_thread(channels::ctl_dosing_MON);
///     sys_assert_eq!(api::sstep(1).last_dispatched_ch, channels::ctl_dosing_MON);
/// }
/// ```
pub fn run_to_thread(channel: u32) -> TestStatus {
    command(Verb::RunToThread, channel, 0)
}

/// Runs to the start of hyperperiod `hp`. It is rejected unless that is a later one.
///
/// ```
/// # use hyperstep_controller::{api, sys_assert_eq};
/// fn a_hyperperiod_starts_at_slot_0() {
///     sys_assert_eq!(api::run_to_hp(10).current_timeslice, 0);
/// }
/// ```
pub fn run_to_hp(hp: u32) -> TestStatus {
    command(Verb::RunToHp, hp, 0)
}

/// Runs until `slot` of hyperperiod `hp` is next. It is rejected if that position has passed, or if
/// there is no such slot.
///
/// ```
/// # use hyperstep_controller::{api, sys_assert_eq};
/// fn a_position_is_reached() {
///     let status = api::run_to_state(3, 1);
///     sys_assert_eq!((status.hyperperiod_num, status.current_timeslice), (3, 1));
/// }
/// ```
pub fn run_to_state(hp: u32, slot: u32) -> TestStatus {
    command(Verb::RunToState, hp, slot)
}

/// Runs nothing, and reports where the schedule stands.
///
/// ```
/// # use hyperstep_controller::{api, sys_assert_eq};
/// fn a_test_starts_at_slot_0() {
///     sys_assert_eq!(api::info_state().current_timeslice, 0);
/// }
/// ```
pub fn info_state() -> TestStatus {
    command(Verb::InfoState, 0, 0)
}

/// Stops the schedule until the next reset. This call does not fail the test, but later commands do.
///
/// ```
/// # use hyperstep_controller::{api, sys_assert_eq};
/// fn the_schedule_stops() {
///     sys_assert_eq!(api::stop().flags, api::FLAG_STOPPED);
/// }
/// ```
pub fn stop() -> TestStatus {
    command(Verb::Stop, 0, 0)
}
