//! A thread's ports and state variables, as cells that its code cannot name.

use std::collections::BTreeMap;
use std::ops::Range;

use hyperstep_glue::clauses::{self, Reads};
use hyperstep_model::{
    self as model, Clause, Direction, PortId, PortKind, StateId, System, Variable,
};
use hyperstep_prover::encode::leaf_types;
use hyperstep_term::Term;

use super::waiting::Waiting;
use super::{Thread, clause};
use crate::condition::{Kind, Obligation};
use crate::exec::{Executor, Result, site};
use crate::heap::{Cell, State, hidden_address};
use crate::program::At;
use crate::source::Place;
use crate::types::{CHAR, INT, SIZE, Scalar, UNSIGNED};

/// The ghost cells of one port or state variable: memory that only the proof has.
pub struct Ghost {
    /// For an input, how many values were taken. For any other, whether one was put.
    pub count: Term,
    /// The value that was last put, or that a data input was last seen to have.
    pub leaves: Vec<(Term, Scalar)>,
    pub ty: model::Type,
    /// For a queue of one that a clause reads, whether the last dispatch left its event in it.
    pub unread: Option<Term>,
    /// For an input whose count of invalid values the code asks for, that count.
    pub invalid: Option<Term>,
}

pub struct Ghosts<'a> {
    pub thread: Thread<'a>,
    pub ports: BTreeMap<PortId, Ghost>,
    pub state: BTreeMap<StateId, Ghost>,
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
        Ok(Self { count, leaves, ty, unread: None, invalid: None })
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

    /// Gives each of its cells the value that it has before initialization.
    pub fn start(&self, state: &mut State) {
        self.set(state, Term::int(0), &self.zeros());
        for (address, scalar) in [(self.unread, Scalar::Bool), (self.invalid, SIZE)] {
            address.inspect(|&it| state.cells.insert_mut(it, Cell::holding(scalar, Term::int(0))));
        }
    }

    /// Counts a value as invalid if `is_dropped`.
    pub fn count_invalid(&self, state: &mut State, is_dropped: Term) {
        let Some(address) = self.invalid else { return };
        let count = state.cells[&address].value;
        let grows = is_dropped & count.lt(Term::int(SIZE.range().1));
        let count = grows.choose(count + Term::int(1), count);
        state.cells.insert_mut(address, Cell::holding(SIZE, count));
    }

    pub fn zeros(&self) -> Vec<Term> {
        vec![Term::int(0); self.leaves.len()]
    }
}

impl<'a> Ghosts<'a> {
    pub fn new(thread: Thread<'a>) -> Result<Self> {
        let (system, id) = (thread.system, thread.id);
        let (mut ports, mut state) = (BTreeMap::new(), BTreeMap::new());
        let all = [clauses::assumes(system, id), clauses::guarantees(system, id)].concat();
        let read = Vec::from_iter(all.iter().flat_map(|it| Reads::of(&it.expr).variables));
        for (index, port) in system[id].ports.iter().enumerate() {
            let place = thread.place(&port.location);
            if port.source.is_some_and(|it| it.thread == id) {
                return place.unsupported("a connection from a thread to itself");
            }
            let id = PortId { thread: id, index };
            let mut ghost = Ghost::new(system, hyperstep_glue::payload(port), &place)?;
            let is_single =
                port.direction == Direction::In && !is_data(system, id) && port.queue_size == 1;
            ghost.unread = (is_single && read.contains(&Variable::Port(id))).then(hidden_address);
            ports.insert(id, ghost);
        }
        for (index, field) in system[id].state.iter().enumerate() {
            state.insert(
                StateId { thread: id, index },
                Ghost::new(system, field.ty, &thread.place(&system[id].location))?,
            );
        }
        Ok(Self { thread, ports, state })
    }

    /// Gives each input a count of invalid values, if the code calls the function that reads it.
    pub fn add_invalid_counts(&mut self, is_called: impl Fn(&str) -> bool) {
        for (&id, ghost) in &mut self.ports {
            let function = format!("get_{}_num_invalid", self.thread.system[id].name);
            ghost.invalid = is_called(&function).then(hidden_address);
        }
    }

    pub fn in_direction(&self, direction: Direction) -> impl Iterator<Item = (PortId, &Ghost)> {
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
        let has = |it: &Ghost| {
            it.count.root() == address.root() || [it.unread, it.invalid].contains(&Some(address))
        };
        all.find(|it| has(it.1)).map(|it| it.0.as_str())
    }

    /// Unknown inputs, with at most so many events dropped. With `None`, nothing has been sent.
    pub fn inputs(&self, most_dropped: Option<i128>) -> BTreeMap<PortId, Waiting> {
        let waiting = |(id, ghost)| match most_dropped {
            Some(most) => (id, Waiting::any(self.thread.system, id, ghost, most)),
            None => (id, Waiting::nothing(ghost)),
        };
        self.in_direction(Direction::In).map(waiting).collect()
    }

    pub fn translated(&self, term: Option<Term>, location: &model::Location) -> Result<Term> {
        let place = self.thread.place(location);
        term.map_or_else(
            || place.unsupported("a contract with floating point or a `@spec` function"),
            Ok,
        )
    }

    /// That a clause is defined and true.
    pub fn holds(&self, clause: &Clause, values: &clause::Values) -> Result<Term> {
        self.translated(clause::holds(self.thread.system, clause, values), &clause.location)
    }

    pub fn site(&self, what: &str, clause: &Clause) -> At {
        site(&self.thread.place(&clause.location), format_args!("the {what} {}", clause.name))
    }

    /// What every value of a port must meet.
    pub fn demands(&self, id: PortId, values: &[Term]) -> Result<Vec<(At, Term)>> {
        let (system, ty) = (self.thread.system, self.ports[&id].ty);
        let (port, mut demands) = (&system[id], Vec::new());
        let valid = self.translated(clause::is_valid(system, ty, values), &port.location)?;
        let title = format!("each value of {} {}", port.name, clause::validity_title(system, ty));
        demands.extend(
            (!valid.is_true()).then(|| (site(&self.thread.place(&port.location), title), valid)),
        );
        let has_nul = |string: Range<usize>| Term::any(values[string].iter().map(|it| !it.truth()));
        let ended = Term::all(clause::strings(system, ty).into_iter().map(has_nul));
        let title = format!("each string in a value of {} has a NUL", port.name);
        demands.extend(
            (!ended.is_true()).then(|| (site(&self.thread.place(&port.location), title), ended)),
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

/// Records a clause as a condition. It is not assumed afterwards, so its failure hides no other.
pub fn claim(executor: &mut Executor<'_>, state: &State, at: &At, goal: Term) {
    executor.conditions.add(Kind::Claim, at, Obligation::new(state, goal));
}
