//! Writes logs, and has them judged.

use hyperstep_verdict::{Boot, Ending, Event, Judge, Lines, Status, Verdict};

pub const ID: &str = "0123456789abcdef";
pub const TESTS: &str = "LIST  a;LIST  b;BEGIN a;PASS  a;BEGIN b;PASS  b";
pub const DONE: &str = "DONE  matched=2 passed=2 failed=0 init=ok";

/// Takes a log through all three steps, as the driver does.
pub fn judge(log: impl AsRef<[u8]>, run_id: Option<&str>, ending: Ending) -> Boot {
    let mut lines = Lines::default();
    let mut judge = Judge::new(run_id);
    for line in lines.push(log.as_ref()).into_iter().chain(lines.finish()) {
        judge.see(&Event::parse(&line));
    }
    judge.finish(ending)
}

/// Writes out result lines that are separated by semicolons.
pub fn results(lines: &str) -> String {
    lines.split(';').flat_map(|line| ["TEST | ", line, "\n"]).collect()
}

pub fn clean() -> String {
    results(&format!("{TESTS};{DONE}"))
}

pub fn saved(log: &str) -> Boot {
    judge(log, None, Ending::EndOfLog)
}

pub fn killed(log: &str) -> Boot {
    judge(log, None, Ending::Lost("QEMU was killed".to_owned()))
}

#[track_caller]
pub fn check(verdict: Verdict, status: Status, words: &str) {
    assert_eq!(verdict.status(), status, "{verdict}");
    assert!(verdict.to_string().contains(words), "{verdict}");
}
