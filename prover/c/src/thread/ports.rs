//! A thread's ports and state variables, as cells that its code cannot name.

use std::collections::BTreeMap;

use hyperstep_model::{self as model, Clause, Direction, PortId, PortKind, StateId, System};
use hyperstep_prover::encode::{leaf_types, range};

use super::{Thread, clause};
use crate::condition::{Kind, Obligation};
use crate::exec::{Executor, Result, site};
use crate::heap::{Cell, State, hidden_address};
use crate::program::At;
use crate::source::Place;
use crate::term::Term;
use crate::types::{CHAR, INT, Scalar, UNSIGNED};

/// The cells of one port or state variable.
pub struct Ghost {
    /// For an input, how many values were taken. For any other, whether one was put.
    pub count: Term,
    /// The value that was last put, or that a data input was last seen to have.
    pub leaves: Vec<(Term, Scalar)>,
    pub ty: model::Type,
}

/// What waits at an input.
pub struct Waiting {
    /// For a data port, 1 if its value is fresh.
    pub count: Term,
    pub values: Vec<Vec<Term>>,
    pub dropped: Term,
}

pub struct Ghosts<'a> {
    pub thread: Thread<'a>,
    pub ports: BTreeMap<PortId, Ghost>,
    pub state: BTreeMap<StateId, Ghost>,
}

impl Waiting {
    /// That `next` can follow this, once so many were taken. What is left of a queue either stays
    /// or is all overwritten, so some real cases are left out.
    pub fn leads_to(&self, taken: Term, next: &Self, is_data: bool) -> Term {
        let left = self.count - taken;
        if is_data {
            return left.le(next.count);
        }
        let untold = taken.truth().choose(Term::int(0), self.dropped);
        let stays = next.values.iter().enumerate().map(|(index, value)| {
            let index = Term::int(index as i128);
            let pairs = value.iter().zip(self.value(taken + index));
            index.lt(left).implies(Term::all(pairs.map(|(now, then)| now.equals(then))))
        });
        (left.le(next.count) & Term::all(stays) & next.dropped.equals(untold))
            | (left + untold).le(next.dropped) & next.count.truth()
    }

    /// The scalars of the value that follows so many others.
    pub fn value(&self, index: Term) -> Vec<Term> {
        let scalar = |leaf| index.pick(&Vec::from_iter(self.values.iter().map(|it| it[leaf])), 0);
        (0..self.values[0].len()).map(scalar).collect()
    }
}

pub fn is_data(system: &System, port: PortId) -> bool {
    matches!(system[port].kind, PortKind::Data(_))
}

impl Ghost {
    fn new(system: &System, ty: model::Type, place: &Place) -> Result<Self> {
        let (count, mut leaves) = (hidden_address(), Vec::new());
        for (index, ty) in leaf_types(system, ty).into_iter().enumerate() {
            leaves.push((
                count + Term::int(8 * (index as i128 + 1)),
                match ty {
                    model::Type::Bool => Scalar::Bool,
                    model::Type::Char => CHAR,
                    model::Type::Int(int) => {
                        Scalar::Int { signed: int.signed, bits: int.bits.into() }
                    }
                    model::Type::Data(_) => UNSIGNED,
                    _ => return place.unsupported("floating point"),
                },
            ));
        }
        Ok(Self { count, leaves, ty })
    }

    pub fn counted(&self, state: &State) -> Term {
        state.cells[&self.count].value
    }

    pub fn values(&self, state: &State) -> Vec<Term> {
        self.leaves.iter().map(|it| state.cells[&it.0].value).collect()
    }

    pub fn set_count(&self, state: &mut State, count: Term) {
        state.cells.insert_mut(self.count, Cell::holding(INT, count));
    }

    pub fn set(&self, state: &mut State, count: Term, values: &[Term]) {
        self.set_count(state, count);
        for (&(address, scalar), &value) in self.leaves.iter().zip(values) {
            state.cells.insert_mut(address, Cell::holding(scalar, value));
        }
    }

    pub fn zeros(&self) -> Vec<Term> {
        vec![Term::int(0); self.leaves.len()]
    }
}

