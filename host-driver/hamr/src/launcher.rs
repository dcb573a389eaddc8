//! Builds and runs a file of tests that a command has written.

use std::path::PathBuf;

use hyperstep_image::{Checks, Target};
use hyperstep_project::ProjectDir;
use hyperstep_runner::{Record, Run, Settings};
use hyperstep_support::cache::Cache;
use hyperstep_support::{Context, files};
use hyperstep_verdict::Event;
use miette::Result;

use crate::build;
use crate::project::Project;
use crate::shipped::Shipped;

impl Project {
    /// Writes `text` to a file in the output folder, and makes that the project's tests. The file
    /// is named by `stem` and a hash of the text, so that concurrent commands do not clash.
    pub fn adopt_tests(&mut self, dir: &ProjectDir, stem: &str, text: &str) -> Result<PathBuf> {
        let name = format!("{stem}_{}.rs", &blake3::hash(text.as_bytes()).to_hex()[..8]);
        let file = dir.output().join(name);
        files::write(&file, text)?;
        self.tests = Some(file.clone());
        Ok(file)
    }
}

/// Builds a project and boots it once.
pub struct Launcher<'a> {
    /// The context of the running command.
    pub cx: &'a Context,
    /// The project's folder.
    pub dir: &'a ProjectDir,
    /// Where builds share their work.
    pub cache: &'a Cache,
    /// Where the image runs.
    pub target: &'a Target,
    /// The ELFs to run, in place of threads that are built with Hyperstep's glue.
    pub shipped: Option<&'a Shipped>,
    /// The boards that the user named.
    pub boards: &'a [String],
    /// What the threads' code is checked for.
    pub checks: Checks,
}

impl Launcher<'_> {
    /// Builds `project` and boots it once. `listen` is called when the build is done, and returns
    /// the listener that gets each event.
    pub fn boot<L: Fn(&Event) + Sync>(
        &self,
        project: &Project,
        settings: &Settings,
        listen: impl FnOnce() -> L,
    ) -> Result<Record> {
        let Self { cx, dir, cache, target, shipped, boards, checks } = *self;
        cx.interrupt.check()?;
        let (platform, output) = (target.platform(), dir.output());
        let fleet = dir.fleet(if target.is_host() { &[] } else { boards })?;
        let mut stations = fleet.stations(&platform, Some(1), None, &output.join("runs"))?;
        let programs = shipped.map(Shipped::programs).unwrap_or_default();
        platform.announce(&stations[0].place(), &programs, &cx.printer);
        let image = match shipped {
            Some(shipped) => build::shipped_image(project, shipped, target, cache, cx)?,
            None => build::image_with(project, target, checks, cache, cx)?,
        };
        let (listener, logs) = (listen(), output.join("logs"));
        let run = Run { cx, image: &image, settings, logs, seeds: None, listener: Some(&listener) };
        Ok(run.on(&mut stations)?.remove(0).remove(0))
    }
}
