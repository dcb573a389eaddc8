//! The rules for a run that is spread over several targets.

use hyperstep_verdict::Status::{Failed, Passed, Untrusted};
use hyperstep_verdict::{Boot, Ending, Status, sharded};

use crate::common;

/// A log that lists the tests named by the letters of `listed`, and runs those of `own`. A capital
/// there fails.
fn log(listed: &str, own: &str, shared: usize) -> String {
    let mut log = format!("DATA | shared {shared}\n");
    for name in listed.chars() {
        let note = if own.to_lowercase().contains(name) { "" } else { " (not selected)" };
        log += &format!("TEST | LIST  {name}{note}\n");
    }
    for test in own.chars() {
        let end = if test.is_uppercase() { "FAIL" } else { "PASS" };
        log += &format!("TEST | BEGIN {0}\nTEST | {end}  {0}\n", test.to_lowercase());
    }
    let (matched, failed) = (own.len(), own.matches(char::is_uppercase).count());
    let passed = matched - failed;
    log + &format!("TEST | DONE  matched={matched} passed={passed} failed={failed} init=ok\n")
}

fn boot(log: &str) -> Vec<Boot> {
    vec![common::judge(log, None, Ending::EndOfLog)]
}

fn shard(own: &str) -> Vec<Boot> {
    boot(&log("abc", own, 3))
}

#[track_caller]
fn check(shards: &[Vec<Boot>], status: Status, words: &str) {
    let verdict = sharded(shards);
    assert!(verdict.status() == status && verdict.message().contains(words), "{verdict}");
}

#[test]
fn shards_that_add_up_have_the_verdict_of_one_boot() {
    check(&[shard("ac"), shard("b")], Passed, "3 of 3 tests passed");
    check(&[shard("aC"), shard("B")], Failed, "2 of 3 tests failed: b, c");
    assert_eq!(sharded(&[shard("aC"), shard("B")]), sharded(&[shard("aBC")]));
}

#[test]
fn a_test_in_two_shards_or_in_none_is_not_trusted() {
    check(&[shard("ab"), shard("b")], Untrusted, "b began twice");
    check(&[shard("a"), shard("b")], Untrusted, "matched=3, but the log shows 2");
}

#[test]
fn shards_must_agree_on_the_listing_and_the_count() {
    let silent = log("abc", "b", 3).replace("DATA | shared 3\n", "");
    for other in [log("abd", "b", 3), log("bac", "b", 3), log("abc", "b", 2), silent] {
        check(&[shard("ac"), boot(&other)], Untrusted, "they list different tests");
    }
}

#[test]
fn a_shard_may_be_empty_but_not_all() {
    check(&[shard(""), shard("abc")], Passed, "3 of 3 tests passed");
    let empty = || boot(&log("abc", "", 0));
    check(&[empty(), empty()], Failed, "matched no test");
    check(&[], Untrusted, "do not add up");
}

#[test]
fn a_lost_shard_is_not_trusted_even_if_it_had_no_tests() {
    let killed = common::judge(log("abc", "", 3), None, Ending::Lost("it was killed".to_owned()));
    check(&[shard("abc"), vec![killed]], Untrusted, "shard 2: it was killed");
    check(&[shard("abc"), vec![Boot::unstarted("no port".into())]], Untrusted, "shard 2: no port");
    check(&[vec![], shard("abc")], Untrusted, "shard 1: the target was never booted");
}

#[test]
fn one_failed_initialization_fails_the_run() {
    let broken = boot(&log("abc", "", 3).replace("init=ok", "init=failed"));
    check(&[shard("abc"), broken], Failed, "init=failed");
}
