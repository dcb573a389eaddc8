//! The description of one system, which generated code fills in.

use core::fmt::{self, Debug};
use core::ops::Range;

use hyperstep_board::{Bytes, Region};
use hyperstep_ports::{Input, Queue, Variable, Wire};

use crate::Cell;
use crate::eval::Eval;
use crate::outcome::Outcome;

/// A whole system.
pub struct System {
    /// Its threads. A thread's index also gives its unit.
    pub threads: &'static [Thread],
    /// Its connections, one for each output and each unconnected input.
    pub connections: &'static [Connection],
    /// Its schedule.
    pub slots: &'static [Slot],
    /// Its compositions.
    pub compositions: &'static [Composition],
    /// All that the observers remember. Its first [`System::OWN_TRACKING`] bytes hold no cell.
    pub tracking: Region,
    /// The clauses that may go unchecked.
    pub doubtful: &'static [Doubtful],
    /// How many clauses and parts of clauses a run could cover. Each has a counter.
    pub counters: usize,
    /// Every clause that a test can claim to verify.
    pub named: &'static [Named],
    /// What becomes of a value that breaks an invariant of its type.
    pub invariants: Invariants,
}

/// How types' invariants are treated. HAMR's own checks leave them out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Invariants {
    /// A broken one is a violation.
    Enforced {
        /// How the user can allow it.
        advice: &'static str,
    },
    /// A broken one is only reported, and nothing is rejected for it.
    Allowed,
}

impl System {
    /// The room for the system layer's own counters.
    pub const OWN_TRACKING: usize = 16;
}

/// One slot of the schedule.
pub struct Slot {
    /// The index of its thread, or `None` for padding.
    pub thread: Option<usize>,
    /// Its budget.
    pub nanos: u64,
}

/// A thread with its contract.
pub struct Thread {
    /// Its instance path.
    pub name: &'static str,
    /// The thread's domain number, which messages call its channel.
    pub channel: u32,
    /// Whether it runs only when an event is pending.
    pub is_sporadic: bool,
    /// Whether it has no code, so that only the tests drive its outputs.
    pub is_stand_in: bool,
    /// Its `Compute_Execution_Time`, if the model gives one.
    pub budget_nanos: Option<u64>,
    /// The size of its stack.
    pub stack_bytes: usize,
    /// The part of its mailbox that a reset restores.
    pub mailbox: Region,
    /// Its inputs. Each one's cell holds what the dispatch under way began with.
    pub inputs: &'static [Port<Input>],
    /// Its outputs. Each one's cell holds the dispatch's last put, or a data port's last put ever.
    pub outputs: &'static [Port<Queue>],
    /// Its state variables.
    pub state: &'static [State],
    /// The guarantees of `initialize`.
    pub initialize: &'static [Clause],
    /// The assumptions of `compute` and its handlers.
    pub assumes: &'static [Clause],
    /// The guarantees and cases of `compute` and its handlers.
    pub guarantees: &'static [Clause],
}

/// A port, with the `End` through which its thread uses it.
pub struct Port<End> {
    /// Its name.
    pub name: &'static str,
    /// Whether it is an event or event data port.
    pub is_event: bool,
    /// What it carries.
    pub ty: &'static Type,
    /// Its queue or its reader.
    pub end: End,
    /// What clauses see of it.
    pub cell: Cell,
    /// Its integration clauses.
    pub clauses: &'static [Clause],
}

/// A state variable.
pub struct State {
    /// Its name.
    pub name: &'static str,
    /// Its type.
    pub ty: &'static Type,
    /// Where its thread publishes it.
    pub variable: Variable,
    /// Its value before the dispatch under way.
    pub before: Cell,
    /// Its value after the last entry point that ran.
    pub after: Cell,
}

/// One queue with its readers.
pub struct Connection {
    /// `<thread>_<port>`.
    pub name: &'static str,
    /// Whether it carries events.
    pub is_event: bool,
    /// The queue, as a test reads it.
    pub inspector: Input,
    /// The thread and its output, unless this is an unconnected input.
    pub producer: Option<(usize, usize)>,
    /// Each thread and its input.
    pub consumers: &'static [(usize, usize)],
}

/// A type, as far as checks need to know it.
pub struct Type {
    /// Its size.
    pub size: usize,
    /// Tests whether bytes are a valid value of the type. It is `None` if all bit patterns are.
    pub is_value: Option<fn(&Bytes) -> bool>,
    /// Prints a value.
    pub show: fn(&Bytes, &mut fmt::Formatter<'_>) -> fmt::Result,
    /// Its own invariants.
    pub invariants: &'static [Clause],
    /// Its fields or elements that have invariants.
    pub parts: &'static [Part],
}

impl Type {
    /// The description of `T`.
    pub const fn of<T: Wire + Debug>(
        invariants: &'static [Clause],
        parts: &'static [Part],
    ) -> Self {
        Self {
            size: size_of::<T>(),
            is_value: if T::IS_DENSE { None } else { Some(|bytes| T::decode(bytes).is_some()) },
            show: |bytes, f| match T::decode(bytes) {
                Some(value) => value.fmt(f),
                None => f.debug_list().entries(bytes.iter().map(|byte| byte.get())).finish(),
            },
            invariants,
            parts,
        }
    }

