//! `hyperstep build`.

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
    let project = Project::open(&site, args.tests.as_deref())?;
    status("Target", target.platform().describe("only built"));
    let image = crate::build::build(&project, &target, &cache)?;
    let usual = || site.output().join("images").join(format!("{}.img", target.key()));
    let file = output.clone().unwrap_or_else(usual);
    image.save(&file)?;
    output::result(file.display());
    Ok(())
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
