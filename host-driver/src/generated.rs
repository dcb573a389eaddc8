//! Builds and runs a file of tests that a command has written.

use std::path::PathBuf;

use hyperstep_verdict::Event;
use miette::Result;

use crate::build::{self, Checks};
use crate::cache::Cache;
use crate::fleet::Fleet;
use crate::output::status;
use crate::project::{Project, Site};
use crate::run::{Record, Run, Settings};
use crate::target::Target;
use crate::{files, interrupt};

/// Makes `text` the project's tests, in a file whose name starts with `stem`, which is below the
/// output folder. No other text has that name, so commands can run at once.
pub fn adopt(site: &Site, project: &mut Project, stem: &str, text: &str) -> Result<PathBuf> {
    let name = format!("{stem}_{}.rs", &blake3::hash(text.as_bytes()).to_hex()[..8]);
    let file = site.output().join(name);
    files::write(&file, text)?;
    project.tests = Some(file.clone());
    Ok(file)
}

/// Where a project is built and booted.
pub struct Bench<'a> {
    pub site: &'a Site,
    pub cache: &'a Cache,
    pub target: &'a Target,
    /// The boards that the user named.
    pub boards: &'a [String],
}

impl Bench<'_> {
    /// Builds the project and boots it once. `listen` is called when the build is done.
    pub fn boot<L: Fn(&Event) + Sync>(
        &self,
        project: &Project,
        settings: &Settings,
        listen: impl FnOnce() -> L,
    ) -> Result<Record> {
        self.boot_with(Checks::of(self.target.platform().config), project, settings, listen)
    }

    /// The same, with other checks than those that go with the target.
    pub fn boot_with<L: Fn(&Event) + Sync>(
        &self,
        checks: Checks,
        project: &Project,
        settings: &Settings,
        listen: impl FnOnce() -> L,
    ) -> Result<Record> {
        interrupt::check()?;
        let (platform, output) = (self.target.platform(), self.site.output());
        let fleet =
            Fleet::choose(if self.target.is_host() { &[] } else { self.boards }, self.site)?;
        let mut stations = fleet.stations(&platform, Some(1), None, &output.join("runs"))?;
        status("Target", platform.describe(&stations[0].place()));
        let image = build::build_with(project, self.target, self.cache, checks)?;
        let listener = listen();
        let run = Run {
            image: &image,
            settings,
            logs: output.join("logs"),
            seeds: None,
            listener: Some(&listener),
        };
        Ok(run.on(&mut stations)?.remove(0).remove(0))
    }
}
