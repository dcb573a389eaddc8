//! Each kind of condition fails alone, and says why.

use super::{MODEL, faults, pipeline};
use crate::support::{Outcome, Project};

#[track_caller]
fn fails_only(project: &Project, heading: &str) -> Outcome {
    let run = project.run(&["prove"]).ends(1, "FAILED: 1 of ");
    assert_eq!(faults(&run), [format!("FAIL nominal{heading}")], "{run}");
    run
}

#[test]
fn init_state() {
    let project = pipeline(&[("fresh: count == 0", "fresh: count == -1")]);
    fails_only(&project, "/Counted: Init-State at START").says("count (a_t.count) = -1\n");
}

#[test]
fn pre_assert_without_a_before_clause() {
    let project = pipeline(&[("before left: n <= 10 [i32];", "")]);
    let [assumption, fact] = ["n <= 100", "after source: n"].map(|it| project.place(MODEL, it));
    fails_only(&project, "/Ordered: Pre-Assert at left")
        .says(&format!("{assumption}: b_t's assumption modest can be false\n    n <= 100 [i32]\n"))
        .says("a fact was not carried to this place")
        .says(&format!("{fact}: the assertion after source: n <= 10 [i32]\n"));
}

#[test]
fn next_assert_of_a_component() {
    let project = pipeline(&[("after left: l > n;", "after left: l > n and\n l != 11 [i32];")]);
    let run = fails_only(&project, "/Ordered: Next-Assert (component) at left")
        .says(&format!("{}: the assertion after left can be", project.place(MODEL, "l != 11")))
        .says("false\n    l != 11 [i32]\n  counterexample, before b_t:\n    n (a_t.n) = 10\n")
        .says("after b_t:\n    l (b_t.l) = 11\n");
    assert!(!run.stdout.contains("carried"), "{run}");
}

#[test]
fn next_assert_of_a_control_point() {
    let project = pipeline(&[("after right: r == n;", "")]);
    fails_only(
        &project,
        "/Ordered: Next-Assert (control point) at [after_left, after_right -> post_join_1]",
    )
    .says("no fact was carried to this place about r (c_t.r)");
}

#[test]
fn post_pre() {
    let project = pipeline(&[("at END: count >= 0 [i32];", "")]);
    fails_only(&project, "/Counted: Post-Pre at START").says("the assertion at joined: count >= 0");
}

#[test]
fn integration() {
    let project = pipeline(&[("natural: 0 [i32] <= n", "natural: 1 [i32] <= n")]);
    fails_only(&project, ": Integration of a_t.n -> c_t.n").says("n (a_t.n) = 0\n");
}

#[test]
fn integration_needs_no_composition_or_property() {
    let project = pipeline(&[]);
    let text = std::fs::read_to_string(project.file(MODEL)).unwrap();
    let head = text.rsplit_once("language").unwrap().0;
    let bare = r#"language "GUMBO" /*{
        composition nominal { components source = a.t; schema { source } } }*/"#;
    for (composition, group) in [("", "Top"), (bare, "nominal")] {
        let head = head.replace("natural: 0 [i32] <= n", "natural: 1 [i32] <= n");
        project.write(MODEL, format!("{head}{composition} }} }}"));
        (project.run(&["prove"]).ends(1, "FAILED: 1 of 1 condition refuted"))
            .says(&format!("FAIL {group}: Integration of a_t.n -> c_t.n"))
            .says("a_t.n = 0\n");
    }
    project.write(MODEL, format!("{head} }} }}"));
    project.run(&["prove"]).ends(0, "OK: 1 of 1 condition proved");
    project.run(&["prove", "--emit", "smt2", "out"]).ends(0, "OK: wrote 1 condition");
    project.run(&["prove", "--emit", "verus", "out"]).ends(2, "FAILED: Top has no composition");
}

#[test]
fn non_blocking() {
    let project = pipeline(&[
        (
            "property Counted {",
            "property Blocked { at START: r == 0 [i32]; after source: r == 0 [i32];
           before left: r == 0 [i32]; after right: r == 0 [i32];
           at joined: r == 0 [i32]; at END: r == 0 [i32]; }
         abstract property Counted {",
        ),
        (
            "compute\n        guarantee copies: r == n;",
            "initialize guarantee zero: r == 0 [i32]; compute guarantee stays: r == 0 [i32];",
        ),
        ("property Ordered", "abstract property Ordered"),
    ]);
    fails_only(&project, "/Blocked: Non-Blocking of right beside left").says("r (c_t.r) = 0\n");
}

