//! Decides conditions, and explains those that are not proved.

use std::collections::VecDeque;
use std::rc::Rc;
use std::time::Instant;

use hyperstep_prover::solver::{Answer, Sexp};
use hyperstep_term::{Op, Role, Sort, Term};

use crate::condition::{Condition, Obligation};
use crate::heap::{Reasoner, State};
use crate::report::{Finding, Outcome};
use crate::spec::Case;

/// How many paths one question is about.
const CHUNK: usize = 256;
/// How many values of a counterexample, and how many paths of a listed condition, are shown.
const SHOWN: usize = 24;
const PATHS: usize = 3;
/// How many predicates are unfolded in search of some memory that a state describes.
const UNFOLDINGS: usize = 2000;

pub enum Decision<'a> {
    Holds,
    Fails(&'a Obligation),
    Unknown(&'a Obligation, String),
}

fn shown_value(value: &Sexp) -> Option<String> {
    let (mut rest, mut elements) = (value, Vec::new());
    while let [_, head, tail] = rest.items() {
        elements.push(head.integer()?.to_string());
        rest = tail;
    }
    let list =
        (*rest == Sexp::Atom("none".to_owned())).then(|| format!("[{}]", elements.join("; ")));
    list.or(value.integer().map(|it| it.to_string()))
}

fn indented(lines: Vec<String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("    {line}"))
}

