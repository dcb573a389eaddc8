//! How long the Isolette's proof takes, from the command's start to its end.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

const GOAL: Duration = Duration::from_secs(10);
const RUNS: usize = 5;
const VERDICT: &str = "OK: 1862 of 1862 conditions proved";

pub fn check_model(sh: &Shell, model: &Path) -> Result<()> {
    ensure!(sh.path_exists(model), "there is no {}: name the Isolette's folder", model.display());
    Ok(())
}

pub fn run(sh: &Shell, hyperstep: &Path, model: &Path) -> Result<()> {
    let mut times = Vec::new();
    for _ in 0..RUNS {
        let started = Instant::now();
        let output = cmd!(sh, "{hyperstep} -C {model} prove").ignore_status().output()?;
        times.push(started.elapsed());
        let printed = String::from_utf8_lossy(&output.stdout);
        let last = printed.lines().last().unwrap_or_default();
        ensure!(output.status.success() && last == VERDICT, "the proof ended in {last:?}");
    }
    times.sort();
    let (median, slowest) = (times[RUNS / 2], times[RUNS - 1]);
    let cores = std::thread::available_parallelism()?;
    println!("{VERDICT}: median {median:.2?}, slowest {slowest:.2?} of {RUNS}, on {cores} cores");
    ensure!(slowest <= GOAL, "the goal is {GOAL:?}");
    Ok(())
}
