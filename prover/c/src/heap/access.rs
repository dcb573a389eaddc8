//! Finds the memory at an address, and reads or writes it.

use std::collections::BTreeSet;

use hyperstep_term::{Op, Role, Term};

use super::{Array, Cell, FREE, Reasoner, State};
use crate::types::Scalar;

/// How many times predicates are unfolded in search of one cell.
const UNFOLDINGS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    Cell(Term),
    /// An array of the state, by its position, and an index into it.
    Element(usize, Term),
}

/// The cells and array elements of a state that may be at an address, each with the guard under
/// which it is. Memory is disjoint, so at most one guard holds. The caller must still prove that
/// one does.
pub struct Found {
    pub state: State,
    pub holders: Vec<(Term, Holder)>,
}

/// How far an address lies past another, if a guard holds. No offset leads out of a member.
pub fn distance(address: Term, start: Term) -> (Term, Term) {
    let Some(((base, offset), (other, from))) = address.base().zip(start.base()) else {
        return (Term::bool(true), address - start);
    };
    let guard = match (base.op(), other.op()) {
        (Op::Field(..), op) if op == base.op() => same(base.operands()[0], other.operands()[0]),
        _ => Term::bool(base == other),
    };
    (guard, offset - from)
}

/// A condition under which two addresses are equal.
pub fn same(address: Term, other: Term) -> Term {
    let (guard, offset) = distance(address, other);
    if guard.is_false() { guard } else { guard & !offset.truth() }
}

impl Array {
    /// The index that an address has, if a guard holds. It may be the one past the end.
    pub fn index(&self, address: Term) -> (Term, Term) {
        let ((guard, offset), size) =
            (distance(address, self.address), self.scalar.bytes(Term::int(1)));
        let index = offset.floor_div(size);
        (
            guard & !offset.modulo(size).truth() & Term::int(0).le(index) & index.le(self.length),
            index,
        )
    }
}

impl State {
    pub fn holders(&self, address: Term, scalar: Scalar) -> Vec<(Term, Holder)> {
        let fits = |own: Scalar| own == scalar;
        if self.cells.get(&address).is_some_and(|it| fits(it.scalar)) {
            return vec![(Term::bool(true), Holder::Cell(address))];
        }
        let among = |is_near: &dyn Fn(Term) -> bool| {
            let cells = self.cells.iter().filter(|(at, it)| fits(it.scalar) && is_near(**at));
            let cells = cells.map(|(&at, _)| (same(address, at), Holder::Cell(at)));
            let arrays = self
                .arrays
                .iter()
                .enumerate()
                .filter(|(_, it)| fits(it.scalar) && is_near(it.address));
            let elements = arrays.map(|(position, array)| {
                let (guard, index) = array.index(address);
                (guard & index.lt(array.length), Holder::Element(position, index))
            });
            Vec::from_iter(elements.chain(cells).filter(|it| !it.0.is_false()))
        };
        let near = among(&|at| at.root() == address.root());
        let is_named = |at: Term| at.root().is_none_or(|it| it.role() != Some(Role::Anonymous));
        match address.root() {
            Some(_) if near.is_empty() => among(&|at| at.root().is_none()),
            Some(_) => near,
            None if near.iter().any(|it| it.0.is_true()) => near,
            // Only a fact can say that it points to a variable.
            None => {
                let parts = Term::subterms([self.facts]);
                let is_mentioned =
                    |at: Term| at.root().is_some_and(|it| parts.binary_search(&it).is_ok());
                let is_chosen =
                    |at: Term| at.root().is_some_and(|it| Term::subterms([address]).contains(&it));
                [near, among(&|at| is_chosen(at) || is_named(at) && is_mentioned(at))].concat()
            }
        }
    }

    fn start(&self, holder: Holder) -> Term {
        match holder {
            Holder::Cell(address) => address,
            Holder::Element(position, _) => self.arrays[position].address,
        }
    }

    pub fn cell(&self, holder: Holder) -> Cell {
        match holder {
            Holder::Cell(address) => self.cells[&address],
            Holder::Element(position, index) => self.arrays[position].element(index),
        }
    }
}

impl Found {
    pub fn is_owned(&self) -> Term {
        Term::any(self.holders.iter().map(|it| it.0))
    }

    /// That it is not locked, and lies in none of the variables at the `sealed` addresses.
    pub fn is_writable(&self, const_locals: &BTreeSet<Term>) -> Term {
        let is_fixed = |holder| {
            self.state.cell(holder).lock != FREE
                || self.state.start(holder).root().is_some_and(|it| const_locals.contains(&it))
        };
        !Term::any(self.holders.iter().filter(|it| is_fixed(it.1)).map(|it| it.0))
    }