impl<'a> Ghosts<'a> {
    pub fn new(thread: Thread<'a>) -> Result<Self> {
        let (system, id) = (thread.system, thread.id);
        let (mut ports, mut state) = (BTreeMap::new(), BTreeMap::new());
        for (index, port) in system[id].ports.iter().enumerate() {
            let place = thread.place(&port.location);
            if port.source.is_some_and(|it| it.thread == id) {
                return place.unsupported("a connection from a thread to itself");
            }
            ports.insert(
                PortId { thread: id, index },
                Ghost::new(system, hyperstep_meta::payload(port), &place)?,
            );
        }
        for (index, field) in system[id].state.iter().enumerate() {
            state.insert(
                StateId { thread: id, index },
                Ghost::new(system, field.ty, &thread.place(&system[id].location))?,
            );
        }
        Ok(Self { thread, ports, state })
    }

    pub fn going(&self, direction: Direction) -> impl Iterator<Item = (PortId, &Ghost)> {
        self.ports
            .iter()
            .map(|(&id, it)| (id, it))
            .filter(move |it| self.thread.system[it.0].direction == direction)
    }

    /// The name of the port or state variable that has this cell.
    pub fn owner(&self, address: Term) -> Option<&str> {
        let system = self.thread.system;
        let ports = self.ports.iter().map(|(&id, it)| (&system[id].name, it));
        let mut all = ports.chain(self.state.iter().map(|(&id, it)| (&system[id].name, it)));
        all.find(|it| it.1.count.root() == address.root()).map(|it| it.0.as_str())
    }

    /// Any inputs, with at most so many dropped. With `None`, nothing has been sent.
    pub fn inputs(&self, most_dropped: Option<i128>) -> BTreeMap<PortId, Waiting> {
        let system = self.thread.system;
        let waiting = |(id, ghost): (PortId, &Ghost)| {
            let (port, zero) = (&system[id], Term::int(0));
            let Some(most) = most_dropped else {
                return (id, Waiting { count: zero, values: vec![ghost.zeros()], dropped: zero });
            };
            let depth = if is_data(system, id) { 1 } else { port.queue_size };
            let ranges = Vec::from_iter(
                leaf_types(system, ghost.ty)
                    .into_iter()
                    .map(|ty| range(system, ty).unwrap_or((0, 1))),
            );
            let value = |_| ranges.iter().map(|&range| Term::unknown(&port.name, range)).collect();
            let count = Term::unknown(&format!("{}.count", port.name), (0, depth as i128));
            let dropped = Term::unknown(&format!("{}.dropped", port.name), (0, most));
            let dropped = count.equals(Term::int(depth as i128)).choose(dropped, zero);
            (id, Waiting { count, values: (0..depth).map(value).collect(), dropped })
        };
        self.going(Direction::In).map(waiting).collect()
    }

    pub fn translated(&self, term: Option<Term>, location: &model::Location) -> Result<Term> {
        let place = self.thread.place(location);
        term.map_or_else(
            || place.unsupported("a contract with floating point or a `@spec` function"),
            Ok,
        )
    }

    pub fn site(&self, what: &str, clause: &Clause) -> At {
        site(&self.thread.place(&clause.location), format_args!("the {what} {}", clause.name))
    }

    /// What every value of a port must meet.
    pub fn demands(&self, id: PortId, values: &[Term]) -> Result<Vec<(At, Term)>> {
        let (system, ty) = (self.thread.system, self.ports[&id].ty);
        let (port, mut demands) = (&system[id], Vec::new());
        let valid = self.translated(clause::is_valid(system, ty, values), &port.location)?;
        let title = format!("each value of {} is of its type, and meets its invariants", port.name);
        demands.extend(
            (!valid.is_true()).then(|| (site(&self.thread.place(&port.location), title), valid)),
        );
        for it in system[id.thread].contract.integration.iter().filter(|it| it.port == id) {
            let holds = self.translated(
                clause::holds_of(system, &it.clause, ty, values),
                &it.clause.location,
            )?;
            demands.push((self.site("integration guarantee", &it.clause), holds));
        }
        Ok(demands)
    }
}

/// Leaves a clause as a condition. It is not assumed after, so that it hides no other.
pub fn claim(executor: &mut Executor<'_>, state: &State, at: &At, goal: Term) {
    executor.conditions.add(Kind::Claim, at, Obligation::new(state, goal));
}
