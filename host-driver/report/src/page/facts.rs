//! The lists of named facts that the page shows.

use crate::summary::{Search, Subject, Summary, Switch};

pub type Facts = Vec<(&'static str, String)>;

/// Leaves out the facts that have no text.
fn known<const N: usize>(facts: [(&'static str, String); N]) -> Facts {
    facts.into_iter().filter(|(_, text)| !text.is_empty()).collect()
}

pub fn time(seconds: &Option<f64>) -> String {
    seconds.map(|seconds| format!("{seconds:.2} s")).unwrap_or_default()
}

pub fn target(subject: &Subject) -> String {
    subject.platform.describe(&subject.place)
}

/// What limits the verdict, and so stands beside it.
pub fn of_verdict(summary: &Summary) -> Facts {
    let Some(subject) = &summary.subject else { return known([("Time", time(&summary.seconds))]) };
    let off = |is_on: bool| if is_on { "" } else { "off" }.to_owned();
    let switches = subject.switches.iter().filter_map(|switch| match switch {
        Switch::Exact => Some("--exact"),
        Switch::Ignored => Some("--ignored"),
        Switch::NoReset => Some("--no-reset"),
        Switch::GumboOff | Switch::SysverifOff => None,
    });
    known([
        ("Target", target(subject)),
        ("Time", time(&summary.seconds)),
        ("Filters", subject.filters.join(" ")),
        ("Options", Vec::from_iter(switches).join(" ")),
        ("Partition", subject.partition.clone().unwrap_or_default()),
        ("Threads' contracts", off(subject.gumbo_checks)),
        ("System assertions", off(subject.sysverif_checks)),
    ])
}

/// The hash and the seeds with which a run can be repeated.
pub fn of_run(subject: &Subject) -> Facts {
    known([
        ("Image's SHA-256", subject.image_sha256.clone()),
        ("PROPTEST_SEED", subject.seed.clone().unwrap_or_default()),
        ("Shuffle", subject.shuffle.clone().unwrap_or_default()),
    ])
}

pub fn of_search(search: &Search) -> Facts {
    known([
        ("Seed", search.seed.clone()),
        ("Input", if search.is_random { "random" } else { "guided" }.to_owned()),
        ("Thread", search.thread.clone().unwrap_or_default()),
        // The last line of a search that found nothing says this already.
        ("Explored", search.finding.as_ref().map(|_| search.explored.clone()).unwrap_or_default()),
        ("Driven", search.driven.join(", ")),
    ])
}
