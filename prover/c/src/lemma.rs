//! Proves that recursive functions end, and that lemmas hold.

use hyperstep_prover::solver::Answer;
use hyperstep_term::{Op, Role, Sort, Term};

use crate::condition::{Condition, Kind, Obligation};
use crate::decide::Decision;
use crate::exec::{Executor, site};
use crate::heap::{Match, Reasoner, State};
use crate::program::Program;
use crate::report::{Finding, Gap, Outcome, Report};
use crate::source::Place;
use crate::spec::{Case, Claim, Function, Lemma, Resource, bind};

/// Adds a finding for each definition of the user's that needs one, and for any of the prelude's that fails.
pub fn prove_logic(
    program: &Program,
    reasoner: Reasoner<'_>,
    list_only: bool,
    report: &mut Report,
) {
    let (logic, built_in) = (reasoner.logic, Place { file: "(built in)".into(), line: 0 });
    let is_used =
        reasoner.oracle.has_recursed.get() || logic.lemmas.iter().any(|it| it.place.is_some());
    let mut add = |place: &Option<Place>, prove: &mut dyn FnMut(&Place) -> Finding| {
        let finding = (place.is_some() || is_used && !list_only)
            .then(|| prove(place.as_ref().unwrap_or(&built_in)));
        report
            .findings
            .extend(finding.filter(|it| place.is_some() || it.outcome != Outcome::Proved));
    };
    for function in logic.functions.iter().filter(|it| it.is_recursive) {
        let _task = reasoner.oracle.limits.begin(format_args!("the function `{}`", function.name));
        add(&function.place, &mut |place| reasoner.prove_termination(function, place, list_only));
    }
    for (index, lemma) in logic.lemmas.iter().enumerate() {
        let _task = reasoner.oracle.limits.begin(format_args!("the lemma `{}`", lemma.name));
        reasoner.oracle.lemmas.set(index);
        Term::forget_names();
        let mut finding = None;
        let trusted = |place: &Place| {
            Gap::Assumed(format!("the axiom `{}` ({place}) is assumed", lemma.name))
        };
        if let (true, Claim::Spatial { .. }, Some(place)) =
            (lemma.is_axiom, &lemma.claim, &lemma.place)
        {
            // A match that fails is no counterexample, so there is nothing to try.
            report.gaps.insert(trusted(place));
            continue;
        }
        add(&lemma.place, &mut |place| {
            let mut it = match &lemma.claim {
                Claim::Pure(claim) => reasoner.pure(lemma, *claim, place, list_only),
                Claim::Spatial { from, to } => {
                    reasoner.prove_entailment(program, lemma, (from, to), place, list_only)
                }
            };
            // An axiom is only tried for a counterexample.
            if lemma.is_axiom && it.outcome != Outcome::Refuted && !list_only {
                finding = Some(trusted(place));
                (it.outcome, it.title, it.lines) =
                    (Outcome::Proved, "no counterexample is found".to_owned(), Vec::new());
            }
            it
        });
        report.gaps.extend(finding);
    }
    reasoner.oracle.lemmas.set(logic.lemmas.len());
}

