//! What becomes of a slot, under each choice of layers.

use hyperstep_observers::Admission::{Dispatch, Idle, Reject};
use hyperstep_observers::Kind;
use hyperstep_observers::table::{System, Thread};

use crate::rig::{BOTH, GUMBO, NEITHER, Rig, SYSVERIF};
use crate::tables::Carries::{Data, Events};
use crate::tables::*;

#[test]
fn a_layer_reports_only_while_it_is_on() {
    for (live, on) in [
        (BOTH, BOTH),
        (BOTH, GUMBO),
        (BOTH, SYSVERIF),
        (BOTH, NEITHER),
        (GUMBO, GUMBO),
        (SYSVERIF, SYSVERIF),
        (NEITHER, NEITHER),
    ] {
        let a = Thread { initialize: &[FALSE], guarantees: &[FALSE], ..thread("a") };
        let b = Thread { assumes: &[FALSE], ..thread("b") };
        let compositions = leak([composition(SEQUENCE, &[FALSE])]);
        let mut rig = Rig::new(System { compositions, ..system([a, b]) }, live);
        rig.observer.on = on;
        rig.boot();
        assert_eq!(
            [rig.pass(0), rig.pass(1)],
            [Dispatch, if on.gumbo { Reject } else { Dispatch }]
        );
        let reported = [Kind::IepPost, Kind::CepPre, Kind::CepPost, Kind::SysAssert]
            .map(|kind| rig.log.violations.iter().any(|violation| violation.kind == kind));
        assert_eq!(reported, [on.gumbo, on.gumbo, on.gumbo, on.sysverif], "{live:?}, {on:?}");
    }
}

#[test]
fn only_a_sporadic_thread_with_no_pending_event_is_idle() {
    for layers in [BOTH, NEITHER] {
        for (is_sporadic, unprompted) in [(true, Idle), (false, Dispatch)] {
            let inputs = leak([Data, Events, Events].map(|carries| input(carries, &NUMBER, &[])));
            let mut rig =
                Rig::booted(system([Thread { is_sporadic, inputs, ..thread("a") }]), layers);
            inputs[0].end.queue.put(&1_i8);
            assert_eq!(rig.pass(0), unprompted);
            inputs[2].end.queue.put(&1_i8);
            assert_eq!(rig.pass(0), Dispatch);
        }
    }
}

#[test]
fn an_overrun_is_noted_if_a_layer_is_live() {
    let dropped = "channel 7 overran its slot; saved pre-states dropped";
    let suspended = format!("{dropped}, system assertions suspended until the next frame");
    for (layers, notes) in [(NEITHER, &[][..]), (GUMBO, &[dropped]), (BOTH, &[&suspended])] {
        let mut rig = Rig::booted(system([thread("a")]), layers);
        rig.overrun(0);
        assert_eq!(rig.notes(), notes);
    }
}
