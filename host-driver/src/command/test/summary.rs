//! What the driver knows of a run, for its reports.

use hyperstep_image::Image;
use hyperstep_report::{BootEntry, Command, Subject, Summary, ThreadEntry};
use hyperstep_runner::{Figures, Record};
use hyperstep_verdict::Verdict;

use crate::cli::TestArgs;

pub fn of(
    args: &TestArgs,
    image: &Image,
    subject: Subject,
    shards: &[Vec<Record>],
    verdict: &Verdict,
) -> Summary {
    let records = || shards.iter().flatten();
    let boots = Vec::from_iter(records().map(|record| (&record.boot, &record.transcript)));
    let mut summary = Summary::judged(Command::Test, verdict, &boots);
    if args.list {
        summary.mark_as_listing();
    }
    // Every partition names the ignored tests, and their reports together must hold each once.
    if args.partition.is_some_and(|share| share.number > 1) {
        summary.drop_ignored();
    }
    // A boot that was lost may not have listed them all.
    let listings =
        records().map(|record| Vec::from_iter(record.boot.listed().map(|it| it.name.to_owned())));
    let all_tests = listings.max_by_key(Vec::len).unwrap_or_default();
    let figures = Figures::sum(records().map(|record| &record.figures));
    Summary {
        subject: Some(Subject { filters: args.filters.clone(), all_tests, ..subject }),
        boots: records().map(BootEntry::of).collect(),
        threads: ThreadEntry::all(image.label(), &figures),
        topology: image.topology.clone(),
        ..summary
    }
}
