//! The symbolic state: the memory that is owned, and the facts of the path.
//!
//! Memory is scalar cells, arrays of scalars and instances of predicates, all disjoint. A struct is
//! its members' cells, and a variable is the cells at its address.

mod access;
mod consume;
mod merge;
mod produce;
mod take;
mod witness;

use hyperstep_term::{Op, Role, Sort, Term};
use rpds::RedBlackTreeMap;

pub use access::{Found, Holder, distance, same};
pub use consume::Match;
pub use merge::merge;

use crate::oracle::Oracle;
use crate::program::Variable;
use crate::spec::{Case, Logic, Resource};
use crate::types::Scalar;

/// Says whether memory may be written. It is [`FREE`], [`CONSTANT`], or the depth of a loop whose
/// invariant leaves the memory out, so that the loop's body can only read it.
pub type Lock = usize;

pub const FREE: Lock = 0;
pub const CONSTANT: Lock = usize::MAX;

#[derive(Clone, Copy, PartialEq)]
pub struct Cell {
    pub scalar: Scalar,
    pub value: Term,
    pub is_set: Term,
    pub lock: Lock,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Array {
    pub address: Term,
    pub scalar: Scalar,
    /// The number of elements, which is never negative.
    pub length: Term,
    pub values: Term,
    /// An array that has 1 for each element that is initialized, and else 0.
    pub set: Term,
    pub lock: Lock,
}

#[derive(Clone)]
pub struct State {
    pub facts: Term,
    pub cells: RedBlackTreeMap<Term, Cell>,
    pub arrays: Vec<Array>,
    pub instances: Vec<(&'static str, Vec<Term>)>,
    /// The address of each local variable that is alive.
    pub locals: RedBlackTreeMap<crate::program::VariableId, Term>,
    /// Whether a run gets here whenever the facts hold: no contract or invariant stood in for code.
    pub is_exact: bool,
}

/// Finds, adds and removes memory in states, and asks the solver where the terms do not tell.
#[derive(Clone, Copy)]
pub struct Reasoner<'a> {
    pub logic: &'a Logic,
    pub oracle: &'a Oracle<'a>,
}

const ADDRESSES: (i128, i128) = (1, u64::MAX as i128);

/// A new address for a variable.
pub fn address_of(variable: &Variable) -> Term {
    match &variable.name {
        Some(name) => Term::symbol(&format!("{name}__addr"), Role::Address, Sort::Int, ADDRESSES),
        None => hidden_address(),
    }
}

pub fn hidden_address() -> Term {
    Term::symbol("unnamed__addr", Role::Anonymous, Sort::Int, ADDRESSES)
}

impl Cell {
    pub fn holding(scalar: Scalar, value: Term) -> Self {
        Self { scalar, value, is_set: Term::bool(true), lock: FREE }
    }

    /// Its value, or what any bytes would be if it is uninitialized.
    pub fn or_any(&self) -> Term {
        let range = if self.scalar == Scalar::Bool { (0, 255) } else { self.scalar.range() };
        if self.is_set.is_true() {
            self.value
        } else {
            self.is_set.choose(self.value, Term::unknown("uninitialized", range))
        }
    }

    /// That it has a value of its type, which the term for an array's element does not show.
    pub fn fits(&self) -> Term {
        self.is_set.implies(self.value.within(self.scalar.range()))
    }

    pub fn unset(scalar: Scalar) -> Self {
        Self { is_set: Term::bool(false), ..Self::holding(scalar, Term::int(0)) }
    }
}

impl Array {
    pub fn element(&self, index: Term) -> Cell {
        let (value, is_set) = (self.values.select(index), self.set.select(index).truth());
        Cell { scalar: self.scalar, value, is_set, lock: self.lock }
    }

    /// So many elements from an index on.
    pub fn slice(&self, from: Term, length: Term) -> Self {
        let [values, set] = [self.values, self.set].map(|it| Term::array(|k| it.select(k + from)));
        Self { address: self.address + self.scalar.bytes(from), length, values, set, ..*self }
    }

    pub fn is_set(&self) -> Term {
        self.length.each_below(|k| self.element(k).is_set)
    }
}

impl Default for State {
    fn default() -> Self {
        let (cells, arrays, instances, locals) = Default::default();
        Self { facts: Term::bool(true), cells, arrays, instances, locals, is_exact: true }
    }
}

impl State {
    pub fn assume(&mut self, fact: Term) {
        self.facts = self.facts.then(fact);
    }

    pub fn imply(&mut self, fact: Term) {
        self.assume(fact.implied());
    }

    pub fn assuming(&self, fact: Term) -> Self {
        Self { facts: self.facts.then(fact), ..self.clone() }
    }

    pub fn is_dead(&self) -> bool {
        self.facts.is_false()
    }

    /// The memory whose address and lock pass a test. A predicate has no address.
    pub fn resources(&self, keep: impl Fn(Option<Term>, Lock) -> bool) -> Vec<Resource> {
        let cells = self.cells.iter().filter(|(at, it)| keep(Some(**at), it.lock));
        let cells = cells.map(|(&address, it)| Resource::Cell {
            address,
            scalar: it.scalar,
            value: it.is_set.is_true().then_some(it.value),
        });
        let arrays = self.arrays.iter().filter(|it| keep(Some(it.address), it.lock)).map(|it| {
            let (Array { address, scalar, length, .. }, values) =
                (*it, it.is_set().is_true().then_some(it.values));
            Resource::Array { address, scalar, length, values }
        });
        let instances = self.instances.iter().filter(|_| keep(None, FREE));
        cells
            .chain(arrays)
            .chain(instances.map(|it| Resource::Predicate(it.0, it.1.clone())))
            .collect()
    }

    /// Gives the lock `to` to all memory that has the lock `from`.
    pub fn relock(&mut self, from: Lock, to: Lock) {
        for (&address, &cell) in self.cells.clone().iter().filter(|it| it.1.lock == from) {
            self.cells.insert_mut(address, Cell { lock: to, ..cell });
        }
        self.arrays.iter_mut().filter(|it| it.lock == from).for_each(|it| it.lock = to);
    }
}

impl Reasoner<'_> {
    pub fn proves(&self, state: &State, goal: Term) -> bool {
        self.oracle.proves(state.facts, goal)
    }

    pub fn is_feasible(&self, state: &State) -> bool {
        !self.proves(state, Term::bool(false))
    }

    /// A state as an assertion, without what only Hyperstep named or what its memory implies.
    pub fn shown(&self, state: &State) -> Case {
        let is_hidden =
            |address: Term| address.root().is_some_and(|it| it.role() == Some(Role::Anonymous));
        let resources = state.resources(|address, _| !address.is_some_and(is_hidden));
        let mut facts = Vec::new();
        for fact in state.facts.facts().into_iter().flat_map(Term::conjuncts) {
            facts.extend((fact.op() != Op::Implied && !facts.contains(&fact)).then_some(fact));
        }
        let parts =
            Term::subterms(resources.iter().flat_map(Resource::terms).chain(facts.iter().copied()));
        let is_bound = |it: &Term| it.role() == Some(Role::Value) && !it.name().contains("__pre");
        Case { exists: parts.into_iter().filter(is_bound).collect(), resources, facts }
    }
}
