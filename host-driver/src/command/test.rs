//! `hyperstep test`.

mod code;
mod stacks;
mod summary;
mod watch;

use std::path::Path;
use std::time::Instant;

use hyperstep_board::boards::VIRT;
use hyperstep_hamr::build::with_counting;
use hyperstep_image::{Image, Platform, TargetName};
use hyperstep_lab::Fleet;
use hyperstep_project::ProjectDir;
use hyperstep_report::{Command, Provenance, Subject, Summary};
use hyperstep_runner::coverage::Coverage;
use hyperstep_runner::seeds::{self, Seeds};
use hyperstep_runner::{Figures, Record, Run, Settings, Station, budgets, shortfalls, verdict_of};
use hyperstep_support::cache::Cache;
use hyperstep_support::{Context, Printer};
use hyperstep_verdict::{Boot, Caveat, CaveatKind, Outcome, Status, Verdict};
use miette::{Result, bail};
pub use watch::watch;

use super::front_end::Project;
use crate::cli::TestArgs;

/// An image, and where it is to run.
struct Ready {
    image: Image,
    platform: Platform,
    stations: Vec<Box<dyn Station>>,
    seeds: Seeds,
    /// What the image was built from, if it has threads that can be built again.
    origin: Option<stacks::Origin>,
    counting: code::Source,
}

/// Does one run, with its reports. The tests in `failures` run first, and this run's failures then
/// take their place.
pub fn run(args: &TestArgs, failures: &mut Vec<String>, cx: &Context) -> Result<Status> {
    // First, so that no failure leaves an earlier run's counts behind.
    let code = code::Request::new(args);
    super::reported(&args.report.reports(), cx, || attempt(args, &code?, failures, cx))
}

fn attempt(
    args: &TestArgs,
    code: &code::Request,
    failures: &mut Vec<String>,
    cx: &Context,
) -> Result<(Verdict, Summary)> {
    let (mut settings, printer) = (Settings::new(&args.options()?), &cx.printer);
    let dir = ProjectDir::find(&args.build.choice(), &cx.inputs)?;
    if dir.is_microkit() && (args.budgets || args.coverage.is_wanted()) {
        bail!("`--coverage` and `--budgets` need a HAMR model, with its contracts and its slots");
    }
    if dir.is_shipped && args.budgets {
        bail!("`--budgets` measures the threads from inside, which a shipped ELF has no code for");
    }
    code.check(&dir)?;
    let Ready { image, platform, mut stations, seeds, origin, counting } = match &args.image {
        Some(file) => open(args, code, &dir, file, &settings, cx)?,
        None => build(args, code, &dir, cx)?,
    };
    let committed = image.label().map(|label| label.seeds.clone()).unwrap_or_default();
    settings.replay(&seeds.load(&committed)?);
    settings.lead_with(failures);
    if let Some(port) = args.gdb {
        announce_debugger(&image, &platform, port, printer);
    }

    let logs = dir.output().join("logs");
    let run =
        Run { cx, image: &image, settings: &settings, logs, seeds: Some(&seeds), listener: None };
    let started = Instant::now();
    let mut shards = run.on(&mut stations)?;
    let time = started.elapsed();
    if let Some(origin) = origin.filter(|_| args.gdb.is_none()) {
        stacks::measure_again(&origin, &run, &mut stations, &mut shards)?;
    }
    let verdict = judge(args, &shards);

    let records = || shards.iter().flatten();
    let tests = || records().flat_map(|record| record.boot.tests());
    let failed = tests().filter(|test| test.outcome != Outcome::Passed);
    *failures = failed.map(|test| test.name.clone()).collect();
    let figures = Figures::sum(records().map(|record| &record.figures));
    if let Some(label) = image.label() {
        budgets::summarize(&figures, printer);
        if args.budgets {
            budgets::print(label, &figures, printer);
        }
    }
    let coverage = Coverage::sum(records().map(|record| &record.figures.counts));
    let verdict = verdict.unless(args.coverage.goal().conclude(coverage.as_ref(), printer));
    let counted = counting.map(|counting| code::count(&counting?, &run, &mut stations, &shards));
    let (verdict, code) = code.conclude(counted, verdict, &run, &dir.root)?;
    // A listing runs no test, so it gets no caveats.
    let verdict = if args.list {
        verdict
    } else {
        let verdict = shortfalls::add(verdict, image.label(), &figures);
        let boots = Vec::from_iter(records().map(|record| &record.boot));
        // A run that ended early may not have listed every test.
        let unused = (verdict.status() != Status::Untrusted)
            .then(|| seeds::unused(&committed, &boots, &figures.seeds, settings.has_explicit_seed));
        let verdict = verdict.with(unused.unwrap_or_default());
        let verdict =
            verdict.with(args.image.as_ref().and_then(|_| image.sources.staleness(&dir.root)));
        verdict.with(image.label().is_none().then(foreign_image)).strict_if(args.strict.strict)
    };
    if args.save_seeds {
        seeds.save()?;
    }
    if verdict.status() != Status::Passed {
        records().for_each(|record| printer.status("Console log", record.log.display()));
    }
    if !args.report.reports().are_wanted() {
        // Hashing the image and asking Git would slow every run.
        let summary = Summary::of(Command::Test, &verdict);
        return Ok((verdict, summary));
    }
    let subject = Subject::new(&image, &settings, &figures, platform, place(&stations));
    let mut summary = summary::of(args, &image, subject, &shards, &verdict);
    summary.seconds = Some(time.as_secs_f64());
    summary.cover(coverage);
    summary.code = code;
    let mut sources = image.sources.clone();
    sources.tools.extend(stations[0].emulator());
    summary.provenance = Provenance::of(sources, &dir.root);
    Ok((verdict, summary))
}

