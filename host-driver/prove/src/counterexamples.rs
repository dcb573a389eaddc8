//! `--replay`: which counterexamples the real code can be asked about, and what its answer means.

use std::path::Path;

use hyperstep_hamr::{Design, Launcher, Project};
use hyperstep_image::{Checks, Target};
use hyperstep_lab::Destination;
use hyperstep_model::{Split, System, Variable};
use hyperstep_project::{Launch, ProjectDir};
use hyperstep_prover::{
    self as prover, Cell, Condition, Fact, Kind, Limits, Origin, Refutation, Scenario,
    StatedClause, Verdict,
};
use hyperstep_support::Printer;
use hyperstep_support::cache::Cache;
use miette::{IntoDiagnostic, Result};

use crate::job::Job;
use crate::replay::{self, Finding, Replay, Script, State, Watched};
use crate::threads::Conformance;

/// Tries each counterexample on the code of `design`, and prints what came of it.
pub fn replay<'a>(
    job: &Job,
    destination: &Destination,
    dir: &ProjectDir,
    design: Design,
    decided: impl Iterator<Item = (&'a Condition, &'a Verdict)>,
    threads: &[Conformance],
) -> Result<()> {
    let (cx, printer, solver) = (&job.cx, &job.cx.printer, (&*job.solver()?, &job.limits));
    let traced =
        threads.iter().flat_map(|it| it.findings().iter().map(move |found| (it.thread, found)));
    let traced =
        Vec::from_iter(traced.filter_map(|(thread, it)| Some((thread, it, it.trace.as_ref()?))));
    let refuted = Vec::from_iter(decided.filter_map(|(condition, verdict)| match verdict {
        Verdict::Refuted(refutation) => Some((condition, &**refutation)),
        _ => None,
    }));
    if refuted.is_empty() && traced.is_empty() {
        printer.result("\nThere is no counterexample to replay.");
        return Ok(());
    }
    let mut project = Project::without_tests(dir, design, printer)?;
    let plans = refuted.iter().map(|&(condition, it)| plan(&project, condition, it, solver));
    let plans = plans.collect::<Result<Vec<_>>>()?;
    let runs = Vec::from_iter(traced.iter().map(|it| Script::trace(&project.system, it.0, it.2)));
    let scripts = Vec::from_iter(plans.iter().flatten().chain(&runs));
    let (mut replays, mut place) = (Vec::new().into_iter(), String::new());
    if !scripts.is_empty() {
        let (cache, boards) = (&Cache::open()?, &destination.boards);
        let target = &Target::choose(destination.request(&dir.fleet(boards)?), cache)?;
        let checks = Checks::of(target.platform().config);
        let launcher =
            Launcher { launch: Launch { cx, dir, target, boards }, cache, shipped: None, checks };
        replays = replay::run(&launcher, &mut project, &scripts)?.into_iter();
        place = target.platform().target.to_string();
    }
    for (&(condition, refutation), plan) in refuted.iter().zip(&plans) {
        let (group, title) = (condition.group(&project.system), condition.title(&project.system));
        let text = match plan {
            Err(why) => format!("not replayed: {why}"),
            Ok(_) => {
                let replay = replays.next().expect("each has one");
                told(&replay, &place, &meaning(&replay.finding, condition, refutation))
            }
        };
        print(printer, &group, &title, &text);
    }
    for (&(_, it, _), replay) in traced.iter().zip(replays) {
        print(printer, &it.group, &it.title, &told(&replay, &place, &meaning_in_c(&replay, it)));
    }
    Ok(())
}

fn told(Replay { test, evidence, .. }: &Replay, target: &str, meaning: &str) -> String {
    let evidence = String::from_iter(evidence.iter().map(|line| format!("{line}\n")));
    format!("{test}{evidence}on {target}, {meaning}")
}

fn print(printer: &Printer, group: &str, title: &str, text: &str) {
    printer.result(format_args!("\nREPLAY {group}: {title}"));
    text.lines().for_each(|line| printer.result(format_args!("  {line}")));
}

fn meaning_in_c(replay: &Replay, refuted: &hyperstep_prover_c::Finding) -> String {
    let words = match &replay.finding {
        Finding::Undecided(why) => return format!("the replay decides nothing: {why}"),
        Finding::Faults => "the real code faults on these inputs",
        Finding::BreaksContract(places) if places.contains(&refuted.place.to_string()) => {
            "the real code breaks the same clause on these inputs"
        }
        Finding::BreaksContract(_) | Finding::BreaksProperty => {
            "the real run breaks a contract on these inputs"
        }
        Finding::Holds => {
            "the run shows nothing: undefined behaviour need not, and no test can keep a sender from putting or put an invalid value"
        }
    };
    words.to_owned()
}

