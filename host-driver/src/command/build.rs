//! `hyperstep build`.

use hyperstep_hamr::build::with_counting;
use hyperstep_project::ProjectDir;
use hyperstep_support::Context;
use hyperstep_support::cache::Cache;
use miette::{Result, bail};

use super::front_end::Project;
use crate::cli::ImageArgs;

pub fn run(ImageArgs { output, coverage, build: args }: &ImageArgs, cx: &Context) -> Result<()> {
    let (cache, dir) = (Cache::open()?, ProjectDir::find(&args.choice(), &cx.inputs)?);
    let destination = args.destination();
    let target = dir.target(&destination, &dir.fleet(&destination.boards)?, &cache)?;
    let project = Project::open(&dir, args, &target, &cx.printer)?;
    target.platform().announce("only built", &project.programs(), &cx.printer);
    let (image, counting) = match (&project, coverage) {
        (_, false) => (project.image(&target, &cache, cx)?, None),
        (Project::Hamr(project), true) => {
            let (image, counting) = with_counting(project, &target, &cache, cx)?;
            (image, Some(counting?))
        }
        (_, true) => {
            bail!(
                "`--coverage` compiles counters into a HAMR project's threads, and a shipped ELF has none"
            )
        }
    };
    let usual = || dir.output().join("images").join(format!("{}.img", target.key()));
    let file = output.clone().unwrap_or_else(usual);
    image.save(&file)?;
    counting.iter().try_for_each(|counting| counting.save(&image, &file))?;
    cx.printer.result(file.display());
    Ok(())
}
