//! Which tests run, and in what order.

use hyperstep_board::parameters::Key;
use hyperstep_protocol::Data;

use super::fake::{boot, parameters, test, tree};
use crate::declared::{Node, Test};
use crate::selection::Selection;

fn tests() -> [Test; 7] {
    ["a", "ab", "b", "c", "d", "e", "slow_a"].map(|name| match test(name, || {}) {
        test if name.starts_with("slow") => test.ignore(),
        test => test,
    })
}

/// The names of the selected tests, in order.
fn select(entries: &[(Key, &str)]) -> String {
    let selection = Selection::new(tree(&tests()), parameters(entries));
    let names = Vec::from_iter(selection.tests().map(|test| test.name));
    assert_eq!(selection.matched(), names.len());
    names.join(" ")
}

#[test]
fn every_test_that_is_not_ignored_runs_in_the_order_written() {
    assert_eq!(select(&[]), "a ab b c d e");
}

#[test]
fn tests_are_found_at_any_depth() {
    const fn leaf(name: &'static str) -> Node {
        Node::Test(Test::new(name, || {}, || {}))
    }
    static TREE: Node = Node::Module(
        "top",
        &[leaf("a"), Node::Absent, Node::Module("top::inner", &[leaf("b")]), leaf("c")],
    );
    let selection = Selection::new(&TREE, parameters(&[]));
    assert!(selection.tests().map(|test| test.name).eq(["a", "b", "c"]));
    assert!(TREE.includes("top") && TREE.includes("top::inner"));
    for other in ["", "a", "to", "tip", "top::inner::deeper"] {
        assert!(!TREE.includes(other), "{other}");
    }
}

#[test]
fn a_test_runs_if_any_filter_matches() {
    assert_eq!(select(&[(Key::Filter, "e"), (Key::Filter, "a")]), "a ab e");
    assert_eq!(select(&[(Key::Filter, "e"), (Key::Filter, "a"), (Key::Exact, "")]), "a e");
    assert_eq!(select(&[(Key::Filter, "z")]), "");
}

#[test]
fn ignored_tests_run_only_when_asked_for_and_are_counted_otherwise() {
    assert_eq!(select(&[(Key::Ignored, "")]), "slow_a");
    let ignored = |entries| Selection::new(tree(&tests()), parameters(entries)).ignored();
    assert_eq!(ignored(&[]), 1);
    assert_eq!(ignored(&[(Key::Filter, "b")]), 0);
    assert_eq!(ignored(&[(Key::Ignored, "")]), 0);
}

#[test]
fn partitions_and_their_shards_hold_each_test_once() {
    let parts = ["1/4", "2/4", "3/4", "4/4"].map(|share| select(&[(Key::Partition, share)]));
    assert_eq!(parts, ["a d", "ab e", "b", "c"]);
    let shards =
        ["1/2", "2/2"].map(|share| select(&[(Key::Partition, "2/2"), (Key::Shard, share)]));
    assert_eq!(shards, ["ab e", "c"]);
}

#[test]
fn a_shuffle_keeps_every_test_and_is_repeated_by_its_seed() {
    let [once, again, other] = ["1", "1", "2"].map(|seed| select(&[(Key::Shuffle, seed)]));
    assert!(once == again && once != other && once != select(&[]), "{once}, {other}");
    let mut names = Vec::from_iter(once.split(' '));
    names.sort();
    assert_eq!(names.join(" "), select(&[]));
}

#[test]
fn tests_that_are_named_first_move_ahead_if_they_are_selected() {
    let first = [(Key::First, "e"), (Key::First, "b"), (Key::First, "slow_a")];
    assert_eq!(select(&first), "b e a ab c d");
}

#[test]
fn a_later_boot_skips_the_tests_that_an_earlier_one_began() {
    assert_eq!(select(&[(Key::First, "e"), (Key::Skip, "2")]), "ab b c d");
    assert_eq!(select(&[(Key::Skip, "99")]), "");
}

#[test]
fn the_listing_names_every_test_and_what_becomes_of_it() {
    let output = boot(&[(Key::Filter, "a"), (Key::Shard, "2/2")], &tests());
    let expected = [
        "LIST  a (not selected)",
        "LIST  ab",
        "LIST  b (not selected)",
        "LIST  c (not selected)",
        "LIST  d (not selected)",
        "LIST  e (not selected)",
        "LIST  slow_a (not selected)",
        "INFO  ignored: slow_a",
        &Data::Ignored("slow_a").to_string(),
        &Data::Shared(2).to_string(),
        "BEGIN ab",
        "PASS  ab",
        "SUMMARY",
        "DONE  matched=1 passed=1 failed=0 init=ok ignored=1",
    ];
    assert_eq!(output.all(), expected);
}
