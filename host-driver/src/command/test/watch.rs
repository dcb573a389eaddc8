//! `hyperstep test --watch`.

use hyperstep_verdict::Status;
use miette::Result;

use crate::cache::Cache;
use crate::cli::TestArgs;
use crate::interrupt;
use crate::output::{self, status};
use crate::project::Site;
use crate::watch::Watch;

/// Does a plain run for each change, until a signal ends it.
pub fn watch(args: &TestArgs) -> Result<Status> {
    let mut failures = Vec::new();
    let start = || Ok((Site::locate()?, Cache::open()?));
    let (site, cache): (Site, Cache) = start().inspect_err(crate::report::misuse)?;
    let (output, saves_seeds) = (site.output(), args.save_seeds);
    let watch = Watch::start(&site.root, move |path| {
        path.starts_with(&output)
            || cache.shared().iter().any(|folder| path.starts_with(folder))
            || saves_seeds && path.to_string_lossy().ends_with(".seeds.toml")
    });
    loop {
        let run = || args.report.around(|| super::run(args, &mut failures));
        if let Err(error) = interrupt::owing_verdict(run) {
            output::refusal(&error);
        }
        if interrupt::check().is_err() {
            return Ok(Status::Untrusted);
        }
        status("Watching", "for a change. Ctrl-C ends this");
        let changed = watch.wait();
        // The next build must not go by what this run has read.
        crate::files::take_texts();
        output::diagnostic("");
        changed.iter().take(5).for_each(|file| status("Changed", site.relative(file).display()));
    }
}
