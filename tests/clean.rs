//! `hyperstep clean`, always on a cache of the test's own.

use std::os::unix::fs::symlink;
use std::process::Command;

use crate::support::{Live, Outcome, Project};

fn command(project: &Project, home: &Project, args: &[&str]) -> Command {
    let mut command = project.command(args);
    command.env("XDG_CACHE_HOME", home.root());
    command
}

fn clean(project: &Project, home: &Project) -> Outcome {
    Outcome::of(&mut command(project, home, &["clean"])).ends(0, "")
}

fn has(folder: &Project, path: &str) -> bool {
    folder.root().join(path).symlink_metadata().is_ok()
}

#[test]
fn it_empties_the_shared_caches_and_keeps_what_was_installed() {
    let (nowhere, home) = (Project::empty(), Project::empty());
    for file in ["cargo/debug/a", "runtime/1/b", "sdk/VERSION", "python/bin/z3"] {
        home.write(format!("hyperstep/{file}"), "four");
    }
    clean(&nowhere, &home).says("hyperstep/cargo (4 B)").says("hyperstep/runtime (4 B)");
    assert!(!has(&home, "hyperstep/cargo") && !has(&home, "hyperstep/runtime"));
    assert!(has(&home, "hyperstep/sdk/VERSION") && has(&home, "hyperstep/python/bin/z3"));
    assert!(!has(&nowhere, "target"));
    clean(&nowhere, &home).says("Removed nothing");
}

#[test]
fn a_project_keeps_its_seeds_and_builds_again() {
    let (project, home) = (Project::starter(), Project::empty());
    project.edit("tests.rs", "arrivals.min(10)", "arrivals.min(3)");
    project.test("host", &[]).ends(1, "FAILED: ");
    let seeds = || std::fs::read_to_string(project.root().join("target/hyperstep/seeds.toml"));
    let kept = seeds().unwrap();
    for file in ["fuzz/lock", "fuzz/host/a.o", "fuzz/tests/finding.rs"] {
        project.write(format!("target/hyperstep/{file}"), "");
    }

    clean(&project, &home).says("target/hyperstep/host (");
    for build in ["host", "rust", "crates", "c", "fuzz/host"] {
        assert!(!has(&project, &format!("target/hyperstep/{build}")), "{build}");
    }
    assert!(has(&project, "target/hyperstep/fuzz/tests/finding.rs"));
    assert_eq!(seeds().unwrap(), kept);
    project.test("host", &["arrival"]).ends(0, "OK: 1 of 1").says("Compiling sign.c");
}

#[test]
fn it_follows_no_link() {
    let (project, home, other) = (Project::starter(), Project::empty(), Project::empty());
    other.write("lock", "");
    other.write("host/precious", "");
    home.write("hyperstep/cargo/a", "");
    project.write("target/hyperstep/lock", "");
    let (cache, output) = (home.root().join("hyperstep"), project.root().join("target/hyperstep"));
    for link in
        [cache.join("cargo/b"), cache.join("runtime"), output.join("host"), output.join("fuzz")]
    {
        symlink(other.root(), link).unwrap();
    }
    clean(&project, &home).says("runtime (only the link)").says("fuzz is a link");
    assert!(!has(&home, "hyperstep/cargo") && !has(&project, "target/hyperstep/host"));

    std::fs::remove_dir_all(&output).unwrap();
    symlink(other.root(), output).unwrap();
    clean(&project, &home).says("hyperstep is a link");
    assert!(has(&other, "host/precious"));
}

#[test]
fn it_waits_for_a_build_of_this_project_or_another() {
    let (project, home, nowhere) = (Project::starter(), Project::empty(), Project::empty());
    let gate = project.root().join("gate");
    assert!(Command::new("mkfifo").arg(&gate).status().unwrap().success());
    project.script("cargo", &format!("echo under way; read line < {gate:?}; exit 1"));
    let mut test = command(&project, &home, &["test", "--target", "host"]);
    let build = Live::start(test.env("PATH", project.path()));
    build.until("under way");

    let cleans = [&project, &nowhere].map(|at| Live::start(&mut command(at, &home, &["clean"])));
    let waits = cleans.each_ref().map(|clean| clean.until("Waiting for another run"));
    let is_whole = has(&home, "hyperstep/runtime") && has(&project, "target/hyperstep/crates");
    std::fs::write(gate, "\n").unwrap();
    assert!(is_whole && !waits.concat().contains("Removed"), "{waits:?}");
    for mut clean in cleans {
        assert!(clean.wait().success());
    }
    assert!(!has(&home, "hyperstep/runtime") && !has(&project, "target/hyperstep/crates"));
}
