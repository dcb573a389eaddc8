//! Logs that version 0.1.0 saved from seL4, without the lines of the boot.

use hyperstep_verdict::{Boot, Ending, Event, Judge};

fn judge(log: &str) -> Boot {
    let mut judge = Judge::new(None);
    judge.require_checksum();
    for line in log.lines() {
        judge.weigh(line);
        judge.see(&Event::parse(line));
    }
    judge.finish(Ending::EndOfLog)
}

#[test]
fn they_keep_their_verdicts_and_seeds() {
    let passed = judge(include_str!("released/passed.log"));
    assert_eq!(passed.verdict().to_string(), "OK: 3 of 3 tests passed");

    let failed = judge(include_str!("released/failed.log"));
    let last_line = "FAILED: 1 of 3 tests failed: car_park::no_more_than_ten_cars_get_in";
    assert_eq!(failed.verdict().to_string(), last_line);
    assert_eq!(failed.tests()[2].seed, Some("5e".repeat(32)));
}
