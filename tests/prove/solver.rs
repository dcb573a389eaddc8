//! A solver that is missing, broken or out of time proves nothing.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::pipeline;
use crate::support::{Outcome, Project};

fn with_script(project: &Project, script: &str, options: &[&str]) -> Outcome {
    project.write("solver", format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(project.root().join("solver"), Permissions::from_mode(0o755)).unwrap();
    project.run(&[&["prove", "--solver", "./solver"], options].concat())
}

/// A script that gives this reply to every question.
fn replying(reply: &str) -> String {
    format!(
        r#"while read -r line; do case "$line" in
            "(check-sat)") printf '{reply}\n';;
            "(echo "*) echo hyperstep-end;;
        esac; done"#
    )
}

#[test]
fn a_missing_solver_is_named_with_its_remedy() {
    let project = pipeline(&[]);
    let mut command = project.command(&["prove"]);
    Outcome::of(command.env("PATH", project.root()).env("XDG_CACHE_HOME", project.root()))
        .ends(2, "FAILED: z3 is not on the PATH")
        .says("hyperstep setup");
    project.run(&["prove", "--solver", "./none"]).ends(2, "FAILED: cannot run the solver ./none");
}

#[test]
fn only_a_clean_answer_counts() {
    let project = pipeline(&[]);
    let run = |script: &str| with_script(&project, script, &[]);
    run("echo unsat; exit 9").ends(3, "FAILED: the solver stopped without an answer");
    run(&replying(r"(error)\nunsat")).ends(3, "FAILED: the solver's reply is no answer");
    run(&replying("unknown")).ends(3, "FAILED: 32 of 32 conditions undecided");
    run(&replying("unsat")).ends(1, "FAILED: 32 of 32 conditions vacuous");
}

#[test]
fn a_solver_that_hangs_is_ended() {
    let project = pipeline(&[]);
    with_script(&project, "echo $$ > pid; exec sleep 60", &["--timeout", "1"])
        .ends(3, "FAILED: the solver gave no answer within its time limit of 1s");
    let pid = fs::read_to_string(project.root().join("pid")).unwrap();
    assert!(!Path::new("/proc").join(pid.trim()).exists());
}

#[test]
fn a_condition_that_is_too_hard_is_undecided() {
    // Fermat's theorem for cubes, which no search of 32-bit integers settles quickly.
    let cubes =
        "at joined: (l > 0 [i32] and r > 0 [i32]) implies l*l*l + r*r*r != count*count*count";
    let project = pipeline(&[("after left: l > n;", ""), ("at joined: l > r", cubes)]);
    (project.run(&["prove", "--resource-limit", "300000"]))
        .ends(3, "FAILED: 1 of 32 conditions undecided")
        .says("UNKNOWN nominal/Ordered: Next-Assert (control point)")
        .says("its limit of 300000 resources");
}
