//! Proves the functions of one file.

use std::collections::BTreeSet;

use crate::exec::Executor;
use crate::function::callees;
use crate::heap::Reasoner;
use crate::lemma::prove_logic;
use crate::lower::lower;
use crate::oracle::Oracle;
use crate::program::{FunctionId, Program};
use crate::report::{Error, Finding, Options, Report};
use crate::source::{Cause, Place, Source};

/// How many states are shown for one line.
const SHOWN: usize = 8;

/// The functions that are proved on their own: those with a contract that the file defines or
/// calls, and those without one that nothing calls. Any other is run where it is called.
fn roots(program: &Program) -> BTreeSet<FunctionId> {
    let defined =
        (0..program.functions.len()).map(FunctionId).filter(|&it| program[it].body.is_some());
    let mut own = Vec::from_iter(
        defined.filter(|&it| program[it].is_own).map(|it| (it, callees(program, it))),
    );
    // Callers come before their callees, since they reach more.
    own.sort_by_key(|(id, calls)| {
        (program[*id].contract.is_some(), calls.len() + usize::from(!calls.contains(id)))
    });
    let (mut roots, mut called) = (BTreeSet::new(), BTreeSet::new());
    for (id, calls) in own.into_iter().rev() {
        if program[id].contract.is_some() || !called.contains(&id) {
            roots.insert(id);
            called.extend(calls);
        }
    }
    roots.extend(
        called
            .into_iter()
            .filter(|&it| program[it].contract.is_some() && program[it].body.is_some()),
    );
    roots
}

fn read(source: Source, options: Options<'_>) -> Result<Program, Error> {
    let _task = options.limits.begin(source.file());
    Ok(lower(&[source])?)
}

/// Proves each function of a file, and its lemmas.
pub fn prove_file(source: Source, options: Options<'_>) -> Result<Report, Error> {
    let (program, mut report) = (read(source, options)?, Report::default());
    if let Some(invariant) = program.static_invariants.first() {
        invariant.place.misannotated("a `static_invariant` is for a thread: prove its project")?;
    }
    let oracle = Oracle::new(&program.logic, options.solver, options.limits);
    let reasoner = Reasoner { logic: &program.logic, oracle: &oracle };
    for id in roots(&program) {
        let _task = options.limits.begin(format_args!("`{}`", program[id].name));
        let refusal =
            Executor::new(&program, reasoner).prove(id, options.list_only, &mut report).err();
        match refusal {
            Some(wrong) if wrong.cause == Cause::Wrong && !options.list_only => {
                report.findings.push(Finding::wrong(&program[id].name, wrong));
            }
            refusal => report.refusals.extend(refusal.map(|it| (program[id].name.clone(), it))),
        }
    }
    prove_logic(&program, reasoner, options.list_only, &mut report);
    oracle.finish()?;
    Ok(report)
}

/// The symbolic states at a line, or at the next one that has a statement, each with its heading.
pub fn states_at(
    source: Source,
    line: u32,
    options: Options<'_>,
) -> Result<Vec<(String, Vec<String>)>, Error> {
    let asked = Place { file: source.file(), line };
    let program = read(source, options)?;
    let functions = program.functions.iter().filter(|it| it.is_own && it.place <= asked);
    let home = functions.max_by_key(|it| &it.place).and_then(|it| it.body.as_ref());
    let home =
        home.map(|it| it.as_ref().map_err(Clone::clone)).transpose()?.filter(|it| asked <= it.end);
    let Some(place) = home.and(program.lines.range(&asked..).next()) else {
        return Ok(asked.refuse("this line is in no function")?);
    };
    let oracle = Oracle::new(&program.logic, options.solver, options.limits);
    let (reasoner, mut states) = (Reasoner { logic: &program.logic, oracle: &oracle }, Vec::new());
    for id in roots(&program) {
        let _task = options.limits.begin(format_args!("`{}`", program[id].name));
        let mut executor = Executor::new(&program, reasoner);
        executor.watch = Some((place.clone(), Vec::new()));
        let result = executor.verify(id);
        let seen = executor.watch.map(|it| it.1).unwrap_or_default();
        if seen.is_empty()
            && (program[id].place <= asked)
            && matches!(&program[id].body, Some(Ok(body)) if asked <= body.end)
        {
            result?;
        }
        let name = &program[id].name;
        states.extend(seen.iter().take(SHOWN).map(|(when, state)| {
            (format!("{name}, {when} {place}:"), reasoner.shown(state).lines())
        }));
        states.extend(
            (seen.len() > SHOWN).then(|| {
                (format!("{name} has {} more states there", seen.len() - SHOWN), Vec::new())
            }),
        );
    }
    oracle.finish()?;
    Ok(states)
}
