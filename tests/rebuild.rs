//! What is built again: all that an edit bears on, and nothing for a run parameter.

mod locks;
mod midway;
mod sdk;
mod settings;
mod sources;
mod tools;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::support::{Outcome, Project, emulated_target};

const SIGN: &str = "void street_sign_timeTriggered(void)";

/// The starter, whose sign takes `limit` vacancies for none. `head` comes before that code.
fn car_park(head: &str, limit: &str) -> Project {
    let project = Project::starter();
    project.edit("sign.c", SIGN, &format!("{head}\n{SIGN}"));
    project.edit("sign.c", "vacancies > 0", &format!("vacancies > {limit}"));
    project
}

const PACKAGE: &str = "[package]\nversion = '1.0.0'\nedition = '2021'\nname = ";

/// The starter, whose counter is the crate `gate`. It takes its number of spaces, which must be 10,
/// from `site::spaces()`. `source` says where that crate is.
fn car_park_with_site(source: &str) -> Project {
    let project = Project::starter();
    project.write("gate/Cargo.toml", format!("{PACKAGE}'gate'\n[dependencies]\nsite = {source}\n"));
    project.write("gate/src/component/mod.rs", "pub mod gate_counter_app;\n");
    let code = fs::read_to_string(project.file("counter.rs")).unwrap();
    let code = code.replace("clamp(0, SPACES)", "clamp(0, site::spaces())");
    project.write("gate/src/component/gate_counter_app.rs", code);
    project.edit("hyperstep.toml", "src/counter.rs", "gate");
    project.write("site/Cargo.toml", format!("{PACKAGE}'site'\n"));
    write_site(&project, "10");
    project
}

fn write_site(project: &Project, spaces: &str) {
    project
        .write("site/src/lib.rs", format!("#![no_std]\npub fn spaces() -> i32 {{ {spaces} }}\n"));
}

/// The counter has the wrong number of spaces.
#[track_caller]
fn miscounts(run: Outcome) -> Outcome {
    run.ends(1, "FAILED: ").says("VIOLATION CEP_Post gate_counter")
}

/// Edits a file, and leaves its size and time as they were.
fn edit_unseen(file: &Path, old: &str, new: &str) {
    let (mut bytes, time) = (fs::read(file).unwrap(), file.metadata().unwrap().modified().unwrap());
    let start = memchr::memmem::find(&bytes, old.as_bytes());
    let start = start.unwrap_or_else(|| panic!("no {old:?} in {}", file.display()));
    bytes[start..][..old.len()].copy_from_slice(new.as_bytes());
    fs::write(file, bytes).unwrap();
    fs::File::open(file).unwrap().set_modified(time).unwrap();
}

#[track_caller]
fn passes(run: Outcome) -> Outcome {
    run.ends(0, "OK: 4 of 4")
}

/// The sign has the wrong limit.
#[track_caller]
fn fails(run: Outcome) -> Outcome {
    run.ends(1, "FAILED: ").says("saysWhenFull")
}

/// When each object, library and executable was written.
fn products(project: &Project) -> BTreeMap<PathBuf, SystemTime> {
    let entries = walkdir::WalkDir::new(project.root().join("target")).into_iter().flatten();
    entries
        .filter(|entry| {
            entry.path().extension().is_some_and(|e| e == "o" || e == "a" || e == "elf")
        })
        .map(|entry| (entry.path().to_owned(), entry.metadata().unwrap().modified().unwrap()))
        .collect()
}

#[test]
fn a_new_filter_seed_or_switch_compiles_and_links_nothing() {
    let project = Project::fixture("relay");
    let seed = "ab".repeat(32);
    for target in ["host", emulated_target()] {
        project.test(target, &["bare"]).ends(0, "OK: 2 of 2").says("Compiling").says("Linking");
        let built = products(&project);
        assert!(built.len() > 10, "{built:?}");

        // Each run's output shows that the change took effect.
        for (variable, value, filter, effect) in [
            ("GUMBO_CHECKS", "on", "ports::a_clear", "OK: 3 of 3"),
            ("PROPTEST_SEED", &seed, "property_lines::passed", &seed),
            ("GUMBO_CHECKS", "off", "turn_both_on", "the GUMBO checks are off"),
            ("SYSVERIF_CHECKS", "off", "turn_both_on", "the system-verification checks are off"),
        ] {
            let mut command = project.command(&["test", "--target", target, filter]);
            let run = Outcome::of(command.env(variable, value)).says(effect);
            assert!(!run.stderr.contains("Compiling") && !run.stderr.contains("Linking"), "{run}");
            assert_eq!(products(&project), built, "{variable}={value} on {target}");
        }
    }
}
