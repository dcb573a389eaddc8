//! What the checks see of an input that its thread leaves unread, or that holds an invalid value.

use hyperstep_observers::Admission::{Dispatch, Idle, Reject};
use hyperstep_observers::table::{Clause, Composition, Source, System, Thread, Type};
use hyperstep_ports::Wire;

use crate::rig::{BOTH, Rig};
use crate::tables::Carries::{Data, Events};
use crate::tables::*;

/// A thread with one input, which is also an alias. The schema's frame never ends.
fn reader(depth: usize, carries: Carries, ty: &'static Type, clauses: &'static [Clause]) -> System {
    let a = Thread { inputs: leak([input_of_depth(depth, carries, ty, clauses)]), ..thread("a") };
    let aliases = leak([leak([alias(Source::Input(0))]), &[]]);
    let compositions = leak([Composition { aliases, ..composition(SEQUENCE, &[]) }]);
    System { compositions, ..system([a, thread("b")]) }
}

fn put(rig: &Rig, value: i8) {
    rig.thread(0).inputs[0].end.queue.put(&value);
}

/// What the contract and the alias see of a dispatch that takes nothing.
fn look(rig: &mut Rig) -> Option<i8> {
    assert_eq!(rig.pass(0), Dispatch);
    let seen = rig.thread(0).inputs[0].cell.get().and_then(i8::decode);
    assert_eq!(rig.observer.system.compositions[0].aliases[0][0].cell.port().ok(), seen);
    seen
}

#[test]
fn an_unread_event_counts_once_in_a_queue_of_one_and_stays_in_a_deeper_one() {
    for (depth, again, later) in [(1, None, Some(2)), (2, Some(1), Some(1))] {
        let mut rig = Rig::booted(reader(depth, Events, &NUMBER, &[]), BOTH);
        put(&rig, 1);
        assert_eq!([look(&mut rig), look(&mut rig)], [Some(1), again]);
        assert!(!rig.thread(0).inputs[0].end.is_empty(), "the thread can still take it");
        put(&rig, 2);
        assert_eq!(look(&mut rig), later);
    }
}

#[test]
fn a_rejected_dispatch_leaves_its_event_for_the_next_check_until_it_is_cleared() {
    let mut rig = Rig::booted(reader(1, Events, &NUMBER, &[NATURAL]), BOTH);
    put(&rig, -1);
    assert_eq!([rig.pass(0), rig.pass(0)], [Reject; 2]);
    rig.thread(0).inputs[0].keep_last(0);
    assert_eq!(look(&mut rig), None);
}

#[test]
fn an_event_that_is_set_again_counts_again() {
    let mut rig = Rig::booted(reader(1, Events, &NUMBER, &[]), BOTH);
    put(&rig, 1);
    look(&mut rig);
    rig.thread(0).inputs[0].keep_last(1);
    assert_eq!(look(&mut rig), Some(1));
}

#[test]
fn an_unread_event_goes_on_dispatching_a_sporadic_thread() {
    let inputs = leak([input_of_depth(1, Events, &NUMBER, &[])]);
    let mut rig = Rig::booted(system([Thread { inputs, is_sporadic: true, ..thread("a") }]), BOTH);
    put(&rig, 1);
    assert_eq!([rig.pass(0), rig.pass(0)], [Dispatch; 2]);
    assert!(inputs[0].cell.get().is_none());
    inputs[0].end.take();
    assert_eq!(rig.pass(0), Idle);
}

#[test]
fn an_invalid_value_is_seen_as_a_get_would_give_it() {
    for (carries, seen) in [(Data, Some(1)), (Events, None)] {
        let mut rig = Rig::booted(reader(1, carries, &FLAG, &[NATURAL]), BOTH);
        put(&rig, 1);
        rig.dispatch(0, |a| _ = a.inputs[0].end.sample());
        put(&rig, -1);
        assert_eq!(look(&mut rig), seen);
        assert_eq!(rig.thread(0).inputs[0].end.num_invalid(), 0, "only a get counts it");
    }
}
