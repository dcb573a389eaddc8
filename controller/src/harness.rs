//! Property tests, and the functions behind the assertions.
//!
//! Tests find this module as `crate::system_tests::harness`.

use core::fmt::Arguments;
use core::panic::Location;

use hyperstep_protocol::RESULT;
use proptest::strategy::Strategy;
use proptest::test_runner::TestCaseResult;

use crate::line::Draft;
use crate::property::Typed;
use crate::runtime;

/// Runs `test` on `cases` inputs from the strategy, and says whether it passed on all.
///
/// Each case starts from the state in which this was called, and so does the rest of the test. A
/// case fails by an `Err`, by a violation that it neither expects nor takes, or by a fault of
/// a thread or a domain.
/// It is then shrunk to the simplest input that fails, which is printed with the seed.
///
/// If this returns `false`, the test fails, whether or not it looks at the result. It also returns
/// `false` if `cases` is 0, if too many inputs are rejected, if the system has already had a fault in this
/// test, or if it is called inside a case of another property.
///
/// ```
/// # use hyperstep_controller::{api, harness, sys_assert};
/// use proptest::prelude::*;
///
/// fn any_number_of_hyperperiods_ends_at_slot_0() {
///     let passed = harness::run_property(100, || 1..20u32, |count| {
///         prop_assert_eq!(api::hstep(count).current_timeslice, 0);
///         Ok(())
///     });
///     sys_assert!(passed);
/// }
/// ```
#[track_caller]
pub fn run_property<S: Strategy>(
    cases: u32,
    make_strategy: impl FnOnce() -> S,
    test: impl Fn(S::Value) -> TestCaseResult,
) -> bool {
    runtime::harness().run_property(cases, &mut Typed::new(make_strategy, test), Location::caller())
}

/// Prints a line that starts with `TEST | `.
///
/// Start a note with `INFO` and two spaces. A line of no known form makes the run untrusted.
///
/// ```
/// # use hyperstep_controller::{api, harness};
/// fn report_the_position() {
///     harness::line(format_args!("INFO  at slot {}", api::info_state().current_timeslice));
/// }
/// ```
pub fn line(text: Arguments<'_>) {
    let line = Draft::of(format_args!("{RESULT}{text}"));
    runtime::harness().say(&line);
}

/// Fails the running test, or the running case of a property. Its body goes on.
///
/// ```
/// # use hyperstep_controller::{api, harness};
/// fn no_slot_is_longer_than_a_second() {
///     for (slot, &nanos) in api::schedule().timeslices.iter().enumerate() {
///         if nanos > 1_000_000_000 {
///             harness::fail_with(format_args!("slot {slot} has {nanos} ns"));
///         }
///     }
/// }
/// ```
pub fn fail_with(reason: Arguments<'_>) {
    let reason = Draft::of(reason);
    runtime::harness().fail(&reason);
}

/// As [`fail_with`], with a reason in the form of [`sys_assert!`](crate::sys_assert)'s:
/// `<file>:<line> <condition>`.
///
/// ```
/// # use hyperstep_controller::harness;
/// #[track_caller]
/// fn check_rate(rate: u32) {
///     let caller = core::panic::Location::caller();
///     if rate > 10 {
///         harness::fail(caller.file(), caller.line(), "rate <= 10");
///     }
/// }
/// ```
pub fn fail(file: &str, line: u32, condition: &str) {
    fail_with(format_args!("{file}:{line} {condition}"));
}
