//! Builds a project with the tests that a command has written, and runs them.

use hyperstep_image::Checks;
use hyperstep_project::{Launch, Launched};
use hyperstep_runner::Settings;
use hyperstep_support::cache::Cache;
use hyperstep_verdict::Event;
use miette::Result;

use crate::build;
use crate::project::Project;
use crate::shipped::Shipped;

/// Builds a project and boots it once.
pub struct Launcher<'a> {
    /// Where it boots.
    pub launch: Launch<'a>,
    /// Where builds share their work.
    pub cache: &'a Cache,
    /// The ELFs to run, in place of threads that are built with Hyperstep's glue.
    pub shipped: Option<&'a Shipped>,
    /// What the threads' code is checked for.
    pub checks: Checks,
}

impl Launcher<'_> {
    /// As [`Launch::boot`], for the image of `project`.
    pub fn boot<L: Fn(&Event) + Sync>(
        &self,
        project: &Project,
        settings: &Settings,
        listen: impl FnOnce() -> L,
    ) -> Result<Launched> {
        let Self { launch: launch @ Launch { cx, target, .. }, cache, shipped, checks } = *self;
        let build = || match shipped {
            Some(shipped) => build::shipped_image(project, shipped, target, cache, cx),
            None => build::image_with(project, target, checks, cache, cx),
        };
        launch.boot(&shipped.map(Shipped::programs).unwrap_or_default(), build, settings, listen)
    }
}
