//! The GUMBO layer: which values and clauses are checked around an entry point.

use hyperstep_observers::Admission::{Dispatch, Reject};
use hyperstep_observers::eval::Undefined::{Index, NeverWritten, NoEvent, NotExecutable};
use hyperstep_observers::table::{Clause, Invariants, Part, System, Thread, Type};
use hyperstep_observers::{Cell, Kind, Name};

use crate::rig::{GUMBO, NOTHING, Rig};
use crate::tables::Carries::{Data, Events};
use crate::tables::*;

const PRE: [&str; 1] = ["CEP_Pre a hp=1 slot=0"];
const POST: [&str; 1] = ["CEP_Post a hp=1 slot=0"];

fn alone(thread: Thread) -> Rig {
    Rig::booted(system([thread]), GUMBO)
}

fn receiver(carries: Carries, ty: &'static Type, clauses: &'static [Clause]) -> Rig {
    alone(Thread { inputs: leak([input(carries, ty, clauses)]), ..thread("a") })
}

fn sender(carries: Carries, ty: &'static Type, clauses: &'static [Clause]) -> Rig {
    alone(Thread { outputs: leak([output(carries, ty, clauses)]), ..thread("a") })
}

fn send(rig: &mut Rig, values: &[i8]) -> Vec<String> {
    rig.dispatch(0, |a| values.iter().for_each(|value| a.outputs[0].end.put(value)));
    rig.violations()
}

fn receive(rig: &mut Rig, values: &[i8]) -> Vec<String> {
    values.iter().for_each(|value| rig.thread(0).inputs[0].end.queue.put(value));
    rig.dispatch(0, |a| a.inputs[0].end.keep_last(0));
    rig.violations()
}

#[test]
fn each_kind_of_clause_is_checked_at_its_own_time() {
    let broken = &[TRUE, FALSE];
    for (thread, admission, what, kind) in [
        (Thread { initialize: broken, ..thread("a") }, Dispatch, "IEP_Post a init", Kind::IepPost),
        (Thread { assumes: broken, ..thread("a") }, Reject, PRE[0], Kind::CepPre),
        (Thread { guarantees: broken, ..thread("a") }, Dispatch, POST[0], Kind::CepPost),
    ] {
        let mut rig = Rig::new(system([thread]), GUMBO);
        rig.boot();
        rig.hp = 1;
        assert_eq!(rig.pass(0), admission);
        assert_eq!(rig.violations(), [what]);
        let violation = rig.log.violations[0];
        assert_eq!((violation.kind, violation.thread), (kind, Some(Name("a"))));
    }
}

#[test]
fn an_undefined_clause_is_violated_unless_it_is_excused() {
    const UNDEFINED: Clause = clause("undefined", |_| Err(Index));
    const EXCUSED: &[Clause] =
        &[clause("unwritten", |_| Err(NeverWritten)), clause("spec", |_| Err(NotExecutable)), TRUE];
    for (guarantees, violations) in [(&[UNDEFINED][..], &POST[..]), (EXCUSED, &[])] {
        let mut rig = alone(Thread { guarantees, ..thread("a") });
        rig.pass(0);
        assert_eq!(rig.violations(), violations);
    }
}

#[test]
fn more_broken_clauses_than_are_kept_are_still_a_violation() {
    let mut rig = alone(Thread { guarantees: leak([FALSE; 20]), ..thread("a") });
    rig.pass(0);
    assert_eq!(rig.violations(), POST);
}

#[test]
fn a_stand_in_guarantees_nothing() {
    let mut rig = alone(Thread { is_stand_in: true, guarantees: &[FALSE], ..thread("a") });
    rig.pass(0);
    assert_eq!(rig.violations(), NOTHING);
}

#[test]
fn a_port_is_held_to_its_clauses_its_invariants_and_its_type() {
    for carries in [Data, Events] {
        for (ty, clauses) in [(&NUMBER, &[NATURAL][..]), (&COUNT, &[]), (&FLAG, &[])] {
            for (value, is_bad) in [(1, false), (-1, true)] {
                let received = receive(&mut receiver(carries, ty, clauses), &[value]);
                // A get drops what is not of the type, so that does not reject the dispatch.
                assert_eq!(received, PRE[..(is_bad && ty.is_value.is_none()).into()]);
                let sent = send(&mut sender(carries, ty, clauses), &[value]);
                assert_eq!(sent, POST[..is_bad.into()]);
            }
        }
    }
}

#[test]
fn invariants_hold_of_each_element_of_a_part_and_of_nothing_else() {
    const MIDDLE: Type = Type::of::<[i8; 4]>(&[], &[Part { offset: 1, count: 2, ty: &COUNT }]);
    for (index, is_bad) in [false, true, true, false].into_iter().enumerate() {
        let mut rig = sender(Data, &MIDDLE, &[]);
        let mut value = [0_i8; 4];
        value[index] = -1;
        rig.dispatch(0, |a| a.outputs[0].end.put(&value));
        assert_eq!(rig.violations(), POST[..is_bad.into()], "{value:?}");
    }
}

