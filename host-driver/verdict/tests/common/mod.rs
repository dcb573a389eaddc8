use hyperstep_verdict::{Boot, Ending, Event, Judge, Lines};

/// Takes a log through all three steps, as the driver does.
pub fn judge(log: impl AsRef<[u8]>, run_id: Option<&str>, ending: Ending) -> Boot {
    let mut lines = Lines::default();
    let mut judge = Judge::new(run_id);
    for line in lines.push(log.as_ref()).into_iter().chain(lines.finish()) {
        judge.see(&Event::parse(&line));
    }
    judge.finish(ending)
}
