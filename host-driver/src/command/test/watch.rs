//! `hyperstep test --watch`.

use hyperstep_project::ProjectDir;
use hyperstep_support::cache::Cache;
use hyperstep_support::{Context, Watch};
use hyperstep_verdict::Status;
use miette::Result;

use crate::cli::TestArgs;
use crate::misuse;

/// Does a plain run for each change, until a signal ends it.
pub fn watch(args: &TestArgs, cx: &Context) -> Result<Status> {
    let (mut failures, printer) = (Vec::new(), &cx.printer);
    let start = || Ok((ProjectDir::locate(&cx.inputs)?, Cache::open()?));
    let (dir, cache): (ProjectDir, Cache) =
        start().inspect_err(|error| misuse::report(error, printer))?;
    let (output, saves_seeds) = (dir.output(), args.save_seeds);
    let watch = Watch::start(&dir.root, move |path| {
        path.starts_with(&output)
            || cache.shared().iter().any(|folder| path.starts_with(folder))
            || saves_seeds && path.to_string_lossy().ends_with(".seeds.toml")
    });
    loop {
        let run = Context { inputs: watch.inputs(), ..cx.clone() };
        if let Err(error) = super::run(args, &mut failures, &run) {
            printer.fatal_error(&error);
        }
        if cx.interrupt.check().is_err() {
            return Ok(Status::Untrusted);
        }
        printer.status("Watching", "for a change. Ctrl-C ends this");
        let changed = watch.wait(printer);
        printer.diagnostic("");
        changed
            .iter()
            .take(5)
            .for_each(|file| printer.status("Changed", dir.relative(file).display()));
    }
}
