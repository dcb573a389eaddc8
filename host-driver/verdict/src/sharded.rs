//! The verdict of a run whose tests were spread over several targets.

use std::collections::HashMap;

use crate::boot::Boot;
use crate::event::Done;
use crate::flaw::Flaw;
use crate::resumed::resumed;
use crate::table::{Outcome, Table};
use crate::text::first_few;
use crate::verdict::{Status, Verdict};

/// Judges a run from the boots of each shard.
///
/// It is the verdict that one boot would have had, if each shard can be trusted and together they
/// ran each selected test exactly once.
pub fn sharded(shards: &[Vec<Boot>]) -> Verdict {
    if let [only] = shards {
        return resumed(only);
    }
    let verdicts = (1..).zip(shards.iter().map(|boots| resumed(boots)));
    let doubts: Vec<_> = (verdicts.filter(|(_, verdict)| verdict.status() == Status::Untrusted))
        .map(|(n, verdict)| format!("shard {n}: {}", verdict.message()))
        .collect();
    if !doubts.is_empty() {
        return Verdict::untrusted(&first_few(&doubts, "; "));
    }
    match merged(&Vec::from_iter(shards.iter().flatten())) {
        Ok(boot) => boot.verdict(),
        Err(flaw) => Verdict::untrusted(&format!("the shards do not add up: {flaw}")),
    }
}

/// Replays trusted boots as one, in the order of their listing.
fn merged(boots: &[&Boot]) -> Result<Boot, Flaw> {
    let first = boots.first().ok_or(Flaw::UnlikeShards)?;
    let names = |boot: &Boot| Vec::from_iter(boot.listed().map(|test| test.name.to_owned()));
    let listing = names(first);
    let is_alike = boots.iter().all(|boot| boot.shared == first.shared && names(boot) == listing);
    let matched = first.shared.filter(|_| is_alike).ok_or(Flaw::UnlikeShards)?;

    let mut outcomes = HashMap::new();
    for test in boots.iter().flat_map(|boot| boot.tests()) {
        if outcomes.insert(&test.name, &test.outcome).is_some() {
            return Err(Flaw::BeganTwice(test.name.clone()));
        }
    }
    let mut table = Table::default();
    listing.iter().try_for_each(|name| table.list(name, outcomes.contains_key(name)))?;
    for (name, outcome) in listing.iter().filter_map(|name| Some((name, outcomes.get(name)?))) {
        table.begin(name)?;
        match outcome {
            Outcome::Passed => table.pass(name)?,
            Outcome::Failed(reason) => table.fail(reason)?,
            Outcome::Lost => return Err(Flaw::Unfinished(name.clone())),
        }
    }

    let accounts = || boots.iter().flat_map(|boot| &boot.account);
    let done = Done {
        matched,
        passed: accounts().map(|done| done.passed).sum(),
        failed: accounts().map(|done| done.failed).sum(),
        init_ok: accounts().all(|done| done.init_ok),
        list: accounts().any(|done| done.list),
        ignored: accounts().map(|done| done.ignored).max().unwrap_or(0),
        run: None,
    };
    table.reconcile(&done)?;
    let boot_violation = boots.iter().find_map(|boot| boot.boot_violation.clone());
    Ok(Boot { table, account: Ok(done), boot_violation, can_resume: false, shared: None })
}
