//! `hyperstep console`.

use std::fs::File;
use std::time::Duration;

use clap::Args;
use hyperstep_board::parameters::{DEFAULT_TIMEOUT, Key, Parameters};
use hyperstep_meta::{Glue, Sources};
use hyperstep_verdict::Status;
use miette::{IntoDiagnostic, Result, ensure};

use super::build::choose_target;
use crate::cache::Cache;
use crate::cli::BuildArgs;
use crate::console::{self, Link, Names, Trouble};
use crate::files::{self, About};
use crate::fleet::Fleet;
use crate::output::{self, status};
use crate::project::{Project, Site};
use crate::run::Symbols;

#[derive(Args)]
pub struct ConsoleArgs {
    /// End the session if one command takes longer
    #[arg(long, value_name = "SECS", default_value_t = DEFAULT_TIMEOUT)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=u32::MAX.into()))]
    timeout: u64,
    #[command(flatten)]
    build: BuildArgs,
}

pub fn run(ConsoleArgs { timeout, build: args }: &ConsoleArgs) -> Result<Status> {
    ensure!(args.board.len() < 2, "a console runs on one board");
    let (cache, site) = (Cache::open()?, Site::find(&args.project)?);
    let fleet = Fleet::choose(&args.board, &site)?;
    let target = choose_target(args, &site, &fleet, &cache)?;
    let platform = target.platform();
    let mut station =
        fleet.stations(&platform, Some(1), None, &site.output().join("runs"))?.remove(0);
    let project = Project::open(&site, args.tests.as_deref())?;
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
    let logs = site.output().join("logs");
    files::create_folder(&logs)?;
    let path = logs.join(format!("{id}.log"));
    let mut log = File::create(&path).about("create", &path)?;

    let sources = Sources::default();
    let glue = Glue::new(&project.system, &sources).into_diagnostic()?;
    let (status_code, message) = match station.boot(&bytes, &mut log) {
        Err(error) => Trouble::lost(&error).ending()?,
        Ok(target) => {
            let link =
                Link::new(target, Symbols::new(&image), log, id, Duration::from_secs(*timeout));
            console::run(link, &Names::of(&project, &glue))?
        }
    };
    if status_code == Status::Passed {
        output::result(format_args!("OK: {message}"));
    } else {
        status("Console log", path.display());
        output::result(format_args!("FAILED: {message}"));
    }
    Ok(status_code)
}
