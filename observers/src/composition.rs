//! The system layer: follows one composition's schema as threads complete, and checks its
//! assertions.
//!
//! A schema is a Petri net. Its *places* hold tokens, and a *transition* moves them when a thread
//! completes, or at once if it is a *control point*, which has no thread. A *marking* is the set of
//! places that hold a token, one bit each. A *frame* is one pass from START to END. An *alias* is
//! the composition's name for a port or state variable, whose value is *latched* (copied to a cell)
//! when its thread completes.

use hyperstep_board::Bytes;
use hyperstep_protocol::{self as protocol, Position};

use crate::report::{Breaches, Content, Kind, Reporter, Violation, clipped};
use crate::table::{Alias, Composition, Point, Source, System, Thread, Transition};

const START: u64 = 1;
const END: u64 = 2;

/// The places that hold a token in a marking, in the order in which the schema reaches them. That
/// is the order of their bits, except that END comes last.
#[inline]
fn places(mut marking: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let next = if marking == END { marking } else { marking & !END };
        let place = next.checked_ilog2().map(|_| next.trailing_zeros())?;
        marking &= !(1 << place);
        Some(place as usize)
    })
}

impl Transition {
    #[inline]
    fn is_enabled(&self, marking: u64) -> bool {
        marking & self.inputs == self.inputs
    }
}

/// A marking, with the places that were entered on the way to it.
#[derive(Clone, Copy)]
struct Step {
    marking: u64,
    entered: u64,
}

impl Step {
    #[inline]
    fn fire(self, transition: &Transition) -> Self {
        Self {
            marking: self.marking & !transition.inputs | transition.outputs,
            entered: self.entered | transition.outputs,
        }
    }
}

impl Alias {
    #[inline]
    fn is_event(&self, thread: &Thread) -> bool {
        match self.of {
            Source::Input(index) => thread.inputs[index].is_event,
            Source::Output(index) => thread.outputs[index].is_event,
            Source::Unconnected(_) | Source::State(_) => false,
        }
    }

    fn content(&self, thread: &Thread) -> Content {
        let ty = match self.of {
            Source::Input(index) | Source::Unconnected(index) => thread.inputs[index].ty,
            Source::Output(index) => thread.outputs[index].ty,
            Source::State(index) => thread.state[index].ty,
        };
        Content { ty, cell: self.cell, is_event: self.is_event(thread) }
    }

    /// The value that the alias should take once its thread has run, at boot or in a slot.
    #[inline(always)]
    fn value(&self, thread: &Thread, at: Position) -> Option<&'static Bytes> {
        match self.of {
            Source::Input(index) if at != Position::Init => thread.inputs[index].cell.get(),
            Source::Input(index) | Source::Unconnected(index) => {
                let port = &thread.inputs[index];
                (!port.is_event).then(|| port.end.held())
            }
            Source::Output(index) => match &thread.outputs[index] {
                port if port.is_event => port.cell.get(),
                port => port.end.valid_value(port.end.sent()).or(port.cell.get()),
            },
            Source::State(index) => thread.state[index].variable.published(),
        }
    }
}

/// One composition of a running system.
#[derive(Clone, Copy)]
pub struct Frame {
    pub system: &'static System,
    pub composition: &'static Composition,
    /// Whether assertions are checked. Tracking goes on either way.
    pub is_on: bool,
}