/// Each call of a function in a term, with the tests that lead to it.
fn guarded_calls(name: &str, term: Term, guard: Term, calls: &mut Vec<(Term, &'static [Term])>) {
    match (term.op(), term.operands()) {
        (Op::Ite, &[test, then, otherwise]) => {
            for (part, guard) in [(test, guard), (then, guard & test), (otherwise, guard & !test)] {
                guarded_calls(name, part, guard, calls);
            }
        }
        // The parts with no call decide whether the others matter.
        (Op::And, parts) => {
            let recurs = |part: &Term| {
                Term::subterms([*part])
                    .iter()
                    .any(|it| matches!(it.op(), Op::Call(own, _) if own == name))
            };
            let (inner, tests): (Vec<_>, Vec<_>) = parts.iter().copied().partition(recurs);
            inner.into_iter().for_each(|part| {
                guarded_calls(name, part, guard & Term::all(tests.clone()), calls)
            });
        }
        (op, parts) => {
            calls.extend(matches!(op, Op::Call(own, _) if own == name).then_some((guard, parts)));
            parts.iter().for_each(|&part| guarded_calls(name, part, guard, calls));
        }
    }
}

fn fresh(variables: &[Term]) -> Vec<Term> {
    variables.iter().map(|it| it.fresh(Role::Value)).collect()
}

fn single(place: &Place, title: &str, obligation: Obligation) -> Condition {
    Condition { kind: Kind::Claim, at: site(place, title), obligations: vec![obligation] }
}

impl Reasoner<'_> {
    /// Proves that a recursive function ends. One list must get shorter in every call, or one
    /// number or difference must get smaller and stay non-negative.
    fn prove_termination(&self, function: &Function, place: &Place, list_only: bool) -> Finding {
        let (values, mut calls) = (fresh(&function.parameters), Vec::new());
        guarded_calls(
            function.name,
            function.body.substitute(&bind(&function.parameters, &values)),
            Term::bool(true),
            &mut calls,
        );
        let decreases = |smaller: &dyn Fn(&[Term]) -> Term| {
            let each = calls.iter().map(|(guard, arguments)| guard.implies(smaller(arguments)));
            self.oracle.is_valid_for_any(Term::all(
                each.map(|it| it.for_all(Vec::from_iter(it.free_variables()))),
            ))
        };
        let of_sort =
            |sort| Vec::from_iter((0..values.len()).filter(|&it| values[it].sort() == sort));
        let by_list = of_sort(Sort::List).into_iter().any(|at| {
            let (list, has) = (values[at], |list: Term| !list.equals(Term::nil()));
            decreases(&|next| {
                has(list)
                    & (next[at].equals(list.tail())
                        | has(list.tail()) & next[at].equals(list.tail().tail()))
            })
        });
        let numbers = of_sort(Sort::Int);
        let mut pairs = numbers.iter().flat_map(|&a| numbers.iter().map(move |&b| (a, b)));
        let ends = by_list
            || pairs.any(|(a, b)| {
                let measure = |all: &[Term]| if a == b { all[a] } else { all[a] - all[b] };
                decreases(&|next| {
                    Term::int(0).le(measure(&values)) & measure(next).lt(measure(&values))
                })
            });
        let why = "it is ill-founded: no list gets shorter in every call, and no number, or difference of two, falls toward 0";
        let (outcome, lines) = match (list_only, ends) {
            (true, _) => (Outcome::Listed, Vec::new()),
            (_, true) => (Outcome::Proved, Vec::new()),
            _ => (Outcome::Refuted, vec![why.to_owned()]),
        };
        let (group, title) =
            (format!("function {}", function.name), "its recursion ends".to_owned());
        Finding { group, place: place.clone(), title, outcome, lines, trace: None }
    }

    fn pure(&self, lemma: &Lemma, claim: Term, place: &Place, list_only: bool) -> Finding {
        let (values, group) =
            (bind(&lemma.variables, &fresh(&lemma.variables)), format!("lemma {}", lemma.name));
        let goal = claim.substitute(&values);
        // For each variable, the claim about its predecessor, whatever the others are.
        let mut hypotheses = values.iter().filter_map(|&(variable, value)| {
            let (has, before) = match value.sort() {
                Sort::List => (!value.equals(Term::nil()), value.tail()),
                Sort::Int => (Term::int(0).lt(value), value - Term::int(1)),
                _ => return None,
            };
            let smaller = claim.substitute(&[(variable, before)]);
            let general = smaller.for_all(Vec::from_iter(smaller.free_variables()));
            Some(
                [smaller.substitute(&values), smaller.substitute(&values) & general]
                    .map(|it| has.implies(it)),
            )
        });
        let is_proved = !list_only
            && hypotheses.any(|both| both.iter().any(|&it| self.oracle.refutes(it & !goal)));
        let shown = if is_proved { Term::bool(true) } else { goal };
        let condition = single(place, "it holds", Obligation::new(&State::default(), shown));
        if lemma.is_axiom && !list_only && !matches!(self.oracle.quickly(!shown), Answer::Sat(_)) {
            return self.finding(
                &group,
                &Condition { obligations: Vec::new(), ..condition },
                false,
            );
        }
        self.finding(&group, &condition, list_only)
    }

    /// Proves a lemma about memory: by matching, or else by induction on one of the predicates on
    /// its left.
    fn prove_entailment(
        &self,
        program: &Program,
        lemma: &Lemma,
        (from, to): (&Case, &[Case]),
        place: &Place,
        list_only: bool,
    ) -> Finding {
        let values = bind(&lemma.variables, &fresh(&lemma.variables));
        let (start, wanted) = (
            self.produce(State::default(), &from.substitute(&values)).0,
            Vec::from_iter(to.iter().map(|it| it.substitute(&values))),
        );
        let attempt = |states: Vec<State>| {
            let (mut executor, at) = (Executor::new(program, *self), site(place, "it holds"));
            states.into_iter().for_each(|state| {
                _ = executor.prove_cases(state, &wanted, Some(&|_, _| false), &at)
            });
            let obligations =
                executor.conditions.all.pop().map(|it| it.obligations).unwrap_or_default();
            Condition { kind: Kind::Claim, at, obligations }
        };
        let holds =
            |condition: &Condition| matches!(self.decide(&condition.obligations), Decision::Holds);
        let mut condition = attempt(vec![start.clone()]);
        for position in (0..start.instances.len()).filter(|_| !list_only) {
            if holds(&condition) {
                break;
            }
            let cases = self.unfold(&start, position).into_iter();
            let inner = start.instances.len() - 1;
            condition = attempt(
                cases
                    .flat_map(|case| self.with_hypothesis(case, lemma, (from, to), position, inner))
                    .collect(),
            );
        }
        self.finding(&format!("lemma {}", lemma.name), &condition, list_only)
    }

    /// Applies a lemma to the first instance from `inner` on, which came of unfolding its predicate at
    /// `position` and so is smaller. The state stays as it is if that is not seen to be possible.
    fn with_hypothesis(
        &self,
        state: State,
        lemma: &Lemma,
        (from, to): (&Case, &[Case]),
        position: usize,
        inner: usize,
    ) -> Vec<State> {
        let mut rest = Case { exists: lemma.variables.clone(), ..from.clone() };
        let predicates =
            rest.resources.iter().enumerate().filter(|it| matches!(it.1, Resource::Predicate(..)));
        let index = predicates.map(|it| it.0).nth(position).expect("each instance has one");
        let Resource::Predicate(name, patterns) = rest.resources.remove(index) else {
            unreachable!()
        };
        let Some(smaller) =
            (inner..state.instances.len()).find(|&it| state.instances[it].0 == name)
        else {
            return vec![state];
        };
        let mut start = Match::new(state.clone(), Vec::new());
        for (pattern, value) in patterns.into_iter().zip(start.state.instances.remove(smaller).1) {
            start.equate(pattern, value);
        }
        let mut states = Vec::new();
        for it in self.consume(start, &[rest]) {
            let goal = if it.flaw.is_some() { Term::bool(false) } else { Term::all(it.goals) };
            if !self.oracle.refutes(it.state.facts & !goal) {
                return vec![state];
            }
            states.extend(
                to.iter()
                    .map(|case| self.produce(it.state.clone(), &case.substitute(&it.bindings)).0),
            );
        }
        states
    }
}
