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

#[test]
fn an_event_of_initialization_reaches_the_first_frame() {
    let outline = "schema { source; left }
        property P { after source: not HasEvent(note); after left: l <= 0; }";
    let prove = |first| prove([first, "NoSend(note)"], outline, "['a_t', 'b_t', 'c_t']");
    prove("NoSend(note)").ends(0, "OK: ");
    (prove("MustSend(note, 1)").ends(1, STRAYS))
        .says("b_t may get the event that a_t sent when it was initialized");
}
