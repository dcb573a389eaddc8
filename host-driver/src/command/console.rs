//! `hyperstep console`.

use std::time::Duration;

use clap::Args;
use hyperstep_board::parameters::{DEFAULT_TIMEOUT, Key, Parameters};
use hyperstep_meta::{Glue, Sources};
use hyperstep_verdict::{CaveatKind, Status};
use miette::{IntoDiagnostic, Result, ensure};

use super::build::{choose_target, open_project};
use crate::cache::Cache;
use crate::cli::BuildArgs;
use crate::console::{self, Link, Names, Trouble};
use crate::fleet::Fleet;
use crate::output::{self, status};
use crate::project::Site;
use crate::run::{Figures, Symbols, log};
use crate::shortfalls;
use crate::strict::StrictArgs;

#[derive(Args)]
pub struct ConsoleArgs {
    /// End the session if one command takes longer
    #[arg(long, value_name = "SECS", default_value_t = DEFAULT_TIMEOUT)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=u32::MAX.into()))]
    timeout: u64,
    #[command(flatten)]
    strict: StrictArgs,
    #[command(flatten)]
    build: BuildArgs,
}

pub fn run(ConsoleArgs { timeout, strict, build: args }: &ConsoleArgs) -> Result<Status> {
    ensure!(args.board.len() < 2, "a console runs on one board");
    let (cache, site) = (Cache::open()?, Site::find(&args.project)?);
    let fleet = Fleet::choose(&args.board, &site)?;
    let target = choose_target(args, &site, &fleet, &cache)?;
    let platform = target.platform();
    let mut station =
        fleet.stations(&platform, Some(1), None, &site.output().join("runs"))?.remove(0);
    let mut project = open_project(args, &site, &target)?;
    // The tests are in the image, so that it shares their build, but none of them runs.
    project
        .caveats
        .retain(|caveat| !matches!(caveat.kind(), CaveatKind::SmokeTests | CaveatKind::UnrunTests));
    project.test_files.clear();
    status("Target", platform.describe(&station.place()));
    let image = crate::build::build(&project, &target, &cache)?;

    let id = format!("{:016x}", fastrand::u64(..));
    let parameters = [
        (Key::Run, id.as_str()),
        (Key::Console, ""),
        (Key::NoCapture, ""),
        (Key::Timeout, &timeout.to_string()),
    ];
    let parameters = parameters.iter().flat_map(|&(key, value)| Parameters::encode(key, value));
    let bytes = image.with_parameters(&Vec::from_iter(parameters))?;
    let (path, mut log) = log::create(&site.output().join("logs"), &id, image.label())?;

    let sources = Sources::default();
    let glue = Glue::new(&project.system, &sources).into_diagnostic()?;
    let mut figures = Figures::default();
    let verdict = match station.boot(&bytes, &mut log) {
        Err(error) => Trouble::lost(&error).ending()?,
        Ok(target) => {
            let (symbols, limit) = (Symbols::new(&image), Duration::from_secs(*timeout));
            let link = Link::new(target, symbols, log, &mut figures, id, limit);
            console::run(link, &Names::of(&project, &glue))?
        }
    };
    let verdict = strict.judge(shortfalls::add(verdict, image.label(), &figures));
    if verdict.status() != Status::Passed {
        status("Console log", path.display());
    }
    output::verdict(&verdict);
    Ok(verdict.status())
}
