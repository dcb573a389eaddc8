//! `hyperstep test`.

mod stacks;
mod summary;
mod watch;

use std::path::Path;
use std::time::Instant;

use hyperstep_board::boards::VIRT;
use hyperstep_verdict::{Boot, Caveat, CaveatKind, Outcome, Status, Verdict, sharded};
use miette::{Result, bail};
pub use watch::watch;

use super::build::{choose_target, open_project};
use crate::cache::Cache;
use crate::cli::TestArgs;
use crate::coverage::Coverage;
use crate::fleet::Fleet;
use crate::image::Image;
use crate::output::status;
use crate::project::Site;
use crate::report::{Model, Summary};
use crate::run::{Figures, Record, Run, Settings, Station};
use crate::seeds::{self, Seeds};
use crate::target::{Platform, TargetName};
use crate::{budgets, build, shortfalls};

/// An image, and where it is to run.
struct Ready {
    image: Image,
    platform: Platform,
    stations: Vec<Box<dyn Station>>,
    seeds: Seeds,
    model: Option<Model>,
    /// There is none for `--image`.
    origin: Option<stacks::Origin>,
}

/// The tests in `failures` run first, and this run's failures then take their place.
pub fn run(args: &TestArgs, failures: &mut Vec<String>) -> Result<(Verdict, Summary)> {
    let mut settings = Settings::new(args)?;
    let site = Site::find(&args.build.project)?;
    let Ready { image, platform, mut stations, seeds, model, origin } = match &args.image {
        Some(file) => open(args, &site, file, &settings)?,
        None => build(args, &site)?,
    };
    let committed = image.label().map(|label| label.seeds.clone()).unwrap_or_default();
    settings.replay(&seeds.load(&committed)?);
    settings.lead_with(failures);
    if let Some(port) = args.gdb {
        announce_debugger(&image, &platform, port);
    }

    let logs = site.output().join("logs");
    let run = Run { image: &image, settings: &settings, logs, seeds: Some(&seeds), listener: None };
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
        budgets::summarize(&figures);
        if args.budgets {
            budgets::print(label, &figures, &stations[0].place());
        }
    }
    let coverage = Coverage::sum(records().map(|record| &record.figures.counts));
    let verdict = verdict.unless(args.coverage.conclude(coverage.as_ref()));
    // A listing claims nothing, so it leaves nothing out.
    let verdict = if args.list {
        verdict
    } else {
        let verdict = shortfalls::add(verdict, image.label(), &figures);
        let boots = Vec::from_iter(records().map(|record| &record.boot));
        // A run that ended early may not have listed every test.
        let unused = (verdict.status() != Status::Untrusted)
            .then(|| seeds::unused(&committed, &boots, &figures.seeds, settings.has_explicit_seed));
        let verdict = verdict.with(unused.unwrap_or_default());
        args.strict.judge(verdict.with(image.label().is_none().then(foreign_image)))
    };
    if args.save_seeds {
        seeds.save()?;
    }
    if verdict.status() != Status::Passed {
        records().for_each(|record| status("Console log", record.log.display()));
    }
    let subject = summary::subject(args, &run, &figures, platform, place(&stations));
    let summary = Summary { coverage, model, ..summary::of(args, &image, &shards, &verdict) };
    Ok((verdict, Summary { subject: Some(subject), seconds: Some(time.as_secs_f64()), ..summary }))
}

fn foreign_image() -> Caveat {
    let what = "Hyperstep did not build this image, so its output has no run ID or checksum";
    Caveat::new(CaveatKind::Unguarded, what)
}

fn stations(
    args: &TestArgs,
    site: &Site,
    fleet: Fleet,
    platform: &Platform,
) -> Result<Vec<Box<dyn Station>>> {
    let jobs = if args.list { Some(1) } else { args.jobs.map(usize::from) };
    fleet.stations(platform, jobs, args.gdb, &site.output().join("runs"))
}

fn place(stations: &[Box<dyn Station>]) -> String {
    let mut places = Vec::from_iter(stations.iter().map(|station| station.place()));
    places.dedup();
    places.join(" and ")
}

fn announce(platform: &Platform, stations: &[Box<dyn Station>]) {
    status("Target", platform.describe(&place(stations)));
}

fn build(args: &TestArgs, site: &Site) -> Result<Ready> {
    let (cache, fleet) = (Cache::open()?, Fleet::choose(&args.build.board, site)?);
    let target = choose_target(&args.build, site, &fleet, &cache)?;
    let platform = target.platform();
    let stations = stations(args, site, fleet, &platform)?;
    let project = open_project(&args.build, site, &target)?;
    announce(&platform, &stations);
    let seeds = Seeds::of(&site.output(), project.tests.as_deref());
    if args.save_seeds {
        seeds.require_tests_file()?;
    }
    let model = args.report.has_page().then(|| Model::of(&project)).transpose()?;
    let image = build::build(&project, &target, &cache)?;
    let origin = Some(stacks::Origin { project, target, cache });
    Ok(Ready { image, platform, stations, seeds, model, origin })
}

fn open(args: &TestArgs, site: &Site, file: &Path, settings: &Settings) -> Result<Ready> {
    let (image, fleet) = (Image::open(file)?, Fleet::choose(&args.build.board, site)?);
    let platform = image.label().map(|label| label.platform.clone()).unwrap_or_else(|| Platform {
        target: TargetName::Sel4,
        board: Some(fleet.kind.unwrap_or(VIRT).name.to_owned()),
        config: None,
        sdk: None,
    });
    let name = file.display();
    if fleet.kind.is_some_and(|kind| platform.board.as_deref() != Some(kind.name))
        || args.build.target.is_some_and(|target| target != platform.target)
        || args.build.config.is_some_and(|config| Some(config) != platform.config)
    {
        bail!("{name} is for {}, which is not what was asked for", platform.describe("as built"));
    }
    let stations = stations(args, site, fleet, &platform)?;
    if image.label().is_none() && (settings.are_particular() || stations.len() > 1) {
        bail!("Hyperstep did not build {name}, so it takes no filter, seed, switch or share");
    }
    announce(&platform, &stations);
    Ok(Ready {
        image,
        platform,
        stations,
        seeds: Seeds::of(&site.output(), None),
        model: None,
        origin: None,
    })
}

fn announce_debugger(image: &Image, platform: &Platform, port: u16) {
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
    status("Waiting", format_args!("for a debugger: {}", shell_words::join(command)));
}

fn judge(args: &TestArgs, shards: &[Vec<Record>]) -> Verdict {
    let boots = |records: &Vec<Record>| records.iter().map(|record| record.boot.clone()).collect();
    let shards: Vec<Vec<Boot>> = shards.iter().map(boots).collect();
    let first = &shards[0][0];
    let verdict = if args.list { first.listing() } else { sharded(&shards) };
    let is_empty = shards.iter().flatten().all(|boot| boot.listed().all(|test| !test.selected));
    match args.partition {
        Some(share) if is_empty && verdict.status() == Status::Failed => {
            Verdict::failed(&format!("the partition {share} has none of the selected tests"))
        }
        _ => verdict.unless(idle_filter(args, first)),
    }
}

/// A test that is renamed must not drop out of a run that names it beside others.
fn idle_filter(args: &TestArgs, boot: &Boot) -> Option<String> {
    let is_idle = |filter: &&String| {
        let mut names = boot.listed().map(|test| test.name);
        !names.any(|name| if args.exact { name == *filter } else { name.contains(*filter) })
    };
    args.filters.iter().find(is_idle).map(|filter| format!("the filter {filter:?} matched no test"))
}