#[test]
fn preservation() {
    let project = pipeline(&[(
        "after right: r == n;",
        "after right: r == n and (l == 5 [i32] implies r >= 0 [i32]);",
    )]);
    fails_only(&project, "/Ordered: Preservation of left beside right").says("l (b_t.l) = 5\n");
}

#[test]
fn commutativity_of_a_read_after_a_write() {
    let last = "connect a.note to b.note;";
    let more = format!("{last} connection c4 : PortConnection connect b.l to c.spare;");
    fails_only(&pipeline(&[(last, &more)]), ": Commutativity of left beside right")
        .says("r (c_t.r) depends on which runs first\n    c_t reads l (b_t.l)\n");
}

#[test]
fn a_step_keeps_what_holds_at_a_nested_split_and_join() {
    let project = pipeline(&[(
        "sequence { right } }",
        "sequence { split { sequence { right }, sequence { label idle } } } }",
    )]);
    let run = project.run(&["prove", "--list", "--property", "Ordered"]);
    let count = |text| run.stdout.matches(text).count();
    let counts = ["Non-Blocking of left", "Preservation of left", "of right", "Commut"].map(count);
    assert_eq!(counts, [3, 3, 2, 1], "{run}");
}

#[test]
fn a_conclusion_must_be_defined_and_a_premise_is() {
    let payload = ("after source: n <= 10 [i32];", "after source: n <= 10 [i32] and note == note;");
    fails_only(&pipeline(&[payload]), "/Ordered: Next-Assert (component) at source")
        .says("can be undefined\n    note == note\n")
        .says("note (a_t.note) = no event");
    let sent = ("count == n;", "count == n and note == n;");
    pipeline(&[payload, sent]).run(&["prove"]).ends(0, "OK: 32 of 32");
}

#[test]
fn a_sporadic_thread_may_not_run() {
    let project = pipeline(&[("Periodic; // left", "Sporadic;")]);
    fails_only(&project, "/Ordered: Next-Assert (component) at left")
        .says("when b_t has no event, and does not run");
}

#[test]
fn an_event_does_not_outlive_its_frame() {
    let project = pipeline(&[
        ("fresh: count == 0 [i32]", "fresh: MustSend(note)"),
        ("count == n;", "MustSend(note);"),
    ]);
    let text = std::fs::read_to_string(project.file(MODEL)).unwrap();
    project.write(MODEL, text.replace("count >= 0 [i32]", "HasEvent(note)"));
    fails_only(&project, "/Counted: Post-Pre at START").says("it sees no event on a_t.note");
}

#[test]
fn an_assertion_does_not_see_the_event_that_a_receiver_has_from_the_last_frame() {
    let project = pipeline(&[
        ("          source;\n", ""),
        ("label joined", "label joined; source"),
        ("property Ordered", "abstract property Ordered"),
        ("assume modest: n <= 100 [i32];", ""),
        ("adds: l == n + 1 [i32]", "tells: HasEvent(note) == (l > 0 [i32])"),
        (
            "property Counted",
            "property Told { after left: HasEvent(note) == (l > 0 [i32]); } abstract property Counted",
        ),
    ]);
    project.write("hyperstep.toml", "version = 1\nschedule = ['b_t', 'c_t', 'a_t']\n");
    fails_only(&project, "/Told: Next-Assert (component) at left")
        .says("it sees no event on a_t.note, whose thread has not yet run in this frame");
}

#[test]
fn a_contradiction_is_no_proof() {
    let project = pipeline(&[("guarantee adds:", "guarantee keeps: l == n;\nguarantee adds:")]);
    let run = (project.run(&["prove"]).ends(1, "FAILED: 1 of 32 conditions vacuous"))
        .says("b_t's guarantee keeps: l == n\n")
        .says("b_t's guarantee adds: l == n + 1 [i32]\n");
    assert_eq!(faults(&run)[0], "VACUOUS nominal/Ordered: Next-Assert (component) at left");
    assert!(!run.stdout.contains("before left"), "{run}");

    (pipeline(&[("at joined: l > r", "at joined: l > l")]).run(&["prove"]))
        .ends(1, "FAILED: 1 of 32 conditions refuted; 1 of 32 conditions vacuous")
        .says("this can never hold");
}
