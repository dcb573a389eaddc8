//! `hyperstep test --watch`.

use std::fs;
use std::path::Path;

use rustix::process::{Pid, PidfdFlags, Signal, kill_process, pidfd_open};

use crate::support::{Live, Project};

const FIRST: &str = "car_park::an_arrival_takes_a_space";
const SECOND: &str = "car_park::the_tenth_car_fills_it";

/// Saves as many editors do.
fn save_by_rename(file: &Path, text: &str) {
    fs::write(file.with_extension("new"), text).unwrap();
    fs::rename(file.with_extension("new"), file).unwrap();
}

/// The next run, which must be for this one file, and must say `verdict`.
#[track_caller]
fn rerun(watch: &Live, file: &str, verdict: &str) -> String {
    let run = watch.until("Watching");
    let changed = Vec::from_iter(run.lines().filter(|line| line.contains(" Changed ")));
    assert!(
        matches!(changed[..], [only] if only.ends_with(file)) && run.contains(verdict),
        "{run}"
    );
    run
}

fn order(run: &str) -> Vec<&str> {
    run.lines().filter_map(|line| line.strip_prefix("TEST | BEGIN ")).collect()
}

#[test]
fn each_save_reruns_with_the_last_failures_first() {
    let (project, outside) = (Project::starter(), Project::empty());
    let header = outside.root().join("limit.h");
    outside.write("limit.h", "no C\n");
    project.edit("sign.c", "sign.h\"", &format!("sign.h\"\n#include {header:?}"));
    project.edit("sign.c", "vacancies > 0", "vacancies > LIMIT");
    // Each of these is output, and a run for one would be taken for the next save's.
    let outputs = ["--save-seeds", "--junit", "junit.xml", "--report", "page.html"];
    let watch = Live::start(project.command(&["test", "--watch", "--target=host"]).args(outputs));
    assert!(watch.until("Watching").contains("FAILED: compiling sign.c"));

    save_by_rename(&header, "#define LIMIT 1\n");
    let run = rerun(&watch, "limit.h", "saysWhenFull");
    assert_eq!(order(&run)[..2], [FIRST, SECOND]);
    assert!(project.root().join("tests.seeds.toml").exists());

    project.edit("CarPark.sysml", "package CarPark", "packet CarPark");
    assert!(order(&rerun(&watch, "CarPark.sysml", "FAILED: ")).is_empty());
    project.edit("CarPark.sysml", "packet CarPark", "package CarPark");
    let run = rerun(&watch, "CarPark.sysml", "saysWhenFull");
    assert!(matches!(order(&run)[..], [SECOND, _, FIRST, _]), "{run}");

    save_by_rename(&header, "#define LIMIT 0\n");
    assert_eq!(order(&rerun(&watch, "limit.h", "OK: 4 of 4"))[0], SECOND);
    project.write("src/street_sign.h", "#error hidden\n");
    rerun(&watch, "street_sign.h", "#error hidden");
    fs::remove_file(project.root().join("src/street_sign.h")).unwrap();
    assert_eq!(order(&rerun(&watch, "street_sign.h", "OK: 4 of 4"))[0], FIRST);

    let (moved, counter) = (outside.root().join("new/counter.rs"), project.file("counter.rs"));
    project.edit("hyperstep.toml", "src/counter.rs", moved.to_str().unwrap());
    rerun(&watch, "hyperstep.toml", "which does not exist");
    outside.write(&moved, fs::read(counter).unwrap());
    rerun(&watch, "new/counter.rs", "OK: 4 of 4");

    // The thread's save comes once the run has read it.
    project.edit("tests.rs", "Some(9)", "Some(8)");
    watch.until("Compiling test_controller");
    outside.edit("counter.rs", "SPACES: i32", "SPACES: Nothing");
    assert!(watch.until("Watching").contains("FAILED: "));
    rerun(&watch, "new/counter.rs", "the thread gate_counter does not compile");
}

#[test]
fn an_interrupt_ends_it_and_its_qemu() {
    let project = Project::starter();
    project.edit("tests.rs", "api::sstep(1);", "loop { api::sstep(1); }");
    let args = ["test", "--watch", "--target=bare", "--timeout=3600", "negative"];
    let mut watch = Live::start(&mut project.command(&args));
    watch.until("BEGIN");
    let pid = |id| Pid::from_raw(id).unwrap();
    let children = fs::read_to_string(format!("/proc/{0}/task/{0}/children", watch.id())).unwrap();
    let qemu = pidfd_open(pid(children.trim().parse().unwrap()), PidfdFlags::empty()).unwrap();

    kill_process(pid(watch.id() as i32), Signal::INT).unwrap();
    watch.until("the run was interrupted");
    assert_eq!(watch.wait().code(), Some(3));
    let mut ended = [rustix::event::PollFd::new(&qemu, rustix::event::PollFlags::IN)];
    let patience = rustix::event::Timespec { tv_sec: 600, tv_nsec: 0 };
    assert_eq!(rustix::event::poll(&mut ended, Some(&patience)), Ok(1), "QEMU is left");
}
