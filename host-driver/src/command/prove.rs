//! `hyperstep prove`.

mod emit;
mod explain;
mod file;
mod finding;
mod junit;
mod preprocess;
mod replay;
mod threads;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use hyperstep_meta::{Glue, Sources};
use hyperstep_model::{System, suggest};
use hyperstep_prover::{self as prover, Condition, solver};
use hyperstep_verdict::{Caveat, CaveatKind, Status, Verdict};
use miette::{IntoDiagnostic, Result, bail};

use crate::cache::Cache;
use crate::cli::ProjectArgs;
use crate::output::{self, counted, status};
use crate::project::{Design, Site};
use crate::strict::StrictArgs;
use crate::{files, tool};
use explain::Explainer;
use finding::{Finding, Tally};

#[derive(Args)]
pub struct ProveArgs {
    /// Prove the annotated functions of this C file, in place of the project
    #[arg(value_name = "FILE.c")]
    #[arg(conflicts_with_all = ["property", "emit", "replay", "assume", "deny_assumed", "ProjectArgs"])]
    file: Option<PathBuf>,
    /// Prove only this property, as NAME or COMPOSITION/NAME, and what all properties share
    #[arg(long, value_name = "NAME")]
    property: Vec<String>,
    /// List the conditions, and prove none
    #[arg(long, conflicts_with_all = ["junit", "emit"])]
    list: bool,
    /// Write the conditions into DIR, and prove none. FORMAT is `smt2` or `verus`
    #[arg(long, num_args = 2, value_names = ["FORMAT", "DIR"], conflicts_with = "junit")]
    #[arg(action = clap::ArgAction::Set)]
    emit: Vec<PathBuf>,
    /// Write a JUnit XML report, with a case for each condition
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// The solver's time limit for each question about a condition
    #[arg(long, value_name = "SECS", default_value_t = 30)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// The Z3 to run [default: the one that `setup` installed, or else `z3` on the PATH]
    #[arg(long, value_name = "PATH")]
    solver: Option<PathBuf>,
    #[command(flatten)]
    strict: StrictArgs,
    #[command(flatten)]
    project: ProjectArgs,
    #[command(flatten)]
    threads: threads::ThreadArgs,
    #[command(flatten)]
    c: file::FileArgs,
    #[command(flatten)]
    replay: replay::ReplayArgs,
}

impl ProveArgs {
    fn solver(&self) -> Result<(PathBuf, Duration)> {
        let program = self.solver.clone().map_or_else(|| tool::z3(&Cache::open()?), Ok)?;
        Ok((program, Duration::from_secs(self.timeout.into())))
    }
}

/// A solver that was started and did not work, so that no answer can be trusted.
#[derive(Debug, miette::Diagnostic, thiserror::Error)]
#[error(transparent)]
struct Broken(solver::Error);

fn solver_error(error: solver::Error) -> miette::Report {
    match error {
        solver::Error::Start(..) => miette::Report::from_err(error),
        _ => Broken(error).into(),
    }
}

pub fn run(args: &ProveArgs) -> Result<Status> {
    let mut findings = Vec::new();
    let ending = match &args.file {
        Some(file) => file::attempt(args, file, &mut findings),
        None => attempt(args, &mut findings),
    };
    let ending = ending.or_else(|error| match error.downcast_ref::<Broken>() {
        Some(broken) => Ok(Verdict::untrusted(&broken.to_string())),
        None => Err(error),
    });
    let ending = ending.map(|verdict| args.strict.judge(verdict));
    if let Some(file) = &args.junit {
        // A report from an earlier run must not stand for one that could not finish.
        let verdict = match &ending {
            Ok(verdict) => verdict,
            Err(error) => &Verdict::untrusted(&error.to_string()),
        };
        files::write(file, junit::render(&findings, verdict).into_diagnostic()?)?;
    }
    let verdict = ending?;
    output::verdict(&verdict);
    Ok(verdict.status())
}

