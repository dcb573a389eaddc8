//! What a pass left unchecked is counted in its last line, and is in every report.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use super::Reports;
use crate::support::{Outcome, Project, SEED};

const STEPS: &str = "fn steps() { crate::system_tests::api::hstep(1); }";

/// The kind of each caveat of a run that passes, once all its reports agree on them.
#[track_caller]
fn kinds(project: &Project, command: &mut Command) -> Vec<String> {
    let Reports { run, json, xml } = Reports::of(command.args(["--report", "page.html"]));
    let page = fs::read_to_string(project.root().join("page.html")).unwrap();
    let caveats = json["caveats"].as_array().unwrap();
    let messages = Vec::from_iter(caveats.iter().map(|it| it["message"].as_str().unwrap()));
    let mut ending = String::from_iter(messages.iter().map(|it| format!("caveat: {it}\n")));
    ending += &format!("OK: {}\n", json["message"].as_str().unwrap());
    assert!(run.status == Some(0) && run.stderr.ends_with(&ending), "{run}");
    let count = format!(", with {} caveat", caveats.len());
    assert_eq!(json["message"].as_str().unwrap().contains(&count), !caveats.is_empty(), "{run}");

    let xml = roxmltree::Document::parse(&xml).unwrap();
    let properties = xml.descendants().filter(|it| it.attribute("name") == Some("caveat"));
    assert_eq!(Vec::from_iter(properties.map(|it| it.attribute("value").unwrap())), messages);
    assert_eq!(page.matches("<li>").count(), caveats.len());
    caveats.iter().map(|it| it["kind"].as_str().unwrap().to_owned()).collect()
}

fn test(project: &Project, args: &[&str]) -> Command {
    let mut command = project.command(&["test", "--target", "host"]);
    command.args(args);
    command
}

#[test]
fn a_layer_is_a_caveat_only_if_no_dispatch_had_it() {
    let project = Project::starter();
    let tests = format!(
        "crate::system_tests! {{
            suite checked {{ {STEPS} fn stands_still() {{}} }}
            suite blind(gumbo = off) {{ {STEPS} fn stops_midway() {{ crate::system_tests::api::sstep(1); }} }}
            suite last {{ fn rests() {{}} }}
        }}"
    );
    project.write("tests.rs", tests);
    let of = |args: &[&str]| kinds(&project, &mut test(&project, args));
    assert_eq!(of(&["--strict"]), [""; 0]);
    assert_eq!(of(&["--strict", "-j", "5"]), [""; 0]);
    assert_eq!(of(&["blind::", "stands_still"]), ["checks_off"]);
    assert_eq!(of(&["--no-reset"]), ["checks_off"]);
    for variable in ["GUMBO_CHECKS", "SYSVERIF_CHECKS"] {
        assert_eq!(kinds(&project, test(&project, &[]).env(variable, "off")), ["checks_off"]);
    }

    let Reports { run, json, xml } = Reports::of(&mut test(&project, &["blind::", "--strict"]));
    assert_eq!((run.status, &json["status"]), (Some(1), &"failed".into()), "{run}");
    assert_eq!(json["subject"]["gumbo_checks"], false);
    assert!(xml.contains("with 1 caveat, and --strict allows none"), "{xml}");
}

#[test]
fn what_was_built_is_a_caveat_of_every_command() {
    let project = Project::starter();
    project.edit("hyperstep.toml", "code = \"src/sign.c\"", "stand-in = true");
    fs::remove_file(project.file("tests.rs")).unwrap();
    let all = ["stand_in", "smoke_tests", "unchecked_clause"];
    assert_eq!(kinds(&project, &mut test(&project, &[])), all);

    let log = fs::read_dir(project.root().join("target/hyperstep/logs")).unwrap().next();
    let log = log.unwrap().unwrap().path();
    assert_eq!(kinds(&project, project.command(&["verdict"]).arg(&log)), all);
    Outcome::of(project.command(&["verdict", "--strict"]).arg(&log)).ends(1, "FAILED: 2 of 2");

    project.run(&["build", "--target", "host", "-o", "it.img"]).ends(0, "it.img");
    assert_eq!(kinds(&project, &mut test(&project, &["--image", "it.img"])), all);

    project.write("script", "hstep 1\n");
    for (command, start) in [(&["console"][..], "no violation"), (&["fuzz", "--time=1"], "nothing")]
    {
        let run = |more: &[&str]| {
            let script = File::open(project.root().join("script")).unwrap();
            Outcome::of(project.command(command).arg("--target=host").args(more).stdin(script))
        };
        run(&[]).ends(0, &format!("OK: {start}")).says(", with 2 caveats").says("is a stand-in");
        run(&["--strict"]).ends(1, &format!("FAILED: {start}"));
    }
}

