//! The system layer: how tokens move, and where assertions are checked.
//!
//! Every assertion here is false, so that the violations trace the places that were entered.

use hyperstep_observers::Admission::{Idle, Reject};
use hyperstep_observers::Kind;
use hyperstep_observers::table::{System, Thread};

use crate::rig::{BOTH, NEITHER, NOTHING, Rig, SYSVERIF};
use crate::tables::*;

/// Threads 0 and 1 in either order, and then thread 2.
const SPLIT: &[Arc] = &[
    (None, &[START], &[2, 3]),
    (Some(0), &[2], &[4]),
    (Some(1), &[3], &[5]),
    (None, &[4, 5], &[6]),
    (Some(2), &[6], &[7]),
    (None, &[7], &[END]),
];

fn traced(schema: &[Arc], threads: impl IntoIterator<Item = Thread>) -> System {
    System { compositions: leak([composition(schema, &[TRUE, FALSE])]), ..system(threads) }
}

fn entered(rig: &mut Rig) -> Vec<&'static str> {
    let asserts = rig.log.violations.drain(..).filter(|it| it.kind == Kind::SysAssert);
    asserts.map(|violation| violation.point).collect()
}

fn step(rig: &mut Rig, thread: usize) -> Vec<&'static str> {
    rig.pass(thread);
    entered(rig)
}

#[test]
fn each_place_is_checked_as_it_is_entered_frame_after_frame() {
    let mut rig = Rig::new(traced(SPLIT, ["a", "b", "c", "outside"].map(thread)), SYSVERIF);
    rig.boot();
    assert_eq!(entered(&mut rig), ["START", "p2", "p3"]);
    for [(first, its_place), (second, other_place)] in
        [[(0, "p4"), (1, "p5")], [(1, "p5"), (0, "p4")]]
    {
        assert_eq!(step(&mut rig, first), [its_place]);
        assert_eq!(step(&mut rig, 3), NOTHING);
        assert_eq!(step(&mut rig, second), [other_place, "p6"]);
        assert_eq!(step(&mut rig, 2), ["p7", "END", "START", "p2", "p3"]);
    }
}

#[test]
fn a_violation_names_its_property_its_point_and_its_clause() {
    let mut rig = Rig::booted(traced(SEQUENCE, ["a", "b"].map(thread)), SYSVERIF);
    rig.pass(0);
    assert_eq!(rig.violations(), ["SysAssert c/p at p2 hp=1 slot=0"]);
    assert_eq!(rig.notes(), ["clause false (m:1) does not hold"]);
    rig.pass(1);
    let it = rig.log.violations[1];
    assert_eq!((it.composition, it.property, it.point, it.hp, it.slot), ("c", "p", "END", 1, 1));
}

#[test]
fn a_schedule_must_make_whole_frames() {
    for (order, complaint) in [
        (&[0, 1, 2][..], None),
        (&[1, 3, 0, 2, 0, 1, 2, 3], None),
        (&[0, 2, 1], Some("no enabled transition for channel 7 at slot 2")),
        (&[0, 0, 1, 2], Some("no enabled transition for channel 7 at slot 2")),
        (&[0, 1], Some("the walk did not reach END (marking 0x40)")),
        (&[0, 1, 2, 0], Some("the walk did not reach END (marking 0x18)")),
        (&[3], Some("the walk did not reach END (marking 0xc)")),
    ] {
        let system = System {
            slots: slots([None].into_iter().chain(order.iter().copied().map(Some))),
            compositions: leak([composition(SPLIT, &[TRUE])]),
            ..system(["a", "b", "c", "outside"].map(thread))
        };
        let mut rig = Rig::new(system, SYSVERIF);
        rig.boot();
        let expected = Vec::from_iter(complaint.map(|words| format!("Schedule c: {words}")));
        assert_eq!(rig.violations(), expected, "{order:?}");
        assert!(
            rig.log.violations.iter().all(|it| (it.kind, it.composition) == (Kind::Schedule, "c"))
        );
    }
}

#[test]
fn tokens_move_while_the_layer_is_off() {
    let mut rig = Rig::booted(traced(SEQUENCE, ["a", "b"].map(thread)), SYSVERIF);
    rig.observer.on = NEITHER;
    assert_eq!(step(&mut rig, 0), NOTHING);
    rig.observer.on = SYSVERIF;
    assert_eq!(step(&mut rig, 1), ["END", "START"]);
}

#[test]
fn an_idle_thread_moves_its_token() {
    let threads = [Thread { is_sporadic: true, ..thread("a") }, thread("b")];
    let mut rig = Rig::booted(traced(SEQUENCE, threads), SYSVERIF);
    assert_eq!(rig.pass(0), Idle);
    assert_eq!(entered(&mut rig), ["p2"]);
}

#[test]
fn an_overrun_suspends_assertions_for_the_rest_of_its_hyperperiod_only() {
    for (hp, next) in [(0, 1), (1, 2), (5, 6), (5, 9)] {
        let mut rig = Rig::booted(traced(SEQUENCE, ["a", "b", "c"].map(thread)), SYSVERIF);
        rig.hp = hp;
        assert_eq!(step(&mut rig, 0), ["p2"]);
        rig.overrun(2);
        assert_eq!(step(&mut rig, 1), NOTHING);
        rig.hp = next;
        assert_eq!(step(&mut rig, 0), ["START", "p2"]);
        assert_eq!(step(&mut rig, 1), ["END", "START"]);
        assert!(rig.notes().contains(&format!("system assertions resumed at hp={next}")));
    }
}

#[test]
fn a_rejection_suspends_assertions_too() {
    let threads = [thread("a"), thread("b"), Thread { assumes: &[FALSE], ..thread("c") }];
    let mut rig = Rig::booted(traced(SEQUENCE, threads), BOTH);
    assert_eq!(rig.pass(2), Reject);
    assert!(rig.notes().last().unwrap().ends_with("suspended until the next frame"));
    assert_eq!(step(&mut rig, 0), NOTHING);
    rig.hp += 1;
    assert_eq!(step(&mut rig, 0), ["START", "p2"]);
}
