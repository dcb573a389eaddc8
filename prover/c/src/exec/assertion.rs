//! Annotations on a path: proving an assertion, assuming one, and applying a lemma.

use std::rc::Rc;

use hyperstep_term::Term;

use super::{Executor, Frame, Result};
use crate::condition::{Kind, Obligation};
use crate::heap::{Lock, Match, State};
use crate::program::{At, Site};
use crate::source::Place;
use crate::spec::{Application, Assertion, Bindings, Case, Claim, Meaning, Subject, bind};
use crate::types::Scalar;

/// Which memory may be left over, by its address and its lock. With `None`, all may.
pub type Keep<'a> = Option<&'a dyn Fn(Term, Lock) -> bool>;

pub fn site(place: &Place, text: impl ToString) -> At {
    Site { place: place.clone(), text: text.to_string() }.into()
}

pub fn is_variable(address: Term, _: Lock) -> bool {
    address.root().is_some()
}

impl Executor<'_> {
    pub(super) fn frame(&self) -> Frame {
        self.frames.last().expect("annotations are in functions").clone()
    }

    /// The cell that an annotation reads when it names a variable's value.
    pub fn cell_of(&self, state: &State, meaning: Meaning) -> Option<(Term, Scalar)> {
        let Meaning::Value(Subject::Variable(id), leaf) = meaning else { return None };
        Some(self.program.records.leaves(self.address(state, id), &self.program[id].ty)[leaf])
    }

    /// What a pure assertion about statics says of a state that has them all as cells.
    pub fn fact(&self, assertion: &Assertion, state: &State) -> Term {
        let values = assertion.names.iter().filter_map(|&(name, meaning)| {
            match self.cell_of(state, meaning) {
                Some((address, _)) => Some((name, state.cells[&address].value)),
                None => Some((name, self.address(state, meaning.variable()?))),
            }
        });
        assertion.fact().substitute(&Vec::from_iter(values))
    }

    /// The values of the names that need no read of memory: addresses, arguments, the result and
    /// logical variables.
    fn constant_names(&self, state: &State, names: &[(Term, Meaning)], frame: &Frame) -> Bindings {
        let values = names.iter().filter_map(|&(name, meaning)| match meaning {
            Meaning::Address(variable) => Some((name, self.address(state, variable))),
            Meaning::Value(Subject::Argument(index), leaf) => {
                Some((name, frame.arguments[index][leaf]))
            }
            Meaning::Value(Subject::Result, leaf) => Some((name, frame.result[leaf])),
            Meaning::Value(Subject::Variable(_), _) => None,
        });
        values.chain(frame.logical.iter().copied()).collect()
    }

    /// The values of all an annotation's names. Reading a variable for one can split the path.
    fn resolve(
        &mut self,
        state: State,
        names: &[(Term, Meaning)],
        frame: &Frame,
        place: &Place,
    ) -> Vec<(State, Bindings)> {
        let mut paths = vec![(state.clone(), self.constant_names(&state, names, frame))];
        for &(name, meaning) in names {
            let Some((address, scalar)) = self.cell_of(&state, meaning) else { continue };
            for (state, known) in std::mem::take(&mut paths) {
                let reads = self.read(state, address, scalar, &site(place, name)).into_iter();
                paths.extend(
                    reads.map(|(state, value)| (state, [&known[..], &[(name, value)]].concat())),
                );
            }
        }
        paths
    }

    /// Records the goals of matches as a condition to prove, and goes on as if they held.
    pub fn discharge(
        &mut self,
        before: &State,
        cases: &[Case],
        matches: Vec<Match>,
        kind: Kind,
        at: &At,
    ) -> Vec<(State, Bindings)> {
        let (wanted, mut paths) = (Some(Rc::from(cases)), Vec::new());
        let whole = Obligation { wanted, ..Obligation::new(before, Term::bool(true)) };
        self.conditions.add(kind, at, whole.clone());
        for Match { mut state, bindings, goals, flaw } in matches {
            let goals = if flaw.is_some() { vec![Term::bool(false)] } else { goals };
            for goal in goals {
                self.conditions.add(
                    kind,
                    at,
                    Obligation { facts: state.facts, goal, flaw: flaw.clone(), ..whole.clone() },
                );
                state.imply(goal);
            }
            paths.extend((!state.is_dead()).then_some((state, bindings)));
        }
        paths
    }

    /// Proves that a state has the memory that some cases describe, and returns the rest of it.
    pub fn prove_cases(
        &mut self,
        state: State,
        cases: &[Case],
        keep: Keep<'_>,
        at: &At,
    ) -> Vec<(State, Bindings)> {
        let mut matches = self.reasoner.consume(Match::new(state.clone(), Vec::new()), cases);
        if let Some(keep) = keep {
            matches = matches
                .into_iter()
                .flat_map(|it| self.reasoner.require_nothing_left(it, keep))
                .collect();
        }
        self.discharge(&state, cases, matches, Kind::Claim, at)
    }

    /// Like [`Self::prove_cases`], for an assertion together with `more`.
    pub fn establish(
        &mut self,
        state: State,
        (assertion, more): (&Assertion, &Case),
        frame: &Frame,
        keep: Keep<'_>,
        at: &At,
    ) -> Vec<(State, Bindings)> {
        let mut paths = Vec::new();
        for (state, known) in self.resolve(state, &assertion.names, frame, &assertion.place) {
            let cases = Vec::from_iter(
                assertion.cases.iter().map(|case| case.and(more).substitute(&known)),
            );
            paths.extend(self.prove_cases(state, &cases, keep, at));
        }
        paths
    }

    /// Adds what an assertion and `more` describe, and gives the values of its variables.
    pub fn assume_assertion(
        &mut self,
        state: &State,
        (assertion, more): (&Assertion, &Case),
        frame: &Frame,
    ) -> Vec<(State, Bindings)> {
        let (mut known, mut later) =
            (self.constant_names(state, &assertion.names, frame), Vec::new());
        for &(name, meaning) in &assertion.names {
            match self.cell_of(state, meaning).map(|cell| (cell, state.cells.get(&cell.0))) {
                Some((_, Some(cell))) => known.push((name, cell.value)),
                Some((cell, None)) => later.push((name, cell)),
                None => {}
            }
        }
        let bare =
            more.and(&Case { exists: later.iter().map(|it| it.0).collect(), ..Case::default() });
        let cases = assertion
            .cases
            .iter()
            .map(|case| self.reasoner.produce(state.clone(), &case.and(&bare).substitute(&known)));
        let mut paths = Vec::from_iter(cases);
        for (name, (address, scalar)) in later {
            for (state, bindings) in std::mem::take(&mut paths) {
                let reads =
                    self.peek(state, address, scalar, &site(&assertion.place, name)).into_iter();
                paths.extend(reads.map(|(state, cell)| {
                    let is_it = cell.value.equals(name.substitute(&bindings));
                    (state.assuming(cell.is_set.implies(is_it)), bindings.clone())
                }));
            }
        }
        paths.retain(|it| !it.0.is_dead());
        paths
    }

    /// Proves an assertion. If it has only facts, they are added to the state. Otherwise it
    /// replaces the state, except for the variables that it does not mention.
    pub(super) fn assert(&mut self, assertion: &Assertion, state: State) -> Result<Vec<State>> {
        let (frame, at) = (self.frame(), site(&assertion.place, "the assertion holds"));
        let whole = (assertion, &Case::default());
        if assertion.is_pure() {
            let paths = self.establish(state, whole, &frame, None, &at).into_iter();
            return Ok(paths.map(|it| it.0).collect());
        }
        let mut states = Vec::new();
        for (rest, _) in self.establish(state, whole, &frame, Some(&is_variable), &at) {
            let rest = State { facts: Term::bool(true), is_exact: false, ..rest };
            states.extend(self.assume_assertion(&rest, whole, &frame).into_iter().map(|it| it.0));
        }
        Ok(states)
    }

    pub(super) fn apply(&mut self, application: &Application, state: State) -> Result<Vec<State>> {
        let (lemma, mut states) = (&self.program.logic.lemmas[application.lemma], Vec::new());
        let at = site(&application.place, format_args!("the lemma {} applies", lemma.name));
        for (state, known) in
            self.resolve(state, &application.names, &self.frame(), &application.place)
        {
            let arguments =
                Vec::from_iter(application.arguments.iter().map(|it| it.substitute(&known)));
            let given = bind(&lemma.variables, &arguments);
            match &lemma.claim {
                Claim::Pure(claim) => states.push(state.assuming(claim.substitute(&given))),
                Claim::Spatial { from, to } => {
                    let from =
                        Case { exists: lemma.variables.clone(), ..from.clone() }.substitute(&given);
                    for (rest, found) in self.prove_cases(state, &[from], None, &at) {
                        let cases =
                            to.iter().map(|case| case.substitute(&[&given[..], &found].concat()));
                        states
                            .extend(cases.map(|case| self.reasoner.produce(rest.clone(), &case).0));
                    }
                }
            }
        }
        states.iter_mut().for_each(|it| it.is_exact = false);
        Ok(states)
    }
}
