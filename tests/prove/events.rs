//! A proof does not take a sender's latest event for the one that is received, if they can differ.

use super::outlined;
use crate::support::Outcome;

const STRAYS: &str = "FAILED: the schedule does not conform";

/// Left tells whether it got the note, which the source sends as these guarantees say.
fn prove([initialize, compute]: [&str; 2], outline: &str, schedule: &str) -> Outcome {
    let edits = [
        ("assume modest: n <= 100 [i32];", ""),
        ("l == n + 1 [i32]", "HasEvent(note) == (l > 0)"),
        ("count == 0 [i32]", initialize),
        ("count == n", compute),
    ];
    let project = outlined(&edits, outline);
    project.write("hyperstep.toml", format!("version = 1\nschedule = {schedule}\n"));
    project.run(&["prove"])
}

#[test]
fn a_receiver_gets_an_event_once() {
    let prove = |assertions: &str| {
        let outline = format!(
            "schema {{ source; left; label once; left; label twice }}
             property P {{ after source: HasEvent(note); {assertions} }}"
        );
        prove(["true", "MustSend(note)"], &outline, "['a_t', 'b_t', 'b_t', 'c_t']")
    };
    prove("at once: HasEvent(note) and l > 0;").ends(0, "OK: ");
    (prove("at once: HasEvent(note); at twice: l > 0;").ends(1, STRAYS))
        .says("P relies on a_t.note in slot 2, but b_t has taken that event already");
}

#[test]
fn an_event_outlasts_a_slot_that_sends_none() {
    let outline = "schema { source; source; left }
        property P { after left: HasEvent(note) == (l > 0); }";
    let prove = |compute| prove(["true", compute], outline, "['a_t', 'a_t', 'b_t', 'c_t']");
    prove("MustSend(note)").ends(0, "OK: ");
    prove("true").ends(1, STRAYS).says("a_t runs 2 times, so b_t may get an earlier event");
}

/// The caveats of a proof that are not about a thread's code.
fn assumptions(run: Outcome) -> Vec<String> {
    let run = run.ends(0, "OK: ");
    let lines = run.stdout.lines().filter_map(|it| it.strip_prefix("caveat: it is assumed that "));
    lines.map(str::to_owned).collect()
}

#[test]
fn an_event_that_initialization_might_send_is_a_caveat() {
    let outline = "schema { source; left } property P { after left: HasEvent(note) == (l > 0); }";
    let prove = |clauses| assumptions(prove(clauses, outline, "['a_t', 'b_t', 'c_t']"));
    let all = prove(["true", "true"]);
    assert!(
        matches!(&all[..], [only] if only.starts_with("a_t sends nothing on note ")),
        "{all:?}"
    );
    assert!(prove(["NoSend(note)", "true"]).is_empty());
    assert!(prove(["true", "MustSend(note)"]).is_empty());
}

#[test]
fn a_deep_queue_and_an_outdated_alias_are_caveats() {
    let prove = |depth: usize, assertions: &str| {
        let port = "// left\n    port n : DataPort { in :>> type : Base_Types::Integer_32; }\n    \
                    port note : EventDataPort { in :>> type : Base_Types::Integer_32;";
        let deep = format!("{port} attribute :>> Queue_Size = {depth};");
        let edits = [
            (port, &deep[..]),
            ("assume modest: n <= 100 [i32];", ""),
            ("l == n + 1 [i32]", "l == n"),
            ("count == 0 [i32]", "NoSend(note)"),
            ("l = left.l;", "l = left.l; got = left.note; read = left.n;"),
        ];
        let outline = format!("schema {{ source; left; right }} property P {{ {assertions} }}");
        assumptions(outlined(&edits, &outline).run(&["prove"]))
    };
    let same = "after left: HasEvent(got) == HasEvent(note) and read == n;";
    assert!(prove(1, same).is_empty());
    let deep = "b_t.note has just the event of its sender's latest slot, although its queue can \
                hold 2 events";
    assert_eq!(prove(2, same), [deep]);
    let all = prove(1, "after source: read == n;");
    assert!(matches!(&all[..], [only] if only.starts_with("an alias of b_t.n means ")), "{all:?}");
}

#[test]
fn an_event_of_initialization_reaches_the_first_frame() {
    let outline = "schema { source; left }
        property P { after source: not HasEvent(note); after left: l <= 0; }";
    let prove = |first| prove([first, "NoSend(note)"], outline, "['a_t', 'b_t', 'c_t']");
    prove("NoSend(note)").ends(0, "OK: ");
    (prove("MustSend(note, 1)").ends(1, STRAYS))
        .says("b_t may get the event that a_t sent when it was initialized");
}
