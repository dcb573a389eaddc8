//! Boots an image and follows what it prints.

mod figures;
mod follow;
pub mod process;
mod qemu;
mod seeds;
mod settings;
mod trace;

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use hyperstep_verdict::Boot;
use miette::Result;
pub use seeds::Seeds;
pub use settings::Settings;

use crate::build::Image;
use crate::cache::Cache;
use crate::files::{self, About};
use crate::output::status;
use crate::project::Project;
use figures::Figures;
use follow::Follower;
use process::Process;
use trace::Symbols;

/// How many console logs a project keeps.
const KEPT_LOGS: usize = 100;

/// One run of the tests, which is one boot unless the target is lost.
pub struct Run<'a> {
    project: &'a Project,
    image: &'a Image,
    settings: &'a Settings,
    symbols: Symbols<'a>,
    /// The console log of each boot so far.
    pub logs: Vec<PathBuf>,
    pub figures: Figures,
}

impl<'a> Run<'a> {
    pub fn new(
        project: &'a Project,
        image: &'a Image,
        settings: &'a Settings,
        cache: &'a Cache,
    ) -> Self {
        Self {
            project,
            image,
            settings,
            symbols: Symbols::new(project, image, cache),
            logs: Vec::new(),
            figures: Figures::default(),
        }
    }

    /// Boots again for the tests that remain, whenever the target is lost in one.
    pub fn boot_until_done(&mut self) -> Result<Vec<Boot>> {
        let mut boots: Vec<Boot> = Vec::new();
        loop {
            let boot = self.boot(boots.iter().map(|boot| boot.tests().len()).sum())?;
            let remaining = if boot.tests().is_empty() { 0 } else { boot.remaining() };
            if remaining == 0 {
                boots.push(boot);
                return Ok(boots);
            }
            status(
                "Booting",
                format_args!("again for {remaining} more tests: {}", boot.verdict().message()),
            );
            boots.push(boot);
        }
    }

    fn boot(&mut self, skip: usize) -> Result<Boot> {
        let id = format!("{:016x}", fastrand::u64(..));
        let bootable = self.image.with_parameters(&self.settings.parameters(&id, skip))?;
        let command = match self.image.target.is_host() {
            true => Command::new(&bootable.file),
            false => qemu::command(&bootable.file)?,
        };
        let log = self.create_log(&id)?;
        let name = if self.image.target.is_host() { "the test process" } else { "QEMU" };
        let mut process = Process::start(&command, name)?;
        Follower::new(&id, self.settings.timeout(), &self.symbols, &mut self.figures, log)
            .follow(&mut process)
    }

    fn create_log(&mut self, id: &str) -> Result<File> {
        let folder = self.project.output().join("logs");
        files::create_folder(&folder)?;
        let mut old = files::children(&folder);
        old.sort_by_cached_key(|log| {
            std::cmp::Reverse(fs::metadata(log).and_then(|log| log.modified()).ok())
        });
        old.iter().skip(KEPT_LOGS).for_each(|log| _ = fs::remove_file(log));
        let path = folder.join(format!("{id}.log"));
        self.logs.push(path.clone());
        File::create(&path).about("create", &path)
    }
}