impl Reasoner<'_> {
    pub fn decide<'a>(
        &self,
        obligations: impl IntoIterator<Item = &'a Obligation>,
    ) -> Decision<'a> {
        let open = Vec::from_iter(obligations.into_iter().filter(|it| !it.failure().is_false()));
        let mut decision = Decision::Holds;
        for chunk in open.chunks(CHUNK) {
            match self.decide_together(chunk) {
                fails @ Decision::Fails(_) => return fails,
                unknown @ Decision::Unknown(..) => decision = unknown,
                Decision::Holds => {}
            }
        }
        decision
    }

    fn decide_together<'a>(&self, chunk: &[&'a Obligation]) -> Decision<'a> {
        let is_hard =
            |it: &&Obligation| it.failure().is_quantified() || self.oracle.has_calls(it.goal);
        // The solver is better at one hard goal than at a choice of them.
        if chunk.len() > 1 && (chunk.len() <= 8 || chunk.iter().any(is_hard)) {
            let mut decisions = chunk.iter().map(|it| self.decide_together(&[it]));
            return decisions.find(|it| !matches!(it, Decision::Holds)).unwrap_or(Decision::Holds);
        }
        match self.oracle.satisfy(Term::any(chunk.iter().map(|it| it.failure())), &[]) {
            Answer::Unsat => Decision::Holds,
            Answer::Unknown(why) => Decision::Unknown(chunk[0], why),
            Answer::Sat(_) if chunk.len() == 1 => Decision::Fails(chunk[0]),
            Answer::Sat(_) => {
                let (first, second) = chunk.split_at(chunk.len() / 2);
                match self.decide_together(first) {
                    Decision::Holds => self.decide_together(second),
                    other => other,
                }
            }
        }
    }

    pub fn finding(&self, group: &str, condition: &Condition, list_only: bool) -> Finding {
        let (outcome, lines) = match (!list_only).then(|| self.decide(&condition.obligations)) {
            None => (Outcome::Listed, self.listing(condition)),
            Some(Decision::Holds) => (Outcome::Proved, Vec::new()),
            Some(Decision::Fails(it)) => {
                (Outcome::Refuted, [self.unproved_part(it), self.counterexample(it)].concat())
            }
            Some(Decision::Unknown(it, why)) => (
                Outcome::Unknown,
                [self.unproved_part(it), vec![format!("the solver cannot tell: {why}")]].concat(),
            ),
        };
        let (group, place) = (group.to_owned(), condition.at.place.clone());
        Finding { group, place, title: condition.title(), outcome, lines, trace: None }
    }

    fn listing(&self, condition: &Condition) -> Vec<String> {
        let mut paths = Vec::from_iter(&condition.obligations);
        paths.dedup_by(|a, b| {
            a.wanted.as_ref().zip(b.wanted.as_ref()).is_some_and(|(a, b)| Rc::ptr_eq(a, b))
        });
        let mut lines = Vec::from_iter(paths.iter().take(PATHS).map(|it| self.entailment(it)))
            .join(&"and".to_owned());
        lines.extend(
            (paths.len() > PATHS).then(|| format!("and {} more like these", paths.len() - PATHS)),
        );
        lines
    }

    fn entailment(&self, it: &Obligation) -> Vec<String> {
        let goal = [Case { facts: vec![it.goal], ..Case::default() }];
        let cases = it
            .wanted
            .as_deref()
            .unwrap_or(&goal)
            .iter()
            .map(|case| Vec::from_iter(indented(case.lines())));
        let right = Vec::from_iter(cases).join(&"  ||".to_owned());
        indented(self.shown(&it.state).lines()).chain(["|--".to_owned()]).chain(right).collect()
    }

    /// Shows the entailment, and which part of it does not follow.
    fn unproved_part(&self, it: &Obligation) -> Vec<String> {
        let part = it.wanted.as_ref().map(|_| match it.goal.is_false() {
            true => "a value or a fact on the right is plainly wrong on this path".to_owned(),
            false => format!("fact({}) does not follow", it.goal),
        });
        self.entailment(it).into_iter().chain(it.flaw.clone().or(part)).collect()
    }

    fn counterexample(&self, it: &Obligation) -> Vec<String> {
        let is_shown = |term: &Term| match term.op() {
            Op::Symbol(_, Role::Value, _) => matches!(term.sort(), Sort::Int | Sort::List),
            op => op == Op::Select && term.is_closed() && term.operands()[0].role().is_some(),
        };
        let mut terms = Vec::from_iter(Term::subterms([it.goal]).into_iter().filter(is_shown));
        let facts = self.shown(&State { facts: it.facts, ..State::default() }).facts;
        let others = Vec::from_iter(
            Term::subterms(facts).into_iter().filter(|it| is_shown(it) && !terms.contains(it)),
        );
        terms.extend(others);
        terms.truncate(SHOWN);
        let Answer::Sat(values) = self.oracle.model(it.failure(), &terms) else {
            return Vec::new();
        };
        let pairs = terms
            .iter()
            .zip(&values)
            .filter_map(|(term, value)| Some(format!("{term} = {}", shown_value(value)?)));
        let pairs = Vec::from_iter(pairs).join(", ");
        Vec::from_iter((!pairs.is_empty()).then(|| format!("counterexample: {pairs}")))
    }

    /// Whether any real memory satisfies one of the states. `Unsat` means that none does.
    pub fn is_inhabited(&self, states: &[State]) -> Answer {
        let mut pending = VecDeque::from(states.to_vec());
        let (started, mut count) = (Instant::now(), 0);
        while let Some(state) = pending.pop_front() {
            if count == UNFOLDINGS || count > 0 && started.elapsed() > self.oracle.limits.time {
                return Answer::Unknown(format!("no memory was found in {count} unfoldings"));
            } else if !state.instances.is_empty() {
                if self.oracle.has_calls(state.facts) && self.oracle.refutes(state.facts) {
                    continue;
                }
                count += 1;
                // Those with fewer predicates are nearer to an answer.
                for case in self.unfold(&state, 0) {
                    if case.instances.len() < state.instances.len() {
                        pending.push_front(case)
                    } else {
                        pending.push_back(case)
                    }
                }
                continue;
            }
            let fits = state.arrays.iter().map(|array| {
                array.length.each_below(|k| array.values.select(k).within(array.scalar.range()))
            });
            match self.oracle.satisfy(state.facts & Term::all(fits), &[]) {
                Answer::Unsat => {}
                answer => return answer,
            }
        }
        Answer::Unsat
    }
}
