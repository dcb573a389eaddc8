//! A test's time limit, the watchdog, and a target that is lost.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};

use super::*;

const SLOW: &str = "hamr/microkit_mcs/components/slow_worker/src/slow_worker_user.c";
const TOO_LONG: &str = "FAIL  the test ran past its time limit of 1 s";

#[test]
fn a_test_that_steps_for_ever_is_stopped() {
    let place = place_in_tests("limits.rs", "u32::MAX");
    let reason = format!("{TOO_LONG} in steps_for_ever ({place})");
    RUNS.iter().for_each(|runs| prints(&runs.with_timeout, "limit::steps_for_ever", &[&reason]));
}

#[test]
fn the_limit_cuts_short_a_dispatch_whose_watchdog_is_longer() {
    let place = place(SLOW, "while (");
    let reason = format!(
        "{TOO_LONG}, waiting for thread slow_worker in slow_worker_timeTriggered ({place})"
    );
    for Runs { with_timeout: run, .. } in &*RUNS {
        prints(run, "limit::waits_for_a_slow_thread", &[&reason]);
        passes(run, "limit::clean");
    }
}

#[test]
fn a_tests_own_limit_wins_and_an_overrun_holds_the_schedule() {
    let lines = [
        "INFO  timeout=60",
        &overran_note(2),
        "INFO  hp=0 slot=0 flags=8",
        "FAIL  thread rust_worker overran its slot's watchdog in spin *",
        &format!("INFO  also failed: hstep failed: {OVERRAN}"),
        &format!("INFO  also failed: sstep failed: {OVERRAN}"),
    ];
    RUNS.iter().for_each(|runs| prints(&runs.with_timeout, "limit::outlasts_the_default", &lines));
}

/// Kills the driver's one child, QEMU or the test process, once an endless test has begun.
pub(super) fn kill_in_mid_test(project: &Project, target: &str) -> Outcome {
    let mut command = project.command(&["test", "--target", target]);
    command.args(["lost::before", "lost::killed", "lost::failing", "lost::after"]);
    let mut errors = tempfile::NamedTempFile::new().unwrap();
    let mut driver =
        command.stdout(Stdio::piped()).stderr(errors.reopen().unwrap()).spawn().unwrap();
    let (mut stdout, mut stderr) = (String::new(), String::new());
    for line in BufReader::new(driver.stdout.take().unwrap()).lines().map(Result::unwrap) {
        if line == "TEST | BEGIN lost::killed" {
            let child = fs::read_to_string(format!("/proc/{0}/task/{0}/children", driver.id()));
            let child = Pid::from_raw(child.unwrap().trim().parse().unwrap()).unwrap();
            kill_process(child, Signal::KILL).unwrap();
        }
        stdout += &(line + "\n");
    }
    let status = driver.wait().unwrap().code();
    errors.read_to_string(&mut stderr).unwrap();
    Outcome { status, stdout, stderr }
}

#[test]
fn a_killed_target_fails_the_run_and_the_other_tests_have_results() {
    for Runs { target, killed: run, .. } in &*RUNS {
        assert_eq!(begun(run), ["lost::before", "lost::killed", "lost::failing", "lost::after"]);
        let name = if *target == "host" { "the test process" } else { "QEMU" };
        let line = format!(
            "FAILED: the run was resumed and took 2 boots; boot 1: {name} ended (signal: 9 \
             (SIGKILL)): the output ends with no DONE line; lost::killed was running; \
             of the other 3 tests, 2 passed, 1 failed (lost::failing)"
        );
        assert_eq!(verdict(run), (3, &*line));
    }
}

#[test]
fn the_driver_gives_up_on_a_silent_target_and_boots_again() {
    let run = RUNS[0].silent.as_ref().unwrap();
    let line = "FAILED: the run was resumed and took 2 boots; boot 1: the target was silent or \
                stuck for 12 s: the output ends with no DONE line; lost::silent was running; \
                of the other 2 tests, 2 passed, 0 failed";
    assert_eq!(verdict(run), (3, line));
}
