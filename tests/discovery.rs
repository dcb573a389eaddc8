//! Which model, root, tree and schedule are chosen, and what `check` says of them.

mod copies;
mod drift;

use std::fs;

use crate::support::{Outcome, Project};

const TREE: &str = "hamr/microkit_mcs";
const TESTS: &str = "crates/test_controller/src/system_tests/tests.rs";

/// Copies one folder of the project to another.
fn duplicate(project: &Project, from: &str, to: &str) {
    let from = project.root().join(from);
    for file in walkdir::WalkDir::new(&from).into_iter().map(|entry| entry.unwrap().into_path()) {
        if file.is_file() {
            let name = file.strip_prefix(&from).unwrap().display();
            project.write(format!("{to}/{name}"), fs::read(&file).unwrap());
        }
    }
}

fn without_tests() -> Project {
    let project = Project::example();
    fs::remove_file(project.file("tests.rs")).unwrap();
    project
}

/// Gets as far as choosing, and is refused before the build.
fn choose(project: &Project, args: &[&str]) -> Outcome {
    project.test("host", &[&["--tests", "absent.rs"], args].concat())
}

#[track_caller]
fn chosen(project: &Project, args: &[&str]) -> Outcome {
    choose(project, args).ends(2, "FAILED: the tests file absent.rs does not exist")
}

#[test]
fn check_shows_threads_connections_schedule_and_contracts() {
    let run = Project::example().run(&["check"]).ends(0, "OK: checked InfusionPump");
    let words = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
    let lines: Vec<_> = run.stdout.lines().map(words).collect();
    for line in [
        "ui_display C Periodic domain 5",
        "ctl_dosing.command -> ui_display.command event data Pump::Command",
        "(unconnected) -> iv_sensor.pressure data Integer_32",
        "5 (padding) 750ms",
        "Pump::Order invariant lastsAFrame sysml/Pump.sysml:12",
    ] {
        assert!(lines.contains(&line.to_owned()), "no {line:?} in {run}");
    }
    assert!(!run.stderr.contains("warning"), "{run}");
}

#[test]
fn check_reports_every_error_with_its_line_and_a_near_name() {
    let project = Project::example();
    project.edit("Pump.sysml", "rate <= volume", "rate <= volum");
    project.edit("Infusion.sysml", "connect op.bolus", "connect op.bolos");
    let run = project.run(&["check"]).ends(2, "FAILED: the model has 2 errors");
    let run = run.says("Pump.sysml:13:").says("did you mean `volume`?");
    run.says("Infusion.sysml:14:").says("did you mean `bolus`?");
}

#[test]
fn hamrs_reading_of_a_model_is_a_warning_and_what_it_cannot_generate_a_caveat() {
    let project = Project::starter();
    let late = "attribute :>> Stack_Size : Size = 1 [KiB];";
    project.write(
        "sysml/Spare.sysml",
        format!(
            "package Spare {{ private import HAMR::*; part def Spare :> System {{
                part cpu : Processor;
                part p : Process {{ attribute :>> Domain = 2; part t : Thread {{
                    attribute :>> Dispatch_Protocol = Sporadic;
                    attribute :>> Implementation_Language = Rust;
                    {late}
            }} }} }} }}"
        ),
    );
    fs::remove_file(project.file("hyperstep.toml")).unwrap();
    project
        .run(&["check", "--system", "Spare"])
        .ends(0, "OK: checked Spare, with 1 caveat")
        .says(&format!("warning: {}: HAMR knows", project.place("Spare.sysml", late)))
        .says("caveat: p_t is a sporadic Rust thread");
}

#[test]
fn aadl_and_an_empty_folder_are_refused_by_name() {
    let project = Project::empty();
    project.run(&["check"]).ends(2, "FAILED: there is no .sysml file in ").says("hyperstep init");
    project.write("aadl/Pump.aadl", "package Pump\nend Pump;\n");
    project.run(&["check"]).ends(2, "FAILED: aadl/Pump.aadl is AADL, which is not supported");
}

#[test]
fn the_tree_is_the_users_own_or_else_the_one_that_fits_best() {
    let project = without_tests();
    for other in ["microkit", "microkit-initial"] {
        duplicate(&project, TREE, &format!("hamr/{other}"));
    }
    chosen(&project, &[]).says("Tree hamr/microkit_mcs\n");
    chosen(&project, &["-C", "hamr/microkit-initial/crates"]).says("Tree hamr/microkit-initial\n");
    chosen(&project, &["--tree", "hamr/microkit"]).says("Tree hamr/microkit\n");

    fs::remove_dir_all(project.root().join(TREE).join("crates/iv_sensor")).unwrap();
    chosen(&project, &[]).says("Tree hamr/microkit\n");

    duplicate(&project, "hamr/microkit", "hamr/microkit_sysml");
    choose(&project, &[]).ends(2, "FAILED: the tree may be hamr/microkit or hamr/microkit_sysml");
}

