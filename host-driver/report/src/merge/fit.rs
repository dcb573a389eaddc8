//! Whether pieces make one whole: none is missing, none is doubled, and all are of one system.

use std::collections::{BTreeMap, BTreeSet};

use hyperstep_runner::Share;
use hyperstep_text::counted;
use hyperstep_verdict::{Caveat, CaveatKind, Status};
use miette::{Result, bail};

use super::piece::Piece;
use crate::summary::{Command, Evidence, Proof, Subject, Switch};

/// Fails unless the pieces fit. Otherwise returns what their sum leaves out.
pub fn check(pieces: &[Piece]) -> Result<Vec<Caveat>> {
    for (index, piece) in pieces.iter().enumerate() {
        for earlier in &pieces[..index] {
            let (one, other) = (&earlier.file, &piece.file);
            if let Some(what) = difference(earlier, piece) {
                bail!("{one} and {other} do not belong together: they differ in {what}");
            } else if is_double(earlier, piece) {
                bail!("{one} and {other} both hold the {}", piece.title());
            }
        }
    }
    let runs = pieces.iter().filter(|piece| piece.command == Command::Test);
    Ok(Vec::from_iter(check_tests(&Vec::from_iter(runs))?))
}

/// The first thing that two pieces must agree on, and do not.
fn difference(one: &Piece, other: &Piece) -> Option<&'static str> {
    let (a, b) = (&one.summary, &other.summary);
    let systems = a.topology.as_ref().zip(b.topology.as_ref());
    if systems.is_some_and(|(a, b)| a.name != b.name) {
        return Some("their root system");
    } else if !are_same_clauses(&a.evidence, &b.evidence) {
        return Some("their clauses");
    } else if (one.command, other.command) != (Command::Test, Command::Test) {
        return None;
    }
    let (a, b) = a.subject.as_ref().zip(b.subject.as_ref())?;
    let target = |it: &Subject| it.platform.describe("");
    let rules = [
        (target(a) == target(b), "their target"),
        (a.image_sha256 == b.image_sha256, "their image"),
        (BTreeSet::from_iter(&a.filters) == BTreeSet::from_iter(&b.filters), "their filters"),
        (
            a.switches == b.switches,
            "--exact, --ignored, --no-reset, GUMBO_CHECKS or SYSVERIF_CHECKS",
        ),
        (one.share().of == other.share().of, "their number of partitions"),
    ];
    rules.into_iter().find(|(agree, _)| !agree).map(|(_, what)| what)
}

/// A piece that lost its counts lists no clause.
fn are_same_clauses(one: &[Evidence], other: &[Evidence]) -> bool {
    let is_same = |(a, b): (&Evidence, &Evidence)| {
        (&a.kind, &a.owner, &a.name, &a.file, a.line)
            == (&b.kind, &b.owner, &b.name, &b.file, b.line)
    };
    one.is_empty()
        || other.is_empty()
        || one.len() == other.len() && one.iter().zip(other).all(is_same)
}

fn is_double(one: &Piece, other: &Piece) -> bool {
    let (a, b) = (&one.summary, &other.summary);
    match (one.command, other.command) {
        (Command::Test, Command::Test) => one.share().number == other.share().number,
        // A seed repeats a search, so the shorter of two is a part of the longer.
        (Command::Fuzz, Command::Fuzz) => {
            let [a, b] = [a, b].map(|it| {
                let (search, target) = (&it.searches[0], it.subject.as_ref());
                let target = target.map(|it| (it.platform.describe(""), it.shipped));
                (&search.seed, &search.thread, &search.driven, search.is_random, target)
            });
            a == b
        }
        (Command::Prove, Command::Prove) => do_overlap(&a.proofs[0], &b.proofs[0]),
        _ => false,
    }
}

/// Whether two proofs are of the same thing, and both try one of its properties.
fn do_overlap(one: &Proof, other: &Proof) -> bool {
    // A property is named as `NAME` or as `COMPOSITION/NAME`.
    let covers = |a: &str, b: &str| a == b || b.rsplit_once('/').is_some_and(|it| it.1 == a);
    let (ours, theirs) = (&one.properties, &other.properties);
    let share_one = ours.iter().any(|a| theirs.iter().any(|b| covers(a, b) || covers(b, a)));
    one.of == other.of && (ours.is_empty() || theirs.is_empty() || share_one)
}

/// Fails unless the runs, which are in order, are all the partitions and hold each test once.
fn check_tests(runs: &[&Piece]) -> Result<Option<Caveat>> {
    let unrun = |what: &str| Some(Caveat::new(CaveatKind::UnrunTests, what));
    let Some(first) = runs.first() else { return Ok(unrun("no part is a run of tests")) };
    let of = first.share().of;
    let is_missing = |&number: &usize| runs.iter().all(|run| run.share().number != number);
    if let Some(number) = (1..=of).find(is_missing) {
        let more = of - runs.len() - 1;
        let more = if more > 0 { format!(", and {more} more") } else { String::new() };
        bail!("the partition {} is missing{more}", Share { number, of });
    }
    // A run that was lost may not have listed its tests, and the verdict is then no pass.
    if runs.iter().any(|run| run.status == Status::Untrusted) {
        return Ok(None);
    }
    let subject = first.summary.subject.as_ref().expect("a run of tests has one");
    let mut holders = BTreeMap::from_iter(subject.all_tests.iter().map(|name| (name, None)));
    for Piece { file, summary, .. } in runs {
        if summary.subject.iter().any(|it| it.all_tests != subject.all_tests) {
            bail!("{} and {file} do not belong together: they list other tests", first.file);
        }
        for name in summary.tests.iter().map(|test| &test.name) {
            match holders.get_mut(name).map(|holder| holder.replace(file)) {
                Some(None) => {}
                Some(Some(earlier)) => bail!("{earlier} and {file} both hold the test {name:?}"),
                None => bail!("{file} is damaged: its image has no test {name:?}"),
            }
        }
    }
    let absent = holders.iter().filter(|(_, holder)| holder.is_none());
    let absent = Vec::from_iter(absent.map(|(name, _)| name.as_str()));
    if let Some(name) = absent.iter().find(|name| must_hold(subject, name)) {
        bail!("no part holds the test {name:?}");
    }
    let what = format!("filters or --ignored left out {}", counted(absent.len(), "test"));
    Ok(unrun(&what).filter(|_| !absent.is_empty()))
}

/// Whether a run's reports have this test, as one that ran or as one that is ignored. With
/// `--ignored` that depends on the test's attributes, which no report has.
fn must_hold(Subject { filters, switches, .. }: &Subject, name: &str) -> bool {
    let is_exact = switches.contains(&Switch::Exact);
    let matches = |filter: &String| if is_exact { name == filter } else { name.contains(filter) };
    !switches.contains(&Switch::Ignored) && (filters.is_empty() || filters.iter().any(matches))
}
