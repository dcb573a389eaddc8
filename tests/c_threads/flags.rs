//! The options that concern C threads.

use std::fs;

use super::{CODE, step, thread};
use crate::support::Project;

const DISPLAY: &str = "ui_display_user.c";

#[test]
fn assume_leaves_a_thread_unread() {
    let project = Project::example();
    project.edit(DISPLAY, "return Red;", "return Green;");
    project.run(&["prove"]).ends(1, "FAILED: 1 of ");
    (project.run(&["prove", "--assume", "ui_display", "--deny-assumed"]))
        .ends(0, "OK: 42 of 42 conditions proved")
        .says("ui_display: assumed: --assume names it");
    (project.run(&["prove", "--assume", "ui_dsplay"]))
        .ends(2, "FAILED: there is no thread ui_dsplay")
        .says("ui_display");
}

#[test]
fn deny_assumed_fails_a_thread_that_cannot_be_read_and_its_report() {
    let project = Project::example();
    project.edit(DISPLAY, "return Red;", "goto red; red: return Red;");
    project.run(&["prove"]).ends(0, "OK: 42 of 42").says("ui_display: assumed: ");
    (project.run(&["prove", "--deny-assumed", "--junit", "proof.xml"]))
        .ends(1, "FAILED: ui_display is only assumed");
    assert_eq!(counts(&project)[1], 1);
}

/// The cases and the failures of `proof.xml`.
fn counts(project: &Project) -> [usize; 2] {
    let xml = fs::read_to_string(project.root().join("proof.xml")).unwrap();
    let document = roxmltree::Document::parse(&xml).unwrap();
    ["testcase", "failure"]
        .map(|tag| document.descendants().filter(|node| node.has_tag_name(tag)).count())
}

#[test]
fn conditions_are_listed_and_reported_with_no_composition() {
    let contract = "compute guarantee low: y <= x; guarantee high: y >= x;";
    let code = step("", "int32_t v; get_x(&v); put_y(&v);");
    let project = thread(&["x in Data int", "y out Data int"], contract, &code);
    project.run(&["prove", "--junit", "proof.xml"]).ends(0, "OK: 2 of 2 C conditions proved");
    assert_eq!(counts(&project), [2, 0]);

    project.edit(CODE, "put_y", "v |= 1; put_y");
    project.run(&["prove", "--junit", "proof.xml"]).ends(1, "FAILED: 1 of 2 C conditions refuted");
    assert_eq!(counts(&project), [2, 1]);
    (project.run(&["prove", "--list"]))
        .ends(0, "OK: listed 2 C conditions, and proved none")
        .says(": the guarantee low\n");
    project.run(&["prove", "--assume", "p_t"]).ends(2, "FAILED: Site has no composition");
    project.run(&["prove", "--property", "P"]).ends(2, "FAILED: Site has no composition");
}