fn foreign_image() -> Caveat {
    let what = "Hyperstep did not build this image, so its output has no run ID or checksum";
    Caveat::new(CaveatKind::Unguarded, what)
}

fn stations(
    args: &TestArgs,
    dir: &ProjectDir,
    fleet: Fleet,
    platform: &Platform,
) -> Result<Vec<Box<dyn Station>>> {
    let jobs = if args.list { Some(1) } else { args.jobs.map(usize::from) };
    fleet.stations(platform, jobs, args.gdb, &dir.output().join("runs"))
}

fn place(stations: &[Box<dyn Station>]) -> String {
    let mut places = Vec::from_iter(stations.iter().map(|station| station.place()));
    places.dedup();
    places.join(" and ")
}

fn build(args: &TestArgs, code: &code::Request, dir: &ProjectDir, cx: &Context) -> Result<Ready> {
    let destination = args.build.destination();
    let (cache, fleet) = (Cache::open()?, dir.fleet(&destination.boards)?);
    let target = dir.target(&destination, &fleet, &cache)?;
    let platform = target.platform();
    let stations = stations(args, dir, fleet, &platform)?;
    let project = Project::open(dir, &args.build, &target, &cx.printer)?;
    platform.announce(&place(&stations), &project.programs(), &cx.printer);
    let seeds = Seeds::of(&dir.output(), project.tests(), cx);
    if args.save_seeds {
        seeds.require_tests_file()?;
    }
    let (image, counting) = match &project {
        Project::Hamr(project) if code.is_wanted() => {
            let (image, counting) = with_counting(project, &target, &cache, cx)?;
            (image, code.accept(counting)?)
        }
        _ => (project.image(&target, &cache, cx)?, None),
    };
    let origin = match project {
        Project::Hamr(project) => Some(stacks::Origin { project: *project, target, cache }),
        Project::Shipped(_) | Project::Microkit(_) => None,
    };
    Ok(Ready { image, platform, stations, seeds, origin, counting })
}

fn open(
    args: &TestArgs,
    code: &code::Request,
    dir: &ProjectDir,
    file: &Path,
    settings: &Settings,
    cx: &Context,
) -> Result<Ready> {
    let destination = args.build.destination();
    let (image, fleet) = (Image::open(file)?, dir.fleet(&destination.boards)?);
    let platform = image.label().map(|label| label.platform.clone()).unwrap_or_else(|| Platform {
        target: TargetName::Sel4,
        board: Some(fleet.kind.unwrap_or(VIRT).name.to_owned()),
        config: None,
        sdk: None,
    });
    let name = file.display();
    if fleet.kind.is_some_and(|kind| platform.board.as_deref() != Some(kind.name))
        || destination.target.is_some_and(|target| target != platform.target)
        || destination.config.is_some_and(|config| Some(config) != platform.config)
    {
        bail!("{name} is for {}, which is not what was asked for", platform.describe("as built"));
    }
    let stations = stations(args, dir, fleet, &platform)?;
    if image.label().is_none() && (settings.are_particular() || stations.len() > 1) {
        bail!("Hyperstep did not build {name}, so it takes no filter, seed, switch or share");
    }
    let programs = image.label().map_or(&[][..], |label| &label.programs);
    if args.build.shipped && programs.is_empty() {
        bail!("{name} does not hold the shipped ELFs: build it with --shipped");
    }
    platform.announce(&place(&stations), programs, &cx.printer);
    let (seeds, counting) = (Seeds::of(&dir.output(), None, cx), code.beside(&image, file)?);
    Ok(Ready { image, platform, stations, seeds, origin: None, counting })
}

fn announce_debugger(image: &Image, platform: &Platform, port: u16, printer: &Printer) {
    let mut command =
        vec![if platform.board.is_some() { "gdb-multiarch" } else { "gdb" }.to_owned()];
    for (index, file) in image.executables().iter().enumerate() {
        let file = file.to_string_lossy().into_owned();
        command.extend(match index {
            0 => vec![file],
            _ => vec!["-ex".to_owned(), format!("with confirm off -- add-symbol-file {file:?}")],
        });
    }
    command.extend(["-ex".to_owned(), format!("target remote 127.0.0.1:{port}")]);
    printer.status("Waiting", format_args!("for a debugger: {}", shell_words::join(command)));
}

fn judge(args: &TestArgs, shards: &[Vec<Record>]) -> Verdict {
    let first = &shards[0][0].boot;
    let verdict = if args.list { first.listing() } else { verdict_of(shards) };
    let is_empty = shards.iter().flatten().all(|it| it.boot.listed().all(|test| !test.selected));
    match args.partition {
        Some(share) if is_empty && verdict.status() == Status::Failed => {
            Verdict::failed(&format!("the partition {share} has none of the selected tests"))
        }
        _ => verdict.unless(idle_filter(args, first)),
    }
}

/// Names a filter that matches no test, which fails the run. Otherwise a renamed test would
/// silently drop out of a run whose other filters still match.
fn idle_filter(args: &TestArgs, boot: &Boot) -> Option<String> {
    let is_idle = |filter: &&String| {
        let mut names = boot.listed().map(|test| test.name);
        !names.any(|name| if args.exact { name == *filter } else { name.contains(*filter) })
    };
    args.filters.iter().find(is_idle).map(|filter| format!("the filter {filter:?} matched no test"))
}