#[test]
fn committed_seeds_are_tried_or_are_a_caveat() {
    let project = Project::starter();
    let (seed, name) = ("c4".repeat(32), "car_park::no_more_than_ten_cars_get_in");
    let commit = |name: &str| {
        project.write("tests.seeds.toml", format!("version = 1\nseeds.{name:?} = [{seed:?}]"));
    };
    commit(name);
    project.run(&["build", "--target", "host", "-o", "it.img"]).ends(0, "it.img");
    let mut image = test(&project, &["--image", "it.img", "--strict"]);
    Outcome::of(image.env_remove("PROPTEST_SEED")).ends(0, "OK: 4 of 4").says(&seed);
    assert_eq!(kinds(&project, test(&project, &[]).env("PROPTEST_SEED", SEED)), ["unused_seeds"]);
    assert_eq!(kinds(&project, &mut test(&project, &["tenth"])), [""; 0]);

    for name in ["car_park::renamed", "car_park::the_tenth_car_fills_it"] {
        commit(name);
        let mut run = test(&project, &[]);
        assert_eq!(kinds(&project, run.env_remove("PROPTEST_SEED")), ["unused_seeds"]);
        let log = last_log(&project);
        assert_eq!(kinds(&project, project.command(&["verdict"]).arg(log)), ["unused_seeds"]);
    }
}

fn last_log(project: &Project) -> PathBuf {
    let logs = fs::read_dir(project.root().join("target/hyperstep/logs")).unwrap();
    let logs = logs.map(|log| log.unwrap().path());
    logs.max_by_key(|log| fs::metadata(log).unwrap().modified().unwrap()).unwrap()
}

#[test]
fn a_part_of_a_runs_output_is_no_plain_pass() {
    let project = Project::starter();
    let judge = |log: &str| {
        project.write("part.log", log);
        project.run(&["verdict", "part.log"])
    };
    let run = project.test("host", &[]).ends(0, "OK");
    judge(&run.stdout).ends(0, "OK: 4 of 4 tests passed, with 1 caveat").says("lacks its image's");
    let whole = fs::read_to_string(last_log(&project)).unwrap();
    judge(&whole.replacen(r#"{"version":3"#, r#"{"version":2"#, 1))
        .ends(0, "OK: 4 of 4 tests passed, with 1 caveat")
        .says("another version of Hyperstep saved the log");
    let lines = whole.split_inclusive('\n').filter(|line| !line.starts_with("DATA"));
    judge(&String::from_iter(lines)).ends(3, "FAILED: ").says("checksum");

    let run = project.test("host", &["tenth", "renamed"]).ends(1, "FAILED: the filter");
    judge(&run.stdout).ends(1, "FAILED: the log ends with its run's failure: the filter");

    project.test("host", &["-j", "4"]).ends(0, "OK");
    judge(&fs::read_to_string(last_log(&project)).unwrap())
        .ends(0, "OK: 1 of 1 tests passed, with 1 caveat")
        .says("caveat: the log is one shard's, and lacks 3 tests");
}

#[test]
fn a_port_that_hamr_leaves_untyped_is_a_caveat() {
    let project = Project::starter();
    project.edit("CarPark.sysml", ":>> type : Message", ":> type : Message");
    (project.run(&["check"]).ends(0, "OK: checked Site, with 1 caveat"))
        .says("caveat: sysml/CarPark.sysml:57: this port has its type here, but none in HAMR");
}

#[test]
fn code_in_place_of_the_trees_is_a_caveat() {
    let project = Project::example();
    let tree = "hamr/microkit_mcs";
    project.write("mock.c", fs::read(project.file("ui_display_user.c")).unwrap());
    let run = |code: &str| {
        let manifest = format!(
            "version = 1\nthreads.ui_display.code = '{code}'\n\
             threads.iv_sensor.code = '{tree}/crates/iv_sensor'"
        );
        project.write("hyperstep.toml", manifest);
        kinds(&project, &mut test(&project, &[]))
    };
    assert_eq!(run("mock.c"), ["not_as_shipped"]);
    assert_eq!(run(&format!("{tree}/components/ui_display/src/ui_display_user.c")), [""; 0]);
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_cannot_be_written_is_no_pass() {
    let project = Project::empty();
    let lines = ["LIST  a", "BEGIN a", "PASS  a", "DONE  matched=1 passed=1 failed=0 init=ok"];
    project.write("log", lines.map(|line| format!("TEST | {line}\n")).concat());
    for format in ["human", "json"] {
        let mut command = project.command(&["verdict", "log", "--junit", "junit.xml"]);
        command.args(["--message-format", format]);
        assert_eq!(Outcome::of(&mut command).status, Some(0));
        let run = Outcome::of(command.stdout(File::create("/dev/full").unwrap()));
        assert_eq!(run.says("No space left").status, Some(2));
        assert!(fs::read_to_string(project.root().join("junit.xml")).unwrap().contains("<error"));
    }
}

#[test]
fn a_failed_propertys_headline_has_its_clause_and_input() {
    let project = Project::starter();
    project.edit("sign.c", "vacancies > 0 ?", "vacancies > 3 ?");
    let Reports { xml, .. } = Reports::of(&mut test(&project, &["ten_cars", "--report=page.html"]));
    let xml = roxmltree::Document::parse(&xml).unwrap();
    let failure = xml.descendants().find(|it| it.has_tag_name("failure")).unwrap();
    let page = fs::read_to_string(project.root().join("page.html")).unwrap();
    let headline = failure.attribute("message").unwrap();
    assert!(headline.contains("clause saysWhenFull"), "{headline}");
    assert!(headline.contains("minimal failing input: 7"), "{headline}");
    let unfolded = &page[..page.find("<details").unwrap()];
    assert!(unfolded.contains("<b>saysWhenFull</b>"), "{unfolded}");
    assert!(unfolded.contains("Minimal failing input: <code>7</code>"), "{unfolded}");
}
