//! Runs a program, and times it by this machine's clock.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

#[derive(Default)]
pub struct Timing {
    /// From its start to its end.
    pub seconds: f64,
    /// From its first `BEGIN` to its `DONE`.
    pub testing: f64,
    /// The most memory that it had used by its `DONE`, without its children's.
    pub megabytes: f64,
    pub last_line: String,
    errors: String,
}

/// Runs Hyperstep, which must pass.
pub fn passing(command: &mut Command) -> Result<Timing> {
    let timing = follow(command, false)?;
    ensure!(
        timing.last_line.starts_with("OK: "),
        "{command:?} did not pass:\n{}{}",
        timing.errors,
        timing.last_line
    );
    Ok(timing)
}

/// Runs QEMU up to a `DONE`.
pub fn until_done(command: &mut Command) -> Result<Timing> {
    let timing = follow(command, true)?;
    ensure!(timing.testing > 0.0, "{command:?} did not get to its end:\n{}", timing.errors);
    Ok(timing)
}

fn peak_megabytes(process: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let figure = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(figure.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0 / 1e6)
}

fn follow(command: &mut Command, stops_at_done: bool) -> Result<Timing> {
    let (started, mut began, mut timing) = (Instant::now(), None, Timing::default());
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (output, mut errors) = child.stdout.take().zip(child.stderr.take()).expect("piped");
    let errors = thread::spawn(move || {
        let mut text = String::new();
        errors.read_to_string(&mut text).map(|_| text)
    });
    for line in BufReader::new(output).split(b'\n') {
        timing.last_line = String::from_utf8_lossy(&line?).into_owned();
        if timing.last_line.starts_with("TEST | BEGIN") {
            began.get_or_insert_with(Instant::now);
        } else if timing.last_line.starts_with("TEST | PASS")
            || timing.last_line.starts_with("TEST | DONE")
        {
            timing.testing = began.context("a test ends before it begins")?.elapsed().as_secs_f64();
            // It may have ended by now, and then the last reading stands.
            timing.megabytes = peak_megabytes(child.id()).unwrap_or(timing.megabytes);
            if stops_at_done {
                break;
            }
        }
    }
    timing.seconds = started.elapsed().as_secs_f64();
    if stops_at_done {
        child.kill()?;
    }
    child.wait()?;
    timing.errors = errors.join().expect("it does not panic")?;
    Ok(timing)
}

impl Timing {
    /// By Hyperstep's own count, of which every one must have been checked.
    pub fn dispatches_a_second(&self) -> Result<f64> {
        let counts =
            self.errors.lines().find_map(|line| line.trim_start().strip_prefix("Dispatches "));
        let counts = Vec::from_iter(
            counts
                .context("no dispatches were counted")?
                .split(' ')
                .filter_map(|it| it.parse::<f64>().ok()),
        );
        ensure!(
            matches!(counts[..], [run, checked, 0.0] if run == checked),
            "not every dispatch was checked: {counts:?}"
        );
        Ok(counts[0] / self.testing)
    }
}
