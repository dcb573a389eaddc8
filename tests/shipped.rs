//! `--shipped`, on `projects/shipped`: domains of our own, with the names and the queues of HAMR's.

mod commands;
mod faults;
mod refusals;

use crate::support::{Outcome, Project, has_sdk};

const PASSED: &str = "OK: 7 of 7 tests passed";
const MAKEFILE: &str = "Makefile";
const SYSTEM: &str = "microkit.system";

fn mill() -> Project {
    Project::fixture("shipped")
}

fn shipped(project: &Project, args: &[&str]) -> Outcome {
    project.test("sel4", &[&["--shipped"], args].concat())
}

#[test]
fn the_shipped_elfs_give_the_values_that_the_glue_gives() {
    if !has_sdk() {
        return;
    }
    let project = mill();
    let digest = |outcome: Outcome| {
        let outcome = outcome.ends(0, PASSED);
        outcome
            .stderr
            .lines()
            .find_map(|line| Some(line.split_once("digest ")?.1.to_owned()))
            .unwrap()
    };
    let expected = digest(project.test("host", &["--no-capture"]));
    let outcome = shipped(&project, &["--no-capture", "--strict"]);
    assert_eq!(digest(outcome.says("LOG  | console: seven grains")), expected);
    let release = shipped(&project, &["--no-capture", "--strict", "--config", "release"]);
    assert_eq!(digest(release), expected);
}

#[test]
fn the_target_line_and_the_reports_name_the_binaries() {
    if !has_sdk() {
        return;
    }
    let project = mill();
    let args =
        ["counted", "--junit", "junit.xml", "--report", "page.html", "--message-format", "json"];
    let outcome = Outcome::of(project.command(&["test", "--shipped"]).args(args));
    let sum = std::process::Command::new("sha256sum")
        .arg(project.file("b_counter.elf"))
        .output()
        .unwrap();
    let hash = &String::from_utf8(sum.stdout).unwrap()[..64];
    let report: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(report["subject"]["programs"][1]["sha256"], hash);
    assert!(report["threads"][1]["peak_stack_bytes"].is_null(), "{report}");
    outcome
        .says("with the shipped binaries")
        .says(&format!("SHA-256 {hash} hamr/microkit/build/b_counter.elf"));
    for file in ["junit.xml", "page.html"] {
        let text = std::fs::read_to_string(project.file(file)).unwrap();
        assert!(text.contains(hash) && text.contains("hipped"), "{file}");
    }
}

#[test]
fn state_needs_debug_information_or_a_twin() {
    if !has_sdk() {
        return;
    }
    let project = mill();
    project.run(&["build", "--shipped"]).ends(0, "");
    let twin = std::fs::read(project.file("b_counter.elf")).unwrap();
    project.edit(MAKEFILE, "-lmicrokit -o", "-lmicrokit --strip-debug -o");
    let advice = "cannot be reached in hamr/microkit/build/b_counter.elf: add `[profile.release]` and `debug = 2`";
    shipped(&project, &["counted"]).ends(0, "OK: 1 of 1 tests passed, with 4 caveats").says(advice);
    let place = project.place("tests.rs", "put_b_counter_sv_total(40)");
    shipped(&project, &["state_is"])
        .ends(1, "FAILED: ")
        .says(&format!("{place} the state variable total {advice}"));

    project.write("twins/b_counter.elf", twin);
    project.edit("hyperstep.toml", "[microkit]", "[microkit]\ntwins = 'twins'");
    shipped(&project, &["--strict"]).ends(0, PASSED);
    project.edit("logging.rs", "total == 7", "total == 8");
    shipped(&project, &[])
        .ends(2, "FAILED: twins/b_counter.elf does not have the loadable bytes of");
}

#[test]
fn a_variable_that_the_compiler_has_dropped_is_not_made_up() {
    if !has_sdk() {
        return;
    }
    let project = mill();
    project.edit("b_counter_app.rs", "self.sack.grains.wrapping_add(grain.into())", "grain.into()");
    project.edit("b_counter_app.rs", "self.sack.grains < 20", "i64::from(grain) < 20");
    shipped(&project, &["state_is"])
        .ends(1, "FAILED: ")
        .says("the state variable sack cannot be reached")
        .says("put `#[used]` on `app`");
    project.edit("lib.rs", "static mut app", "#[used]\nstatic mut app");
    shipped(&project, &["digested", "--strict"]).ends(0, "OK: 1 of 1");
}

#[test]
fn a_stand_in_needs_no_elf() {
    if has_sdk() {
        let project = mill();
        project.edit(
            "hyperstep.toml",
            "[microkit]",
            "threads.a_feeder.stand-in = true\n[microkit]",
        );
        project.edit(MAKEFILE, "build/a_feeder.elf ", "");
        shipped(&project, &["a_clear", "state_is"])
            .ends(0, "OK: 2 of 2")
            .says("caveat: a_feeder is a stand-in");
    }
}
