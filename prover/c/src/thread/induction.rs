//! The proof over all dispatches, with invariants that are guessed and then tested.

use std::collections::{BTreeMap, BTreeSet};

use hyperstep_prover::solver::Answer;
use hyperstep_term::{Sort, Term};

use super::entry::Runner;
use super::loops;
use crate::condition::{Condition, Obligation};
use crate::decide::Decision;
use crate::exec::{Executor, Result};
use crate::function::possible;
use crate::heap::{Cell, State};
use crate::program::FunctionId;
use crate::report::{Finding, Outcome, Report};
use crate::types::{SIZE, Scalar};

/// How many cells, and how many of the code's constants, guesses are made of.
const CELLS: usize = 24;
const CONSTANTS: usize = 24;

const HINT: &str = "a longer run may fail. If none can, say why in a `cst::static_invariant` or a helper's contract";

/// One state after initialization, and what is known of all that follow it.
struct Lineage {
    first: State,
    /// The address of each cell that a dispatch can change, with a variable for its value.
    changing: BTreeMap<Term, Term>,
    invariants: Vec<Term>,
}

impl Lineage {
    /// Each invariant, of one state.
    fn of(&self, state: &State) -> Vec<Term> {
        let values = Vec::from_iter(
            self.changing.iter().map(|(address, &variable)| (variable, state.cells[address].value)),
        );
        self.invariants.iter().map(|it| it.substitute(&values)).collect()
    }

