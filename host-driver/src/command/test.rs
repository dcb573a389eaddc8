//! `hyperstep test`.

use hyperstep_verdict::{Boot, Status, Verdict, resumed};
use miette::Result;

use crate::build;
use crate::cache::Cache;
use crate::cli::TestArgs;
use crate::output::status;
use crate::project::{Project, Site};
use crate::run::{Run, Seeds, Settings};
use crate::target::Target;
use crate::tool::QEMU;

pub fn run(args: &TestArgs) -> Result<Verdict> {
    let mut settings = Settings::new(args)?;
    let cache = Cache::open()?;
    let site = Site::find(&args.build.project)?;
    let target = args.build.target.or(site.manifest.target);
    let target = Target::choose(target, args.build.sdk.as_deref(), &cache)?;
    if !target.is_host() {
        QEMU.find()?;
    }
    let project = Project::open(&site, args.build.tests.as_deref())?;
    status("Target", &target);
    let seeds = Seeds::of(&project);
    if args.save_seeds {
        seeds.require_tests_file()?;
    }
    settings.replay(&seeds.load()?);

    let image = build::build(&project, &target, &cache)?;
    let mut run = Run::new(&project, &image, &settings, &cache);
    let boots = run.boot_until_done()?;
    let verdict = match &boots[..] {
        [only] if args.list => only.listing(),
        boots => resumed(boots),
    };
    let verdict = verdict.unless(idle_filter(args, &boots[0]));

    if !args.list {
        run.figures.print();
    }
    seeds.keep(boots.iter().flat_map(Boot::tests))?;
    if args.save_seeds {
        seeds.save()?;
    }
    if verdict.status() != Status::Passed {
        run.logs.iter().for_each(|log| status("Console log", log.display()));
    }
    Ok(verdict)
}

/// A test that is renamed must not drop out of a run that names it beside others.
fn idle_filter(args: &TestArgs, boot: &Boot) -> Option<String> {
    let is_idle = |filter: &&String| {
        let mut names = boot.listed().map(|test| test.name);
        !names.any(|name| if args.exact { name == *filter } else { name.contains(*filter) })
    };
    args.filters.iter().find(is_idle).map(|filter| format!("the filter {filter:?} matched no test"))
}
