//! Proves one annotated C file.

use std::ffi::OsString;
use std::path::Path;

use hyperstep_prover_c::{self as c, Cause, Options, Report};
use hyperstep_support::files;
use hyperstep_text::counted;
use hyperstep_verdict::Verdict;
use miette::{Result, bail};

use crate::finding::{self, Finding, Tally};
use crate::job::{Job, c_error};
use crate::options::CFile;
use crate::preprocess::{Preprocessor, Unit, on_deep_stack};

const TOOLS: &str = "Z3, the C compiler, and Hyperstep's account of C on aarch64";

pub fn attempt(job: &Job, c_file: &CFile, findings: &mut Vec<Finding>) -> Result<Verdict> {
    let (Job { options, limits, .. }, printer, file) = (job, &job.cx.printer, &c_file.path);
    if !file.is_file() {
        bail!(
            help = "to prove a project, name its folder with -C",
            "{} is no file",
            file.display()
        );
    }
    let folders = c_file.include.iter().flat_map(|it| ["-I".into(), OsString::from(it)]);
    let flags =
        Vec::from_iter(folders.chain(c_file.define.iter().flat_map(|it| ["-D".into(), it.into()])));
    let (whole, here) = (files::canonical(file)?, files::canonical(Path::new("."))?);
    let preprocessor = Preprocessor::find(printer)?;
    let task = limits.begin(file.display());
    let Unit { source, complaint, gap } = preprocessor.read(&whole, &flags, &here)?;
    drop((task, preprocessor));
    match complaint {
        None => {}
        Some(wrong) if wrong.cause == Cause::Wrong && !options.list && c_file.state.is_none() => {
            let finding = c::Finding::wrong(&file.display().to_string(), wrong);
            findings.push(Finding::of_c(&finding, Vec::new()));
            finding::print_faults(findings, printer);
            return Ok(finding::conclude(&[Tally::of(findings, "condition")], Vec::new()));
        }
        Some(refusal) => return Err(c_error(refusal.into())),
    }
    let solver = job.solver()?;
    let proof = Options { solver: &solver, limits, list_only: options.list };
    if let Some(line) = c_file.state {
        let states = on_deep_stack(|| c::states_at(source, line, proof)).map_err(c_error)?;
        for (heading, lines) in &states {
            printer.result(heading);
            lines.iter().for_each(|line| printer.result(format_args!("    {line}")));
        }
        let words = if states.is_empty() { "no path gets to" } else { "showed the state at" };
        return Ok(Verdict::passed(&format!("{words} line {line}, and proved nothing")));
    }
    printer.status("Proving", format_args!("{}, with {}", file.display(), solver.display()));
    let mut report = on_deep_stack(|| c::prove_file(source, proof)).map_err(c_error)?;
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
    findings.extend(report.findings.iter().map(|it| Finding::of_c(it, Vec::new())));
    finding::print_groups(findings, printer);
    finding::print_faults(findings, printer);
    require_whole(&report, file)?;
    finding::print_trusted([TOOLS.to_owned()].into_iter(), printer);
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
