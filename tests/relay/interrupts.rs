//! A run that is interrupted or stopped, as by Ctrl-C, a CI time limit or Ctrl-Z.

use std::fs;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::support::{Live, Project, emulated_target};

const TESTS: &str = "use crate::system_tests::{api, harness::run_property};
    crate::system_tests! {
        fn wrong() { run_property(4, || 0..3, |n: i32| Ok(proptest::prop_assert_eq!(n, 7))); }
        fn endless() { loop { api::hstep(10); } }
        #[timeout(1)]
        fn limited() { loop { api::hstep(10); } }
    }";

fn pid(run: &Live) -> Pid {
    Pid::from_raw(run.id() as i32).unwrap()
}

#[test]
fn an_interrupted_run_keeps_its_seeds_and_leaves_nothing() {
    let project = Project::starter();
    project.write("tests.rs", TESTS);
    let output = project.root().join("target/hyperstep");
    let leftovers = || fs::read_dir(output.join("runs")).unwrap().count();
    // The first leaves its folders to the second. Ctrl-C goes to QEMU too.
    for signal in [Signal::KILL, Signal::TERM, Signal::INT] {
        let args = ["test", "--target", emulated_target(), "--junit", "junit.xml"];
        let mut run = Live::start(&mut project.command(&args));
        run.until("BEGIN endless");
        let send = if signal == Signal::INT { kill_process_group } else { kill_process };
        send(pid(&run), signal).unwrap();
        let status = run.wait().code();
        assert!(fs::read_to_string(output.join("seeds.toml")).unwrap().contains("wrong"));
        fs::remove_file(output.join("seeds.toml")).unwrap();
        if signal == Signal::KILL {
            assert!(leftovers() > 0);
            continue;
        }
        let ending = run.until("FAILED: the run was interrupted");
        assert!(ending.contains("endless was running") && !ending.contains("Booting"), "{ending}");
        assert_eq!((status, leftovers()), (Some(3), 0));
        let junit = fs::read_to_string(project.root().join("junit.xml")).unwrap();
        assert!(junit.contains("<failure") && junit.contains("never began"), "{junit}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_interrupted_build_ends_with_a_verdict_and_takes_its_tools_along() {
    let project = Project::starter();
    let pipe = project.root().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    project.script("cargo", &format!("exec sleep 600 >'{}'", pipe.display()));
    let mut command = project.command(&["test", "--target", "host", "--message-format", "json"]);
    let mut run = Live::start(command.env("PATH", project.path()));
    // The pipe opens once the tool runs, and ends when the tool does.
    let pipe = fs::File::open(pipe).unwrap();
    kill_process(pid(&run), Signal::TERM).unwrap();
    assert!(run.until("FAILED: the run was interrupted").contains(r#""status":"untrusted""#));
    assert_eq!(run.wait().code(), Some(3));
    let mut ends = [rustix::event::PollFd::new(&pipe, rustix::event::PollFlags::IN)];
    let patience = rustix::event::Timespec { tv_sec: 60, tv_nsec: 0 };
    assert_eq!(rustix::event::poll(&mut ends, Some(&patience)), Ok(1));
}

#[test]
fn time_under_ctrl_z_is_not_a_stuck_target() {
    let project = Project::starter();
    project.write("tests.rs", TESTS);
    let mut run = Live::start(&mut project.command(&["test", "--target", "host", "limited"]));
    run.until("timeout=1");
    kill_process_group(pid(&run), Signal::STOP).unwrap();
    // The driver would give up after 12 s. The target then ends the test itself, as usual.
    std::thread::sleep(Duration::from_secs(13));
    kill_process_group(pid(&run), Signal::CONT).unwrap();
    run.until("FAILED: 1 of 1 tests failed: limited");
    assert_eq!(run.wait().code(), Some(1));
}
