//! `hyperstep verdict`, on the logs of real runs.

use std::fs::{self, File};

use regex::Regex;

use super::RELAY;
use crate::support::{Outcome, Project, emulated_target};

/// A run under QEMU, with all that its console showed.
fn record(filter: &str) -> (Outcome, String) {
    let run = RELAY.test(emulated_target(), &[filter]);
    let id = Regex::new(r"run=(\w+)").unwrap().captures(&run.stdout).expect(&run.stderr);
    let log = RELAY.root().join(format!("target/hyperstep/logs/{}.log", &id[1]));
    let log = fs::read_to_string(log).unwrap();
    (run, log)
}

/// Judges a log as a file and as standard input, which must agree.
fn judge(log: impl AsRef<[u8]>) -> Outcome {
    let folder = Project::empty();
    folder.write("serial.log", log);
    let named = folder.run(&["verdict", "serial.log"]);
    let input = File::open(folder.file("serial.log")).unwrap();
    let piped = Outcome::of(folder.command(&["verdict", "-"]).stdin(input));
    assert_eq!((named.status, &named.stdout), (piped.status, &piped.stdout));
    named
}

#[test]
fn a_saved_log_gets_the_verdict_of_its_run() {
    for (filter, status) in [("taking::", 0), ("contract_lines::", 1)] {
        let (run, log) = record(filter);
        assert_eq!(judge(&log).ends(status, "").stdout, run.stdout);
    }
}

#[test]
fn a_damaged_log_is_not_trusted() {
    let (_, log) = record("bare");
    let cut = &log[..log.find("TEST | DONE").unwrap()];
    judge(cut).ends(3, "FAILED: the output ends with no DONE line");
    judge(log.replacen("TEST | PASS", "TEST PASS", 1)).ends(3, "FAILED: ");
    judge(log.repeat(2)).ends(3, "FAILED: ");
    judge("").ends(3, "FAILED: ");
}

#[test]
fn a_log_as_another_program_saves_it_is_read_or_refused_with_the_cause() {
    let (run, log) = record("bare");
    let marked = format!("\u{feff}{}", log.replace('\n', "\r\n"));
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes = Vec::from_iter(marked.encode_utf16().flat_map(order));
        assert_eq!(judge(bytes).ends(0, "OK").stdout, run.stdout);
    }
    judge(log.replace('\n', "\r") + "\n").ends(3, "FAILED: the log's lines end in CR alone");
}

#[test]
fn a_log_that_cannot_be_read_is_bad_usage() {
    Project::empty().run(&["verdict", "absent.log"]).ends(2, "FAILED: cannot read absent.log");
}
