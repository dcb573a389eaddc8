//! Asks the solver about conditions, and finds out why one fails.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use hyperstep_model::{PortId, System};
use hyperstep_term::{Script, Sort, Term};

use crate::query::{Query, Scenario};
use crate::solver::{Answer, Error, Solver};
use crate::{Cell, Condition, Counterexample, Limits, StatedClause, carry};

/// What came of one condition.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// It holds, and its premises can.
    Proved,
    /// It does not hold.
    Refuted(Box<Refutation>),
    /// These premises, by index, contradict each other, and none can be left out. If there are
    /// none, the invariants of a type do, or else [`Condition::is_start_of_empty_property`].
    Vacuous(Vec<usize>),
    /// The solver could not tell, for this reason.
    Unknown(String),
}

/// Why a condition does not hold.
#[derive(Clone, Debug)]
pub struct Refutation {
    /// How the step was taken.
    pub scenario: Scenario,
    /// The conclusion that fails, by index.
    pub conclusion: usize,
    /// The bytes of its first conjunct that can fail, if it is a clause.
    pub conjunct: Option<Range<usize>>,
    /// For commutativity, a cell that depends on the order.
    pub cell: Option<Cell>,
    /// Ports whose events are from the last frame, if the conjunct fails for not seeing them.
    pub unseen: Vec<PortId>,
    /// Whether the conjunct has no value in the counterexample, rather than being false.
    pub is_undefined: bool,
    /// The values.
    pub counterexample: Counterexample,
    /// Earlier assertions that still hold here and would prove the conjunct.
    pub uncarried: Vec<StatedClause>,
}

/// Decides each condition with a solver for each core, and says how long each took. A solver that
/// does not work ends it all.
pub fn decide(
    system: &System,
    conditions: &[Condition],
    program: &Path,
    limits: &Limits,
) -> Result<Vec<(Verdict, Duration)>, Error> {
    let next = AtomicUsize::new(0);
    let work = || {
        let solver = Solver::new(program, limits.clone());
        let (mut decider, mut done) =
            (Decider { system, solver, limits, known: HashMap::new() }, Vec::new());
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(condition) = conditions.get(index) else { return Ok(done) };
            let _task = limits.begin(condition.name(system));
            let started = Instant::now();
            let verdict = decider.verdict(condition);
            let stop = |_: &Error| next.store(conditions.len(), Ordering::Relaxed);
            done.push((index, (verdict.inspect_err(stop)?, started.elapsed())));
        }
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let shares: Result<Vec<_>, Error> = thread::scope(|scope| {
        let count = cores.min(conditions.len().div_ceil(64));
        let workers = Vec::from_iter((0..count).map(|_| spawn(scope, work)));
        workers.into_iter().map(|worker| worker.join().expect("it does not panic")).collect()
    });
    let mut all = shares?.concat();
    all.sort_by_key(|&(index, _)| index);
    Ok(all.into_iter().map(|(_, verdict)| verdict).collect())
}

/// Starts a thread for the encoder, which recurses as deeply as an expression and its calls nest.
pub(crate) fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope thread::Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> thread::ScopedJoinHandle<'scope, T> {
    let builder = thread::Builder::new().stack_size(256 << 20);
    builder.spawn_scoped(scope, work).expect("a thread can be started")
}

struct Decider<'a> {
    system: &'a System,
    solver: Solver,
    limits: &'a Limits,
    /// The answer to each script so far. Properties with a common base ask the same questions.
    known: HashMap<String, Answer>,
}

