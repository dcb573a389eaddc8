//! Adds what an assertion describes to a state.

use hyperstep_term::{Op, Role, Sort, Term};

use super::{ADDRESSES, Array, Cell, FREE, Reasoner, State};
use crate::spec::{Bindings, Case, Resource, bind};
use crate::types::Scalar;

/// The pointer that an address is a member of, however deeply, or else the address.
fn pointer(address: Term) -> Term {
    if let Op::Field(..) = address.op() { pointer(address.operands()[0]) } else { address }
}

/// A variable and its value, if a fact leaves it no other. A guess would drop states here.
fn determined(fact: Term) -> Option<(Term, Term)> {
    let (Op::Is(value), &[sum]) = (fact.op(), fact.operands()) else { return None };
    let open = Vec::from_iter(sum.linear().multiples.into_iter().filter(|it| !it.0.is_closed()));
    let [(variable, sign @ (1 | -1))] = open[..] else { return None };
    variable.role().map(|_| (variable, variable + (Term::int(value) - sum) * Term::int(sign)))
}

/// Values for a case's variables: new symbols, but for pointers that its facts determine.
fn instantiate(case: &Case) -> Bindings {
    let scalar = |variable: Term| {
        case.resources.iter().find_map(|it| match *it {
            Resource::Cell { scalar, value, .. } if value == Some(variable) => Some(scalar),
            _ => None,
        })
    };
    let symbol = |variable: Term| match scalar(variable) {
        Some(scalar) => Term::unknown(variable.name(), scalar.range()),
        None => variable.fresh(Role::Value),
    };
    let is_pointer = |&variable: &Term| match scalar(variable) {
        Some(scalar) => scalar == Scalar::Pointer,
        None => variable.sort() == Sort::Int,
    };
    let (pointers, others): (Vec<_>, Vec<_>) = case.exists.iter().copied().partition(is_pointer);
    let mut bindings = Vec::from_iter(others.into_iter().map(|it| (it, symbol(it))));
    // A variable that no cell holds may be an index, and is then not to be solved for.
    let mut pending = pointers;
    pending.sort_by_key(|&it| scalar(it).is_some());
    while !pending.is_empty() {
        let solved = case.facts.iter().find_map(|fact| determined(fact.substitute(&bindings)));
        let pair = solved.unwrap_or_else(|| (pending[0], symbol(pending[0])));
        pending.retain(|&it| it != pair.0);
        bindings.push(pair);
    }
    bindings
}

impl Reasoner<'_> {
    /// Adds a case's memory and facts to a state. Also returns the values of the case's variables.
    pub fn produce(&self, state: State, case: &Case) -> (State, Bindings) {
        let known = state.instances.len();
        let (mut state, bindings) = self.produce_folded(state, case);
        for position in known..state.instances.len() {
            let (name, arguments) = &state.instances[position];
            state.imply(self.implied_facts(name, arguments));
        }
        (state, bindings)
    }

    /// What an instance implies without being unfolded: the facts of one of its cases.
    fn implied_facts(&self, name: &str, arguments: &[Term]) -> Term {
        let cases = self.logic.predicate(name).expect("it was parsed").unfolded(arguments);
        Term::any(cases.iter().map(|case| {
            // Their own names are kept for when they are shown.
            let exists =
                Vec::from_iter(case.exists.iter().map(|it| Term::variable("_", it.sort())));
            let case =
                Case { exists: exists.clone(), ..case.substitute(&bind(&case.exists, &exists)) };
            Term::all(self.produce_folded(State::default(), &case).0.facts.facts())
        }))
    }

    fn produce_folded(&self, mut state: State, case: &Case) -> (State, Bindings) {
        let bindings = instantiate(case);
        let case = case.substitute(&bindings);
        let mut added = Vec::new();
        for resource in &case.resources {
            self.add(&mut state, resource, &added);
            added.extend(resource.extent().first().filter(|it| it.root().is_some()));
        }
        case.facts.iter().for_each(|&fact| state.assume(fact));
        (state, bindings)
    }

    /// `variables` has the addresses in variables that the same assertion has described.
    fn add(&self, state: &mut State, resource: &Resource, variables: &[Term]) {
        let (address, scalar, count) = match *resource {
            Resource::Predicate(name, ref arguments) => {
                return state.instances.push((name, arguments.clone()));
            }
            Resource::Cell { address, scalar, .. } => (address, scalar, Term::int(1)),
            Resource::Array { address, scalar, length, .. } => (address, scalar, length),
        };
        // What disjointness implies, where a pointer could be an alias.
        let may_alias = |other: Term| match address.root() {
            Some(_) => {
                other.root().is_none()
                    || other.root() == address.root() && count.as_int() != Some(1)
            }
            None => other.root().is_none() || variables.contains(&other),
        };
        let cells = state.cells.iter().map(|(&at, it)| (at, it.scalar, Term::int(1)));
        let others = cells.chain(state.arrays.iter().map(|it| (it.address, it.scalar, it.length)));
        let apart = Vec::from_iter(others.filter(|it| may_alias(it.0)).map(
            |(other, its_scalar, its_count)| {
                let is_near = (address - other).as_int().is_some();
                if [count, its_count] == [Term::int(1); 2] && !is_near {
                    return !address.equals(other);
                }
                let is_before = (address + scalar.bytes(count)).le(other);
                is_before
                    | (other + its_scalar.bytes(its_count)).le(address)
                    | !count.truth()
                    | !its_count.truth()
            },
        ));
        apart.into_iter().for_each(|fact| state.imply(fact));
        state.imply(Term::int(0).le(count));
        if address.root().is_none() {
            let fits = Term::int(ADDRESSES.0).le(pointer(address))
                & (address + scalar.bytes(count)).le(Term::int(ADDRESSES.1));
            let is_plain = pointer(address) == address;
            state.imply(count.truth().implies(if is_plain {
                fits
            } else {
                pointer(address).truth()
            }));
        }
        match *resource {
            Resource::Cell { value, .. } => {
                state.imply(Term::bool(!state.cells.contains_key(&address)));
                value.into_iter().for_each(|it| state.imply(it.within(scalar.range())));
                state.cells.insert_mut(
                    address,
                    value.map_or(Cell::unset(scalar), |it| Cell::holding(scalar, it)),
                );
            }
            Resource::Array { values, .. } if count.as_int() != Some(0) => {
                let set = Term::array(|_| Term::int(values.is_some().into()));
                let values = values.unwrap_or(Term::array(|_| Term::int(0)));
                state.arrays.push(Array {
                    address,
                    scalar,
                    length: count,
                    values,
                    set,
                    lock: FREE,
                });
            }
            _ => {}
        }
    }
}
