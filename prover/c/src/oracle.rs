//! Asks the solver about terms.

mod theory;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use hyperstep_prover::Limits;
use hyperstep_prover::solver::{Answer, Error, Solver};
use hyperstep_term::{Op, Script, Term};

use crate::spec::Logic;
use theory::Theory;

/// The limit for a question that only guides the search, and for a first try at any other.
const QUICK: Duration = Duration::from_secs(2);
/// Under a resource limit, such a question gets the limit divided by this, and no shorter time.
const QUICK_SHARE: u32 = 4;

pub struct Oracle<'a> {
    logic: &'a Logic,
    quick: RefCell<Solver>,
    patient: RefCell<Solver>,
    /// Once the solver has not worked, it is asked no more, and nothing is proved.
    error: RefCell<Option<Error>>,
    probes: RefCell<HashMap<(Term, Term), bool>>,
    pub limits: &'a Limits,
    /// How many of the lemmas may be used.
    pub lemmas: Cell<usize>,
    /// Whether any question has had a recursive function.
    pub has_recursed: Cell<bool>,
}

impl<'a> Oracle<'a> {
    pub fn new(logic: &'a Logic, program: &Path, limits: &'a Limits) -> Self {
        let mut short = limits.clone();
        match &mut short.resources {
            Some(count) => *count = count.div_ceil(QUICK_SHARE),
            None => short.time = short.time.min(QUICK),
        }
        let [quick, patient] = [short, limits.clone()].map(|it| Solver::new(program, it).into());
        let (error, probes, has_recursed) = Default::default();
        Self {
            logic,
            quick,
            patient,
            error,
            probes,
            limits,
            lemmas: logic.lemmas.len().into(),
            has_recursed,
        }
    }

    /// Returns the solver's failure, if it had one. No answer may be trusted until this has
    /// returned `Ok`.
    pub fn finish(self) -> Result<(), Error> {
        self.error.into_inner().map_or(Ok(()), Err)
    }

    /// How many different questions have guided the search.
    pub fn probe_count(&self) -> usize {
        self.probes.borrow().len()
    }

    pub fn has_calls(&self, term: Term) -> bool {
        Term::subterms([term]).iter().any(|it| matches!(it.op(), Op::Call(..)))
    }

    fn ask(
        &self,
        solver: &RefCell<Solver>,
        theory: Theory,
        formula: Term,
        wanted: &[Term],
    ) -> Answer {
        let stopped = || Answer::Unknown("it stopped working".to_owned());
        if self.error.borrow().is_some() {
            return stopped();
        }
        let mut script = Script::default();
        theory.write(&mut script, self.logic, self.lemmas.get(), formula, wanted);
        solver.borrow_mut().check(script, wanted).unwrap_or_else(|error| {
            *self.error.borrow_mut() = Some(error);
            stopped()
        })
    }

    /// Whether the goal is quickly seen to follow. If not, it still may.
    pub fn proves(&self, facts: Term, goal: Term) -> bool {
        if goal.is_true() || facts.is_false() {
            return true;
        } else if let Some(&known) = self.probes.borrow().get(&(facts, goal)) {
            return known;
        }
        let plain =
            facts.facts().into_iter().flat_map(Term::conjuncts).filter(|it| !it.is_quantified());
        let formula = Term::all(plain) & !goal;
        self.has_recursed.set(self.has_recursed.get() || self.has_calls(formula));
        let is_proved = match formula.as_bool() {
            Some(truth) => !truth,
            None => self.ask(&self.quick, Theory::Unfolded, formula, &[]) == Answer::Unsat,
        };
        self.probes.borrow_mut().insert((facts, goal), is_proved);
        is_proved
    }

    /// Whether a formula is quickly seen to be unsatisfiable, with the lemmas.
    pub fn refutes(&self, formula: Term) -> bool {
        self.has_recursed.set(self.has_recursed.get() || self.has_calls(formula));
        formula.is_false() || self.refutes_on(&self.quick, formula)
    }

    /// Lemmas can lead the solver astray where unfolding would do, so that is tried first.
    fn refutes_on(&self, solver: &RefCell<Solver>, formula: Term) -> bool {
        let is_unsat = |theory| self.ask(solver, theory, formula, &[]) == Answer::Unsat;
        is_unsat(Theory::Unfolded) || self.has_calls(formula) && is_unsat(Theory::Lemmas)
    }

    /// A short search for a model.
    pub fn quickly(&self, formula: Term) -> Answer {
        self.ask(&self.quick, Theory::Exact, formula, &[])
    }

    /// Values of the wanted terms that satisfy a formula.
    pub fn model(&self, formula: Term, wanted: &[Term]) -> Answer {
        self.ask(&self.patient, Theory::Exact, formula, wanted)
    }

    /// Whether a formula is valid whatever the recursive functions are.
    pub fn is_valid_for_any(&self, formula: Term) -> bool {
        formula.is_true() || self.ask(&self.patient, Theory::Opaque, !formula, &[]) == Answer::Unsat
    }

    /// Whether a formula can be satisfied, and with what values of the wanted terms.
    pub fn satisfy(&self, formula: Term, wanted: &[Term]) -> Answer {
        if formula.is_false() {
            return Answer::Unsat;
        } else if !self.has_calls(formula) {
            return self.model(formula, wanted);
        }
        self.has_recursed.set(true);
        let mut answer = Answer::Unsat;
        for solver in [&self.quick, &self.patient] {
            // With lemmas the solver proves more, but its models are not of the real functions.
            if self.refutes_on(solver, formula) {
                return Answer::Unsat;
            }
            answer = self.ask(solver, Theory::Exact, formula, wanted);
            if !matches!(answer, Answer::Unknown(_)) {
                break;
            }
        }
        answer
    }
}
