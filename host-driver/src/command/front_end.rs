//! A project of either kind, for the commands that build its image.

use std::path::Path;

use hyperstep_hamr::Shipped;
use hyperstep_image::{Image, Program, Target};
use hyperstep_project::ProjectDir;
use hyperstep_support::cache::Cache;
use hyperstep_support::{Context, Printer};
use miette::Result;

use crate::cli::BuildArgs;

pub enum Project {
    Hamr(Box<hyperstep_hamr::Project>),
    /// A HAMR project, with the ELFs of its own build.
    Shipped(Box<(hyperstep_hamr::Project, Shipped)>),
    Microkit(Box<hyperstep_microkit::Project>),
}

impl Project {
    /// Opens the project in a folder, for a target that [`ProjectDir::target`] has chosen.
    pub fn open(
        dir: &ProjectDir,
        args: &BuildArgs,
        target: &Target,
        printer: &Printer,
    ) -> Result<Self> {
        let tests = args.tests.as_deref();
        if let Some(kernel) = target.kernel().filter(|_| dir.is_microkit()) {
            return Ok(Self::Microkit(
                hyperstep_microkit::Project::open(dir, tests, kernel, printer)?.into(),
            ));
        }
        let mut project = hyperstep_hamr::Project::open(dir, tests, printer)?;
        if let Some(kernel) = target.kernel().filter(|_| dir.is_shipped) {
            let shipped = Shipped::open(dir, &project, kernel, printer)?;
            return Ok(Self::Shipped((project, shipped).into()));
        }
        project.note_target(dir, &args.destination(), target);
        Ok(Self::Hamr(project.into()))
    }

    /// The file of its tests, unless it has none.
    pub fn tests(&self) -> Option<&Path> {
        match self {
            Self::Hamr(project) => project.tests.as_deref(),
            Self::Shipped(both) => both.0.tests.as_deref(),
            Self::Microkit(project) => project.tests.as_deref(),
        }
    }

    /// The ELFs that --shipped has chosen.
    pub fn programs(&self) -> Vec<Program> {
        match self {
            Self::Shipped(both) => both.1.programs(),
            Self::Hamr(_) | Self::Microkit(_) => Vec::new(),
        }
    }

    pub fn image(&self, target: &Target, cache: &Cache, cx: &Context) -> Result<Image> {
        match self {
            Self::Hamr(project) => hyperstep_hamr::build::image(project, target, cache, cx),
            Self::Shipped(both) => {
                hyperstep_hamr::build::shipped_image(&both.0, &both.1, target, cache, cx)
            }
            Self::Microkit(project) => project.image(cache, cx),
        }
    }
}
