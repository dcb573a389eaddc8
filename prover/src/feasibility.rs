//! Whether any code could meet the contracts that a proof takes as given.
//!
//! A guarantee is a premise. If no output meets it for some input, a proof would conclude that this
//! input never comes.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fmt, thread};

use hyperstep_glue::clauses;
use hyperstep_model::{Direction, Dispatch, System, ThreadId};
use hyperstep_term::Term;

use crate::generate::{facts, on_ports};
use crate::query::Query;
use crate::solver::{Answer, Error, Solver};
use crate::{
    Cell, Condition, Counterexample, Fact, Kind, Limits, Origin, StatedClause, When, decide,
};

/// A thread's entry point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Entry {
    /// Its initialization.
    Initialize,
    /// A dispatch.
    Compute,
}

/// What one entry point guarantees, with the integration guarantees and the types' invariants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Contract {
    /// Whose it is.
    pub thread: ThreadId,
    /// Which of its entry points.
    pub entry: Entry,
}

/// Whether a contract can be met.
#[derive(Clone, Debug)]
pub enum Feasibility {
    /// For each input and state that its assumptions allow, some output meets it.
    Possible,
    /// No output meets these guarantees, of which none can be left out, from these values. If there
    /// are no guarantees, no value meets the invariants of an output's type.
    Impossible(Vec<StatedClause>, Counterexample),
    /// The solver could not tell, for this reason.
    Unknown(String),
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Initialize => "initialize",
            Self::Compute => "compute",
        })
    }
}

/// The contracts on which these conditions rest.
pub fn contracts(system: &System, conditions: &[Condition]) -> BTreeSet<Contract> {
    let mut all = BTreeSet::new();
    for condition in conditions.iter().filter(|it| !it.conclusions.is_empty()) {
        let entries: &[Entry] = match condition.kind {
            Kind::InitState => &[Entry::Initialize],
            Kind::Integration => &[Entry::Initialize, Entry::Compute],
            _ => &[Entry::Compute],
        };
        for stated in condition.premises.iter().filter_map(Fact::stated) {
            let thread = match stated.origin {
                Origin::Initialize(thread) | Origin::Guarantee(thread) => thread,
                Origin::Integration(id) if system[id].direction == Direction::Out => id.thread,
                _ => continue,
            };
            all.extend(entries.iter().map(|&entry| Contract { thread, entry }));
        }
    }
    all
}

/// Decides each contract. A solver that does not work ends it all.
pub fn feasibilities(
    system: &System,
    contracts: &[Contract],
    program: &Path,
    limits: &Limits,
) -> Result<Vec<Feasibility>, Error> {
    let work = || {
        let mut solver = Solver::new(program, limits.clone());
        let each = contracts.iter().map(|contract| {
            let _task = limits.begin(contract.name(system));
            contract.feasibility(system, &mut solver)
        });
        each.collect()
    };
    thread::scope(|scope| decide::spawn(scope, work).join().expect("it does not panic"))
}

impl Contract {
    /// Its entry point and its thread, in words.
    pub fn name(&self, system: &System) -> String {
        format!("the {} contract of {}", self.entry, system[self.thread].name)
    }

    /// What the entry point may assume, and what it guarantees.
    fn clauses(&self, system: &System) -> [Vec<StatedClause>; 2] {
        let thread = self.thread;
        let (assumptions, own) = match self.entry {
            Entry::Initialize => {
                let clauses = system[thread].contract.initialize.clone();
                (Vec::new(), facts(Origin::Initialize(thread), When::After, clauses))
            }
            Entry::Compute => {
                let (assumes, guarantees) =
                    (clauses::assumes(system, thread), clauses::guarantees(system, thread));
                let mut assumptions = facts(Origin::Assume(thread), When::Before, assumes);
                assumptions.extend(on_ports(system, thread, Direction::In, When::Before));
                (assumptions, facts(Origin::Guarantee(thread), When::After, guarantees))
            }
        };
        let guarantees = [own, on_ports(system, thread, Direction::Out, When::After)].concat();
        [assumptions, guarantees].map(|all| all.iter().filter_map(Fact::stated).cloned().collect())
    }

