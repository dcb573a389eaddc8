//! Takes what an assertion describes out of a state, folding predicates where it must.
//!
//! The solver's quick answers only choose among ways that are all sound. Each way leaves goals, and
//! a path on which something is missing has the goal `false`.

use std::cell::Cell;

use hyperstep_term::{Role, Sort, Term};

use super::{Lock, Reasoner, State, witness};
use crate::spec::{Bindings, Case, Resource};

/// How deeply predicates are folded, and how many are in all, for one assertion.
const DEPTH: usize = 8;
const FOLDS: usize = 400;

/// One path of the state, after an assertion has been matched against it.
#[derive(Clone)]
pub struct Match {
    /// The state without the memory that the assertion has taken.
    pub state: State,
    pub bindings: Bindings,
    /// The facts that are still to be shown.
    pub goals: Vec<Term>,
    /// Why the path must be impossible, if it must.
    pub flaw: Option<String>,
}

impl Match {
    pub fn new(state: State, bindings: Bindings) -> Self {
        Self { state, bindings, goals: Vec::new(), flaw: None }
    }

    fn flawed(self, flaw: String) -> Self {
        Self { flaw: Some(flaw), ..self }
    }

    pub fn equate(&mut self, pattern: Term, value: Term) {
        self.bindings.extend(witness::unify(pattern.substitute(&self.bindings), value));
        self.goals.push(pattern.equals(value));
    }

    /// Binds a variable by one of the goals, if it can.
    fn solve(&mut self) -> bool {
        let goals = self.goals.iter().flat_map(|goal| goal.substitute(&self.bindings).conjuncts());
        let solved = goals.map(witness::solve).find(|it| !it.is_empty());
        solved.map(|it| self.bindings.extend(it)).is_some()
    }

    /// The goals from an index on that have no variable left.
    fn closed(&self, from: usize) -> Term {
        let goals =
            self.goals[from..].iter().flat_map(|goal| goal.substitute(&self.bindings).conjuncts());
        Term::all(goals.filter(|it| it.is_closed()))
    }
}

struct Search<'a> {
    reasoner: &'a Reasoner<'a>,
    folds: Cell<usize>,
}

impl Reasoner<'_> {
    /// Takes the memory that one of the cases describes out of a state. In each result every
    /// variable has a value, and no goal has a variable.
    pub fn consume(&self, start: Match, cases: &[Case]) -> Vec<Match> {
        let search = Search { reasoner: self, folds: Cell::new(FOLDS) };
        let mut matches = match cases {
            [only] => search.case(start, only, 0),
            _ => search.choose(start, cases, 0, "no case of the assertion holds".to_owned()),
        };
        for it in &mut matches {
            while it.solve() {}
            let goals = it.goals.iter().flat_map(|goal| goal.substitute(&it.bindings).conjuncts());
            let (mut goals, open): (Vec<_>, Vec<_>) = goals.partition(|goal| goal.is_closed());
            let open = Term::all(open);
            let unbound = cases
                .iter()
                .flat_map(|case| &case.exists)
                .map(|variable| variable.substitute(&it.bindings));
            let mut unbound = Vec::from_iter(unbound.chain([open]).flat_map(Term::free_variables));
            unbound.sort();
            unbound.dedup();
            // What has no witness only has to exist, and then gets a name.
            let exists = open.exists(unbound.iter().copied());
            it.bindings.extend(
                unbound.into_iter().map(|variable| (variable, variable.fresh(Role::Value))),
            );
            it.state.assume(exists.implies(open.substitute(&it.bindings)));
            goals.extend((!exists.is_true()).then_some(exists));
            it.goals = goals;
        }
        matches
    }

    /// Marks a path as flawed if it still owns memory, other than what `keep` accepts.
    pub fn require_nothing_left(
        &self,
        mut it: Match,
        keep: &dyn Fn(Term, Lock) -> bool,
    ) -> Vec<Match> {
        let left = it.state.resources(|address, lock| !address.is_some_and(|it| keep(it, lock)));
        let leaked = |resource: &Resource| format!("{resource} is left over");
        match left.iter().find(|it| !matches!(it, Resource::Array { .. })) {
            _ if it.flaw.is_some() => vec![it],
            Some(cell @ Resource::Cell { .. }) => vec![it.flawed(leaked(cell))],
            Some(instance) => {
                let count = it.state.cells.size();
                let each = self.unfold(&it.state, 0).into_iter().flat_map(|state| {
                    match state.cells.size() > count {
                        true => vec![
                            Match {
                                state: State { facts: state.facts, ..it.state.clone() },
                                ..it.clone()
                            }
                            .flawed(leaked(instance)),
                        ],
                        false => self.require_nothing_left(Match { state, ..it.clone() }, keep),
                    }
                });
                each.collect()
            }
            None => {
                let mut paths = Vec::new();
                for array in &left {
                    let is_empty = !array.extent()[1].truth();
                    if !self.proves(&it.state, is_empty) {
                        paths.push(
                            Match { state: it.state.assuming(!is_empty), ..it.clone() }
                                .flawed(leaked(array)),
                        );
                        it.state.assume(is_empty);
                    }
                }
                it.state.arrays.retain(|array| keep(array.address, array.lock));
                paths.into_iter().chain([it]).collect()
            }
        }
    }
}