impl Frame {
    #[inline(always)]
    fn enabled(self, thread: Option<usize>, marking: u64) -> Option<&'static Transition> {
        let mut transitions =
            places(marking).flat_map(|place| &self.composition.transitions[place]);
        transitions.find(|t| t.thread == thread && t.is_enabled(marking))
    }

    /// Fires the transitions that need no thread, until none is enabled.
    #[inline(always)]
    fn settle(self, mut step: Step) -> Step {
        while let Some(transition) = self.enabled(None, step.marking) {
            step = step.fire(transition);
        }
        step
    }

    fn start(self) -> Step {
        self.settle(Step { marking: START, entered: START })
    }

    /// The step that `thread` makes by completing, if the schema lets it.
    #[inline(always)]
    fn complete(self, thread: usize, marking: u64) -> Option<Step> {
        let transition = self.enabled(Some(thread), marking)?;
        Some(self.settle(Step { marking, entered: 0 }.fire(transition)))
    }

    /// Checks that one hyperperiod of the schedule makes whole frames of the schema.
    pub fn walk(self, reporter: &mut impl Reporter) {
        let name = self.composition.name;
        let violation =
            Violation { composition: name, ..Violation::new(Kind::Schedule, Position::Init) };
        let (mut marking, mut has_ended) = (self.start().marking, false);
        for (slot, thread) in self.system.slots.iter().map(|slot| slot.thread).enumerate() {
            let in_schema = |_: &usize| {
                self.composition.transitions.iter().flatten().any(|t| t.thread == thread)
            };
            let Some(thread) = thread.filter(in_schema) else {
                continue;
            };
            let Some(step) = self.complete(thread, marking) else {
                let channel = self.system.threads[thread].channel;
                let why = &clipped(format_args!(
                    "no enabled transition for channel {channel} at slot {slot}"
                ));
                reporter
                    .violation(violation, protocol::Violation::Schedule { composition: name, why });
                return;
            };
            has_ended = step.marking & END != 0;
            marking = if has_ended { self.start().marking } else { step.marking };
        }
        if !has_ended {
            let why = &clipped(format_args!("the walk did not reach END (marking {marking:#x})"));
            reporter.violation(violation, protocol::Violation::Schedule { composition: name, why });
        }
    }

    /// Copies the current values into the aliases of a thread that has just run.
    #[inline(always)]
    pub fn latch(self, thread: usize, at: Position) {
        for alias in self.composition.aliases[thread] {
            let value = alias.value(&self.system.threads[thread], at);
            // Sending nothing does not replace an injection: the consumers still receive it.
            if value.is_some() || alias.cell.stamp().get() == 0 {
                alias.cell.set(value);
                alias.cell.stamp().set(0);
            }
        }
    }

    /// Gives a value that a test has put to the aliases of `source`. `stamp` is the time of the
    /// injection, and must not be 0, which marks a value that was not injected.
    pub fn inject(self, thread: usize, source: Source, value: &Bytes, stamp: u64) {
        for alias in self.composition.aliases[thread] {
            if alias.of == source {
                alias.cell.set(Some(value));
                alias.cell.stamp().set(stamp);
            }
        }
    }

    /// Clears the event aliases for a new frame, except those injected at the time `but`.
    pub fn forget_events(self, but: Option<u64>) {
        for (aliases, thread) in self.composition.aliases.iter().zip(self.system.threads) {
            for alias in aliases.iter().filter(|alias| alias.is_event(thread)) {
                if Some(alias.cell.stamp().get()) != but {
                    alias.cell.set(None);
                }
            }
        }
    }

    /// Begins a frame.
    pub fn open(self, at: Position, reporter: &mut impl Reporter) {
        self.enter(self.start(), at, reporter);
    }

    /// Moves the token of a thread that has completed.
    #[inline(always)]
    pub fn advance(self, thread: usize, at: Position, reporter: &mut impl Reporter) {
        // A thread with no transition is outside the schema, or the walk has failed the run already.
        let Some(step) = self.complete(thread, self.composition.marking.word(0).get()) else {
            return;
        };
        self.enter(step, at, reporter);
        if step.marking & END != 0 {
            self.forget_events(None);
            self.open(at, reporter);
        }
    }

    /// Stores a step's marking, and checks the assertions at each place that the step entered.
    #[inline(always)]
    fn enter(self, step: Step, at: Position, reporter: &mut impl Reporter) {
        self.composition.marking.word(0).set(step.marking);
        if !self.is_on {
            return;
        }
        for property in self.composition.properties {
            for point in places(step.entered).flat_map(|place| property.points[place]) {
                let mut breaches = Breaches::default();
                breaches.judge(point.clauses, &[], None);
                if !breaches.is_empty() {
                    self.report(property.name, point, &breaches, at, reporter);
                }
            }
        }
    }

    /// Reports the assertions of a property that are broken at one point.
    #[cold]
    fn report(
        self,
        property: &'static str,
        point: &Point,
        breaches: &Breaches,
        at: Position,
        reporter: &mut impl Reporter,
    ) {
        let (composition, name) = (self.composition.name, point.name);
        let is_unexpected = reporter.violation(
            Violation { composition, property, point: name, ..Violation::new(Kind::SysAssert, at) },
            protocol::Violation::Assertion { composition, property, point: name, at },
        );
        if is_unexpected {
            self.show_values(property, point, breaches, reporter);
        }
        breaches.explain(is_unexpected, reporter);
    }

    /// Gives each alias that a broken clause reads a line of its own, so that none is cut off.
    fn show_values(
        self,
        property: &str,
        point: &Point,
        breaches: &Breaches,
        reporter: &mut impl Reporter,
    ) {
        let is_read = |alias| {
            let mut clauses = point.clauses.iter().zip(point.reads);
            clauses.any(|(clause, reads)| breaches.has(clause) && reads.contains(&alias))
        };
        for (thread, aliases) in self.composition.aliases.iter().enumerate() {
            for (_, alias) in aliases.iter().enumerate().filter(|it| is_read((thread, it.0))) {
                let content = alias.content(&self.system.threads[thread]);
                reporter.note(format_args!("{property} read {} = {content}", alias.name));
            }
        }
    }
}
