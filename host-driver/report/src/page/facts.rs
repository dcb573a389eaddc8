//! The lists of named facts that the page shows.

use std::time::Duration;

use hyperstep_image::sources::Role;

use crate::summary::{Git, Provenance, Search, Subject, Summary, Switch, ThreadEntry};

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
    let commit = summary.provenance.git.as_ref().map(|Git { commit, is_clean }| {
        format!("{commit:.12}{}", if *is_clean { "" } else { ", not clean" })
    });
    let (commit, time) = (("Commit", commit.unwrap_or_default()), ("Time", time(&summary.seconds)));
    let Some(subject) = &summary.subject else { return known([commit, time]) };
    let off = |is_on: bool| if is_on { "" } else { "off" }.to_owned();
    let switches = subject.switches.iter().filter_map(|switch| match switch {
        Switch::Exact => Some("--exact"),
        Switch::Ignored => Some("--ignored"),
        Switch::NoReset => Some("--no-reset"),
        Switch::GumboOff | Switch::SysverifOff => None,
    });
    known([
        ("Target", target(subject)),
        commit,
        time,
        ("Filters", subject.filters.join(" ")),
        ("Options", Vec::from_iter(switches).join(" ")),
        ("Partition", subject.partition.clone().unwrap_or_default()),
        ("Threads' contracts", off(subject.gumbo_checks)),
        ("System assertions", off(subject.sysverif_checks)),
    ])
}

/// When and from what the verdict came, and the seeds with which it can be repeated.
pub fn of_origin(provenance: &Provenance, subject: &Option<Subject>) -> Facts {
    let tree = |git: &Git| if git.is_clean { "clean" } else { "not clean" }.to_owned();
    let (git, subject) = (provenance.git.as_ref(), subject.as_ref());
    known([
        ("Date", provenance.date.clone()),
        ("Commit", git.map_or("none is known", |git| &git.commit).to_owned()),
        ("Tree", git.map(tree).unwrap_or_default()),
        ("Image's SHA-256", subject.map(|it| it.image_sha256.clone()).unwrap_or_default()),
        ("PROPTEST_SEED", subject.and_then(|it| it.seed.clone()).unwrap_or_default()),
        ("Shuffle", subject.and_then(|it| it.shuffle.clone()).unwrap_or_default()),
    ])
}

pub fn role(role: &Role) -> &'static str {
    match role {
        Role::Settings => "settings",
        Role::Binary => "binary",
        Role::Model => "model",
        Role::Annotations => "annotations",
        Role::Tests => "tests",
        Role::Code => "code",
    }
}

/// A thread's longest dispatch and its peak stack, each against what it is allowed.
pub fn usage(thread: &ThreadEntry) -> [String; 2] {
    let against = |used: Option<u64>, allowed: Option<u64>, show: fn(u64) -> String| {
        let allowed = allowed.map(|it| format!(" of {}", show(it))).unwrap_or_default();
        used.map_or("not measured".to_owned(), |used| show(used) + &allowed)
    };
    let time = |nanos| format!("{:.1?}", Duration::from_nanos(nanos));
    [
        against(thread.longest_nanos, thread.budget_nanos, time),
        against(thread.peak_stack_bytes, thread.budget_stack_bytes, |bytes| format!("{bytes} B")),
    ]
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
