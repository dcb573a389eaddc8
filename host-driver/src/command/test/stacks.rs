//! Measures stacks again without the checks that are compiled into threads. Those checks enlarge
//! stack frames, so a thread may seem to outgrow a stack that is big enough as it ships.

use hyperstep_hamr::{Project, build};
use hyperstep_image::{Allowable, Checks, Target};
use hyperstep_runner::{Figures, Record, Run, Station, budgets, verdict_of};
use hyperstep_support::cache::Cache;
use hyperstep_verdict::Status;
use miette::Result;

/// What an image was built from.
pub struct Origin {
    pub project: Project,
    pub target: Target,
    pub cache: Cache,
}

/// If a stack was too small in a run that passed, runs the same tests on threads that are built as
/// they ship, and takes the peaks of that run.
pub fn measure_again(
    Origin { project, target, cache }: &Origin,
    run: &Run<'_>,
    stations: &mut [Box<dyn Station>],
    shards: &mut [Vec<Record>],
) -> Result<()> {
    let has_passed = |shards: &[Vec<Record>]| verdict_of(shards).status() == Status::Passed;
    let sum = |shards: &[Vec<Record>]| Figures::sum(shards.iter().flatten().map(|it| &it.figures));
    let Some(label) = run.image.label() else { return Ok(()) };
    if budgets::excesses(label, &sum(shards)).next().is_none()
        || label.allowed.contains(&Allowable::Stack)
        || !has_passed(shards)
    {
        return Ok(());
    }
    run.cx.printer.status("Measuring", "the stacks again, with no checks in the threads' code");
    let image = build::image_with(project, target, Checks::None, cache, run.cx)?;
    let (settings, logs) = (run.settings, run.logs.join("stacks"));
    let again =
        Run { cx: run.cx, image: &image, settings, logs, seeds: None, listener: Some(&|_| {}) };
    let again = again.on(stations)?;
    // A run that ended early may not have come to the peak.
    if has_passed(&again) {
        let peaks = sum(&again).threads;
        for (index, usage) in shards.iter_mut().flatten().flat_map(|it| &mut it.figures.threads) {
            usage.peak_stack_bytes = peaks.get(index).unwrap_or(usage).peak_stack_bytes;
        }
    }
    Ok(())
}
