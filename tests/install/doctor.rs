//! `hyperstep doctor`.

use std::os::unix::fs::symlink;

use crate::support::{Outcome, Project, emulated_target};

#[test]
fn it_passes_where_tests_run() {
    for target in ["host", emulated_target()] {
        let run = Project::empty().run(&["doctor", "--target", target]);
        run.ends(0, &format!("OK: the target {target} has all"));
    }
}

#[test]
fn it_names_all_that_is_missing_with_its_remedy() {
    let home = Project::empty();
    let doctor = |args: &[&str]| {
        let mut command = home.command(&["doctor"]);
        command.args(args).env("PATH", home.root()).env("XDG_CACHE_HOME", home.root());
        Outcome::of(command.env_remove("MICROKIT_SDK"))
    };
    doctor(&[])
        .ends(
            1,
            "FAILED: the target sel4 lacks rustc, Cargo, GCC, aarch64 GCC, binutils, QEMU, \
             Rust target, Python, sdfgen, SDK",
        )
        .says("run: apt-get install qemu-system-arm")
        .says("run: rustup target add aarch64-unknown-none")
        .says("absent   Z3           z3 is not on the PATH; only `prove` needs it")
        .says("run: hyperstep setup --download-sdk");
    let run = doctor(&["--target", "host"]).ends(1, "FAILED: the target host lacks rustc");
    assert!(!run.stdout.contains("QEMU"), "{run}");

    // A program that is there but does not work is missing too.
    symlink(which::which("false").unwrap(), home.root().join("qemu-system-aarch64")).unwrap();
    doctor(&["--target", "bare"]).says("MISSING  QEMU         running it failed");
}
