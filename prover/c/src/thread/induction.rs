//! The proof over all dispatches, with invariants that are guessed and then tested.

use std::collections::{BTreeMap, BTreeSet};

use hyperstep_prover::solver::Answer;
use hyperstep_term::{Sort, Term};

use super::entry::Runner;
use super::loops;
use crate::condition::{Condition, Obligation};
use crate::decide::Decision;
use crate::exec::{Executor, Result};
use crate::function::satisfiability_finding;
use crate::heap::{Cell, State};
use crate::program::FunctionId;
use crate::report::{Finding, Outcome, Report};
use crate::types::{SIZE, Scalar};

/// How many cells, and how many of the code's constants, guesses are made of.
const CELLS: usize = 24;
const CONSTANTS: usize = 24;

const HINT: &str = "a longer run may fail. If none can, say why in a `cst::static_invariant` or a helper's contract";

/// An induction hypothesis: one state after initialization, and what holds in every state that
/// dispatches lead to from it.
struct Hypothesis {
    first: State,
    /// The address of each cell that a dispatch can change, with a variable for its value.
    changing: BTreeMap<Term, Term>,
    invariants: Vec<Term>,
}

impl Hypothesis {
    /// Each invariant, with one state's values for its variables.
    fn invariants_in(&self, state: &State) -> Vec<Term> {
        let values = Vec::from_iter(
            self.changing.iter().map(|(address, &variable)| (variable, state.cells[address].value)),
        );
        self.invariants.iter().map(|it| it.substitute(&values)).collect()
    }

    /// That a state meets the hypothesis.
    fn includes(&self, state: &State) -> Term {
        let steady = self.first.cells.iter().filter(|it| !self.changing.contains_key(it.0));
        let same = steady.map(|(address, cell)| state.cells[address].value.equals(cell.value));
        Term::all(same.chain(self.invariants_in(state)))
    }

    fn guess(&mut self, constants: &BTreeSet<i128>) {
        self.invariants.clear();
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (address, &variable) in &self.changing {
            groups.entry(address.root()).or_default().push((variable, self.first.cells[address]));
        }
        let mut groups = Vec::from_iter(groups.into_values());
        groups.sort_by_key(Vec::len);
        let mut constants = Vec::from_iter(constants.iter().copied());
        constants.sort_by_key(|it| it.abs());
        constants.truncate(CONSTANTS);
        let cells = Vec::from_iter(
            groups.iter().flatten().filter(|it| it.1.scalar != Scalar::Pointer).take(CELLS),
        );
        for (index, &&(variable, first)) in cells.iter().enumerate() {
            let limits = constants
                .iter()
                .flat_map(|&it| [it - 1, it, it + 1, -it])
                .chain(first.value.as_int());
            let limits = BTreeSet::from_iter(limits).into_iter().map(Term::int);
            self.invariants.extend(limits.flat_map(|it| [variable.le(it), it.le(variable)]));
            self.invariants.extend(
                cells[..index].iter().flat_map(|it| [variable.le(it.0), it.0.le(variable)]),
            );
        }
        // A static that is published or put whole.
        for (index, group) in groups.iter().enumerate() {
            let twins = groups[..index].iter().filter(|it| it.len() == group.len());
            let equal = |twin: &Vec<(Term, Cell)>| {
                Term::all(twin.iter().zip(group).map(|(a, b)| a.0.equals(b.0)))
            };
            self.invariants.extend(twins.map(equal));
        }
    }
}