    fn feasibility(&self, system: &System, solver: &mut Solver) -> Result<Feasibility, Error> {
        let [assumptions, guarantees] = self.clauses(system);
        let mut feasibility = Feasibility::Possible;
        for group in independent(system, self.thread, guarantees) {
            match self.group_feasibility(system, solver, &assumptions, group)? {
                Feasibility::Possible => {}
                unknown @ Feasibility::Unknown(_) => feasibility = unknown,
                impossible => return Ok(impossible),
            }
        }
        Ok(feasibility)
    }

    fn group_feasibility(
        &self,
        system: &System,
        solver: &mut Solver,
        assumptions: &[StatedClause],
        guarantees: Vec<StatedClause>,
    ) -> Result<Feasibility, Error> {
        let needs_event =
            self.entry == Entry::Compute && system[self.thread].dispatch == Dispatch::Sporadic;
        let mut query = Query::before(system, (self.thread, needs_event), assumptions, &guarantees);
        let (wanted, assumes_spec) = (query.wanted(), query.calls_spec());
        let failure = query.nothing_meets(&guarantees);
        let values = match solver.check(query.assuming([failure]), &wanted)? {
            Answer::Unsat => return Ok(Feasibility::Possible),
            Answer::Unknown(why) => return Ok(Feasibility::Unknown(why)),
            Answer::Sat(values) => values,
        };
        let unreadable = || Error::Garbage("a value that is not of its type".to_owned());
        let mut input = query.counterexample(values.clone()).ok_or_else(unreadable)?;

        // The solver also chose a meaning for each `@spec` function. Asking about this one input
        // shows whether that choice mattered, and which guarantees do.
        let fixed = wanted
            .iter()
            .zip(&values)
            .map(|(term, value)| Some(term.equals(value.constant(term.sort())?)));
        let fixed = fixed.collect::<Option<Vec<_>>>().ok_or_else(unreadable)?;
        let mut kept = Vec::from_iter(guarantees.into_iter().map(|it| (query.holds(&it), it)));
        let mut ask = |kept: &[(Term, StatedClause)]| {
            let terms = fixed.iter().chain(kept.iter().map(|it| &it.0)).copied();
            solver.check(query.assuming(terms), &[])
        };
        match ask(&kept)? {
            Answer::Unsat if !assumes_spec => {}
            Answer::Unknown(why) => return Ok(Feasibility::Unknown(why)),
            _ => return Ok(Feasibility::Unknown("it depends on a `@spec` function".to_owned())),
        }
        for index in (0..kept.len()).rev() {
            let guarantee = kept.remove(index);
            if ask(&kept)? != Answer::Unsat {
                kept.insert(index, guarantee);
            }
        }
        let guarantees = Vec::from_iter(kept.into_iter().map(|it| it.1));
        let read = BTreeSet::from_iter(guarantees.iter().flat_map(|it| it.reads(system)));
        input.before.retain(|&cell, _| read.contains(&(cell, When::Before)));
        Ok(Feasibility::Impossible(guarantees, input))
    }
}

/// Splits guarantees into groups that constrain different outputs, and so can be met one by one.
fn independent(
    system: &System,
    thread: ThreadId,
    guarantees: Vec<StatedClause>,
) -> Vec<Vec<StatedClause>> {
    let mut groups: Vec<(BTreeSet<Cell>, Vec<StatedClause>)> = Vec::new();
    for guarantee in guarantees {
        let after = guarantee.reads(system).into_iter().filter(|it| it.1 == When::After);
        let written = after.map(|it| it.0).filter(|cell| cell.writer(system) == Some(thread));
        let (own, mut clauses) = (BTreeSet::from_iter(written), Vec::new());
        let mut cells = own.clone();
        for (more, earlier) in groups.extract_if(.., |group| !group.0.is_disjoint(&own)) {
            cells.extend(more);
            clauses.extend(earlier);
        }
        clauses.push(guarantee);
        groups.push((cells, clauses));
    }
    groups.into_iter().map(|it| it.1).collect()
}
