//! However the driver ends, QEMU ends with it.

#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Read};
use std::os::fd::OwnedFd;
use std::process::{Child, ChildStdout, Stdio};
use std::{fs, thread};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, PidfdFlags, Signal, kill_process, pidfd_open, pidfd_send_signal};

use super::RELAY;
use crate::support::emulated_target;

/// A driver whose target is in a test that never returns.
struct Spinning {
    driver: Child,
    output: BufReader<ChildStdout>,
    target: OwnedFd,
}

impl Spinning {
    fn start(target: &str, timeout: &str) -> Self {
        let mut command =
            RELAY.command(&["test", "--target", target, "--timeout", timeout, "endless::"]);
        let mut driver = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut output = BufReader::new(driver.stdout.take().unwrap());
        assert!((&mut output).lines().any(|line| line.unwrap() == "TEST | BEGIN endless::spin"));

        let children = fs::read_to_string(format!("/proc/{0}/task/{0}/children", driver.id()));
        let child = children.unwrap().trim().parse().expect("the driver has one child");
        let target = pidfd_open(Pid::from_raw(child).unwrap(), PidfdFlags::empty()).unwrap();
        Self { driver, output, target }
    }

    /// Waits for the driver, asserts that the target ends too, and returns the status and verdict.
    fn finish(mut self) -> (Option<i32>, String) {
        let mut rest = String::new();
        self.output.read_to_string(&mut rest).unwrap();
        let status = self.driver.wait().unwrap();
        let patience = Timespec { tv_sec: 10, tv_nsec: 0 };
        let ended = poll(&mut [PollFd::new(&self.target, PollFlags::IN)], Some(&patience));
        _ = pidfd_send_signal(&self.target, Signal::KILL);
        assert_eq!(ended, Ok(1), "the target outlived the driver");
        (status.code(), rest.lines().last().unwrap_or_default().to_owned())
    }
}

#[test]
fn after_a_signal_to_the_driver_alone() {
    for target in ["host", emulated_target()] {
        for signal in [Signal::INT, Signal::TERM, Signal::KILL] {
            let run = Spinning::start(target, "60");
            kill_process(Pid::from_child(&run.driver), signal).unwrap();
            let (status, verdict) = run.finish();
            assert!(status != Some(0) && !verdict.starts_with("OK"), "{signal:?} on {target}");
        }
    }
}

#[test]
fn after_a_time_out() {
    let target = emulated_target();
    // The target ends a test itself, unless it is frozen. Then the driver gives up on it.
    thread::scope(|scope| {
        scope.spawn(|| {
            let (status, verdict) = Spinning::start(target, "2").finish();
            assert_eq!(
                (status, &*verdict),
                (Some(1), "FAILED: 1 of 1 tests failed: endless::spin")
            );
        });
        let run = Spinning::start(target, "2");
        pidfd_send_signal(&run.target, Signal::STOP).unwrap();
        let (status, verdict) = run.finish();
        assert!(status == Some(3) && verdict.contains("silent or stuck"), "{status:?} {verdict}");
    });
}
