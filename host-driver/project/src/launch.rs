//! Runs a file of tests that a command has written.

use std::path::PathBuf;

use hyperstep_image::{Image, Platform, Program, Target};
use hyperstep_runner::{Record, Run, Settings};
use hyperstep_support::{Context, files};
use hyperstep_verdict::Event;
use miette::Result;

use crate::dir::ProjectDir;

/// Where and how an image boots once.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    /// The context of the running command.
    pub cx: &'a Context,
    /// The project's folder.
    pub dir: &'a ProjectDir,
    /// Where the image runs.
    pub target: &'a Target,
    /// The boards that the user named.
    pub boards: &'a [String],
}

/// An image that has booted once.
pub struct Launched {
    /// The image.
    pub image: Image,
    /// What it is for.
    pub platform: Platform,
    /// Where it ran.
    pub place: String,
    /// The name and the version of the emulator that ran it, if one did.
    pub emulator: Option<(String, String)>,
    /// What came of it.
    pub record: Record,
}

impl ProjectDir {
    /// Writes tests to a file in the output folder. The file is named by `stem` and a hash of the
    /// text, so that concurrent commands do not clash.
    pub fn write_tests(&self, stem: &str, text: &str) -> Result<PathBuf> {
        let name = format!("{stem}_{}.rs", &blake3::hash(text.as_bytes()).to_hex()[..8]);
        let file = self.output().join(name);
        files::write(&file, text)?;
        Ok(file)
    }
}

impl Launch<'_> {
    /// Builds an image that holds these shipped `programs`, and boots it. `listen` is called when the
    /// build is done, and returns the listener that gets each event.
    pub fn boot<L: Fn(&Event) + Sync>(
        self,
        programs: &[Program],
        build: impl FnOnce() -> Result<Image>,
        settings: &Settings,
        listen: impl FnOnce() -> L,
    ) -> Result<Launched> {
        let Self { cx, dir, target, boards } = self;
        cx.interrupt.check()?;
        let (platform, output) = (target.platform(), dir.output());
        let fleet = dir.fleet(if target.is_host() { &[] } else { boards })?;
        let mut stations = fleet.stations(&platform, Some(1), None, &output.join("runs"))?;
        let place = stations[0].place();
        platform.announce(&place, programs, &cx.printer);
        let image = build()?;
        let (listener, logs) = (listen(), output.join("logs"));
        let run = Run { cx, image: &image, settings, logs, seeds: None, listener: Some(&listener) };
        let record = run.on(&mut stations)?.remove(0).remove(0);
        Ok(Launched { image, platform, place, emulator: stations[0].emulator(), record })
    }
}
