//! What the driver knows of a run, for its reports.

use hyperstep_board::parameters::Key;
use hyperstep_image::{Image, Platform};
use hyperstep_protocol::LayerUse;
use hyperstep_report::{BootEntry, Subject, Summary, Switch, ThreadEntry};
use hyperstep_runner::{Figures, Record, Run, budgets};
use hyperstep_verdict::Verdict;

use crate::cli::TestArgs;

const SWITCHES: [(Key, Switch); 5] = [
    (Key::Exact, Switch::Exact),
    (Key::Ignored, Switch::Ignored),
    (Key::NoReset, Switch::NoReset),
    (Key::GumboOff, Switch::GumboOff),
    (Key::SysverifOff, Switch::SysverifOff),
];

pub fn subject(
    args: &TestArgs,
    run: &Run<'_>,
    figures: &Figures,
    platform: Platform,
    place: String,
) -> Subject {
    // An image with no label, such as one that HAMR built, takes no run parameters, so report none.
    let told = |key| run.image.label().and(run.settings.value(key));
    let is_on = |layer| matches!(layer, LayerUse::Unused | LayerUse::Checked);
    Subject {
        platform,
        image_sha256: run.image.sha256(),
        shipped: run.image.label().is_some_and(|label| !label.programs.is_empty()),
        programs: run.image.label().map(|label| label.programs.clone()).unwrap_or_default(),
        place,
        seed: told(Key::Seed),
        shuffle: told(Key::Shuffle),
        partition: told(Key::Partition),
        filters: args.filters.clone(),
        switches: SWITCHES.into_iter().filter_map(|(key, it)| told(key).map(|_| it)).collect(),
        unselected: Vec::new(),
        gumbo_checks: told(Key::GumboOff).is_none() && is_on(figures.gaps.gumbo),
        sysverif_checks: told(Key::SysverifOff).is_none() && is_on(figures.gaps.sysverif),
    }
}

pub fn of(args: &TestArgs, image: &Image, shards: &[Vec<Record>], verdict: &Verdict) -> Summary {
    let records = || shards.iter().flatten();
    let boots = Vec::from_iter(records().map(|record| (&record.boot, &record.transcript)));
    let mut summary = Summary::judged(verdict, &boots);
    if args.list {
        summary.mark_as_listing();
    }
    // Every partition names the ignored tests, and their reports together must hold each once.
    if args.partition.is_some_and(|share| share.number > 1) {
        summary.drop_ignored();
    }
    summary.boots.extend(records().map(|record| BootEntry {
        id: record.id.clone(),
        station: record.station.clone(),
        log: record.log.display().to_string(),
        seconds: record.time.as_secs_f64(),
        lacks_watchdog: record.figures.gaps.lacks_watchdog,
    }));
    let figures = Figures::sum(records().map(|record| &record.figures));
    let is_measured = image.label().is_some_and(|label| label.programs.is_empty());
    let rows = image.label().into_iter().flat_map(|label| budgets::rows(label, &figures));
    summary.threads.extend(rows.map(|(budget, usage)| ThreadEntry {
        name: budget.name.clone(),
        dispatches: usage.run,
        checked: usage.checked,
        rejected: usage.rejected,
        longest_nanos: usage.longest_nanos,
        budget_nanos: budget.nanos,
        peak_stack_bytes: Some(usage.peak_stack_bytes).filter(|_| is_measured),
        budget_stack_bytes: budget.stack_bytes,
    }));
    summary
}
