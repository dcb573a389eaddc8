//! The system layer: what assertions see of ports and state.

use hyperstep_observers::table::{Composition, Connection, Source, System, Thread};

use crate::rig::{NEITHER, NOTHING, Rig, SYSVERIF};
use crate::tables::Carries::{Data, Events};
use crate::tables::*;

/// Threads `a` and `b` in sequence, where `a` has an input, an output and a variable.
fn aliased(carries: Carries, sources: &[Source]) -> System {
    let a = Thread {
        inputs: leak([input(carries, &NUMBER, &[])]),
        outputs: leak([output(carries, &NUMBER, &[])]),
        state: leak([state(&NUMBER)]),
        ..thread("a")
    };
    let aliases = leak([leak(sources.iter().copied().map(alias)), &[]]);
    let compositions = leak([Composition { aliases, ..composition(SEQUENCE, &[]) }]);
    System { compositions, ..system([a, thread("b")]) }
}

const ALL: [Source; 3] = [Source::Input(0), Source::Output(0), Source::State(0)];

fn seen(rig: &Rig) -> Vec<Option<i8>> {
    let aliases = rig.observer.system.compositions[0].aliases[0];
    aliases.iter().map(|alias| alias.cell.port().ok()).collect()
}

/// Has `a` receive 1, send 2 and keep 3. A 9 arrives too late for it.
fn run_a(rig: &mut Rig) {
    rig.thread(0).inputs[0].end.queue.put(&1_i8);
    rig.dispatch(0, |a| {
        a.inputs[0].end.queue.put(&9_i8);
        a.outputs[0].end.put(&2_i8);
        a.state[0].variable.publish(&3_i8);
    });
}

fn a_to_b(rig: &Rig, carries: Carries) -> Connection {
    connection(carries, rig.thread(0).outputs[0].end, Some((0, 0)), &[(1, 0)])
}

#[test]
fn at_boot_aliases_hold_what_initialization_left_and_no_event_is_received() {
    for (carries, received) in [(Data, Some(1)), (Events, None)] {
        let mut rig = Rig::new(aliased(carries, &ALL), SYSVERIF);
        let a = rig.thread(0);
        a.inputs[0].end.queue.put(&1_i8);
        a.outputs[0].end.put(&2_i8);
        a.state[0].variable.publish(&3_i8);
        rig.boot();
        assert_eq!(seen(&rig), [received, Some(2), Some(3)]);
    }
}

#[test]
fn events_last_until_the_frame_ends_and_data_beyond() {
    for (carries, later) in [(Data, [Some(1), Some(2), Some(3)]), (Events, [None, None, Some(3)])] {
        let mut rig = Rig::booted(aliased(carries, &ALL), SYSVERIF);
        run_a(&mut rig);
        assert_eq!(seen(&rig), [Some(1), Some(2), Some(3)]);
        rig.pass(1);
        assert_eq!(seen(&rig), later);
    }
}

#[test]
fn an_output_shows_a_tests_put_only_if_it_is_data() {
    for (carries, shown) in [(Data, Some(5)), (Events, None)] {
        let mut rig = Rig::booted(aliased(carries, &[Source::Output(0)]), SYSVERIF);
        rig.thread(0).outputs[0].end.put(&5_i8);
        rig.pass(0);
        assert_eq!(seen(&rig), [shown]);
    }
}

#[test]
fn sending_nothing_replaces_the_threads_own_event_but_not_an_injection() {
    let mut rig = Rig::booted(aliased(Events, &ALL), SYSVERIF);
    rig.inject(&a_to_b(&rig, Events), 5, 0);
    assert_eq!(seen(&rig), [None, Some(5), None]);
    rig.pass(0);
    assert_eq!(seen(&rig)[1], Some(5));
    run_a(&mut rig);
    assert_eq!(seen(&rig)[1], Some(2));
    rig.pass(0);
    assert_eq!(seen(&rig)[1], None);
}

#[test]
fn an_unconnected_input_shows_an_injection_at_once() {
    let sources = [Source::Unconnected(0), Source::Output(0)];
    let mut rig = Rig::booted(aliased(Data, &sources), SYSVERIF);
    rig.inject(&connection(Data, rig.thread(0).inputs[0].end.queue, None, &[(0, 0)]), 5, 0);
    assert_eq!(seen(&rig), [Some(5), Some(0)]);
    rig.pass(0);
    rig.pass(1);
    assert_eq!(seen(&rig), [Some(5), Some(0)]);
}

#[test]
fn resuming_keeps_only_an_event_that_was_injected_since_the_last_completion() {
    for (is_fresh, shown) in [(true, Some(5)), (false, None)] {
        let mut rig = Rig::booted(aliased(Events, &[Source::Output(0)]), SYSVERIF);
        rig.overrun(0);
        rig.inject(&a_to_b(&rig, Events), 5, 1);
        if !is_fresh {
            rig.pass(1);
        }
        rig.observer.admit(0, rig.hp + 1, 0, &mut rig.log);
        assert_eq!(seen(&rig), [shown]);
    }
}

#[test]
fn an_event_that_is_injected_behind_its_consumer_gets_a_note() {
    let notes = |carries, has_producer: bool, on, before_slot| {
        let slots = slots([Some(1), Some(0), None]);
        let mut rig = Rig::booted(System { slots, ..aliased(carries, &[]) }, SYSVERIF);
        rig.observer.on = on;
        let producer = has_producer.then_some((0, 0));
        rig.inject(&Connection { producer, ..a_to_b(&rig, carries) }, 5, before_slot);
        rig.notes()
    };
    assert_eq!(
        notes(Events, true, SYSVERIF, 1),
        ["a_y injected after b ran in hp=1: b receives it in the next hyperperiod, \
          where a did not send it"]
    );
    assert_eq!(notes(Events, true, SYSVERIF, 0), NOTHING);
    assert_eq!(notes(Events, true, SYSVERIF, 2), NOTHING);
    assert_eq!(notes(Events, true, NEITHER, 1), NOTHING);
    assert_eq!(notes(Events, false, SYSVERIF, 1), NOTHING);
    assert_eq!(notes(Data, true, SYSVERIF, 1), NOTHING);
}
