//! The rules for the checksum of the result lines.

use hyperstep_protocol::checksum;
use hyperstep_verdict::Status::{Passed, Untrusted};
use hyperstep_verdict::{Ending, Event, Judge, Status};

const ID: &str = "0123456789abcdef";
const NOTE: &str = "TEST | INFO  level 7\n";

fn log() -> String {
    let results =
        format!("TEST | INFO  run={ID}\nTEST | LIST  a\nTEST | BEGIN a\n{NOTE}TEST | PASS  a\n");
    let sum = results.lines().fold(0, checksum::add);
    format!(
        "{results}DATA | checksum {sum:016x}\n\
         TEST | DONE  matched=1 passed=1 failed=0 init=ok run={ID}\n"
    )
}

#[track_caller]
fn check(mut judge: Judge, log: &str, status: Status, words: &str) {
    for line in log.lines() {
        judge.weigh(line);
        judge.see(&Event::parse(line));
    }
    let verdict = judge.finish(Ending::EndOfLog).verdict();
    assert!(verdict.status() == status && verdict.message().contains(words), "{verdict}");
}

#[test]
fn other_lines_and_trailing_spaces_do_not_count() {
    let noisy = log().replace(NOTE, &format!("LOG  | pump: {NOTE}noise\n{NOTE}"));
    for log in [log(), noisy, log().replace('\n', " \n")] {
        check(Judge::of_own_image(ID), &log, Passed, "1 of 1");
    }
}

#[test]
fn a_dropped_doubled_changed_or_moved_line_is_noticed() {
    let moved = log().replace(NOTE, "").replace("TEST | BEGIN", &format!("{NOTE}TEST | BEGIN"));
    let changed =
        ["", &NOTE.repeat(2), &NOTE.replace('7', "8")].map(|new| log().replace(NOTE, new));
    for log in changed.iter().chain([&moved]) {
        for judge in [Judge::of_own_image(ID), Judge::new(None)] {
            check(judge, log, Untrusted, "do not match their checksum");
        }
    }
}

#[test]
fn only_an_own_image_must_have_one() {
    let without = log().replace("DATA | checksum", "DATA | chec");
    check(Judge::of_own_image(ID), &without, Untrusted, "checksum of the result lines is missing");
    check(Judge::new(None), &without, Passed, "1 of 1");
}

#[test]
fn figures_count_too() {
    let with_figure = log().replace("DATA | checksum", "DATA | thread stack=52\nDATA | checksum");
    check(Judge::of_own_image(ID), &with_figure, Untrusted, "do not match their checksum");
}

#[test]
fn a_foreign_image_cannot_pass_on_the_output_of_one_of_ours() {
    check(Judge::of_foreign_image(), &log(), Untrusted, "this image has no run ID");
}
