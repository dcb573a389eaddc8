//! From executables to the one file that boots.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use hyperstep_verdict::Caveat;
use miette::Result;

use super::Build;
use super::c::Toolchain;
use super::stamp::Step;
use crate::files::{self, About};
use crate::image::{Budget, Image, LABEL_VERSION, Label};
use crate::scratch::Scratch;
use crate::seeds;
use crate::target::Kernel;

impl Build<'_> {
    /// The object with the room for run parameters, in an image whose units lie in these files.
    pub(super) fn label(
        &self,
        tools: &Toolchain,
        units: Vec<String>,
        caveats: Vec<Caveat>,
    ) -> Result<PathBuf> {
        let budgets = self.project.system.threads.iter().map(|thread| Budget {
            name: thread.name.clone(),
            nanos: thread.execution_nanos,
            stack_bytes: Some(thread.stack_bytes),
        });
        let label = Label {
            version: LABEL_VERSION,
            platform: self.target.platform(),
            root: self.project.root.clone(),
            cache: self.cache.folder().to_owned(),
            units,
            threads: budgets.collect(),
            allowed: self.project.allowed.clone(),
            caveats: [self.project.caveats.clone(), caveats].concat(),
            seeds: seeds::committed(self.project.tests.as_deref())?,
        };
        let source = self.folder.join("parameters.c");
        files::write(&source, label.source()?)?;
        self.compile_platform(tools, &source)
    }

    fn pack(&self, mut command: Command, inputs: Vec<PathBuf>) -> Result<PathBuf> {
        let output = self.folder.join("loader.img");
        command.arg(&output);
        let (what, commands) = ("the image".to_owned(), vec![command]);
        self.make(Step { verb: "Packing", what, commands, inputs, includes: None, output })
    }

    pub(super) fn flatten(&self, tools: &Toolchain, executable: &Path) -> Result<PathBuf> {
        let mut objcopy = Command::new(&tools.objcopy);
        objcopy.args(["-O", "binary"]).arg(executable);
        self.pack(objcopy, vec![executable.to_owned()])
    }

    pub(super) fn pack_domains(
        &self,
        kernel: &Kernel,
        description: PathBuf,
        domains: &[PathBuf],
    ) -> Result<PathBuf> {
        let mut microkit = Command::new(kernel.sdk.tool());
        microkit
            .env("MICROKIT_SDK", &kernel.sdk.folder)
            .current_dir(&self.folder)
            .arg(&description);
        microkit.args(["--board", kernel.board.name, "--config", &kernel.config.to_string(), "-o"]);
        let mut inputs =
            [domains, &[description], &files::children(&kernel.folder.join("elf"))].concat();
        inputs.extend(files::find(&kernel.folder, "json")?);
        self.pack(microkit, inputs)
    }

    /// Reads the image, and keeps its executables from the next build.
    pub(super) fn hold(&self, image: &Path, executables: &[PathBuf]) -> Result<Image> {
        let folder = Scratch::new(&self.project.output().join("runs"))?;
        for file in executables {
            let held = folder.path().join(files::name(file));
            fs::hard_link(file, &held)
                .or_else(|_| fs::copy(file, &held).map(drop))
                .about("copy", file)?;
        }
        Image::built(image, folder)
    }
}
