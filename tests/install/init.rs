//! `hyperstep init`, and runs in what it makes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, thread};

use crate::support::{Outcome, Project, checkout, emulated_target};

/// Every file under `folder`, apart from links and build output.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let walk = walkdir::WalkDir::new(folder).into_iter();
    let entries = walk.filter_entry(|entry| entry.file_name() != "target").map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path());
    files.map(|file| (file.strip_prefix(folder).unwrap().into(), fs::read(file).unwrap())).collect()
}

/// Asserts that an editor is told of a crate that has `accessor`, and of the folder of the tests.
#[track_caller]
fn assert_described(project: &Project, accessor: &str) {
    let text = fs::read(project.root().join("rust-project.json")).unwrap();
    let description: serde_json::Value = serde_json::from_slice(&text).unwrap();
    let crates = description["crates"].as_array().unwrap();
    let root = |one: &serde_json::Value| PathBuf::from(one["root_module"].as_str().unwrap());
    let controller =
        crates.iter().find(|one| root(one).ends_with("test_controller/lib.rs")).unwrap();
    assert!(fs::read_to_string(root(controller)).unwrap().contains(accessor));
    let folder = project.root().canonicalize().unwrap();
    assert_eq!(controller["source"]["include_dirs"], serde_json::json!([folder]));
    let data = controller["deps"].as_array().unwrap().iter().find(|one| one["name"] == "data");
    let data = &crates[data.unwrap()["crate"].as_u64().unwrap() as usize];
    assert!(root(data).ends_with("data/lib.rs"));
}

#[test]
fn copied_binaries_start_a_project_in_which_runs_at_once_stay_apart() {
    let (bin, project) = (Project::empty(), Project::empty());
    // A file that this process wrote could still be open in another test's child, and not start.
    let binaries = [env!("CARGO_BIN_EXE_hyperstep"), env!("CARGO_BIN_EXE_run-tests")];
    assert!(Command::new("cp").args(binaries).arg(bin.root()).status().unwrap().success());
    let run = |program: &str, args: &[&str]| {
        let mut command = Command::new(bin.root().join(program));
        Outcome::of(command.args(args).current_dir(project.root()).env_remove("GUMBO_CHECKS"))
    };
    run("hyperstep", &["init"]).says("Ready");
    assert_eq!(contents(project.root()), contents(&checkout().join("examples/starter")));
    assert_described(&project, "fn put_gate_counter_arrival");

    // The same names with another verdict, so that a mixed image would show.
    let tests = fs::read_to_string(project.root().join("tests.rs")).unwrap();
    project.write("other/tests.rs", tests.replace("Some(9)", "Some(8)"));
    let (target, run) = (emulated_target(), &run);
    thread::scope(|scope| {
        for (file, status, verdict) in [
            ("tests.rs", 0, "OK: 4 of 4 tests passed"),
            ("other/tests.rs", 1, "FAILED: 1 of 4 tests failed"),
            ("tests.rs", 0, "OK: 4 of 4 tests passed"),
        ] {
            let args = ["--target", target, "--tests", file];
            scope.spawn(move || run("run-tests", &args).ends(status, verdict));
        }
    });

    fs::remove_dir_all(project.root().join("other")).unwrap();

    // The change that the starter's tests suggest, after the description has been cleaned away.
    project.edit("sign.c", "vacancies > 0", "vacancies > 1");
    fs::remove_file(project.root().join("target/hyperstep/rust-project.json")).unwrap();
    run("run-tests", &["--target", target]).ends(1, "FAILED: ").says("clause saysWhenFull");
    assert_described(&project, "fn put_gate_counter_arrival");
}

#[test]
fn it_adds_tests_to_a_hamr_project_once() {
    let project = Project::example();
    project.write("rust-project.json", "mine");
    let before = contents(project.root());
    project.run(&["init"]).says("Kept your rust-project.json").says("Ready");
    assert_eq!(contents(project.root()), before);

    fs::remove_file(project.root().join("rust-project.json")).unwrap();
    fs::remove_dir_all(project.file("test_controller")).unwrap();
    let before = contents(project.root());
    project.run(&["-C", "sysml", "init"]).says("Created tests.rs");
    let mut after = contents(project.root());
    assert!(after.remove(Path::new("tests.rs")).is_some());
    assert_eq!(after, before);
    assert_described(&project, "fn put_op_keypad_order");
    project.test("host", &[]).ends(0, "OK: 1 of 1 tests passed");
}

#[test]
fn it_writes_nothing_among_files_that_it_would_mix_with() {
    for (file, why) in [
        ("tests.rs", "a new project needs the name tests.rs"),
        ("src/main.rs", "a new project needs the name src"),
        ("sysmlv2/Mine.sysml", "there is a model here (sysmlv2)"),
        ("Mine.aadl", "there is a model here (Mine.aadl)"),
    ] {
        let folder = Project::empty();
        folder.write(file, "mine");
        folder.run(&["init"]).ends(2, &format!("FAILED: {why}"));
        assert_eq!(contents(folder.root()), [(file.into(), b"mine".into())].into());
    }
}
