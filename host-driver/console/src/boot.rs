//! Boots an image whose controller waits for requests, and judges the session.

use std::time::Duration;

use hyperstep_board::parameters::{Key, Parameters};
use hyperstep_image::{Image, Program, Target};
use hyperstep_project::ProjectDir;
use hyperstep_runner::{Figures, Relay, Station, Symbols, log, shortfalls};
use hyperstep_support::Context;
use hyperstep_support::cache::Cache;
use hyperstep_verdict::{Status, Verdict};
use miette::{Result, ensure};

use crate::link::Link;
use crate::options::Options;
use crate::trouble::Trouble;

/// Where a session takes place.
pub struct Setting<'a> {
    pub options: &'a Options,
    pub cx: &'a Context,
    pub dir: ProjectDir,
    pub cache: Cache,
    pub target: Target,
    station: Box<dyn Station>,
}

impl<'a> Setting<'a> {
    pub fn open(options: &'a Options, cx: &'a Context) -> Result<Self> {
        let Options { choice, destination, .. } = options;
        ensure!(destination.boards.len() < 2, "a console runs on one board");
        let (cache, dir) = (Cache::open()?, ProjectDir::find(choice, &cx.inputs)?);
        let fleet = dir.fleet(&destination.boards)?;
        let target = dir.target(destination, &fleet, &cache)?;
        let station = fleet
            .stations(&target.platform(), Some(1), None, &dir.output().join("runs"))?
            .remove(0);
        Ok(Self { options, cx, dir, cache, target, station })
    }

    /// Tells the user where it is, and which shipped ELFs run there.
    pub fn announce(&self, programs: &[Program]) {
        self.target.platform().announce(&self.station.place(), programs, &self.cx.printer);
    }

    /// Boots an image, and has `talk` hold the session.
    pub fn boot(
        &mut self,
        image: &Image,
        talk: impl FnOnce(Link<'_>) -> Result<Verdict>,
    ) -> Result<Verdict> {
        let Self { options: Options { timeout, strict, .. }, cx, dir, station, .. } = self;
        let has_domains = image.label().is_some_and(|label| !label.programs.is_empty());
        let is_private = has_domains && station.use_private_console();
        let (id, seconds) = (format!("{:016x}", fastrand::u64(..)), timeout.to_string());
        let parameters =
            [(Key::Run, &*id), (Key::Console, ""), (Key::NoCapture, ""), (Key::Timeout, &seconds)];
        let parameters =
            parameters.into_iter().chain(is_private.then_some((Key::PrivateConsole, "")));
        let parameters = parameters.flat_map(|(key, value)| Parameters::encode(key, value));
        let mut bytes = image.with_parameters(&Vec::from_iter(parameters))?;
        station.guard(&mut bytes)?;
        let (path, mut log) = log::create(&dir.output().join("logs"), &id, image.label())?;

        let mut figures = Figures::default();
        let verdict = match station.boot(&bytes, &mut log, cx) {
            Err(error) => Trouble::lost(&error).ending()?,
            Ok(target) => {
                let (symbols, limit) = (Symbols::new(image), Duration::from_secs(*timeout));
                let relay = has_domains.then(|| Relay::new(&id, is_private));
                talk(
                    Link::new(cx, target, symbols, log, &mut figures, id, limit).with_relay(relay),
                )?
            }
        };
        let verdict = shortfalls::add(verdict, image.label(), &figures).strict_if(*strict);
        if verdict.status() != Status::Passed {
            cx.printer.status("Console log", path.display());
        }
        Ok(verdict)
    }
}
