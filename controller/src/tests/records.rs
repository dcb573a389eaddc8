//! What a failure shows of the test or case that led to it: its log, its lines and its timeline.

use hyperstep_board::parameters::Key;
use hyperstep_protocol::{DATA, Data, timeline};
use proptest::prelude::*;

use super::fake::*;
use super::property::property;
use crate::record::MAX_RECORDED;

const LOST_LOG: &str = "hyperstep: these are the last 100 lines";

fn log_lines(count: u32) {
    (0..count).for_each(|n| log(&n.to_string()));
}

/// Runs a property whose one case takes these steps, and then fails.
fn failing_case(steps: fn()) {
    let case = |()| {
        steps();
        fail("no");
        Ok(())
    };
    assert!(!property(1, Just(()), case));
}

/// The timeline that a test prints, with the count of later steps as `+N`.
fn timeline(entries: &[(Key, &str)], body: fn()) -> String {
    let output = boot(&[entries, &[(Key::Timeline, "")]].concat(), &[test("t", body)]);
    let words = output.all().into_iter().filter_map(|line| {
        match line.strip_prefix(DATA).map(Data::parse) {
            Some(Ok(Data::Timeline(timeline::Line::Later(count)))) => Some(format!("+{count}")),
            _ => line.strip_prefix("STEP ").map(String::from),
        }
    });
    Vec::from_iter(words).join(" ")
}

#[test]
fn a_long_log_keeps_its_end_and_says_so() {
    let long = || {
        log_lines(101);
        fail("no");
    };
    let output = boot(&[], &[test("a", long), test("b", || fail("no"))]);
    let log = output.log();
    assert_eq!((log.len(), log[0], log[1], log[100]), (101, LOST_LOG, "test: 1", "test: 100"));
}

#[test]
fn a_failing_case_brings_its_log_to_the_test() {
    assert_eq!(run(|| failing_case(|| log_lines(2))).log(), ["test: 0", "test: 1"]);
    assert_eq!(run(|| failing_case(|| log_lines(101))).log()[..2], [LOST_LOG, "test: 1"]);
    let twice = run(|| (0..2).for_each(|_| failing_case(|| log_lines(101))));
    assert_eq!(twice.log()[0], LOST_LOG);
}

#[test]
fn a_failing_case_brings_all_its_violations_to_the_test() {
    let output = run(|| {
        violate("before");
        failing_case(|| (0..20).for_each(|_| assert!(violate("v"))));
        let (kept, count) = take();
        assert_eq!((kept.len(), kept[0], kept[1], count), (MAX_RECORDED, "before", "v", 21));
    });
    assert_eq!(output.results(), ["FAIL  no"]);
}

#[test]
fn a_case_with_too_many_lines_says_how_many_are_lost() {
    let output = run(|| {
        failing_case(|| (0..100).for_each(|_| note("line")));
        failing_case(|| {});
    });
    assert_eq!(output.starting(&["INFO  line"]).len(), 96);
    let lost = Vec::from_iter(output.all().into_iter().filter(|line| line.contains("not shown")));
    assert_eq!(lost, ["INFO  4 more lines of this case are not shown"]);
}

#[test]
fn a_timeline_ends_at_the_first_failure() {
    let body = || {
        (1..=14).for_each(add);
        fail("no");
        (15..=17).for_each(add);
    };
    assert_eq!(timeline(&[], body), "3 4 5 6 7 8 9 10 11 12 13 14 +3");
    assert_eq!(timeline(&[], || add(1)), "", "a test that passes shows none");
}

#[test]
fn the_last_step_can_be_completed_after_it_has_failed_the_test() {
    let body = || {
        (1..=2).for_each(add);
        fail("no");
        with(|session| *session.ledger.record().timeline.last_mut().unwrap() = Added(9));
    };
    assert_eq!(timeline(&[], body), "1 9");
}

#[test]
fn a_timeline_has_no_gap_where_violations_were_taken() {
    let body = || {
        add(1);
        violate("v");
        add(2);
        take();
        add(3);
        fail("no");
    };
    assert_eq!(timeline(&[], body), "3");
}

#[test]
fn a_propertys_timeline_is_that_of_its_first_failing_case() {
    let body = || {
        add(1);
        failing_case(|| add(2));
        add(3);
        failing_case(|| add(4));
    };
    assert_eq!(timeline(&[], body), "1 2");
    // Other cases may lie between the test's steps and this one's.
    assert_eq!(timeline(&[(Key::NoReset, "")], body), "2");
}