fn attempt(args: &ProveArgs, findings: &mut Vec<Finding>) -> Result<Verdict> {
    let site = Site::find(&args.project)?;
    let design = Design::choose(&site)?;
    design.announce(&site);
    let system = &design.system;
    // It refuses values too large for an image, which would be too large to encode as well.
    let sources = Sources::default();
    let glue = Glue::new(system, &sources).into_diagnostic()?;
    let has_c = args.emit.is_empty() && threads::has_c(&site, &design);
    let conditions = match select(system, &args.property) {
        Err(_) if has_c && args.property.is_empty() => Vec::new(),
        selected => selected?,
    };
    let total = counted(conditions.len(), "condition");
    if args.list {
        for condition in &conditions {
            output::result(format_args!(
                "{}: {}",
                condition.group(system),
                condition.title(system)
            ));
        }
        let threads = threads::prove(args, &site, &design, &glue)?;
        let listed = Vec::from_iter(threads.iter().flat_map(|it| it.findings()));
        listed.iter().for_each(|it| {
            output::result(format_args!("{}: {}: {}", it.group, it.place, it.title))
        });
        if has_c {
            output::result(format_args!("C threads: {}", counted(listed.len(), "condition")));
        }
        let total =
            if conditions.is_empty() { counted(listed.len(), "C condition") } else { total };
        return Ok(Verdict::passed(&format!("listed {total}, and proved none")));
    }
    if let [format, folder] = &args.emit[..] {
        let files = match format.to_str() {
            Some("smt2") => smt2_files(system, &conditions),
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

    let (solver, limit) = args.solver()?;
    status("Proving", format_args!("{total}, with {}", solver.display()));
    let verdicts = prover::decide(system, &conditions, &solver, limit).map_err(solver_error)?;
    let threads = threads::prove(args, &site, &design, &glue)?;
    let explainer = Explainer { system, glue: &glue, site: &site };
    findings.extend(conditions.iter().zip(&verdicts).map(|(condition, verdict)| Finding {
        group: condition.group(system),
        title: condition.title(system),
        fault: explainer.fault(condition, verdict),
    }));
    finding::print_groups(findings);
    findings.extend(schedules(system, &conditions));
    let first = findings.len();
    findings.extend(threads.iter().flat_map(|it| it.reported(system, &glue)));
    let (model, code) = (
        Tally::of(&findings[..conditions.len()], "condition"),
        Tally::of(&findings[first..], "C condition"),
    );
    if code.total > 0 {
        let word = if code.proved() == code.total { "ok" } else { "FAIL" };
        output::result(format_args!("{word:<4} C threads: {} of {}", code.proved(), code.total));
    }
    finding::print_faults(findings);
    replay::run(&args.replay, &site, conditions.iter().zip(&verdicts), &threads, (&solver, limit))?;
    output::result("\nEach thread meets its contract (T1, T2):");
    threads
        .iter()
        .for_each(|it| output::result(format_args!("  {}: {it}", system[it.thread].name)));
    let trust = prover::trust(system, &conditions);
    let of_code = threads.iter().flat_map(|it| it.trusted(system));
    finding::print_trusted(trust.foundations.into_iter().chain(of_code));
    if model.total + code.total == 0 {
        select(system, &[])?;
    }
    let strays = findings[conditions.len()..first].iter().filter(|it| it.fault.is_some());
    let strays = strays.map(|it| format!("the schedule does not conform to {}", it.group));
    let denied = args.threads.denied(system, &threads);
    let others = strays.chain(denied.iter().map(|it| format!("{} is only assumed", it.group)));
    let assumed = |it| Caveat::new(CaveatKind::Assumed, format_args!("it is assumed that {it}"));
    let verdict = finding::conclude(&[model, code], others.collect())
        .with(design.caveats.iter().cloned())
        .with(threads.iter().flat_map(|it| it.caveats(system)))
        .with(trust.unchecked.iter().map(assumed));
    findings.extend(denied);
    Ok(verdict)
}

fn select(system: &System, names: &[String]) -> Result<Vec<Condition>> {
    if system.compositions.is_empty() {
        bail!(
            help = "state its properties in a GUMBO `composition`",
            "{} has no composition, so there is nothing to prove",
            system.name
        );
    }
    let mut conditions = prover::conditions(system);
    let mut chosen = Vec::new();
    for name in names {
        let before = chosen.len();
        for (index, composition) in system.compositions.iter().enumerate() {
            let short = name.strip_prefix(&format!("{}/", composition.name)).unwrap_or(name);
            let property = composition.properties.iter().position(|it| it.name == short);
            chosen.extend(property.into_iter().flat_map(|it| [(index, Some(it)), (index, None)]));
        }
        if chosen.len() == before {
            let all = system.compositions.iter().flat_map(|it| &it.properties);
            let all = Vec::from_iter(all.map(|property| property.name.as_str()));
            let list = format!("the concrete properties are {}", all.join(", "));
            bail!(help = suggest(name, all.into_iter(), &list), "there is no property {name}");
        }
    }
    conditions.retain(|it| names.is_empty() || chosen.contains(&(it.composition, it.property)));
    if conditions.iter().all(|it| it.property.is_none()) {
        bail!("{} has no concrete property, so there is nothing to prove", system.name);
    }
    Ok(conditions)
}

/// Whether the schedule conforms to each composition that has conditions.
fn schedules(system: &System, conditions: &[Condition]) -> Vec<Finding> {
    let check = |own: &[Condition]| {
        let mut properties = Vec::from_iter(own.iter().filter_map(|it| it.property));
        properties.dedup();
        let flaws = prover::schedule_flaws(system, own[0].composition, &properties);
        let group = system.compositions[own[0].composition].name.clone();
        let fault = (!flaws.is_empty()).then(|| ("FAIL", flaws.join("\n")));
        if fault.is_none() {
            output::result(format_args!("ok   {group}: the schedule conforms to the schema"));
        }
        Finding { group, title: "Schedule conformance".to_owned(), fault }
    };
    conditions.chunk_by(|a, b| a.composition == b.composition).map(check).collect()
}

fn smt2_files(system: &System, conditions: &[Condition]) -> BTreeMap<PathBuf, String> {
    let mut files = BTreeMap::new();
    for (index, condition) in conditions.iter().enumerate() {
        let name = format!("{} {}", condition.group(system), condition.title(system));
        let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
        files
            .insert(format!("{index:04}-{name:.200}.smt2").into(), prover::smt2(system, condition));
    }
    files
}