#[test]
fn smoke_tests_never_replace_tests_whose_tree_has_fallen_behind() {
    let project = Project::example();
    duplicate(&project, TREE, "hamr/microkit");
    fs::remove_file(project.root().join("hamr/microkit").join(TESTS)).unwrap();
    fs::remove_dir_all(project.root().join(TREE).join("crates/iv_sensor")).unwrap();
    let verdict =
        "FAILED: drift: the Rust thread iv_sensor has no code in hamr/microkit_mcs/crates/";
    project.test("host", &[]).ends(2, verdict).says("[threads.iv_sensor]");
}

#[test]
fn the_root_and_the_model_are_those_that_match_the_tree() {
    let project = Project::example();
    let bench = "package Bench { private import HAMR::*; part def Bench :> System { \
                 part alone : Infusion::KeypadProcess; part cpu : Infusion::PumpProcessor; } }";
    project.write("sysml/Bench.sysml", bench);
    project.run(&["check"]).ends(0, "OK: checked Bench, InfusionPump");
    chosen(&project, &[]).says("System InfusionPump, from sysml\n");
    choose(&project, &["--system", "Bensh"]).ends(2, "FAILED: ").says("did you mean `Bench`?");

    duplicate(&project, "sysml", "sysml_rust");
    chosen(&project, &[]).says("System InfusionPump, from sysml\n");
    chosen(&project, &["--model", "sysml_rust"]).says("from sysml_rust\n");

    // A twin must not take over from a model that has a mistake.
    project.edit("sysml/Pump.sysml", "rate <= volume", "rate <= volum");
    choose(&project, &[]).ends(2, "FAILED: the model has 1 error");

    let twin = "package Twin { part def Twin :> Infusion::InfusionPump; }";
    project.write("sysml_rust/Twin.sysml", twin);
    choose(&project, &["--model", "sysml_rust"])
        .ends(2, "FAILED: the root system may be InfusionPump or Twin");
    chosen(&project, &["--model", "sysml_rust", "--system", "Twin"]).says("System Twin");
}

#[test]
fn the_manifests_schedule_comes_before_the_trees_and_that_before_the_models() {
    let project = Project::example();
    let order = |expected: &str| {
        let run = project.run(&["check"]).ends(0, "OK: ");
        let rows = run.stdout.lines().skip_while(|line| *line != "Schedule").skip(1);
        let names = rows.map_while(|row| row.split_whitespace().nth(1)?.split('_').next());
        assert_eq!(Vec::from_iter(names).join(" "), expected);
    };
    let xml = |domains: &[u32]| {
        let slots = domains.iter().map(|n| format!(r#"<domain name="domain_{n}" length="5"/>"#));
        let text = format!("<domain_schedule>{}</domain_schedule>", String::from_iter(slots));
        project.write(format!("{TREE}/microkit.schedule.xml"), text);
    };
    xml(&[1, 6, 1, 5, 4, 3, 2, 9, 0]);
    order("iv ui drv ctl op (padding)");
    xml(&[2, 3, 4, 5]);
    project.run(&["check"]).ends(2, "FAILED: the schedule in ").says("no slot for iv_sensor");

    let python = "channel_iv_sensor_MON = 8\n\
                  user_schedule = schedule((0, 9), (2, 1), (3, 1), (8, 1), (5, 1), (4, 1))\n";
    project.write(format!("{TREE}/meta.py"), python);
    project.write("hyperstep.toml", "version = 1\nallow = ['drift']");
    order("(padding) op ctl iv ui drv");

    let slots = r#"["op_keypad", "ctl_dosing", { ms = 3 }, "drv_motor", "ui_display",
                    { thread = "iv_sensor", ms = 2 }, "op_keypad"]"#;
    project.write("hyperstep.toml", format!("version = 1\nallow = ['drift']\nschedule = {slots}"));
    order("op ctl (padding) drv ui iv op");
    let caveat =
        "caveat: the schedule in hyperstep.toml replaces that in hamr/microkit_mcs/meta.py";
    project.run(&["check"]).says(caveat);
}

#[test]
fn a_manifests_mistakes_are_named() {
    let project = Project::example();
    for (text, message) in [
        ("model = 'sysml'", "has no version"),
        ("version = 2\nnew = 1", "has version 2, and this Hyperstep reads version 1"),
        ("version = 1\nmodle = 'sysml'", "unknown field `modle`"),
        ("version = 1\nmodel = 'none'", "names none, which does not exist"),
        ("version = 1\nthreads.iv_senser.stand-in = true", "did you mean `iv_sensor`?"),
        ("version = 1\nthreads.iv_sensor.name = 'a b'", "which is not an identifier"),
        ("version = 1\nthreads.ui_display.code = 'sysml'", "its `code` is .c files"),
        ("version = 1\nschedule = ['op_keypod']", "did you mean `op_keypad`?"),
        ("version = 1\nlibraries.Pump = 'sysml'", "names the library Pump"),
    ] {
        project.write("hyperstep.toml", text);
        project.test("host", &[]).ends(2, "FAILED: ").says(message);
    }
}