    /// The cell, given that it is owned.
    pub fn read(&self) -> Option<Cell> {
        // By halves, so that a long array makes no deep term.
        fn among(state: &State, holders: &[(Term, Holder)]) -> Cell {
            let (first, rest) = holders.split_at(holders.len() / 2);
            if first.is_empty() {
                return state.cell(rest[0].1);
            }
            let (test, a, b) =
                (Term::any(first.iter().map(|it| it.0)), among(state, first), among(state, rest));
            Cell {
                value: test.choose(a.value, b.value),
                is_set: test.choose(a.is_set, b.is_set),
                ..a
            }
        }
        (!self.holders.is_empty()).then(|| among(&self.state, &self.holders))
    }

    /// The state after a write, given that it is owned.
    pub fn write(self, value: Term, is_set: Term) -> State {
        let Self { mut state, holders } = self;
        for &(guard, holder) in &holders {
            let guard = if holders.len() == 1 { Term::bool(true) } else { guard };
            match holder {
                Holder::Cell(address) => {
                    let old = state.cells[&address];
                    let (value, is_set) =
                        (guard.choose(value, old.value), guard.choose(is_set, old.is_set));
                    state.cells.insert_mut(address, Cell { value, is_set, ..old });
                }
                Holder::Element(position, index) => {
                    let array = &mut state.arrays[position];
                    for (old, new) in
                        [(&mut array.values, value), (&mut array.set, is_set.number())]
                    {
                        *old =
                            Term::array(|k| (guard & k.equals(index)).choose(new, old.select(k)));
                    }
                }
            }
        }
        state
    }
}

impl Reasoner<'_> {
    /// Finds the memory at an address. There is a result for each case of the predicates that had
    /// to be unfolded.
    pub fn locate(&self, state: State, address: Term, scalar: Scalar) -> Vec<Found> {
        let narrowed = |state: &State| {
            let mut holders = state.holders(address, scalar);
            let is_certain = holders.iter().any(|it| it.0.is_true());
            if is_certain {
                holders.retain(|it| it.0.is_true());
            } else if address.root().is_none() && holders.len() < 64 {
                match holders.iter().find(|it| self.proves(state, it.0)) {
                    Some(&(_, holder)) => holders = vec![(Term::bool(true), holder)],
                    None => {
                        holders.retain(|it| !self.proves(state, !it.0));
                        // An index that may leave its array is wrong, whatever lies beyond it.
                        let is_element = |it: &(Term, Holder)| matches!(it.1, Holder::Element(..));
                        if holders.iter().any(is_element)
                            && !self.proves(state, Term::any(holders.iter().map(|it| it.0)))
                        {
                            holders.retain(is_element);
                        }
                    }
                }
            } else if address.root().is_some()
                && holders.iter().all(|it| state.start(it.1).root().is_none())
                && !self.proves(state, Term::any(holders.iter().map(|it| it.0)))
            {
                // The variable was given away, and nothing says that a pointer leads to it.
                holders.clear();
            }
            Found { state: state.clone(), holders }
        };
        let found = narrowed(&state);
        if state.instances.is_empty() || self.proves(&state, found.is_owned()) {
            return vec![found];
        }
        let is_owned = |state: &State| {
            self.proves(state, Term::any(state.holders(address, scalar).iter().map(|it| it.0)))
        };
        match self.unfold_until(&state, address, &is_owned) {
            Some(states) => states.iter().map(narrowed).collect(),
            None => vec![found],
        }
    }

    /// The cases of a state in all of which something about an address holds, if some are found.
    pub fn unfold_until(
        &self,
        state: &State,
        address: Term,
        holds: &dyn Fn(&State) -> bool,
    ) -> Option<Vec<State>> {
        (1..=UNFOLDINGS)
            .find_map(|depth| self.unfold_to(state, &Term::subterms([address]), holds, depth))
    }

    fn unfold_to(
        &self,
        state: &State,
        near: &[Term],
        holds: &dyn Fn(&State) -> bool,
        depth: usize,
    ) -> Option<Vec<State>> {
        let mut positions = Vec::from_iter(0..state.instances.len());
        positions.sort_by_key(|&it| {
            !state.instances[it].1.iter().any(|argument| near.contains(argument))
        });
        positions.into_iter().find_map(|position| {
            let each = self.unfold(state, position).into_iter().map(|case| match holds(&case) {
                true => Some(vec![case]),
                false if depth > 1 => self.unfold_to(&case, near, holds, depth - 1),
                false => None,
            });
            each.collect::<Option<Vec<_>>>().map(|it| it.concat())
        })
    }

    /// Unfolds the predicate instance at `position`, and returns a state for each of its cases that
    /// may hold.
    pub fn unfold(&self, state: &State, position: usize) -> Vec<State> {
        let mut rest = state.clone();
        let (name, arguments) = rest.instances.remove(position);
        let cases = self.logic.predicate(name).expect("it was parsed").unfolded(&arguments);
        let states = cases.iter().map(|case| self.produce(rest.clone(), case).0);
        states.filter(|it| self.is_feasible(it)).collect()
    }
}