    /// That a state is again one of these.
    fn includes(&self, state: &State) -> Term {
        let steady = self.first.cells.iter().filter(|it| !self.changing.contains_key(it.0));
        let same = steady.map(|(address, cell)| state.cells[address].value.equals(cell.value));
        Term::all(same.chain(self.of(state)))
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
    fn any(&self, lineage: &Lineage, executor: &Executor<'_>) -> State {
        let mut state = lineage.first.clone();
        for (&address, variable) in &lineage.changing {
            let scalar = state.cells[&address].scalar;
            state.cells.insert_mut(
                address,
                Cell::holding(scalar, Term::unknown(variable.name(), scalar.range())),
            );
        }
        let stated = self.program.static_invariants.iter().map(|it| executor.fact(it, &state));
        Vec::from_iter(stated.chain(lineage.of(&state)))
            .into_iter()
            .for_each(|fact| state.assume(fact));
        state
    }

    /// One dispatch from any state, with its conditions thrown away.
    fn trial(&self, lineage: &Lineage) -> Result<(State, Vec<State>)> {
        let api = self.api(Some(SIZE.range().1));
        let mut executor = self.executor(&api);
        let before = self.any(lineage, &executor);
        Ok((before.clone(), self.dispatch(&mut executor, &api, None, before)?))
    }

    /// Adds the cells that a trial changed, and says whether any is new.
    fn widen(&self, lineage: &mut Lineage, before: &State, after: &[State]) -> bool {
        let count = lineage.changing.len();
        for (&address, cell) in &before.cells {
            if after.iter().any(|it| it.cells[&address] != *cell) {
                let own = || address.to_string().replace("__addr", "");
                let name = self.ghosts.owner(address).map_or_else(own, |it| format!("last_{it}"));
                lineage.changing.entry(address).or_insert_with(|| Term::variable(&name, Sort::Int));
            }
        }
        lineage.changing.len() > count
    }

    /// Finds the cells that can change: those that a dispatch changes when the others are unknown.
    fn lineage(&self, first: State) -> Result<Lineage> {
        let mut lineage = Lineage { first, changing: BTreeMap::new(), invariants: Vec::new() };
        let limits = loops::limits(self.program, &self.effects.calls);
        loop {
            // Such a trial would be slow to fail.
            if lineage.changing.keys().any(|it| it.root().is_some_and(|it| limits.contains(&it))) {
                return self.bounded(lineage);
            }
            let (before, after) = match self.trial(&lineage) {
                Err(_) if !lineage.changing.is_empty() => return self.bounded(lineage),
                trial => trial?,
            };
            if !self.widen(&mut lineage, &before, &after) {
                return Ok(lineage);
            }
        }
    }

    /// The same for code that cannot be run from just any state, as when a static bounds a loop.
    /// Each trial assumes the guesses that are left.
    fn bounded(&self, mut lineage: Lineage) -> Result<Lineage> {
        self.guess(&mut lineage);
        loop {
            let (before, after) = self.trial(&lineage)?;
            if self.widen(&mut lineage, &before, &after) {
                self.guess(&mut lineage);
            } else if !self.winnow(&mut lineage, None, &after) {
                return Ok(lineage);
            }
        }
    }

    /// Starts again with all the guesses that hold at first.
    fn guess(&self, lineage: &mut Lineage) {
        lineage.guess(&self.effects.constants);
        let first = [lineage.first.clone()];
        self.winnow(lineage, None, &first);
    }

    /// Keeps the guesses that hold at first, and that a dispatch keeps if all those hold.
    fn strengthen(&self, lineage: &mut Lineage) -> Result<()> {
        let (before, after) = self.trial(lineage)?;
        self.guess(lineage);
        self.winnow(lineage, Some(&before), &after);
        Ok(())
    }

    /// Drops guesses until the rest hold `after` if they held `before`. Says whether it dropped any.
    fn winnow(&self, lineage: &mut Lineage, before: Option<&State>, after: &[State]) -> bool {
        let (count, mut is_stable) = (lineage.invariants.len(), false);
        while !std::mem::replace(&mut is_stable, true) {
            for after in after {
                let given = Term::all(before.map(|it| lineage.of(it)).unwrap_or_default());
                let wanted = lineage.of(after);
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
                lineage.invariants.retain(|_| truths.next() == Some(true));
                is_stable = false;
            }
        }
        lineage.invariants.len() < count
    }

    /// Gives the functions whose contracts it relied on.
    pub fn prove(&self, only_lists: bool, report: &mut Report) -> Result<BTreeSet<FunctionId>> {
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
                firsts.into_iter().map(|it| self.lineage(it)).collect::<Result<Vec<_>>>()?;
            is_last |= all.iter().all(|it| !it.invariants.is_empty());
            let mut bare = all.iter_mut().filter(|it| is_last && it.invariants.is_empty());
            bare.try_for_each(|it| self.strengthen(it))?;
            executor.outside = Some(&step);
            let mut closures = Vec::new();
            for lineage in &all {
                let state = self.any(lineage, &executor);
                let after = self.dispatch(&mut executor, &step, None, state)?;
                let states = after.iter().chain([&lineage.first]);
                closures.extend(states.map(|it| Obligation::new(it, lineage.includes(it))));
                ends.extend(after);
            }
            let conditions = std::mem::take(&mut executor.conditions).all;
            let mut findings = Vec::from_iter(
                conditions.iter().map(|it| self.reasoner.finding(group, it, only_lists)),
            );
            let is_clean =
                findings.iter().all(|it| matches!(it.outcome, Outcome::Proved | Outcome::Listed));
            let has_memory = all.iter().any(|it| !it.changing.is_empty());
            if !is_clean && has_memory && !is_last {
                is_last = true;
                continue;
            }
            self.confirm(&conditions, &mut findings, has_memory);
            if is_clean && !only_lists {
                findings.extend(self.unclosed(group, &closures));
                let answer = self.reasoner.is_inhabited(&ends);
                let finding = possible(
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
            executor.report_trust(group, only_lists, report);
            return Ok(executor.relied_on);
        }
    }

    /// The trials knew less than the proof, and may have lost a path that it follows. So what they
    /// gave is checked again.
    fn unclosed(&self, group: &str, closures: &[Obligation]) -> Option<Finding> {
        (!matches!(self.reasoner.decide(closures), Decision::Holds)).then(|| Finding {
            group: group.to_owned(),
            place: self.place.clone(),
            title: "a dispatch keeps what was inferred of the statics".to_owned(),
            outcome: Outcome::Unproved,
            lines: vec![HINT.to_owned()],
            trace: None,
        })
    }

    /// Looks for a run for each refutation. One that has none is only unproved.
    fn confirm(&self, conditions: &[Condition], findings: &mut [Finding], has_memory: bool) {
        let refuted = conditions.iter().zip(findings).filter(|it| it.1.outcome == Outcome::Refuted);
        let (wanted, findings): (Vec<_>, Vec<_>) = refuted.unzip();
        let (traces, depth) = self.search(&wanted, has_memory);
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
