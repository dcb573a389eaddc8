//! The scheduler's state machine and a model get the same events, and must agree after each.

mod machine;
mod model;
mod script;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

use hyperstep_scheduler::{MAX_SCHEDULE_SLOTS, Slot, TestStatus, Verb};
use proptest::test_runner::TestRunner;

use machine::{Action, Event, Machine};
use model::{CONTROLLER, Model};
use script::{MAX_THREADS, Move, Request, Script, script};

const SLOT: Slot = Slot { nanos: 1, channel: 2, unit: 1 };

struct Pair {
    machine: Machine,
    model: Model,
    /// The kinds of thing that have happened.
    seen: BTreeSet<String>,
}

impl Pair {
    fn new(slots: &[Slot], threads: u32) -> Self {
        let (machine, model) = (Machine::new(slots, threads), Model::new(slots, threads));
        Self { machine, model, seen: BTreeSet::new() }
    }

    fn step(&mut self, event: Event) -> Action {
        let (control, written) = (&self.machine.control, self.model.written);
        let [first, second] = written.arguments;
        control.command.set([written.verb.map_or(0, |verb| verb as u32), first, second]);
        control.saved.set(written.saved);
        control.observing.set(written.is_observing.into());
        control.busy.store(written.is_busy.into(), Relaxed);
        control.deadline.store(written.deadline.unwrap_or(0), Relaxed);

        let (halted, action) = self.machine.step(event);
        let (control, model) = (&self.machine.control, &mut self.model);
        let expected = model.step(event);
        assert_eq!((&halted, action), (&expected.0, expected.1), "on {event:?} with {written:?}");
        if model.is_over {
            self.seen.insert(format!("ended with {action:?}"));
            return action;
        }
        let fault = control.fault.get();
        assert_eq!(control.status.get(), model.status, "on {event:?} with {written:?}");
        assert_eq!(fault.cause().map(|cause| (cause, fault.unit)), model.fault);
        assert_eq!(control.now.load(Relaxed), model.now);
        assert_eq!(control.deadline.load(Relaxed), model.written.deadline.unwrap_or(0));
        if model.turn() == CONTROLLER {
            assert_eq!(control.parked.get() != 0, model.is_parked());
        }
        if let (Some((cause, unit)), false) = (model.fault, halted.is_empty()) {
            let who = if unit == CONTROLLER { "the controller" } else { "a thread" };
            self.seen.insert(format!("{cause:?} of {who}"));
        }
        action
    }

    fn send(&mut self, Request { verb, arguments }: Request) -> Action {
        (self.model.written.verb, self.model.written.arguments) = (verb, arguments);
        self.step(Event::Yield(CONTROLLER))
    }

    fn say(&mut self, verb: Verb) -> Action {
        self.send(Request { verb: Some(verb), arguments: [1, 0] })
    }

    /// Lets up to `turns` threads in a row finish.
    fn finish_threads(&mut self, turns: u32) {
        for _ in 0..turns {
            if self.model.turn() != CONTROLLER {
                self.step(Event::Yield(self.model.turn()));
            }
        }
    }

    fn is_idle(&self) -> bool {
        self.model.turn() == CONTROLLER && !self.model.is_parked()
    }

    fn play(&mut self, command: Request, answer: Verb, turns: u32) {
        if self.is_idle() && !self.model.is_over {
            self.send(command);
            let outcome = if self.model.is_parked() { "parked" } else { "returned" };
            let (verb, flags) = (command.verb, self.model.status.flags);
            self.seen.extend(verb.map(|verb| format!("{verb:?} {outcome} with flags {flags}")));
        }
        for _ in 0..turns {
            match self.model.is_parked() {
                true => _ = self.say(answer),
                false => self.finish_threads(1),
            }
        }
    }

    fn restore(&mut self, saved: TestStatus, turns: u32) {
        self.finish_threads(MAX_THREADS);
        self.model.written.saved = saved;
        self.say(Verb::Restore);
        self.finish_threads(turns);
    }