impl Runner<'_> {
    /// Any state in which a dispatch can begin.
    fn any_state(&self, hypothesis: &Hypothesis, executor: &Executor<'_>) -> State {
        let mut state = hypothesis.first.clone();
        for (&address, variable) in &hypothesis.changing {
            let scalar = state.cells[&address].scalar;
            state.cells.insert_mut(
                address,
                Cell::holding(scalar, Term::unknown(variable.name(), scalar.range())),
            );
        }
        let stated = self.program.static_invariants.iter().map(|it| executor.fact(it, &state));
        Vec::from_iter(stated.chain(hypothesis.invariants_in(&state)))
            .into_iter()
            .for_each(|fact| state.assume(fact));
        state
    }

    /// One dispatch from any state, with its conditions thrown away.
    fn trial(&self, hypothesis: &Hypothesis) -> Result<(State, Vec<State>)> {
        let api = self.api(Some(SIZE.range().1));
        let mut executor = self.executor(&api);
        let before = self.any_state(hypothesis, &executor);
        Ok((before.clone(), self.dispatch(&mut executor, &api, None, before)?))
    }

    /// Adds the cells that a trial changed, and says whether any is new.
    fn widen(&self, hypothesis: &mut Hypothesis, before: &State, after: &[State]) -> bool {
        let count = hypothesis.changing.len();
        for (&address, cell) in &before.cells {
            if after.iter().any(|it| it.cells[&address] != *cell) {
                let own = || address.to_string().replace("__addr", "");
                let name = self.ghosts.owner(address).map_or_else(own, |it| format!("last_{it}"));
                hypothesis
                    .changing
                    .entry(address)
                    .or_insert_with(|| Term::variable(&name, Sort::Int));
            }
        }
        hypothesis.changing.len() > count
    }

    /// Finds the cells that can change: those that a dispatch changes when the others are unknown.
    fn hypothesis(&self, first: State) -> Result<Hypothesis> {
        let mut hypothesis =
            Hypothesis { first, changing: BTreeMap::new(), invariants: Vec::new() };
        let limits = loops::limits(self.program, &self.effects.calls);
        loop {
            // Such a trial would be slow to fail.
            if hypothesis.changing.keys().any(|it| it.root().is_some_and(|it| limits.contains(&it)))
            {
                return self.hypothesis_with_guesses(hypothesis);
            }
            let (before, after) = match self.trial(&hypothesis) {
                Err(_) if !hypothesis.changing.is_empty() => {
                    return self.hypothesis_with_guesses(hypothesis);
                }
                trial => trial?,
            };
            if !self.widen(&mut hypothesis, &before, &after) {
                return Ok(hypothesis);
            }
        }
    }

    /// Like [`Self::hypothesis`], for code that cannot be run from just any state, as when a static
    /// bounds a loop. Each trial assumes the guesses that are left.
    fn hypothesis_with_guesses(&self, mut hypothesis: Hypothesis) -> Result<Hypothesis> {
        self.guess(&mut hypothesis);
        loop {
            let (before, after) = self.trial(&hypothesis)?;
            if self.widen(&mut hypothesis, &before, &after) {
                self.guess(&mut hypothesis);
            } else if !self.drop_failing_guesses(&mut hypothesis, None, &after) {
                return Ok(hypothesis);
            }
        }
    }

    /// Starts again with all the guesses that hold at first.
    fn guess(&self, hypothesis: &mut Hypothesis) {
        hypothesis.guess(&self.effects.constants);
        let first = [hypothesis.first.clone()];
        self.drop_failing_guesses(hypothesis, None, &first);
    }

    /// Keeps the guesses that hold at first, and that a dispatch keeps if all those hold.
    fn strengthen(&self, hypothesis: &mut Hypothesis) -> Result<()> {
        let (before, after) = self.trial(hypothesis)?;
        self.guess(hypothesis);
        self.drop_failing_guesses(hypothesis, Some(&before), &after);
        Ok(())
    }

    /// Drops guesses until the rest hold `after` if they held `before`. Says whether it dropped any.
    fn drop_failing_guesses(
        &self,
        hypothesis: &mut Hypothesis,
        before: Option<&State>,
        after: &[State],
    ) -> bool {
        let (count, mut is_stable) = (hypothesis.invariants.len(), false);
        while !std::mem::replace(&mut is_stable, true) {
            for after in after {
                let given =
                    Term::all(before.map(|it| hypothesis.invariants_in(it)).unwrap_or_default());
                let wanted = hypothesis.invariants_in(after);
                let failure = after.facts & given & !Term::all(wanted.clone());
                let truths = match self.reasoner.oracle.satisfy(failure, &wanted) {
                    _ if wanted.is_empty() => continue,
                    Answer::Unsat => continue,
                    Answer::Sat(truths) => {
                        Vec::from_iter(truths.iter().map(|it| it.boolean() == Some(true)))
                    }
                    Answer::Unknown(_) => Vec::new(),
                };
                let mut truths =
                    if truths.contains(&false) { truths } else { Vec::new() }.into_iter();
                hypothesis.invariants.retain(|_| truths.next() == Some(true));
                is_stable = false;
            }
        }
        hypothesis.invariants.len() < count
    }

    /// Proves the thread, and returns the functions whose contracts the proof relied on.
    pub fn prove(&self, list_only: bool, report: &mut Report) -> Result<BTreeSet<FunctionId>> {
        let group = &self.ghosts.thread.system[self.ghosts.thread.id].name;
        let (boot, step) = (self.boot_api(Some(SIZE.range().1)), self.api(Some(SIZE.range().1)));
        // Guessing costs time, and most threads need none.
        let mut is_last = false;
        loop {
            let mut executor = self.executor(&boot);
            let firsts = self.initialize(&mut executor)?;
            let (firsts, mut ends) =
                if self.is_dispatched() { (firsts, Vec::new()) } else { (Vec::new(), firsts) };
            let mut all =
                firsts.into_iter().map(|it| self.hypothesis(it)).collect::<Result<Vec<_>>>()?;
            is_last |= all.iter().all(|it| !it.invariants.is_empty());
            let mut bare = all.iter_mut().filter(|it| is_last && it.invariants.is_empty());
            bare.try_for_each(|it| self.strengthen(it))?;
            executor.external = Some(&step);
            let mut inductive_steps = Vec::new();
            for hypothesis in &all {
                let state = self.any_state(hypothesis, &executor);
                let after = self.dispatch(&mut executor, &step, None, state)?;
                let states = after.iter().chain([&hypothesis.first]);
                inductive_steps
                    .extend(states.map(|it| Obligation::new(it, hypothesis.includes(it))));
                ends.extend(after);
            }
            let conditions = std::mem::take(&mut executor.conditions).all;
            let mut findings = Vec::from_iter(
                conditions.iter().map(|it| self.reasoner.finding(group, it, list_only)),
            );
            let is_clean =
                findings.iter().all(|it| matches!(it.outcome, Outcome::Proved | Outcome::Listed));
            let has_changing_state = all.iter().any(|it| !it.changing.is_empty());
            if !is_clean && has_changing_state && !is_last {
                is_last = true;
                continue;
            }
            self.confirm(&conditions, &mut findings, has_changing_state);
            if is_clean && !list_only {
                findings.extend(self.check_inductive(group, &inductive_steps));
                let answer = self.reasoner.is_inhabited(&ends);
                let finding = satisfiability_finding(
                    group,
                    &self.place,
                    "its assumptions can hold, and a dispatch can end",
                    answer,
                );
                findings.extend(
                    (finding.outcome != Outcome::Proved || findings.is_empty()).then_some(finding),
                );
            }
            report.findings.extend(findings);
            executor.report_trust(group, list_only, report);
            return Ok(executor.relied_on);
        }
    }

    /// Checks that each hypothesis is inductive, and returns a finding if not. The trials that
    /// produced it knew less than the proof, and may have lost a path that the proof follows.
    fn check_inductive(&self, group: &str, inductive_steps: &[Obligation]) -> Option<Finding> {
        (!matches!(self.reasoner.decide(inductive_steps), Decision::Holds)).then(|| Finding {
            group: group.to_owned(),
            place: self.place.clone(),
            title: "a dispatch keeps what was inferred of the statics".to_owned(),
            outcome: Outcome::Unproved,
            lines: vec![HINT.to_owned()],
            trace: None,
        })
    }

    /// Looks for a run from the start for each refuted condition. A condition that has none is
    /// reported as unproved.
    fn confirm(
        &self,
        conditions: &[Condition],
        findings: &mut [Finding],
        has_changing_state: bool,
    ) {
        let refuted = conditions.iter().zip(findings).filter(|it| it.1.outcome == Outcome::Refuted);
        let (wanted, findings): (Vec<_>, Vec<_>) = refuted.unzip();
        let (traces, depth) = self.search(&wanted, has_changing_state);
        for (finding, trace) in findings.into_iter().zip(traces) {
            if trace.is_some() {
                finding.lines.clear();
            } else {
                finding.outcome = Outcome::Unproved;
                // The entailment is indented, and is mostly guesses.
                finding.lines.retain(|it| !it.starts_with([' ', '|']));
                finding.lines.extend([
                    format!("no run of {depth} dispatches or fewer was found to get there"),
                    HINT.to_owned(),
                ]);
            }
            finding.trace = trace;
        }
    }
}
