//! Joins paths, so that branches in a row do not multiply.

use hyperstep_term::{Role, Sort, Term, UNBOUNDED};

use super::{Array, Cell, State};
use crate::types::Scalar;

/// States that own the same memory and have the same pointers become one.
pub fn merge(states: Vec<State>) -> Vec<State> {
    let mut merged = Vec::<State>::new();
    // The latest paths parted last, so their facts begin with a test and its opposite.
    for state in states.into_iter().rev().filter(|it| !it.is_dead()) {
        match merged.iter_mut().find(|other| is_alike(other, &state)) {
            Some(other) => *other = join(state, other),
            None => merged.push(state),
        }
    }
    merged.reverse();
    merged
}

fn is_alike(a: &State, b: &State) -> bool {
    let cell = |(&address, it): (&Term, &Cell)| {
        (address, it.scalar, it.lock, (it.scalar == Scalar::Pointer).then_some(it.value))
    };
    let array = |it: &Array| (it.address, it.scalar, it.length, it.lock);
    a.locals == b.locals
        && a.instances == b.instances
        && a.arrays.iter().map(array).eq(b.arrays.iter().map(array))
        && a.cells.iter().map(cell).eq(b.cells.iter().map(cell))
}

fn join(mut a: State, b: &State) -> State {
    let shared = a.facts.common_facts(b.facts);
    let (mut ours, mut theirs) = (a.facts.facts_since(shared), b.facts.facts_since(shared));
    let is_ours = match (ours.first(), theirs.first()) {
        (Some(&test), Some(&other)) if test == !other => {
            theirs.remove(0);
            ours.remove(0)
        }
        // Both paths may be possible at once.
        _ => Term::symbol("path", Role::Value, Sort::Bool, UNBOUNDED),
    };
    a.facts = shared.then(is_ours.choose(Term::all(ours), Term::all(theirs)));
    for ((&address, &own), other) in
        a.cells.clone().iter().zip(b.cells.values()).filter(|it| it.0.1 != it.1)
    {
        let value = match (own.is_set.is_false(), other.is_set.is_false()) {
            (true, _) => other.value,
            (_, true) => own.value,
            _ => is_ours.choose(own.value, other.value),
        };
        a.cells.insert_mut(
            address,
            Cell { value, is_set: is_ours.choose(own.is_set, other.is_set), ..own },
        );
    }
    for (own, other) in a.arrays.iter_mut().zip(&b.arrays) {
        (own.values, own.set) =
            (is_ours.choose(own.values, other.values), is_ours.choose(own.set, other.set));
    }
    a.is_exact &= b.is_exact;
    a
}