    /// Whether it or any of its parts has an invariant.
    #[inline]
    pub fn has_invariants(&self) -> bool {
        !self.invariants.is_empty() || !self.parts.is_empty()
    }
}

/// A field, or all of an array's elements.
pub struct Part {
    /// The offset of the field, or of the first element.
    pub offset: usize,
    /// How many there are.
    pub count: usize,
    /// The type of each.
    pub ty: &'static Type,
}

/// One clause of the model.
#[derive(Debug)]
pub struct Clause {
    /// Its name.
    pub name: &'static str,
    /// Its file and line.
    pub place: &'static str,
    /// Evaluates the clause. An invariant or an integration clause is passed its *subject*, the
    /// value that it is about. Other clauses read cells, and ignore the argument.
    pub outcome: fn(&Bytes) -> Eval<Outcome>,
    /// The counters of its parts.
    pub counters: Range<usize>,
    /// If the clause reads only one port, and that has a deep queue, the port. The clause must then
    /// hold of each value in the queue.
    pub queue: Option<Source>,
}

impl Clause {
    /// Evaluates the clause without reporting a violation or counting it as coverage.
    pub fn holds(&self, subject: &Bytes) -> Eval<bool> {
        Ok((self.outcome)(subject)?.holds)
    }
}

/// A clause, under the name by which a test claims it.
pub struct Named {
    /// Its thread, its type or its composition.
    pub owner: &'static str,
    /// Its name in the model. An assertion has that of its property.
    pub name: &'static str,
    /// Its file and line.
    pub place: &'static str,
    /// Whether it is checked only after initialization.
    pub is_initial: bool,
    /// The counters of its parts.
    pub counters: Range<usize>,
}

impl Named {
    /// Whether a claim is `name` or `owner.name`.
    pub const fn answers_to(&self, claim: &str) -> bool {
        let Some(split) = claim.len().checked_sub(self.name.len()) else { return false };
        let (start, name) = claim.as_bytes().split_at(split);
        is_same(name, self.name.as_bytes())
            && match start {
                [] => true,
                [owner @ .., b'.'] => is_same(owner, self.owner.as_bytes()),
                _ => false,
            }
    }

    /// Whether any of the clauses [answers to](Self::answers_to) a claim.
    pub const fn any(mut clauses: &[Self], claim: &str) -> bool {
        while let [clause, rest @ ..] = clauses {
            if clause.answers_to(claim) {
                return true;
            }
            clauses = rest;
        }
        false
    }
}

/// `==`, which is not yet `const`.
pub const fn is_same(mut left: &[u8], mut right: &[u8]) -> bool {
    while let ([l, lefts @ ..], [r, rights @ ..]) = (left, right) {
        if *l != *r {
            return false;
        }
        (left, right) = (lefts, rights);
    }
    left.is_empty() && right.is_empty()
}

/// A clause that may go unchecked.
pub struct Doubtful {
    /// The thread or property, and the check that the clause is part of.
    pub check: &'static str,
    /// The clause's name.
    pub name: &'static str,
    /// Its file and line.
    pub place: &'static str,
    /// The state of C threads that it reads.
    pub state: &'static [Variable],
    /// Why it cannot be checked, whatever that state holds.
    pub obstacle: Option<&'static str>,
}

/// A schema with its properties.
pub struct Composition {
    /// Its name.
    pub name: &'static str,
    /// Where the *marking* is kept: one word, with a bit for each place that holds a token.
    pub marking: Region,
    /// For each place, the transition that takes its token. END has none.
    pub transitions: &'static [Option<Transition>],
    /// For each thread, the aliases of its ports and state that the assertions read.
    pub aliases: &'static [&'static [Alias]],
    /// Its concrete properties.
    pub properties: &'static [Property],
}

/// A step of a schema.
pub struct Transition {
    /// The thread whose completion fires it, or `None` for a control point.
    pub thread: Option<usize>,
    /// The places that it takes tokens from, one bit each.
    pub inputs: u64,
    /// The places that it puts tokens in, one bit each.
    pub outputs: u64,
}

/// A composition's name for a port or a state variable, through which its assertions read it.
pub struct Alias {
    /// Its name in the composition.
    pub name: &'static str,
    /// The port or state variable that it names.
    pub of: Source,
    /// What assertions see of it.
    pub cell: Cell,
}

/// A port or a state variable, by index in its thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// An input that a thread feeds, or any event input.
    Input(usize),
    /// A data input that only tests write.
    Unconnected(usize),
    /// An output.
    Output(usize),
    /// A state variable.
    State(usize),
}

/// A concrete property.
pub struct Property {
    /// Its name.
    pub name: &'static str,
    /// Its assertions, by place.
    pub points: &'static [&'static [Point]],
}

/// A property's assertions at one place. The model may have several names for a place, and each
/// name that is used has its own point.
pub struct Point {
    /// The point's name, as the model writes it.
    pub name: &'static str,
    /// The property's own and inherited clauses there.
    pub clauses: &'static [Clause],
    /// For each clause, the aliases that it reads, as indices into [`Composition::aliases`].
    pub reads: &'static [&'static [(usize, usize)]],
}
