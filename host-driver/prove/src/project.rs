//! Proves a project: its properties, its connections and its C threads.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hyperstep_glue::{Glue, Sources};
use hyperstep_hamr::{Design, build};
use hyperstep_image::Allowable;
use hyperstep_model::{Clause, System, Type};
use hyperstep_project::ProjectDir;
use hyperstep_prover::{self as prover, Condition, Limits};
use hyperstep_report::{Decision, ThreadProof};
use hyperstep_support::Printer;
use hyperstep_text::{counted, suggest};
use hyperstep_verdict::{Caveat, CaveatKind, Status, Verdict};
use miette::{IntoDiagnostic, Result, bail, ensure, miette};

use crate::evidence::Basis;
use crate::explain::Explainer;
use crate::finding::{self, Finding, Tally};
use crate::job::{Job, Results, solver_error};
use crate::{contracts, counterexamples, emit, threads};

pub fn attempt(job: &Job, results: &mut Results) -> Result<Verdict> {
    let (Job { options, limits, cx, .. }, printer) = (job, &job.cx.printer);
    let dir = ProjectDir::find(&options.choice, &cx.inputs)?;
    job.sources().root.clone_from(&dir.root);
    let shipped = Design::choose(&dir, printer)?;
    let mut design = shipped.clone();
    if dir.manifest.allow.contains(&Allowable::Invariants) {
        drop_invariants(&mut design);
    }
    let system = &design.system;
    // It refuses values too large for an image, which would be too large to encode as well.
    let sources = Sources::default();
    let glue = Glue::new(system, &sources).into_diagnostic()?;
    // Reports have every clause of the model, with any invariant that the proof leaves out.
    let whole = Glue::new(&shipped.system, &sources).into_diagnostic()?;
    results.topology = Some(build::topology(&shipped.system, &dir.root, &whole)?);
    let proof = &mut results.proof;
    (proof.of, proof.properties) = (system.name.clone(), options.properties.clone());
    let has_c = options.emit.is_none() && threads::has_c(&dir, &design);
    let conditions = select(system, &options.properties)?;
    if conditions.is_empty() && !has_c {
        return Err(no_property(system));
    }
    let total = counted(conditions.len(), "condition");
    if options.list {
        conditions.iter().for_each(|it| printer.result(it.name(system)));
        let threads = threads::prove(job, &dir, &design, &glue)?;
        let listed = Vec::from_iter(threads.iter().flat_map(|it| it.findings()));
        listed.iter().for_each(|it| {
            printer.result(format_args!("{}: {}: {}", it.group, it.place, it.title))
        });
        if has_c {
            printer.result(format_args!("C threads: {}", counted(listed.len(), "condition")));
        }
        let total =
            if conditions.is_empty() { counted(listed.len(), "C condition") } else { total };
        return Ok(Verdict::passed(&format!("listed {total}, and proved none")));
    }
    if let Some((format, folder)) = &options.emit {
        let files = match format.to_str() {
            Some("smt2") => smt2_files(system, &conditions, limits),
            Some("verus") if system.compositions.is_empty() => return Err(no_property(system)),
            Some("verus") => prover::verus::files(system, &conditions),
            _ => bail!(
                help = "the formats are `smt2` and `verus`",
                "cannot emit {}",
                format.display()
            ),
        };
        emit::replace(folder, &files)?;
        let words = format!("wrote {total} to {}, and proved none", folder.display());
        return Ok(Verdict::passed(&words));
    }

    let solver = job.solver()?;
    let what = if conditions.is_empty() { "the C threads" } else { &total };
    printer.status("Proving", format_args!("{what}, with {}", solver.display()));
    let verdicts = prover::decide(system, &conditions, &solver, limits).map_err(solver_error)?;
    let threads = threads::prove(job, &dir, &design, &glue)?;
    let explainer = Explainer { system, glue: &glue, dir: &dir };
    let findings = &mut proof.conditions;
    findings.extend(conditions.iter().zip(&verdicts).map(|(condition, (verdict, time))| {
        let (outcome, explanation) = explainer.decision(condition, verdict);
        let (group, title) = (condition.group(system), condition.title(system));
        Finding { group, title, outcome, explanation, seconds: time.as_secs_f64() }
    }));
    finding::print_groups(findings, printer);
    findings.extend(schedules(system, &conditions, printer));
    let first = findings.len();
    findings.extend(threads.iter().flat_map(|it| it.reported(system, &glue)));
    let (model, code) = (
        Tally::of(&findings[..conditions.len()], "condition"),
        Tally::of(&findings[first..], "C condition"),
    );
    if code.total > 0 {
        let word = if code.proved == code.total { "ok" } else { "FAIL" };
        printer.result(format_args!("{word:<4} C threads: {} of {}", code.proved, code.total));
    }
    let (unmeetable, undecided) =
        contracts::check(&explainer, &conditions, &threads, (&solver, limits))?;
    finding::print_faults(findings, printer);
    finding::print_faults(&unmeetable, printer);
    if let Some(destination) = &options.replay {
        let decided = conditions.iter().zip(verdicts.iter().map(|it| &it.0));
        counterexamples::replay(job, destination, &dir, shipped.clone(), decided, &threads)?;
    }
    printer.result("\nEach thread meets its contract (T1, T2):");
    for it in &threads {
        let (name, conformance) = (system[it.thread].name.clone(), it.to_string());
        printer.result(format_args!("  {name}: {conformance}"));
        proof.threads.push(ThreadProof { name, conformance });
    }
    let trust = prover::trust(system, &conditions);
    let of_code = threads.iter().flat_map(|it| it.trusted(system));
    proof.trusted = trust.foundations.into_iter().chain(of_code).collect();
    finding::print_trusted(&proof.trusted, printer);
    if model.total + code.total == 0 {
        ensure!(
            !has_c,
            help = "the list above says why each is assumed",
            "{} has no composition with a property, and its C threads are only assumed, so there is nothing to prove",
            system.name
        );
        return Err(no_property(system));
    }
    let strays = findings[conditions.len()..first].iter().filter(|it| !it.is_proved());
    let strays = strays.map(|it| format!("the schedule does not conform to {}", it.group));
    let denied = threads::denied(options, system, &threads);
    let others = strays.chain(unmeetable.iter().map(|it| it.title.clone()));
    let others = others.chain(denied.iter().map(|it| format!("{} is only assumed", it.group)));
    let assumed = |it| Caveat::new(CaveatKind::Assumed, format_args!("it is assumed that {it}"));
    // A pass counts the first of these that has conditions.
    let has_property = conditions.iter().any(|it| it.property.is_some());
    let has_code = code.total > 0;
    let tallies = if has_property { [model, code] } else { [code, model] };
    let bare = system.compositions.iter().filter(|it| it.properties.is_empty());
    let bare = bare.filter(|_| options.properties.is_empty()).map(|it| {
        let message = format!("the composition {} has no concrete property to prove", it.name);
        Caveat::new(CaveatKind::UncheckedClause, message)
    });
    let verdict = finding::conclude(&tallies, others.collect())
        .with(design.caveats.iter().cloned())
        .with(threads.iter().flat_map(|it| it.caveats(system)))
        .with(trust.unchecked.iter().map(assumed))
        .with(undecided)
        .with(bare);
    let basis = Basis {
        system,
        conditions: &conditions,
        findings: &findings[..first],
        threads: &threads,
        unmeetable: &unmeetable,
    };
    results.evidence = whole.clauses().iter().map(|it| basis.evidence(it, &dir)).collect();
    findings.extend(unmeetable.into_iter().chain(denied));
    // Whoever wrote a composition meant to prove more than its connections.
    let is_bare = !has_property && !has_code && !system.compositions.is_empty();
    if is_bare && verdict.status() == Status::Passed {
        return Err(no_property(system));
    }
    Ok(verdict)
}

