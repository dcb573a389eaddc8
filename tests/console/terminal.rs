//! The console as a person meets it.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::process::Child;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{self, OpenptFlags};

use super::shared;
use crate::support::targets;

struct Terminal {
    near: File,
    driver: Child,
    /// What was printed and has not been awaited.
    screen: String,
}

impl Terminal {
    fn open(target: &str) -> Self {
        let near =
            pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
        pty::unlockpt(&near).unwrap();
        let path = pty::ptsname(&near, Vec::new()).unwrap().into_string().unwrap();
        let flags = OpenptFlags::NOCTTY.bits() as i32;
        let far =
            || File::options().read(true).write(true).custom_flags(flags).open(&path).unwrap();
        let mut command = shared().command(&["console", "--target", target]);
        command.env("TERM", "xterm").stdin(far()).stdout(far()).stderr(far());
        let mut terminal =
            Self { near: near.into(), driver: command.spawn().unwrap(), screen: String::new() };
        terminal.awaits("hp=0 slot=0 next=gate_counter> ");
        terminal
    }

    #[track_caller]
    fn awaits(&mut self, text: &str) {
        while !self.screen.contains(text) {
            let (mut chunk, patience) = ([0; 4096], Timespec { tv_sec: 120, tv_nsec: 0 });
            let is_ready =
                poll(&mut [PollFd::new(&self.near, PollFlags::IN)], Some(&patience)) == Ok(1);
            let len = if is_ready { self.near.read(&mut chunk).unwrap_or(0) } else { 0 };
            assert!(len > 0, "no {text:?} in {:?}", self.screen);
            self.screen += &String::from_utf8_lossy(&chunk[..len]);
        }
        self.screen = self.screen.split_once(text).unwrap().1.to_owned();
    }

    /// Types a line, and awaits its answer and the next prompt.
    #[track_caller]
    fn enter(&mut self, keys: &str, answer: &str) {
        self.near.write_all(keys.as_bytes()).unwrap();
        self.awaits(answer);
        // The editor turns bracketed paste on when it is ready for keys.
        self.awaits("\x1b[?2004h");
    }

    #[track_caller]
    fn ends(mut self, keys: &str, status: i32, verdict: &str) {
        self.near.write_all(keys.as_bytes()).unwrap();
        self.awaits(verdict);
        assert_eq!(self.driver.wait().unwrap().code(), Some(status));
    }

    /// The process that is the target.
    fn target(&self) -> i32 {
        let children = format!("/proc/{0}/task/{0}/children", self.driver.id());
        fs::read_to_string(children).unwrap().trim().parse().unwrap()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.driver.kill();
        _ = self.driver.wait();
    }
}

#[test]
fn names_complete_and_nothing_ends_the_session() {
    for target in targets() {
        let mut terminal = Terminal::open(target);
        terminal.enter("help\r", "Discard what is pending");
        terminal.enter("pu\tstr\tF\t\rge\tstr\t\r", "street_sign_shown = Full");
        terminal.enter("get gate_counter_\t\t\x03", "gate_counter_sv_cars");
        terminal.enter("nonsense\r", "error: there is no command");
        terminal.enter("run_to_t\ts\t\r", "hp=0 slot=1 next=street_sign");
        terminal.enter("put gate_counter_v\t-1\rsstep\r", "VIOLATION CEP_Pre street_sign");
        terminal.enter("\x1b[A\r", "hp=1 slot=1 next=street_sign");
        terminal.enter("put gate_counter_v\t77\rsstep\r", "thread street_sign crashed");
        terminal.enter("state street_sign\r", "street_sign_vacancies = 77");
        terminal.enter("\x1b[200~reset\nhstep 2\x1b[201~\r", "hp=2 slot=0");
        terminal.ends("\x04", 1, "FAILED: 1 violation and 1 failed command");
    }
}

#[test]
fn a_waiting_target_sleeps_and_a_lost_one_loses_no_work() {
    let mut terminal = Terminal::open("host");
    terminal.enter("hstep 5\r", "hp=5 slot=0");
    let target = terminal.target();
    let is_asleep = || {
        std::thread::sleep(std::time::Duration::from_millis(10));
        fs::read_to_string(format!("/proc/{target}/status")).unwrap().contains("S (sleeping)")
    };
    assert!((0..3000).any(|_| is_asleep()));

    kill_process(Pid::from_raw(target).unwrap(), Signal::KILL).unwrap();
    terminal.enter("state\r", "error: the target was lost");
    terminal.enter("save\r", "api::hstep(5);");
    terminal.ends("quit\r", 3, "FAILED: the target was lost");
}
