//! What a user is told when a run cannot start.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use crate::support::{Outcome, Project, emulated_target};

/// `hyperstep test`, with one variable set.
fn test_with(project: &Project, target: &str, variable: &str, value: &str) -> Outcome {
    Outcome::of(project.command(&["test", "--target", target]).env(variable, value))
}

/// Every file outside `target/hyperstep`, with its contents and time.
fn users_files(project: &Project) -> BTreeMap<PathBuf, (Vec<u8>, SystemTime)> {
    let walk = walkdir::WalkDir::new(project.root()).into_iter();
    walk.filter_entry(|entry| !entry.path().ends_with("target/hyperstep"))
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| !path.is_dir())
        .map(|path| {
            let state = (fs::read(&path).unwrap(), path.metadata().unwrap().modified().unwrap());
            (path, state)
        })
        .collect()
}

#[test]
fn a_malformed_seed_or_switch() {
    let project = Project::fixture("relay");
    for seed in ["1234".to_owned(), "g".repeat(64), "0".repeat(65), "é".repeat(32)] {
        let run = test_with(&project, "host", "PROPTEST_SEED", &seed);
        run.ends(2, "FAILED: PROPTEST_SEED is malformed").says("64 hex digits");
    }
    for variable in ["GUMBO_CHECKS", "SYSVERIF_CHECKS"] {
        let message = format!("FAILED: {variable} must be `on` or `off`, but it is \"no\"");
        test_with(&project, "host", variable, "no").ends(2, &message);
    }
    assert!(!project.root().join("target").exists());
}

#[test]
fn a_missing_qemu() {
    let (project, nothing) = (Project::fixture("relay"), Project::empty());
    test_with(&project, emulated_target(), "PATH", nothing.root().to_str().unwrap())
        .ends(2, "FAILED: qemu-system-aarch64 is not on the PATH")
        .says("apt-get install qemu-system-arm");
}

#[test]
fn a_missing_sdk() {
    let (project, nothing) = (Project::fixture("relay"), Project::empty());
    let mut command = project.command(&["test", "--target", "sel4"]);
    command.env_remove("MICROKIT_SDK").env("HOME", nothing.root()).env_remove("XDG_CACHE_HOME");
    Outcome::of(&mut command)
        .ends(2, "FAILED: the target sel4 needs a Microkit SDK")
        .says("hyperstep setup --sdk PATH");

    // One that is named never gives way to the stored one, or to another target.
    test_with(&project, "sel4", "MICROKIT_SDK", "absent")
        .ends(2, "FAILED: the SDK that MICROKIT_SDK names cannot be used");
    project
        .run(&["test", "--sdk", "sysml"])
        .ends(2, "FAILED: the SDK that --sdk names cannot be used")
        .says("sysml is not a Microkit SDK");
}

#[test]
fn a_compile_error_names_the_users_line_and_no_run_changes_their_files() {
    let project = Project::fixture("relay");
    let test = |filter| {
        let before = users_files(&project);
        let run = project.test(emulated_target(), &[filter]);
        assert!(users_files(&project) == before, "a file changed in {run}");
        run
    };
    test("property_lines::").ends(1, "FAILED: 2 of 3 tests failed");

    // The image of the run above must not stand in for one that does not build.
    for (file, old, new, verdict) in [
        ("tests.rs", "api::hstep(1);", "api::hstep(typo);", "FAILED: the tests do not compile"),
        (
            "b_left_app.rs",
            "api.put_ack();",
            "api.typo();",
            "FAILED: the thread b_left does not compile",
        ),
        ("d_clock_user.c", "put_tick();", "put_typo();", "FAILED: compiling d_clock_user.c failed"),
    ] {
        project.edit(file, old, new);
        let run = test("bare").ends(2, verdict).says(&project.place(file, new));
        assert!(run.results().is_empty(), "{run}");
        project.edit(file, new, old);
    }
    test("bare").ends(0, "OK: 2 of 2 tests passed");
}