/// Removes the types' invariants. Where the manifest allows them to break, they are neither assumed
/// nor proved.
fn drop_invariants(design: &mut Design) {
    for id in hyperstep_glue::carried_types(&design.system) {
        let ty = design.system.type_name(Type::Data(id));
        for Clause { name, .. } in std::mem::take(&mut design.system.types[id.0].invariants) {
            let what = format!("the invariant {name} of {ty} is neither assumed nor proved");
            design.caveats.push(Allowable::Invariants.caveat(what));
        }
    }
}

fn no_property(system: &System) -> miette::Report {
    let lack = if system.compositions.is_empty() { "composition" } else { "concrete property" };
    miette!(
        help = "state its properties in a GUMBO `composition`",
        "{} has no {lack}, so there is nothing to prove",
        system.name
    )
}

/// The conditions of the named properties, or with no names all of them.
fn select(system: &System, names: &[String]) -> Result<Vec<Condition>> {
    if !names.is_empty() && system.compositions.iter().all(|it| it.properties.is_empty()) {
        return Err(no_property(system));
    }
    let mut conditions = prover::conditions(system);
    let mut chosen = Vec::new();
    for name in names {
        let before = chosen.len();
        for (index, composition) in system.compositions.iter().enumerate() {
            let short = name.strip_prefix(&format!("{}/", composition.name)).unwrap_or(name);
            let property = composition.properties.iter().position(|it| it.name == short);
            chosen.extend(
                property.into_iter().flat_map(|it| [(Some(index), Some(it)), (Some(index), None)]),
            );
        }
        if chosen.len() == before {
            let all = system.compositions.iter().flat_map(|it| &it.properties);
            let all = Vec::from_iter(all.map(|property| property.name.as_str()));
            let list = format!("the concrete properties are {}", all.join(", "));
            bail!(help = suggest(name, all.into_iter(), &list), "there is no property {name}");
        }
    }
    conditions.retain(|it| names.is_empty() || chosen.contains(&(it.composition, it.property)));
    Ok(conditions)
}

/// Whether the schedule conforms to each composition that has conditions.
fn schedules(system: &System, conditions: &[Condition], printer: &Printer) -> Vec<Finding> {
    let check = |own: &[Condition]| {
        let composition = own[0].composition?;
        let mut properties = Vec::from_iter(own.iter().filter_map(|it| it.property));
        properties.dedup();
        let flaws = prover::schedule_flaws(system, composition, &properties);
        let group = system.compositions[composition].name.clone();
        let outcome = if flaws.is_empty() { Decision::Proved } else { Decision::Refuted };
        if flaws.is_empty() {
            printer.result(format_args!("ok   {group}: the schedule conforms to the schema"));
        }
        Some(finding::untimed(group, "Schedule conformance".to_owned(), outcome, flaws))
    };
    conditions.chunk_by(|a, b| a.composition == b.composition).filter_map(check).collect()
}

fn smt2_files(
    system: &System,
    conditions: &[Condition],
    limits: &Limits,
) -> BTreeMap<PathBuf, String> {
    let mut files = BTreeMap::new();
    for (index, condition) in conditions.iter().enumerate() {
        let name = condition.name(system);
        let _task = limits.begin(&name);
        let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
        files
            .insert(format!("{index:04}-{name:.200}.smt2").into(), prover::smt2(system, condition));
    }
    files
}
