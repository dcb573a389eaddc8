//! What must be shown, in the model's own terms.

use std::fmt;

use hyperstep_glue::clauses::Reads;
use hyperstep_model::{Clause, Composition, Direction, Place, PortId, System, ThreadId, Variable};

use crate::{Cell, When};

/// The part that a condition plays in the induction over frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// Initialization establishes START.
    InitState,
    /// The place before a thread gives its assumptions.
    PreAssert,
    /// A thread's guarantees give the place after it.
    NextAssertTask,
    /// A split's, a join's or the last step's in-places give its out-places.
    NextAssertSkip,
    /// END gives START.
    PostPre,
    /// A sender's integration guarantee gives the receiver's assumption.
    Integration,
    /// A step keeps what holds before a parallel one.
    NonBlocking,
    /// A step keeps what holds after a parallel one.
    Preservation,
    /// Two parallel threads leave the same state in either order.
    Commutativity,
}

/// What a condition is about. A transition is an index into its composition's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    /// The start of a frame.
    Start,
    /// One transition.
    Transition(usize),
    /// The transition that fires, and one that may happen in parallel with it.
    Pair(usize, usize),
    /// The connection to this input.
    Connection(PortId),
}

/// Where a clause comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The property asserts it at this place.
    Assertion(Place),
    /// A guarantee of `initialize`.
    Initialize(ThreadId),
    /// An assumption of `compute`.
    Assume(ThreadId),
    /// A guarantee or a case of `compute`, as `hyperstep_glue::clauses::guarantees` gives it.
    Guarantee(ThreadId),
    /// An integration clause. Its subject is the port's value, and it holds of an absent event.
    Integration(PortId),
}

/// A clause of the model as a condition states it: with its origin, and the state that it reads.
#[derive(Clone, Debug)]
pub struct StatedClause {
    /// Where it comes from.
    pub origin: Origin,
    /// The clause, which is defined and true.
    pub clause: Clause,
    /// The state. A guarantee is over `After`, but reads its inputs and `In(x)` from `Before`.
    pub when: When,
}

/// A premise or a conclusion.
#[derive(Clone, Debug)]
pub enum Fact {
    /// A clause holds.
    Clause(StatedClause),
    /// The write frame: nothing changes from `Before` to `After` except what this thread writes.
    Frame(ThreadId),
    /// Both orders of these threads give one state, whatever functions of their read scopes their
    /// actions are. It is only ever a conclusion.
    Commute(ThreadId, ThreadId),
}

/// One verification condition: its premises imply each of its conclusions.
#[derive(Clone, Debug)]
pub struct Condition {
    /// Its kind.
    pub kind: Kind,
    /// An index into the system's compositions. A system with none has its integration conditions.
    pub composition: Option<usize>,
    /// An index into the composition's properties, unless all of them share the condition.
    pub property: Option<usize>,
    /// What it is about.
    pub site: Site,
    /// What it assumes.
    pub premises: Vec<Fact>,
    /// What it concludes, which may be nothing.
    pub conclusions: Vec<Fact>,
}

impl StatedClause {
    /// The cell that one of the clause's variables reads, and in which state.
    pub fn locate(&self, system: &System, variable: Variable) -> (Cell, When) {
        match (variable, self.origin) {
            (Variable::Port(id), Origin::Guarantee(_)) if system[id].direction == Direction::In => {
                (Cell::of(system, id), When::Before)
            }
            (Variable::Port(id), _) | (Variable::Subject, Origin::Integration(id)) => {
                (Cell::of(system, id), self.when)
            }
            (Variable::State(id), _) => (Cell::State(id), self.when),
            (Variable::PreState(id), _) => (Cell::State(id), When::Before),
            _ => unreachable!("{variable:?} is no part of the state"),
        }
    }

    /// Each cell that the clause reads, and in which state.
    pub fn reads(&self, system: &System) -> Vec<(Cell, When)> {
        let subject = matches!(self.origin, Origin::Integration(_)).then_some(Variable::Subject);
        let variables = Reads::of(&self.clause.expr).variables.into_iter().chain(subject);
        variables.map(|variable| self.locate(system, variable)).collect()
    }
}

impl Fact {
    /// The clause, if it is one.
    pub fn stated(&self) -> Option<&StatedClause> {
        match self {
            Self::Clause(stated) => Some(stated),
            _ => None,
        }
    }
}

impl Condition {
    /// The composition of a condition that is about a property or a step.
    pub fn schema<'a>(&self, system: &'a System) -> &'a Composition {
        &system.compositions[self.composition.expect("only an integration condition has none")]
    }

    /// The thread that runs between its two states, if it has two.
    pub fn thread(&self) -> Option<ThreadId> {
        self.premises.iter().find_map(|fact| match fact {
            &Fact::Frame(thread) => Some(thread),
            _ => None,
        })
    }

    /// Whether it is the Init-State of a property that asserts nothing anywhere.
    pub fn is_start_of_empty_property(&self, system: &System) -> bool {
        let is_empty = |index: usize| self.schema(system).properties[index].assertions.is_empty();
        self.kind == Kind::InitState && self.property.is_some_and(is_empty)
    }

    /// `composition/property`, the composition alone, or with none the system.
    pub fn group(&self, system: &System) -> String {
        let Some(index) = self.composition else { return system.name.clone() };
        let composition = &system.compositions[index];
        match self.property {
            Some(index) => format!("{}/{}", composition.name, composition.properties[index].name),
            None => composition.name.clone(),
        }
    }

    /// Its group and its title.
    pub fn name(&self, system: &System) -> String {
        format!("{}: {}", self.group(system), self.title(system))
    }

    /// Its kind and its place.
    pub fn title(&self, system: &System) -> String {
        let step = |index: usize| {
            let composition = self.schema(system);
            let places = |places: &[Place]| {
                Vec::from_iter(places.iter().map(|place| &*composition.places[place.0])).join(", ")
            };
            let transition = &composition.transitions[index];
            let Some(thread) = transition.thread else {
                return format!(
                    "[{} -> {}]",
                    places(&transition.inputs),
                    places(&transition.outputs)
                );
            };
            let alias = composition.components.iter().find(|(_, id)| *id == thread);
            let name = alias.map_or(&system[thread].name, |(alias, _)| alias);
            match composition.transitions.iter().filter(|it| it.thread == Some(thread)).count() {
                1 => name.clone(),
                _ => format!("{name} [{}]", places(&transition.outputs)),
            }
        };
        let kind = self.kind;
        match self.site {
            Site::Start => format!("{kind} at START"),
            Site::Transition(index) => format!("{kind} at {}", step(index)),
            Site::Pair(first, second) => {
                format!("{kind} of {} beside {}", step(first), step(second))
            }
            Site::Connection(input) => {
                let [from, to] = [Cell::of(system, input), Cell::Port(input)];
                format!("{kind} of {} -> {}", from.name(system), to.name(system))
            }
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::InitState => "Init-State",
            Self::PreAssert => "Pre-Assert",
            Self::NextAssertTask => "Next-Assert (component)",
            Self::NextAssertSkip => "Next-Assert (control point)",
            Self::PostPre => "Post-Pre",
            Self::Integration => "Integration",
            Self::NonBlocking => "Non-Blocking",
            Self::Preservation => "Preservation",
            Self::Commutativity => "Commutativity",
        })
    }
}