#[test]
fn an_allowed_invariant_is_reported_and_decides_nothing() {
    let a = Thread {
        inputs: leak([input(Events, &COUNT, &[])]),
        outputs: leak([output(Events, &COUNT, &[NATURAL])]),
        ..thread("a")
    };
    let mut rig = Rig::booted(System { invariants: Invariants::Allowed, ..system([a]) }, GUMBO);
    assert_eq!(receive(&mut rig, &[-1]), NOTHING);
    let how = "allowed natural: a hp=1 slot=0: clause natural (m:1) does not hold, for x = -1";
    assert_eq!(rig.notes(), [how]);
    assert_eq!(send(&mut rig, &[-1]), POST, "the integration clause still binds");
}

#[test]
fn every_pending_event_is_checked_but_only_the_latest_data() {
    for values in [[-1, 1, 1], [1, -1, 1], [1, 1, -1]] {
        assert_eq!(receive(&mut receiver(Events, &COUNT, &[]), &values), PRE);
    }
    assert_eq!(receive(&mut receiver(Data, &COUNT, &[]), &[-1, 1]), NOTHING);
}

#[test]
fn every_put_of_a_dispatch_is_checked() {
    for carries in [Data, Events] {
        let mut rig = sender(carries, &COUNT, &[]);
        for values in [[-1, 1, 1, 1], [1, -1, 1, 1], [1, 1, 1, -1]] {
            assert_eq!(send(&mut rig, &values), POST);
        }
        assert_eq!(send(&mut rig, &[1]), NOTHING, "an earlier dispatch's put was checked again");
    }
}

#[test]
fn more_puts_than_can_be_checked_are_a_violation() {
    let mut rig = sender(Events, &COUNT, &[]);
    assert_eq!(send(&mut rig, &[1; 4]), NOTHING);
    assert_eq!(send(&mut rig, &[-1, 1, 1, 1, 1]), POST);
    assert!(rig.notes().last().unwrap().starts_with("y was put more than 4 times"));
    drop(rig);
    assert_eq!(send(&mut sender(Events, &NUMBER, &[]), &[1; 5]), NOTHING);
}

#[test]
fn a_data_output_is_checked_for_as_long_as_it_is_held() {
    for (carries, violations) in [(Data, &POST[..]), (Events, &[])] {
        let mut rig = sender(carries, &COUNT, &[]);
        assert_eq!(send(&mut rig, &[-1]), POST);
        assert_eq!(send(&mut rig, &[]), violations);
    }
}

#[test]
fn a_data_output_that_was_never_put_is_checked_as_its_default() {
    for (carries, violations) in [(Data, &["IEP_Post a init"][..]), (Events, &[])] {
        let outputs = leak([output(carries, &NUMBER, &[FALSE])]);
        let mut rig = Rig::new(system([Thread { outputs, ..thread("a") }]), GUMBO);
        rig.boot();
        assert_eq!(rig.violations(), violations);
    }
}

#[test]
fn what_a_test_put_does_not_count_against_the_thread() {
    let mut rig = sender(Data, &COUNT, &[]);
    rig.thread(0).outputs[0].end.put(&-1_i8);
    assert_eq!(send(&mut rig, &[]), NOTHING);
}

#[test]
fn state_is_held_to_its_invariants_before_and_after() {
    let mut rig = alone(Thread { state: leak([state(&COUNT)]), ..thread("a") });
    rig.dispatch(0, |a| a.state[0].variable.publish(&-1_i8));
    assert_eq!(rig.violations(), POST);
    assert_eq!(rig.pass(0), Reject);
    assert_eq!(rig.violations(), PRE);
}

#[test]
fn clauses_see_what_a_dispatch_began_with_and_what_it_left() {
    let mut rig = alone(Thread {
        inputs: leak([Data, Events].map(|carries| input(carries, &NUMBER, &[]))),
        outputs: leak([Data, Events].map(|carries| output(carries, &NUMBER, &[]))),
        state: leak([state(&NUMBER)]),
        ..thread("a")
    });
    let a = rig.thread(0);
    let inputs = || [0, 1].map(|index| a.inputs[index].cell.port::<i8>());
    let outputs = || [0, 1].map(|index| a.outputs[index].cell.port::<i8>());
    let state = || [a.state[0].before, a.state[0].after].map(Cell::state::<i8>);

    rig.pass(0);
    assert_eq!([inputs(), outputs()], [[Ok(0), Err(NoEvent)]; 2]);
    assert_eq!(state(), [Err(NeverWritten); 2]);

    a.inputs.iter().for_each(|port| [1_i8, 2].iter().for_each(|value| port.end.queue.put(value)));
    a.state[0].variable.inject(&3_i8);
    rig.dispatch(0, |a| {
        a.inputs.iter().for_each(|port| port.end.keep_last(0));
        a.outputs.iter().for_each(|port| [4_i8, 5].iter().for_each(|value| port.end.put(value)));
        a.state[0].variable.publish(&6_i8);
    });
    assert_eq!([inputs(), outputs(), state()], [[Ok(2), Ok(1)], [Ok(5), Ok(5)], [Ok(3), Ok(6)]]);

    rig.pass(0);
    assert_eq!([inputs(), outputs()], [[Ok(2), Err(NoEvent)], [Ok(5), Err(NoEvent)]]);
}
