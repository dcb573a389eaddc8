//! Proves a C thread against its GUMBO contract.
//!
//! Initialization is run once. A dispatch is then run from any state that earlier ones could leave,
//! so what holds there holds for ever. What fails there may never be reached, and so counts as
//! refuted only when a run from the start is found.

#[cfg(test)]
mod agreement;
mod api;
mod clause;
mod entry;
mod induction;
mod loops;
mod ports;
mod search;
mod waiting;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub use clause::MEETS_INVARIANTS;
use entry::Runner;
use hyperstep_glue::Value;
use hyperstep_model::{Location, PortId, StateId, System, ThreadId};

use crate::exec::Executor;
use crate::heap::Reasoner;
use crate::lemma::prove_logic;
use crate::lower::lower;
use crate::oracle::Oracle;
use crate::report::{Error, Options, Report};
use crate::source::{Cause, Place, Refusal, Source};

/// A thread of a system, and what its code calls it.
#[derive(Clone, Copy)]
pub struct Thread<'a> {
    /// The system.
    pub system: &'a System,
    /// The thread.
    pub id: ThreadId,
    /// The prefix of its entry points.
    pub name: &'a str,
    /// The folder that the model's files are shown relative to.
    pub root: &'a Path,
}

/// What waits at an input when a dispatch begins.
#[derive(Clone, Debug)]
pub struct Arrival {
    /// The events, oldest first, or a data port's value. `None` is an invalid one, which a get drops.
    pub values: Vec<Option<Value>>,
    /// Whether a data port's value was put since it was last read, or an event in a queue of one
    /// since the last dispatch.
    pub is_fresh: bool,
    /// How many events were overwritten before these.
    pub dropped: usize,
}

/// A run of one thread from the start.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// The inputs of each dispatch. With none, initialization fails.
    pub dispatches: Vec<BTreeMap<PortId, Arrival>>,
    /// The outputs at the point of failure, with `None` for no event. Bytes that are no value are left out.
    pub outputs: BTreeMap<PortId, Option<Value>>,
    /// The state variables there.
    pub state: BTreeMap<StateId, Value>,
}

impl Thread<'_> {
    fn place(&self, location: &Location) -> Place {
        let file = location.file.strip_prefix(self.root).unwrap_or(&location.file);
        Place { file: file.to_string_lossy().into(), line: location.line }
    }
}

/// An error whose cause is [`Cause::Unsupported`] means that the thread can only be assumed to
/// conform. Such code gives a report instead if a fault was found in the rest.
pub fn prove_thread(
    thread: Thread<'_>,
    sources: &[Source],
    options: Options<'_>,
) -> Result<Report, Error> {
    let task = options.limits.begin(format_args!("the C of {}", thread.system[thread.id].name));
    let (program, mut report) = (lower(sources)?, Report::default());
    let oracle = Oracle::new(&program.logic, options.solver, options.limits);
    let reasoner = Reasoner { logic: &program.logic, oracle: &oracle };
    let runner = Runner::new(thread, &program, reasoner)?;
    // Code that a limit of the prover keeps it from reaching counts as well.
    let mut refusals = Vec::from_iter(runner.effects.calls.iter().filter_map(|&id| {
        let refusal = program[id].body.as_ref()?.as_ref().err()?;
        (refusal.cause != Cause::Unsupported).then(|| refusal.clone())
    }));
    // With no answers from the solver, a loop seems not to end. That is no limit of the supported C.
    let blame = |refusal: Refusal| match options.limits.spent() {
        Some(why) => refusal.place.refusal(Cause::Doubtful, format_args!("{why}: raise --timeout")),
        None => refusal,
    };
    let mut pending = runner.prove(options.list_only, &mut report).unwrap_or_else(|refusal| {
        refusals.push(blame(refusal));
        if !options.list_only {
            report.findings = runner.early_faults();
        }
        runner.effects.calls.iter().copied().filter(|&id| program[id].contract.is_some()).collect()
    });
    drop(task);
    let mut done = BTreeSet::new();
    while let Some(id) = pending.pop_first() {
        if program[id].body.is_some() && done.insert(id) {
            let _task = options.limits.begin(format_args!("`{}`", program[id].name));
            let mut executor = Executor::new(&program, reasoner);
            refusals.extend(executor.prove(id, options.list_only, &mut report).err().map(blame));
            pending.append(&mut executor.relied_on);
        }
    }
    prove_logic(&program, reasoner, options.list_only, &mut report);
    oracle.finish()?;
    match refusals.into_iter().rev().max_by_key(|it| it.cause) {
        Some(refusal) if refusal.cause != Cause::Unsupported => Err(refusal.into()),
        Some(refusal) if !report.has_fault() => Err(refusal.into()),
        _ => Ok(report),
    }
}
