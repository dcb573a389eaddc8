//! Adds up pieces that fit.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use hyperstep_image::sources::Sources;
use hyperstep_runner::code::CodeCoverage;
use hyperstep_runner::coverage::Coverage;
use miette::{Result, WrapErr};

use super::piece::Piece;
use crate::summary::{Command, Evidence, Git, Part, Provenance, Subject, Summary, ThreadEntry};

pub fn of(pieces: Vec<Piece>) -> Result<Summary> {
    let mut sum = Summary {
        command: Some(Command::Merge),
        seconds: Some(pieces.iter().filter_map(|piece| piece.summary.seconds).sum()),
        subject: subject(&pieces),
        provenance: provenance(&pieces),
        coverage: coverage(&pieces),
        code: code(&pieces)?,
        evidence: evidence(&pieces),
        ..Summary::unfinished()
    };
    for piece in pieces {
        let (title, Piece { file, command, summary, .. }) = (piece.title(), piece);
        // What a search prints and measures stays with it, so that these are of the tests alone.
        if command == Command::Test {
            sum.output.extend(summary.output);
            sum.findings.extend(summary.findings);
            summary.threads.into_iter().for_each(|thread| add_thread(&mut sum.threads, thread));
        }
        sum.boots.extend(summary.boots);
        sum.tests.extend(summary.tests);
        sum.searches.extend(summary.searches);
        sum.proofs.extend(summary.proofs);
        sum.topology = sum.topology.or(summary.topology);
        let Summary { status, message, seconds, subject, provenance, .. } = summary;
        sum.parts.push(Part {
            file,
            title,
            command,
            status,
            message,
            seconds,
            subject,
            provenance,
        });
    }
    let listing = sum.subject.iter().flat_map(|subject| &subject.all_tests);
    let order: HashMap<_, _> = listing.zip(0..).collect();
    sum.tests.sort_by_key(|test| order.get(&test.name));
    Ok(sum)
}

fn runs(pieces: &[Piece]) -> impl Iterator<Item = &Piece> {
    pieces.iter().filter(|piece| piece.command == Command::Test)
}

/// What the tests ran on. A seed that the partitions do not share is left to each part.
fn subject(pieces: &[Piece]) -> Option<Subject> {
    let mut all = runs(pieces).filter_map(|piece| piece.summary.subject.as_ref());
    let mut sum = Subject { partition: None, ..all.next()?.clone() };
    for other in all {
        sum.seed.take_if(|it| Some(&*it) != other.seed.as_ref());
        sum.shuffle.take_if(|it| Some(&*it) != other.shuffle.as_ref());
        if !other.has_real_times {
            (sum.has_real_times, sum.times) = (false, other.times.clone());
        }
        sum.gumbo_checks &= other.gumbo_checks;
        sum.sysverif_checks &= other.sysverif_checks;
        if !sum.place.contains(&other.place) {
            sum.place += &format!(" and {}", other.place);
        }
    }
    Some(sum)
}

/// All that any piece was made from. It names a commit only if each of them names that one.
fn provenance(pieces: &[Piece]) -> Provenance {
    let all = || pieces.iter().map(|piece| &piece.summary.provenance);
    let git = all().map(|it| it.git.clone()).reduce(|sum, next| {
        let (sum, next) = sum.zip(next).filter(|(sum, next)| sum.commit == next.commit)?;
        Some(Git { is_clean: sum.is_clean && next.is_clean, ..sum })
    });
    let (mut inputs, mut crates) = (BTreeMap::new(), BTreeMap::new());
    let mut tools = BTreeMap::<_, BTreeSet<&str>>::new();
    for sources in all().map(|it| &it.sources) {
        for input in &sources.inputs {
            inputs.entry(&input.file).or_insert(input);
        }
        crates.extend(sources.crates.iter().map(|it| ((&it.name, &it.version, &it.source), it)));
        for (name, version) in &sources.tools {
            tools.entry(name.clone()).or_default().insert(version);
        }
    }
    let sources = Sources {
        inputs: inputs.into_values().cloned().collect(),
        tools: tools
            .into_iter()
            .map(|(name, all)| (name, Vec::from_iter(all).join("; ")))
            .collect(),
        crates: crates.into_values().cloned().collect(),
        incomplete: Vec::from_iter(BTreeSet::from_iter(
            pieces.iter().flat_map(|it| it.summary.provenance.sources.incomplete.clone()),
        )),
        absent: Vec::new(),
    };
    Provenance { git: git.flatten(), sources, ..Provenance::unknown() }
}

/// The counts of the tests and of the searches, unless any of them has lost its own.
fn coverage(pieces: &[Piece]) -> Option<Coverage> {
    let mut sum: Option<Coverage> = None;
    for Piece { summary, .. } in pieces.iter().filter(|piece| piece.command != Command::Prove) {
        let mut own = summary.coverage.clone()?;
        for clause in &mut own.clauses {
            if summary.searches.iter().any(|search| !search.judges(clause)) {
                (clause.checked, clause.exercised, clause.broken) = (0, 0, 0);
            }
        }
        match &mut sum {
            None => sum = Some(own),
            Some(sum) if sum.clauses.len() != own.clauses.len() => return None,
            Some(sum) => {
                sum.clauses.iter_mut().zip(&own.clauses).for_each(|(total, it)| total.add(it));
            }
        }
    }
    sum
}

/// The tests' code coverage, if every partition has counted it.
fn code(pieces: &[Piece]) -> Result<Option<CodeCoverage>> {
    let each = runs(pieces).map(|piece| Some((&piece.file, piece.summary.code.as_ref()?)));
    let each = each.collect::<Option<Vec<_>>>().unwrap_or_default();
    let Some(((first, sum), rest)) = each.split_first() else { return Ok(None) };
    let mut sum = (*sum).clone();
    for (file, code) in rest {
        sum.add(code).wrap_err_with(|| format!("{first} and {file} do not belong together"))?;
    }
    Ok(Some(sum))
}

fn evidence(pieces: &[Piece]) -> Vec<Evidence> {
    let mut lists = pieces.iter().map(|piece| &piece.summary.evidence).filter(|it| !it.is_empty());
    let mut sum = lists.next().cloned().unwrap_or_default();
    for list in lists {
        for (total, clause) in sum.iter_mut().zip(list) {
            total.tested |= clause.tested;
            total.fuzzed |= clause.fuzzed;
            total.proof = total.proof.max(clause.proof);
        }
    }
    sum
}

fn add_thread(all: &mut Vec<ThreadEntry>, thread: ThreadEntry) {
    let Some(total) = all.iter_mut().find(|it| it.name == thread.name) else {
        return all.push(thread);
    };
    total.dispatches = total.dispatches.saturating_add(thread.dispatches);
    total.checked = total.checked.saturating_add(thread.checked);
    total.rejected = total.rejected.saturating_add(thread.rejected);
    total.longest_nanos = total.longest_nanos.max(thread.longest_nanos);
    total.peak_stack_bytes = total.peak_stack_bytes.max(thread.peak_stack_bytes);
}