fn meaning(finding: &Finding, condition: &Condition, refutation: &Refutation) -> String {
    let words = match (finding, condition.kind) {
        (Finding::Undecided(why), _) => return format!("the replay decides nothing: {why}"),
        (Finding::Faults, _) => "the real code faults from this state",
        (Finding::BreaksContract(_), Kind::InitState) => {
            "the real initialization breaks a contract"
        }
        (Finding::BreaksProperty, Kind::InitState) => "the real initialization breaks the property",
        (Finding::Holds, Kind::InitState) => {
            "the code is fine at boot: the initialize guarantees are too weak"
        }
        (Finding::BreaksContract(_), _) => "the real code breaks its own contract from this state",
        (Finding::BreaksProperty, _) if !refutation.uncarried.is_empty() => {
            "the real code breaks the property from this state, but an earlier assertion rules the \
             state out: the proof outline is too weak"
        }
        (Finding::BreaksProperty, _) => {
            "the real code breaks the property from this state: fix the code, or assert what rules \
             the state out"
        }
        (Finding::Holds, _) => {
            "the code is fine from this state: the contract or the proof outline is too weak"
        }
    };
    words.to_owned()
}

/// The script for a counterexample, or why it has none.
fn plan(
    project: &Project,
    condition: &Condition,
    refutation: &Refutation,
    (solver, limits): (&Path, &Limits),
) -> Result<Result<Script, String>> {
    let system = &project.system;
    let why = match (condition.kind, refutation.scenario) {
        _ if !refutation.unseen.is_empty() => {
            Some("it needs an event of the last frame, and the assertion would see an injected one")
        }
        (Kind::InitState | Kind::NextAssertTask, Scenario::StatedClause) => None,
        (Kind::NextAssertTask, _) => Some("the thread has no event, so no code runs"),
        (Kind::PreAssert, _) => {
            Some("the state breaks an assumption, so the dispatch would be rejected")
        }
        (Kind::Integration, _) => Some("it compares two contracts, with no code to run"),
        (Kind::NonBlocking | Kind::Preservation | Kind::Commutativity, _) => {
            Some("it is about what the schema lets run in parallel, whatever the code does")
        }
        _ => Some("it leads from one assertion to another, with no code to run"),
    };
    if let Some(why) = why {
        return Ok(Err(why.to_owned()));
    }
    let stated = condition.conclusions[refutation.conclusion].stated().expect("it is an assertion");
    let watched = watched(system, condition, stated);
    let (Some(thread), prover::Site::Transition(index)) = (condition.thread(), condition.site)
    else {
        return Ok(Script::boot(project, watched));
    };

    // The observers judge a clause whole, and a part that was false already is not the code's doing.
    let is_passive = |part: &StatedClause| {
        part.reads(system).iter().all(|(cell, _)| cell.writer(system) != Some(thread))
    };
    let parts = stated.clause.expr.conjuncts(Split::Exact).into_iter().map(|expr| {
        let mut part = stated.clone();
        part.clause.expr = expr;
        part
    });
    let conclusions = parts.filter(is_passive).map(Fact::Clause).collect();
    let passive = [Condition { conclusions, ..condition.clone() }];
    let verdicts = prover::decide(system, &passive, solver, limits).into_diagnostic()?;
    if !matches!(verdicts[..], [(Verdict::Proved, _)]) {
        return Ok(Err(format!(
            "a part of the assertion that {} cannot change is not proved, so the proof outline is \
             too weak whatever the code does",
            system[thread].name
        )));
    }

    let transitions = &condition.schema(system).transitions;
    let earlier = transitions[..index].iter().filter(|it| it.thread == Some(thread)).count();
    let state = State::from_iter(refutation.counterexample.before.iter().map(|(cell, value)| {
        let variable = match *cell {
            Cell::Port(id) => Variable::Port(id),
            Cell::State(id) => Variable::State(id),
        };
        (variable, value.clone())
    }));
    Ok(Script::dispatch(project, (thread, earlier), &state, Some(watched)))
}

fn watched(system: &System, condition: &Condition, stated: &StatedClause) -> Watched {
    let composition = condition.schema(system);
    let property = &composition.properties[condition.property.expect("a property asserts it")];
    let assertion = property.assertions.iter().find(|it| {
        Origin::Assertion(it.place) == stated.origin && it.clause.location == stated.clause.location
    });
    Watched {
        composition: composition.name.clone(),
        property: property.name.clone(),
        assertion: assertion.expect("the condition comes from it").clone(),
    }
}
