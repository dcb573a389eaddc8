//! `hyperstep prove`.

mod contracts;
mod events;
mod kinds;
mod solver;
mod trust;

use std::fs;

use crate::support::{Outcome, Project};

const MODEL: &str = "pipeline.sysml";

/// A small model that is proved, with some of its text replaced.
fn pipeline(edits: &[(&str, &str)]) -> Project {
    let project = Project::empty();
    project.write(MODEL, include_str!("prove/pipeline.sysml"));
    edits.iter().for_each(|(old, new)| project.edit(MODEL, old, new));
    project
}

/// That model, with another schema and other properties.
fn outlined(edits: &[(&str, &str)], outline: &str) -> Project {
    let project = pipeline(edits);
    let text = fs::read_to_string(project.file(MODEL)).unwrap();
    let head = text.split_once("schema {").unwrap().0;
    project.write(MODEL, format!("{head}{outline} }} }}*/ }} }}"));
    project
}

/// The headings of the explanations.
fn faults(run: &Outcome) -> Vec<&str> {
    let lines = Vec::from_iter(run.stdout.lines());
    let headings = lines.windows(2).filter(|pair| pair[0].is_empty()).map(|pair| pair[1]);
    headings.filter(|line| !line.ends_with(':')).collect()
}

#[test]
fn the_example_is_proved() {
    (Project::example().run(&["prove"]))
        .ends(0, "OK: 42 of 42 conditions proved")
        .says("ok   nominal: the schedule conforms to the schema")
        .says("T4: ")
        .says("assumed that ctl_dosing sends nothing on command when it is initialized")
        .says("every value meets its type's invariants: Pump::Order");
}

#[test]
fn conditions_are_selected_listed_and_written() {
    let project = pipeline(&[]);
    project.run(&["prove"]).ends(0, "OK: 32 of 32 conditions proved");
    project.run(&["prove", "--property", "nominal/Counted"]).ends(0, "OK: 17 of 17 conditions");
    (project.run(&["prove", "--property", "Countd"]))
        .ends(2, "FAILED: there is no property Countd")
        .says("Counted");
    (project.run(&["prove", "--list"]))
        .ends(0, "OK: listed 32 conditions, and proved none")
        .says("nominal/Ordered: Preservation of right beside left\n");

    project.run(&["prove", "--emit", "smt2", "out"]).ends(0, "OK: wrote 32 conditions");
    let files = fs::read_dir(project.root().join("out")).unwrap().map(|it| it.unwrap().path());
    assert_eq!(files.filter(|file| file.extension().is_some_and(|it| it == "smt2")).count(), 32);
    let file = project.file("0000-nominal-Integration-of-a_t-n-c_t-n.smt2");
    let text = fs::read_to_string(file).unwrap();
    assert!(text.contains("(assert (<= a_t.n!1 (- 1)))\n(check-sat)"), "{text}");
    project.run(&["prove", "--emit", "coq", "out"]).ends(2, "FAILED: cannot emit coq");
}

#[test]
fn junit_has_a_case_for_each_condition_and_the_schedule() {
    let project = pipeline(&[("at joined: l > r", "at joined: l < r")]);
    let report = |args: &[&str], status| {
        project.run(&[&["prove", "--junit", "proof.xml"], args].concat()).ends(status, "FAILED");
        let xml = fs::read_to_string(project.root().join("proof.xml")).unwrap();
        let document = roxmltree::Document::parse(&xml).unwrap();
        ["testcase", "failure", "error"]
            .map(|tag| document.descendants().filter(|node| node.has_tag_name(tag)).count())
    };
    assert_eq!(report(&[], 1), [33, 1, 0]);
    assert_eq!(report(&["--property", "None"], 2), [1, 0, 1]);
}

#[test]
fn nothing_to_prove_is_no_proof() {
    let project = Project::empty();
    project.write("latch.sysml", include_str!("../meta/glue/tests/latch.sysml"));
    project.run(&["prove"]).ends(2, "FAILED: Top has no composition");
    let abstracted = pipeline(&[
        ("property Ordered", "abstract property Ordered"),
        ("property Counted", "abstract property Counted"),
    ]);
    abstracted.run(&["prove"]).ends(2, "FAILED: Top has no concrete property");
    (pipeline(&[("property Ordered", "property Empty { } property Ordered")]).run(&["prove"]))
        .ends(1, "FAILED: 1 of 47 conditions vacuous")
        .says("VACUOUS nominal/Empty: Init-State at START\n  the property asserts nothing");
}

#[test]
fn the_schedule_must_be_an_order_of_the_schema() {
    let project = pipeline(&[]);
    let prove = |schedule: &str| {
        project.write("hyperstep.toml", format!("version = 1\nschedule = {schedule}\n"));
        project.run(&["prove"])
    };
    prove(r#"["a_t", "c_t", "b_t", "a_t", "b_t", "c_t"]"#).ends(0, "OK: 32 of 32");
    prove(r#"["b_t", "a_t", "c_t"]"#)
        .ends(1, "FAILED: the schedule does not conform to nominal")
        .says("slot 0 runs b_t, where the schema wants a_t");
    prove(r#"["a_t", "c_t", "b_t", "a_t"]"#)
        .ends(1, "FAILED: the schedule does not conform")
        .says("the schedule ends where the schema wants b_t or c_t");
}

#[test]
fn a_fact_that_no_condition_guards_is_refused() {
    let outside = pipeline(&[
        ("          source;\n", "          label begun;\n"),
        ("after source: n <= 10", "at begun: n <= 10"),
        ("after source: count >= 0 [i32];", ""),
    ]);
    (outside.run(&["prove", "--property", "Counted"]))
        .ends(1, "FAILED: the schedule does not conform")
        .says("Counted reads a_t.count at START, and its thread is scheduled but is not in the");

    let beside = pipeline(&[
        ("sequence { right } }", "sequence { right }, sequence { label idle } }"),
        ("after source: n <= 10 [i32];", "after source: n <= 10 [i32]; at idle: l == l;"),
    ]);
    (beside.run(&["prove"]))
        .ends(1, "FAILED: the schedule does not conform")
        .says("Ordered reads b_t.l at idle, and its thread runs beside that empty branch");
}