    fn run(Script { threads, slots, moves }: Script) -> Self {
        let mut pair = Self::new(&slots, threads);
        pair.restore(TestStatus::default(), 1);
        for next in moves {
            let now = pair.model.now;
            match next {
                Move::Play { command, answer, turns } => pair.play(command, answer, turns),
                Move::Restore(saved, turns) => {
                    let current_timeslice = saved.current_timeslice % slots.len() as u32;
                    pair.restore(TestStatus { current_timeslice, ..saved }, turns);
                }
                Move::Fault(cause) => _ = pair.step(Event::Fault(pair.model.turn(), cause)),
                Move::Ticks(count) => (0..count).for_each(|_| _ = pair.step(Event::Tick)),
                Move::Deadline(ahead) => pair.model.written.deadline = ahead.map(|n| now + n),
                Move::Busy(is_busy) => pair.model.written.is_busy = is_busy,
                Move::Observing(is_observing) => pair.model.written.is_observing = is_observing,
                Move::Blurt(request) => _ = pair.send(request),
                Move::Barge(unit, None) => _ = pair.step(Event::Yield(unit)),
                Move::Barge(unit, Some(cause)) => _ = pair.step(Event::Fault(unit, cause)),
            }
        }
        pair
    }
}

#[test]
fn the_machine_does_what_the_model_does() {
    let seen = RefCell::new(BTreeSet::new());
    let result = TestRunner::new(crate::config(1000)).run(&script(), |script| {
        let mut pair = Pair::run(script);
        seen.borrow_mut().append(&mut pair.seen);
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));

    // Agreement means little unless the scripts got this far.
    let each = |subjects: &'static str, what: &'static str| {
        subjects.split(' ').map(move |subject| format!("{subject} {what}"))
    };
    let moving = "Sstep Hstep RunToSlot RunToThread RunToHp RunToState";
    let wanted = each(moving, "parked with flags 0")
        .chain(each(moving, "returned with flags 1"))
        .chain(each(moving, "returned with flags 8"))
        .chain(each(moving, "returned with flags 16"))
        .chain(each("Sstep Hstep RunToSlot RunToThread RunToState", "returned with flags 0"))
        .chain(each("RunToSlot RunToThread RunToHp RunToState", "returned with flags 2"))
        .chain(each("Sstep Hstep RunToSlot RunToThread", "returned with flags 4"))
        .chain(each("InfoState", "returned with flags 0"))
        .chain(each("Stop", "returned with flags 1"))
        .chain(each("Memory Overrun Timeout", "of a thread"))
        .chain(each("Memory Timeout", "of the controller"))
        .chain(["ended with None", "ended with Fatal"].map(String::from));
    let missed: Vec<_> = wanted.filter(|kind| !seen.borrow().contains(kind)).collect();
    assert!(missed.is_empty(), "no script reached {missed:?}");
}

#[test]
fn a_schedule_past_the_limits_is_fatal() {
    let too_long = [SLOT; MAX_SCHEDULE_SLOTS + 1];
    for (slots, threads) in [(&[][..], 1), (&too_long, 1), (&[SLOT], MAX_THREADS + 1)] {
        let mut machine = Machine::new(slots, threads);
        machine.control.command.set([Verb::InfoState as u32, 0, 0]);
        assert_eq!(machine.step(Event::Yield(CONTROLLER)).1, Action::Fatal);
    }
}

#[test]
fn a_restore_to_a_slot_past_the_end_is_fatal() {
    let mut pair = Pair::new(&[SLOT], 1);
    pair.model.written.saved.current_timeslice = 1;
    assert_eq!(pair.say(Verb::Restore), Action::Fatal);
}

/// `bare` and `host` would switch to a stack that is not there.
#[test]
fn a_dispatch_of_a_unit_that_was_never_started_is_fatal() {
    for unit in [CONTROLLER, 1, 2, 64, u32::MAX] {
        let mut machine = Machine::new(&[Slot { unit, ..SLOT }], 1);
        let actions = [Verb::Sstep, Verb::Dispatch].map(|verb| {
            machine.control.command.set([verb as u32, 1, 0]);
            machine.step(Event::Yield(CONTROLLER)).1
        });
        assert_eq!(actions, [Action::Wake(CONTROLLER), Action::Fatal], "unit {unit}");
    }
}
