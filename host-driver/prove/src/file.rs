//! Proves one annotated C file.

use std::ffi::OsString;
use std::path::Path;
use std::time::{Duration, Instant};

use hyperstep_prover_c::{self as c, Cause, Options, Report};
use hyperstep_report::Proof;
use hyperstep_support::files;
use hyperstep_text::counted;
use hyperstep_verdict::Verdict;
use miette::{Result, bail};

use crate::finding::{self, Tally};
use crate::job::{Job, c_error};
use crate::options::CFile;
use crate::preprocess::{Preprocessor, Unit, on_deep_stack};

const TOOLS: &str = "Z3, the C compiler, and Hyperstep's account of C on aarch64";

pub fn attempt(job: &Job, c_file: &CFile, proof: &mut Proof) -> Result<Verdict> {
    let (Job { options, limits, .. }, printer, file) = (job, &job.cx.printer, &c_file.path);
    if !file.is_file() {
        bail!(
            help = "to prove a project, name its folder with -C",
            "{} is no file",
            file.display()
        );
    }
    let defines = c_file.define.iter().map(|it| format!(" -D{it}"));
    proof.of = file.display().to_string() + &String::from_iter(defines);
    proof.is_of_file = true;
    let findings = &mut proof.conditions;
    let folders = c_file.include.iter().flat_map(|it| ["-I".into(), OsString::from(it)]);
    let flags =
        Vec::from_iter(folders.chain(c_file.define.iter().flat_map(|it| ["-D".into(), it.into()])));
    let (whole, here) = (files::canonical(file)?, files::canonical(Path::new("."))?);
    job.sources().root.clone_from(&here);
    let preprocessor = Preprocessor::find(job)?;
    let task = limits.begin(file.display());
    let Unit { source, complaint, gap } = preprocessor.read(&whole, &flags, &here)?;
    drop((task, preprocessor));
    match complaint {
        None => {}
        Some(wrong) if wrong.cause == Cause::Wrong && !options.list && c_file.state.is_none() => {
            let finding = c::Finding::wrong(&file.display().to_string(), wrong);
            *findings = finding::of_c(&[finding], Duration::ZERO, |_| Vec::new());
            finding::print_faults(findings, printer);
            return Ok(finding::conclude(&[Tally::of(findings, "condition")], Vec::new()));
        }
        Some(refusal) => return Err(c_error(refusal.into())),
    }
    let solver = job.solver()?;
    let how = Options { solver: &solver, limits, list_only: options.list };
    if let Some(line) = c_file.state {
        let states = on_deep_stack(|| c::states_at(source, line, how)).map_err(c_error)?;
        for (heading, lines) in &states {
            printer.result(heading);
            lines.iter().for_each(|line| printer.result(format_args!("    {line}")));
        }
        let words = if states.is_empty() { "no path gets to" } else { "showed the state at" };
        return Ok(Verdict::passed(&format!("{words} line {line}, and proved nothing")));
    }
    printer.status("Proving", format_args!("{}, with {}", file.display(), solver.display()));
    let started = Instant::now();
    let mut report = on_deep_stack(|| c::prove_file(source, how)).map_err(c_error)?;
    report.gaps.extend(gap);
    if options.list {
        for it in &report.findings {
            printer.result(format_args!("{}: {}: {}", it.group, it.place, it.title));
            it.lines.iter().for_each(|line| printer.result(format_args!("  {line}")));
        }
        require_whole(&report, file)?;
        let total = counted(report.findings.len(), "condition");
        return Ok(Verdict::passed(&format!("listed {total}, and proved none")));
    }
    *findings = finding::of_c(&report.findings, started.elapsed(), |_| Vec::new());
    finding::print_groups(findings, printer);
    finding::print_faults(findings, printer);
    require_whole(&report, file)?;
    proof.trusted = vec![TOOLS.to_owned()];
    finding::print_trusted(&proof.trusted, printer);
    let verdict = finding::conclude(&[Tally::of(findings, "condition")], Vec::new());
    Ok(verdict.with(finding::caveats_of_c(&report)))
}

fn require_whole(report: &Report, file: &Path) -> Result<()> {
    let lines = Vec::from_iter(
        report.refusals.iter().map(|(name, why)| format!("cannot prove {name}: {why}")),
    );
    if !lines.is_empty() {
        bail!("{}", lines.join("\n"));
    } else if report.findings.is_empty() {
        bail!("{} defines no function and no lemma, so there is nothing to prove", file.display());
    }
    Ok(())
}
