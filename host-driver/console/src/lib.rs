//! Steps a HAMR project's live system by hand, or by a script.
//!
//! ```text
//! a line ──▶ command ──▶ session ──▶ link ──▶ the controller's built-in test
//!            names and   what was    checked
//!            values      done        messages
//! ```
//!
//! It may use `hamr`, and any crate below that.

#![forbid(unsafe_code)]

mod command;
mod dialogue;
mod link;
mod names;
mod prompt;
mod script;
mod session;
mod trouble;

use std::path::PathBuf;
use std::time::Duration;

use hyperstep_board::parameters::{Key, Parameters};
use hyperstep_glue::{Glue, Sources};
use hyperstep_hamr::{Project, build};
use hyperstep_lab::Destination;
use hyperstep_project::{Choice, ProjectDir, TestFiles};
use hyperstep_runner::{Figures, Symbols, log, shortfalls};
use hyperstep_support::Context;
use hyperstep_support::cache::Cache;
use hyperstep_verdict::{CaveatKind, Status, Verdict};
use link::Link;
use miette::{IntoDiagnostic, Result, ensure};
use names::Names;
use trouble::Trouble;

/// What to step, and where.
pub struct Options {
    /// The model, the root and the tree.
    pub choice: Choice,
    /// Where it runs.
    pub destination: Destination,
    /// The tests to build, in place of the project's own. None of them runs.
    pub tests: Option<PathBuf>,
    /// The seconds that one command may take.
    pub timeout: u64,
    /// Whether a caveat fails the session.
    pub strict: bool,
}

/// Builds and boots the project, and obeys the commands on standard input.
pub fn run(options: &Options, cx: &Context) -> Result<Verdict> {
    let (Options { choice, destination, tests, timeout, strict }, printer) = (options, &cx.printer);
    ensure!(destination.boards.len() < 2, "a console runs on one board");
    let (cache, dir) = (Cache::open()?, ProjectDir::find(choice, &cx.inputs)?);
    let fleet = dir.fleet(&destination.boards)?;
    let target = dir.target(destination, &fleet, &cache)?;
    let platform = target.platform();
    let mut station =
        fleet.stations(&platform, Some(1), None, &dir.output().join("runs"))?.remove(0);
    let mut project = Project::open(&dir, tests.as_deref(), printer)?;
    project.note_target(&dir, destination, &target);
    // The console uses the same image as the tests, to share their build. No test runs, so caveats
    // about tests do not apply.
    project
        .caveats
        .retain(|caveat| !matches!(caveat.kind(), CaveatKind::SmokeTests | CaveatKind::UnrunTests));
    project.test_files = TestFiles::default();
    printer.status("Target", platform.describe(&station.place()));
    let image = build::image(&project, &target, &cache, cx)?;

    let id = format!("{:016x}", fastrand::u64(..));
    let parameters = [
        (Key::Run, id.as_str()),
        (Key::Console, ""),
        (Key::NoCapture, ""),
        (Key::Timeout, &timeout.to_string()),
    ];
    let parameters = parameters.iter().flat_map(|&(key, value)| Parameters::encode(key, value));
    let bytes = image.with_parameters(&Vec::from_iter(parameters))?;
    let (path, mut log) = log::create(&dir.output().join("logs"), &id, image.label())?;

    let sources = Sources::default();
    let glue = Glue::new(&project.system, &sources).into_diagnostic()?;
    let mut figures = Figures::default();
    let verdict = match station.boot(&bytes, &mut log, cx) {
        Err(error) => Trouble::lost(&error).ending()?,
        Ok(target) => {
            let (symbols, limit) = (Symbols::new(&image), Duration::from_secs(*timeout));
            let link = Link::new(cx, target, symbols, log, &mut figures, id, limit);
            dialogue::run(link, &Names::of(&project, &glue), printer)?
        }
    };
    let verdict = shortfalls::add(verdict, image.label(), &figures).strict_if(*strict);
    if verdict.status() != Status::Passed {
        printer.status("Console log", path.display());
    }
    Ok(verdict)
}