impl Search<'_> {
    fn case(&self, mut it: Match, case: &Case, depth: usize) -> Vec<Match> {
        it.goals.extend(&case.facts);
        let (mut pending, mut done) = (vec![(it, case.resources.clone())], Vec::new());
        while let Some((mut it, mut wanted)) = pending.pop() {
            if wanted.is_empty() || it.flaw.is_some() {
                done.push(it);
                continue;
            }
            let position = loop {
                let is_known = |resource: &Resource| {
                    resource.extent().iter().all(|term| term.substitute(&it.bindings).is_closed())
                };
                let first = |is_kind: fn(&Resource) -> bool| {
                    wanted.iter().position(|it| is_kind(it) && is_known(it))
                };
                let ready = first(|it| matches!(it, Resource::Cell { .. }))
                    .or_else(|| first(|it| matches!(it, Resource::Array { .. })))
                    .or_else(|| first(|_| true));
                if ready.is_some() || !it.solve() {
                    break ready.unwrap_or(0);
                }
            };
            let resource = wanted.remove(position).substitute(&it.bindings);
            pending.extend(
                self.resource(it, &resource, depth).into_iter().map(|it| (it, wanted.clone())),
            );
        }
        done
    }

    fn resource(&self, mut it: Match, resource: &Resource, depth: usize) -> Vec<Match> {
        let is_locked = |own: &Resource| {
            let [own, wanted] =
                [own, resource].map(|it| it.extent().first().and_then(|it| it.root()));
            own.is_some() && own == wanted
        };
        let state = it.state.clone();
        let missing = || match state.resources(|_, lock| lock != super::FREE).iter().any(is_locked)
        {
            true => format!(
                "{resource} is not owned: it is constant, or left out of an enclosing loop's invariant"
            ),
            false => format!("{resource} is not owned"),
        };
        if !resource.extent().iter().all(|term| term.is_closed()) {
            return match self.guess(&it.state, resource) {
                Some(guess) => {
                    it.bindings.extend(&guess);
                    self.resource(it, &resource.substitute(&guess), depth)
                }
                None => vec![it.flawed(format!("nothing says which memory {resource} is"))],
            };
        }
        match *resource {
            Resource::Cell { address, scalar, value } => {
                let each = |(state, cell): (State, Option<super::Cell>)| {
                    let mut it = Match { state, ..it.clone() };
                    match (cell, value) {
                        (None, _) => return it.flawed(missing()),
                        (Some(cell), Some(_)) if cell.is_set.is_false() => {
                            return it.flawed(format!("{resource} is not initialized"));
                        }
                        (Some(cell), Some(value)) => {
                            it.goals.push(cell.is_set);
                            it.equate(value, cell.value);
                        }
                        (Some(_), None) => {}
                    }
                    it
                };
                self.reasoner
                    .take_cell(it.state.clone(), address, scalar)
                    .into_iter()
                    .map(each)
                    .collect()
            }
            Resource::Array { address, scalar, length, values } => {
                let mut short = it.clone();
                let taken = self.reasoner.take_array(&mut it.state, address, scalar, length);
                let is_whole = taken.length.equals(length);
                let is_certain = self.reasoner.proves(&it.state, is_whole);
                short.state.facts = it.state.facts.then(!is_whole);
                if !is_certain {
                    it.state.assume(is_whole);
                }
                if let Some(values) = values {
                    it.bindings.extend(witness::unify(values, taken.values));
                    let is_same = |k| {
                        values.substitute(&it.bindings).select(k).equals(taken.values.select(k))
                    };
                    it.goals.extend([taken.is_set(), length.each_below(is_same)]);
                }
                (!is_certain).then(|| short.flawed(missing())).into_iter().chain([it]).collect()
            }
            Resource::Predicate(name, ref arguments) => {
                let agrees = |(wanted, &own): (&Term, &Term)| {
                    wanted.sort() != Sort::Int
                        || !wanted.is_closed()
                        || self.reasoner.proves(&it.state, wanted.equals(own))
                };
                let mut instances = it.state.instances.iter();
                if let Some(position) = instances
                    .position(|own| own.0 == name && arguments.iter().zip(&own.1).all(agrees))
                {
                    for (&wanted, own) in
                        arguments.iter().zip(it.state.instances.remove(position).1)
                    {
                        it.equate(wanted, own);
                    }
                    return vec![it];
                } else if depth == DEPTH
                    || self.folds.replace(self.folds.get().saturating_sub(1)) == 0
                {
                    return vec![it.flawed(missing())];
                }
                let cases =
                    self.reasoner.logic.predicate(name).expect("it was parsed").unfolded(arguments);
                self.choose(it, &cases, depth + 1, missing())
            }
        }
    }

    /// Values for the variables that say which memory a resource is, from the first that is like it.
    fn guess(&self, state: &State, wanted: &Resource) -> Option<Bindings> {
        let is_like = |own: &Resource| match (own, wanted) {
            (Resource::Cell { scalar: a, .. }, Resource::Cell { scalar: b, .. })
            | (Resource::Array { scalar: a, .. }, Resource::Array { scalar: b, .. }) => a == b,
            (Resource::Predicate(a, _), Resource::Predicate(b, _)) => a == b,
            _ => false,
        };
        let mut all = state.resources(|_, lock| lock == super::FREE);
        all.sort_by_key(|it| it.extent().first().is_some_and(|it| it.root().is_some()));
        all.into_iter().filter(is_like).find_map(|own| {
            let mut known = Bindings::new();
            for (wanted, own) in wanted.extent().into_iter().zip(own.extent()) {
                known.extend(witness::unify(wanted.substitute(&known), own));
                let wanted = Some(wanted.substitute(&known)).filter(|it| it.is_closed())?;
                self.reasoner.proves(state, wanted.equals(own)).then_some(())?;
            }
            Some(known)
        })
    }

    /// Splits the path by which case it can match.
    fn choose(&self, mut rest: Match, cases: &[Case], depth: usize, flaw: String) -> Vec<Match> {
        let (mut matches, count) = (Vec::new(), rest.goals.len());
        for case in cases {
            let guard = Match { goals: case.facts.clone(), ..rest.clone() }.closed(0);
            let state = if self.reasoner.proves(&rest.state, guard) {
                rest.state.clone()
            } else {
                rest.state.assuming(guard)
            };
            if !self.reasoner.is_feasible(&state) {
                continue;
            }
            let (facts, mut test) = (state.facts, guard);
            let mut results = self.case(Match { state, ..rest.clone() }, case, depth);
            if results.iter().all(|it| it.flaw.is_some()) {
                continue;
            }
            // What the match found out may still rule the case out, unless it named new values.
            if let [only] = &mut results[..] {
                while only.solve() {}
                let found = only.closed(count);
                let is_decisive = only.state.facts == facts
                    && !found.is_quantified()
                    && !self.reasoner.oracle.has_calls(found);
                if is_decisive && !self.reasoner.proves(&only.state, found) {
                    only.state.assume(found);
                    test = test & found;
                }
            }
            matches.extend(results.into_iter().filter(|it| !it.state.is_dead()));
            if self.reasoner.proves(&rest.state, test) {
                return matches;
            }
            rest.state.assume(!test);
        }
        matches.push(rest.flawed(flaw));
        matches
    }
}
