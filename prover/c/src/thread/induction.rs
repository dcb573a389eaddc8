//! The proof over all dispatches, with invariants that are guessed and then tested.

use std::collections::{BTreeMap, BTreeSet};

use hyperstep_prover::solver::Answer;

use super::entry::Runner;
use crate::condition::Condition;
use crate::exec::{Executor, Result};
use crate::function::possible;
use crate::heap::{Cell, State};
use crate::program::FunctionId;
use crate::report::{Finding, Outcome, Report};
use crate::term::{Sort, Term};
use crate::types::{SIZE, Scalar};

/// How many cells, and how many of the code's constants, guesses are made of.
const CELLS: usize = 24;
const CONSTANTS: usize = 24;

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
        self.invariants.iter().map(|it| it.with(&values)).collect()
    }

    fn guess(&mut self, constants: &BTreeSet<i128>) {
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
        Ok((before.clone(), self.dispatch(&mut executor, &api, before)?))
    }

    /// Finds the cells that can change: those that a dispatch changes when the others are unknown.
    fn lineage(&self, first: State) -> Result<Lineage> {
        let mut lineage = Lineage { first, changing: BTreeMap::new(), invariants: Vec::new() };
        loop {
            let ((before, after), count) = (self.trial(&lineage)?, lineage.changing.len());
            for (&address, _) in before
                .cells
                .iter()
                .filter(|(at, cell)| after.iter().any(|it| it.cells[at] != **cell))
            {
                let name = address.to_string().replace("__addr", "");
                lineage.changing.entry(address).or_insert_with(|| Term::variable(&name, Sort::Int));
            }
            if lineage.changing.len() == count {
                return Ok(lineage);
            }
        }
    }

    /// Keeps the guesses that hold at first, and that a dispatch keeps if all those hold.
    fn strengthen(&self, lineage: &mut Lineage) -> Result<()> {
        let bare = Lineage {
            first: lineage.first.clone(),
            changing: lineage.changing.clone(),
            invariants: Vec::new(),
        };
        let (before, after) = self.trial(&bare)?;
        lineage.guess(&self.effects.constants);
        let steps = [(None, lineage.first.clone())]
            .into_iter()
            .chain(after.into_iter().map(|it| (Some(&before), it)));
        let steps = Vec::from_iter(steps);
        let mut is_stable = false;
        while !std::mem::replace(&mut is_stable, true) {
            for (before, after) in &steps {
                let (given, wanted) =
                    (before.map(|it| lineage.of(it)).unwrap_or_default(), lineage.of(after));
                let truths = match self
                    .reasoner
                    .oracle
                    .satisfy(after.facts & Term::all(given) & !Term::all(wanted.clone()), &wanted)
                {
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
        Ok(())
    }

    /// Gives the functions whose contracts it relied on.
    pub fn prove(&self, only_lists: bool, report: &mut Report) -> Result<BTreeSet<FunctionId>> {
        let group = &self.ghosts.thread.system[self.ghosts.thread.id].name;
        let [boot, step] = [(); 2].map(|()| self.api(Some(SIZE.range().1)));
        // Guessing costs time, and most threads need none.
        let mut is_last = false;
        loop {
            let mut executor = self.executor(&boot);
            let firsts = self.initialize(&mut executor)?;
            let mut all =
                firsts.into_iter().map(|it| self.lineage(it)).collect::<Result<Vec<_>>>()?;
            all.iter_mut().filter(|_| is_last).try_for_each(|it| self.strengthen(it))?;
            executor.outside = Some(&step);
            let mut ends = Vec::new();
            for lineage in &all {
                let state = self.any(lineage, &executor);
                ends.extend(self.dispatch(&mut executor, &step, state)?);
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
                finding
                    .lines
                    .push(format!("no run of {depth} dispatches or fewer was found to get there"));
            }
            finding.trace = trace;
        }
    }
}
