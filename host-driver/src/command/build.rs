//! `hyperstep build`.

use hyperstep_project::ProjectDir;
use hyperstep_support::Context;
use hyperstep_support::cache::Cache;
use miette::Result;

use super::front_end::Project;
use crate::cli::ImageArgs;

pub fn run(ImageArgs { output, build: args }: &ImageArgs, cx: &Context) -> Result<()> {
    let (cache, dir) = (Cache::open()?, ProjectDir::find(&args.choice(), &cx.inputs)?);
    let destination = args.destination();
    let target = dir.target(&destination, &dir.fleet(&destination.boards)?, &cache)?;
    let project = Project::open(&dir, args, &target, &cx.printer)?;
    target.platform().announce("only built", &project.programs(), &cx.printer);
    let image = project.image(&target, &cache, cx)?;
    let usual = || dir.output().join("images").join(format!("{}.img", target.key()));
    let file = output.clone().unwrap_or_else(usual);
    image.save(&file)?;
    cx.printer.result(file.display());
    Ok(())
}
