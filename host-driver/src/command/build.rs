//! `hyperstep build`.

use hyperstep_verdict::{Caveat, CaveatKind};
use miette::Result;

use crate::cache::Cache;
use crate::cli::{BuildArgs, ImageArgs};
use crate::fleet::Fleet;
use crate::output::{self, status};
use crate::project::{Project, Site};
use crate::target::{Target, Wish};

pub fn run(ImageArgs { output, build: args }: &ImageArgs) -> Result<()> {
    let (cache, site) = (Cache::open()?, Site::find(&args.project)?);
    let target = choose_target(args, &site, &Fleet::choose(&args.board, &site)?, &cache)?;
    let project = open_project(args, &site, &target)?;
    status("Target", target.platform().describe("only built"));
    let image = crate::build::build(&project, &target, &cache)?;
    let usual = || site.output().join("images").join(format!("{}.img", target.key()));
    let file = output.clone().unwrap_or_else(usual);
    image.save(&file)?;
    output::result(file.display());
    Ok(())
}

/// The project, with a caveat if it is to run on `host` only for want of an SDK.
pub fn open_project(args: &BuildArgs, site: &Site, target: &Target) -> Result<Project> {
    let mut project = Project::open(site, args.tests.as_deref())?;
    if target.is_host() && args.target.or(site.manifest.target).is_none() {
        let what = "no Microkit SDK was found, so the threads ran on `host`, without seL4";
        project.caveats.push(Caveat::new(CaveatKind::NoKernel, what));
    }
    Ok(project)
}

/// A board or a kernel on the command line wins over the manifest's target.
pub fn choose_target(
    args: &BuildArgs,
    site: &Site,
    fleet: &Fleet,
    cache: &Cache,
) -> Result<Target> {
    let usual = site.manifest.target.filter(|_| fleet.kind.is_none() && args.config.is_none());
    let target = args.target.or(usual);
    Target::choose(
        Wish { target, board: fleet.kind, config: args.config, sdk: args.sdk.as_deref() },
        cache,
    )
}