impl Decider<'_> {
    fn ask(&mut self, script: Script) -> Result<Answer, Error> {
        if let Some(answer) = self.known.get(script.text()) {
            return Ok(answer.clone());
        }
        let text = script.text().to_owned();
        let answer = self.solver.check(script, &[])?;
        if self.limits.spent().is_none() {
            self.known.insert(text, answer.clone());
        }
        Ok(answer)
    }

    fn verdict(&mut self, condition: &Condition) -> Result<Verdict, Error> {
        if condition.is_start_of_empty_property(self.system) {
            return Ok(Verdict::Vacuous(Vec::new()));
        }
        for scenario in Scenario::all(self.system, condition) {
            let mut query = Query::new(self.system, condition, scenario);
            match self.ask(query.refutation())? {
                Answer::Sat(_) => return self.explain(condition, &mut query, scenario),
                Answer::Unknown(why) => return Ok(Verdict::Unknown(why)),
                // The premises need not be satisfiable here: a thread that is never idle is fine.
                Answer::Unsat if scenario != Scenario::StatedClause => continue,
                Answer::Unsat => {}
            }
            match self.satisfy_premises(&query)? {
                Answer::Sat(_) => {}
                Answer::Unsat => return self.contradiction(&query).map(Verdict::Vacuous),
                Answer::Unknown(why) => {
                    return Ok(Verdict::Unknown(format!(
                        "{why}, on whether the premises can hold"
                    )));
                }
            }
        }
        Ok(Verdict::Proved)
    }

    /// Whether the premises can all hold.
    ///
    /// In nonlinear arithmetic Z3 can use up its limit on a hard case although an easy one exists.
    /// Any one state that meets the premises will do, so it is then asked about a state of zeros.
    fn satisfy_premises(&mut self, query: &Query) -> Result<Answer, Error> {
        let answer = self.ask(query.assuming([]))?;
        if let Answer::Unknown(_) = answer {
            let integers = query.wanted().into_iter().filter(|it| it.sort() == Sort::Int);
            let are_zero = integers.map(|it| it.equals(Term::int(0)));
            if let found @ Answer::Sat(_) = self.ask(query.assuming(are_zero))? {
                return Ok(found);
            }
        }
        Ok(answer)
    }

    /// A minimal set of premises that contradict each other, by index.
    fn contradiction(&mut self, query: &Query) -> Result<Vec<usize>, Error> {
        let mut kept = query.premises.clone();
        for index in 0..kept.len() {
            let premise = std::mem::replace(&mut kept[index], Term::bool(true));
            if self.ask(query.script(kept.clone()))? != Answer::Unsat {
                kept[index] = premise;
            }
        }
        Ok((0..kept.len()).filter(|&index| !kept[index].is_true()).collect())
    }

    fn explain(
        &mut self,
        condition: &Condition,
        query: &mut Query,
        scenario: Scenario,
    ) -> Result<Verdict, Error> {
        let wanted = query.wanted();
        for goal in &query.goals {
            let is_false = vec![goal.defined, !goal.holds];
            for (is_undefined, terms) in [(false, is_false), (true, vec![!goal.defined])] {
                let Answer::Sat(values) = self.solver.check(query.assuming(terms), &wanted)? else {
                    continue;
                };
                let unreadable = || Error::Garbage("a value that is not of its type".to_owned());
                let mut refutation = Refutation {
                    scenario,
                    conclusion: goal.conclusion,
                    conjunct: goal.conjunct.as_ref().map(|conjunct| conjunct.span.clone()),
                    cell: goal.cell,
                    unseen: goal.unseen.clone(),
                    is_undefined,
                    counterexample: query.counterexample(values).ok_or_else(unreadable)?,
                    uncarried: Vec::new(),
                };
                refutation.uncarried = self.uncarried(condition, !goal.holds, query)?;
                return Ok(Verdict::Refuted(Box::new(refutation)));
            }
        }
        Ok(Verdict::Unknown("it refuted the condition, and then none of its parts".to_owned()))
    }

    /// A minimal set of earlier assertions that rules out `failure`. The nearest are preferred.
    fn uncarried(
        &mut self,
        condition: &Condition,
        failure: Term,
        query: &mut Query,
    ) -> Result<Vec<StatedClause>, Error> {
        let earlier = carry::still_valid_assertions(self.system, condition).into_iter();
        let mut facts = Vec::from_iter(earlier.map(|stated| (query.holds(&stated), stated)));
        let mut answer = |facts: &[(Term, StatedClause)], last: Term| {
            self.ask(query.assuming(facts.iter().map(|it| it.0).chain([last])))
        };
        if answer(&facts, failure)? != Answer::Unsat {
            return Ok(Vec::new());
        }
        for index in (0..facts.len()).rev() {
            let fact = facts.remove(index);
            if answer(&facts, failure)? != Answer::Unsat {
                facts.insert(index, fact);
            }
        }
        let is_consistent = matches!(answer(&facts, Term::bool(true))?, Answer::Sat(_));
        Ok(facts.into_iter().map(|(_, stated)| stated).filter(|_| is_consistent).collect())
    }
}
