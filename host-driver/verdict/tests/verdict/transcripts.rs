//! The reference transcripts, which are kept beside the checkout.

use std::fs;

use hyperstep_test_record::shared_path;
use hyperstep_verdict::{Ending, Status};

use crate::common;

/// The status and words due to each log that must not pass.
fn expected_failure(file: &str) -> Option<(Status, &'static str)> {
    use Status::{Failed, Untrusted};
    Some(match file {
        "silent.log" => (Untrusted, "nothing was printed"),
        "boot-only.log" => (Untrusted, "the controller never started"),
        "hang.log" => (Untrusted, "no DONE line; valve::closes was running"),
        "one-failure.log" => (Failed, "FAILED: 1 of 3 tests failed: valve::closes"),
        "init-failed.log" => (Failed, "(init=failed): IEP_Post valve_valve"),
        "cut-done.log" => (Untrusted, "cut, split or corrupted: `TEST | DONE"),
        "no-match.log" => (Failed, "the filter matched no test"),
        "listing.log" => (Failed, "a listing, so no test ran"),
        "lost-start.log" => (Untrusted, "the first lines were lost"),
        "split-pass.log" => (Untrusted, "split or corrupted: `TEST | PApump: tick`"),
        "pass-twice.log" => (Untrusted, "valve::opens began twice"),
        "reboot.log" => (Untrusted, "second boot; valve::closes was running"),
        "fault-after-done.log" => (Untrusted, "faulting PD: valve_valve"),
        "timestamps.log" => (Untrusted, "`TEST | ` was seen only mid-line"),
        _ => return None,
    })
}

#[test]
fn every_transcript_gets_its_verdict() {
    let Some(folder) = shared_path("transcripts") else { return };
    let table = fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    assert!(!rows.is_empty());
    for row in rows {
        let (file, passes) = (row[0], row[1] == "pass");
        let log = fs::read(folder.join(file)).unwrap();
        let verdict = common::judge(log, None, Ending::EndOfLog).verdict();
        assert_eq!(verdict.status() == Status::Passed, passes, "{file}: {verdict}");
        if let Some((status, words)) = expected_failure(file) {
            assert_eq!(verdict.status(), status, "{file}: {verdict}");
            assert!(verdict.to_string().contains(words), "{file}: {verdict}");
        }
    }
}
