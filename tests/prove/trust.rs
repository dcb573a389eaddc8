//! A proof names all that it rests on.

use std::fs;

use super::{outlined, pipeline};

#[test]
fn an_assumed_thread_is_a_caveat_in_the_last_line_and_the_report() {
    let project = pipeline(&[]);
    let report = || {
        let xml = fs::read_to_string(project.root().join("proof.xml")).unwrap();
        let document = roxmltree::Document::parse(&xml).unwrap();
        let caveats = document.descendants().filter(|it| it.attribute("name") == Some("caveat"));
        let lines = caveats.map(|it| format!("caveat: {}\n", it.attribute("value").unwrap()));
        (String::from_iter(lines), xml.matches("<failure").count())
    };
    let run = (project.run(&["prove", "--junit", "proof.xml"]))
        .ends(0, "OK: 32 of 32 conditions proved, with 3 caveats")
        .says("caveat: b_t is assumed to meet its contract: ");
    let (caveats, failures) = report();
    assert_eq!((caveats.lines().count(), failures), (3, 0));
    run.says(&format!("{caveats}OK: "));

    (project.run(&["prove", "--junit", "proof.xml", "--strict"]))
        .ends(1, "FAILED: 32 of 32 conditions proved, with 3 caveats, and --strict allows none");
    assert_eq!(report(), (caveats, 1));
}

#[test]
fn an_input_that_nothing_feeds_is_taken_not_to_change() {
    let edits = [
        ("r = right.r;", "r = right.r; spare = right.spare;"),
        ("copies: r == n", "copies: r == spare"),
    ];
    let outline = "schema { right } property P { after right: r == spare; }";
    (outlined(&edits, outline).run(&["prove"]).ends(0, "OK: "))
        .says("inputs that nothing feeds do not change from one step to the next: c_t.spare\n");
}

#[test]
fn a_sender_whose_assumptions_are_not_proved_is_named() {
    let says_so = |assertion: &str| {
        let edits = [("guarantee counts", "assume natural: count >= 0; guarantee counts")];
        let outline = format!(
            "schema {{ source; left; right }} property P {{ after right: r >= 0; {assertion} }}"
        );
        let run = outlined(&edits, &outline).run(&["prove"]);
        run.stdout.contains("which no property proves, fail: a_t\n")
    };
    assert!(says_so(""));
    assert!(!says_so("after source: true;"));
}

#[test]
fn an_invariant_that_can_reject_a_dispatch_is_named() {
    let spare = "port spare : DataPort { in :>> type : Base_Types::Integer_32; }";
    let edits = [
        (
            "part def Source :>",
            r#"part def Level :> Struct {
                 part value : Base_Types::Integer_32;
                 language "GUMBO" /*{ invariants inv positive: value > 0; }*/
               }
               part def Source :>"#,
        ),
        (
            &format!("{spare}\n    port r")[..],
            &format!("{spare} port level : DataPort {{ in :>> type : Level; }} port r")[..],
        ),
    ];
    let outline = "schema { source; left; right } property P { after right: r == n; }";
    (outlined(&edits, outline).run(&["prove"]).ends(0, "OK: "))
        .says("every value meets its type's invariants: Pipeline::Level\n");
}
