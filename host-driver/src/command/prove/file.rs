//! `hyperstep prove FILE.c`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Args;
use hyperstep_prover::Limits;
use hyperstep_prover_c::{self as c, Cause, Options, Report};
use hyperstep_verdict::Verdict;
use miette::{Result, bail};

use super::finding::{self, Finding, Tally};
use super::preprocess::{Preprocessor, Unit, on_deep_stack};
use super::{ProveArgs, solver_error};
use crate::files;
use crate::output::{self, counted, status};

const TOOLS: &str = "Z3, the C compiler, and Hyperstep's account of C on aarch64";

#[derive(Args)]
#[command(next_help_heading = "A C file")]
pub struct FileArgs {
    /// Print the symbolic state at this line, and prove nothing
    #[arg(long, value_name = "LINE", requires = "file", conflicts_with_all = ["list", "junit"])]
    state: Option<u32>,
    /// Look for headers in DIR
    #[arg(short = 'I', value_name = "DIR", requires = "file")]
    include: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]", requires = "file")]
    define: Vec<String>,
}

pub fn error(error: c::Error) -> miette::Report {
    match error {
        c::Error::Solver(error) => solver_error(error),
        c::Error::Refused(refusal) => miette::Report::from_err(refusal),
    }
}

pub fn attempt(
    args: &ProveArgs,
    limits: &Limits,
    file: &Path,
    findings: &mut Vec<Finding>,
) -> Result<Verdict> {
    if !file.is_file() {
        bail!(
            help = "to prove a project, name its folder with -C",
            "{} is no file",
            file.display()
        );
    }
    let folders = args.c.include.iter().flat_map(|it| ["-I".into(), OsString::from(it)]);
    let flags =
        Vec::from_iter(folders.chain(args.c.define.iter().flat_map(|it| ["-D".into(), it.into()])));
    let (whole, here) = (files::canonical(file)?, files::canonical(Path::new("."))?);
    let preprocessor = Preprocessor::find()?;
    let task = limits.begin(file.display());
    let Unit { source, complaint, gap } = preprocessor.read(&whole, &flags, &here)?;
    drop((task, preprocessor));
    match complaint {
        None => {}
        Some(wrong) if wrong.cause == Cause::Wrong && !args.list && args.c.state.is_none() => {
            let finding = c::Finding::wrong(&file.display().to_string(), wrong);
            findings.push(Finding::of_c(&finding, Vec::new()));
            finding::print_faults(findings);
            return Ok(finding::conclude(&[Tally::of(findings, "condition")], Vec::new()));
        }
        Some(refusal) => return Err(error(refusal.into())),
    }
    let solver = args.solver()?;
    let options = Options { solver: &solver, limits, only_lists: args.list };
    if let Some(line) = args.c.state {
        let states = on_deep_stack(|| c::states_at(source, line, options)).map_err(error)?;
        for (heading, lines) in &states {
            output::result(heading);
            lines.iter().for_each(|line| output::result(format_args!("    {line}")));
        }
        let words = if states.is_empty() { "no path gets to" } else { "showed the state at" };
        return Ok(Verdict::passed(&format!("{words} line {line}, and proved nothing")));
    }
    status("Proving", format_args!("{}, with {}", file.display(), solver.display()));
    let mut report = on_deep_stack(|| c::prove_file(source, options)).map_err(error)?;
    report.gaps.extend(gap);
    if args.list {
        for it in &report.findings {
            output::result(format_args!("{}: {}: {}", it.group, it.place, it.title));
            it.lines.iter().for_each(|line| output::result(format_args!("  {line}")));
        }
        require_whole(&report, file)?;
        let total = counted(report.findings.len(), "condition");
        return Ok(Verdict::passed(&format!("listed {total}, and proved none")));
    }
    findings.extend(report.findings.iter().map(|it| Finding::of_c(it, Vec::new())));
    finding::print_groups(findings);
    finding::print_faults(findings);
    require_whole(&report, file)?;
    finding::print_trusted([TOOLS.to_owned()].into_iter());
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
