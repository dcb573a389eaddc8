//! Proves one function against its contract.

use std::collections::BTreeSet;

use hyperstep_prover::solver::Answer;
use hyperstep_term::Term;

use crate::condition::Kind;
use crate::effects::Effects;
use crate::exec::{Argument, Executor, Frame, Result, site};
use crate::heap::{CONSTANT, State};
use crate::program::{FunctionId, Program};
use crate::report::{Finding, Gap, Outcome, Report};
use crate::source::Place;
use crate::spec::{Assertion, Case, Contract};

/// The states in which a function begins, and the facts with which it ends.
pub struct EntriesAndExits {
    starts: Vec<State>,
    exits: Vec<Term>,
}

impl Executor<'_> {
    /// Runs a function from its precondition. One with no contract owns nothing, and promises nothing.
    pub fn verify(&mut self, id: FunctionId) -> Result<EntriesAndExits> {
        let (function, nothing) = (&self.program[id], Case::default());
        let body = function.body.as_ref().expect("it is defined").as_ref().map_err(Clone::clone)?;
        let empty = || Assertion::empty(function.place.clone());
        let plain = Contract {
            require: empty(),
            ensure: empty(),
            place: function.place.clone(),
            texts: [None, None],
        };
        let contract = function.contract.as_ref().unwrap_or(&plain);
        Term::forget_names();
        let (constants, _) = self
            .with_statics(Effects::of(&body.statements).with_callees(self.program), |is_const| {
                is_const
            })?;
        let arguments = Vec::from_iter(body.parameters.iter().map(|&it| {
            let (name, ty) =
                (self.program[it].name.as_deref().unwrap_or_default(), self.program[it].ty.clone());
            Argument { cells: self.unknown(&format!("{name}__pre"), &ty), ty }
        }));
        let (frame, mut ends) =
            (Frame::new(id, &arguments), EntriesAndExits { starts: Vec::new(), exits: Vec::new() });
        for (start, bindings) in
            self.assume_assertion(&constants, (&contract.require, &nothing), &frame)
        {
            let frame = frame.given(contract, &bindings);
            ends.starts.push(start.clone());
            for (mut state, result, place) in self.enter(body, frame.clone(), start, &arguments)? {
                let is_set = Term::all(result.iter().map(|it| it.is_set));
                self.check(&mut state, Kind::Uninitialized, &site(&place, "__return"), is_set);
                ends.exits.push(state.facts);
                let frame =
                    Frame { result: result.iter().map(|it| it.value).collect(), ..frame.clone() };
                let at = site(&place, "the postcondition holds");
                self.establish(
                    state,
                    (&contract.ensure, &nothing),
                    &frame,
                    Some(&|_, lock| lock == CONSTANT),
                    &at,
                );
            }
        }
        Ok(ends)
    }

    /// Adds its conditions so far to a report, with what they trust.
    pub fn report(&mut self, group: &str, list_only: bool, report: &mut Report) {
        let conditions = std::mem::take(&mut self.conditions).all;
        report
            .findings
            .extend(conditions.iter().map(|it| self.reasoner.finding(group, it, list_only)));
        self.report_trust(group, list_only, report);
    }

    pub fn report_trust(&mut self, group: &str, list_only: bool, report: &mut Report) {
        report.gaps.append(&mut self.gaps);
        for function in
            self.relied_on.iter().map(|&it| &self.program[it]).filter(|it| it.body.is_none())
        {
            report.gaps.insert(Gap::Assumed(format!(
                "`{}` ({}) is assumed to meet its contract: it has no body here",
                function.name, function.place
            )));
        }
        self.dead_ends.dedup();
        for at in self.dead_ends.drain(..).filter(|_| !list_only) {
            let title = format!("the trusted contract of `{}` can hold", at.text);
            report.findings.push(satisfiability_finding(group, &at.place, &title, Answer::Unsat));
        }
    }

    /// Proves a function, and that the proof is about some run.
    pub fn prove(&mut self, id: FunctionId, list_only: bool, report: &mut Report) -> Result<()> {
        let (function, first) = (&self.program[id], report.findings.len());
        let ends = self.verify(id)?;
        self.report(&function.name, list_only, report);
        if callees(self.program, id).contains(&id) {
            report.gaps.insert(Gap::Undecided(format!(
                "the recursion of `{}` ({}) is not proved to end",
                function.name, function.place
            )));
        }
        if list_only {
            return Ok(());
        }
        let is_clean = report.findings[first..].iter().all(|it| it.outcome == Outcome::Proved);
        let place = function.contract.as_ref().map_or(&function.place, |it| &it.require.place);
        let ensure = function.contract.as_ref().map(|it| &it.ensure);
        let is_endless = ensure.is_some_and(|it| it.is_pure() && it.fact().is_false());
        let finding = match self.reasoner.is_inhabited(&ends.starts) {
            Answer::Sat(_)
                if is_clean
                    && !is_endless
                    && self.reasoner.oracle.refutes(Term::any(ends.exits)) =>
            {
                satisfiability_finding(
                    &function.name,
                    &function.place,
                    "it can return, unless it ensures `fact(false)`",
                    Answer::Unsat,
                )
            }
            answer => {
                satisfiability_finding(&function.name, place, "the precondition can hold", answer)
            }
        };
        report.findings.extend(
            (finding.outcome != Outcome::Proved || report.findings.len() == first)
                .then_some(finding),
        );
        Ok(())
    }
}

/// All that a function calls, however indirectly.
pub fn callees(program: &Program, id: FunctionId) -> BTreeSet<FunctionId> {
    match &program[id].body {
        Some(Ok(body)) => Effects::of(&body.statements).with_callees(program).calls,
        _ => BTreeSet::new(),
    }
}

/// A finding on whether something can be satisfied.
pub fn satisfiability_finding(group: &str, place: &Place, title: &str, answer: Answer) -> Finding {
    let (outcome, lines) = match answer {
        Answer::Sat(_) => (Outcome::Proved, Vec::new()),
        Answer::Unsat => {
            (Outcome::Vacuous, vec!["it cannot, and so anything would be proved".to_owned()])
        }
        Answer::Unknown(why) => (Outcome::Unknown, vec![format!("the solver cannot tell: {why}")]),
    };
    Finding {
        group: group.to_owned(),
        place: place.clone(),
        title: title.to_owned(),
        outcome,
        lines,
        trace: None,
    }
}
