//! All that is known of each clause, with the parts of one clause together.

use std::collections::{BTreeMap, BTreeSet};

use hyperstep_image::topology::Excerpt;
use hyperstep_protocol::Violation;
use hyperstep_runner::{Finding, coverage};

use super::grade::{Grade, Graded};
use crate::summary::{Evidence, Summary};

pub struct Clauses<'a> {
    /// By their owner, and then as they are written. Threads are first, then types and properties.
    pub all: Vec<Clause<'a>>,
}

/// One clause of one thread, type or property.
pub struct Clause<'a> {
    pub kind: &'a str,
    pub owner: &'a str,
    pub name: &'a str,
    pub file: &'a str,
    pub line: u32,
    pub excerpt: Option<&'a Excerpt>,
    pub is_broken: bool,
    /// There is at least one.
    pub parts: Vec<Part<'a>>,
}

/// What is counted on its own.
pub struct Part<'a> {
    /// Such as "part 1 of 2". It is empty for a clause that has no other.
    pub label: &'a str,
    /// If it is one side of an `or`, the text of that side.
    pub side: Option<&'a str>,
    /// A proof has none.
    pub counts: Option<&'a coverage::Clause>,
    evidence: Option<&'a Evidence>,
}

impl<'a> Clauses<'a> {
    pub fn new(summary: &'a Summary, findings: &[&Finding]) -> Self {
        let mut all = Vec::<Clause>::new();
        for mut clause in (0..).map_while(|index| Clause::of_part(summary, index)) {
            match all.last_mut() {
                Some(last) if last.key() == clause.key() && !clause.parts[0].label.is_empty() => {
                    last.parts.append(&mut clause.parts)
                }
                _ => {
                    clause.is_broken = findings.iter().any(|it| clause.is_broken_by(it));
                    all.push(clause);
                }
            }
        }
        // A test that expects its violation leaves no finding, so a clause that never held shows here.
        let never_held = |it: &coverage::Clause| it.broken > 0 && it.broken == it.exercised;
        for clause in &mut all {
            clause.is_broken |= clause.parts.iter().any(|part| part.counts.is_some_and(never_held));
        }
        all.sort_by_key(Clause::key);
        Self { all }
    }

    /// The clauses of each owner, with the worst of their grades.
    pub fn by_owner(&self) -> Vec<(&[Clause<'a>], Grade)> {
        let owners = self.all.chunk_by(|one, next| one.owner == next.owner);
        owners.filter_map(|all| Some((all, all.iter().map(Clause::grade).max()?))).collect()
    }

    fn parts(&self) -> impl Iterator<Item = (&Clause<'a>, &Part<'a>)> {
        self.all.iter().flat_map(|clause| clause.parts.iter().map(move |part| (clause, part)))
    }

    /// The parts that were never exercised, as they are written.
    pub fn gaps(&self) -> Vec<(&Clause<'a>, &Part<'a>)> {
        let mut gaps = Vec::from_iter(self.parts().filter(|it| it.1.grade() != Grade::Exercised));
        gaps.sort_by_key(|(clause, _)| (clause.file, clause.line));
        gaps
    }

    /// The names of the clauses that a test claims to verify.
    pub fn claims_of(&self, test: &String) -> BTreeSet<&'a str> {
        let is_claimed = |part: &Part| part.counts.is_some_and(|it| it.claimed_by.contains(test));
        self.parts().filter(|(_, part)| is_claimed(part)).map(|(clause, _)| clause.name).collect()
    }

    /// How many parts have each grade, the best first.
    pub fn shares(&self) -> BTreeMap<Grade, usize> {
        let mut shares = BTreeMap::new();
        self.parts().for_each(|(_, part)| *shares.entry(part.grade()).or_default() += 1);
        shares
    }
}

impl<'a> Clause<'a> {
    /// The part with this index among the coverage figures, as a clause of its own.
    fn of_part(summary: &'a Summary, index: usize) -> Option<Self> {
        let counts = summary.coverage.as_ref().and_then(|it| it.clauses.get(index));
        let evidence = summary.evidence.get(index);
        let (kind, owner, name, file, line) = match (counts, evidence) {
            (Some(it), _) => (&it.kind, &it.owner, &it.name, &it.file, it.line),
            (None, Some(it)) => (&it.kind, &it.owner, &it.name, &it.file, it.line),
            (None, None) => return None,
        };
        let (name, label) = name.split_at(name.find(" (part ").unwrap_or(name.len()));
        let label = label.strip_prefix(" (").unwrap_or(label);
        let label = label.strip_suffix(')').unwrap_or(label);
        let excerpt = summary.topology.as_ref().and_then(|it| it.clauses.get(index));
        let side = excerpt.and_then(|it| it.side.as_deref());
        let parts = vec![Part { label, side, counts, evidence }];
        Some(Self { kind, owner, name, file, line, excerpt, is_broken: false, parts })
    }

    fn key(&self) -> (Option<usize>, &'a str, &'a str, u32, &'a str, &'a str) {
        let section = ["invariant", "assertion"].iter().position(|&kind| kind == self.kind);
        (section, self.owner, self.file, self.line, self.kind, self.name)
    }

    pub fn is_assertion(&self) -> bool {
        self.kind == "assertion"
    }

    /// What the model says of it in words.
    pub fn description(&self) -> Option<&'a str> {
        self.excerpt?.description.as_deref()
    }

    /// The tests that claim to verify it.
    pub fn claimed_by(&self) -> BTreeSet<&'a String> {
        self.parts.iter().filter_map(|part| part.counts).flat_map(|it| &it.claimed_by).collect()
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }

    fn is_broken_by(&self, finding: &Finding) -> bool {
        // Several threads may share a clause, so match the violation to the clause's owner. An
        // invariant's owner is a type, which violations do not name, so any of them may match it.
        let is_own = || match finding.violation() {
            _ if self.kind == "invariant" => true,
            Some(Violation::Thread { thread, .. }) => thread == self.owner,
            Some(Violation::Assertion { composition, property, .. }) => {
                self.owner == format!("{composition}/{property}")
            }
            Some(Violation::Schedule { .. }) | None => false,
        };
        let place = self.place();
        let mut broken = finding.clauses.iter().filter(|it| it.place == place);
        broken.any(|it| it.name == self.name || self.is_assertion()) && is_own()
    }

    /// The worst that is known of it.
    pub fn grade(&self) -> Grade {
        let proofs = self.parts.iter().filter_map(Part::proof).filter(|&it| it == Grade::Unproved);
        let grades = self.parts.iter().map(Part::grade).chain(proofs);
        grades.chain(self.is_broken.then_some(Grade::Broken)).max().unwrap_or(Grade::Unchecked)
    }
}

impl Part<'_> {
    /// What its counts say of it, or where there are none what a proof says.
    pub fn grade(&self) -> Grade {
        match self.counts.map(|it| (it.checked, it.exercised)) {
            None => self.proof().unwrap_or(Grade::Unchecked),
            Some((0, _)) => Grade::Unchecked,
            Some((_, 0)) => Grade::Vacuous,
            Some(_) => Grade::Exercised,
        }
    }

    fn proof(&self) -> Option<Grade> {
        self.evidence?.proof.map(Grade::from)
    }

    /// Whether it was tested, fuzzed, proved or assumed, as words with their CSS classes.
    pub fn tags(&self) -> Vec<(&'static str, &'static str)> {
        let runs =
            self.evidence.iter().flat_map(|it| [("tested", it.tested), ("fuzzed", it.fuzzed)]);
        let runs = runs.filter(|it| it.1).map(|(word, _)| (word, "good"));
        let gap = Some(self.grade()).filter(|it| matches!(it, Grade::Vacuous | Grade::Unchecked));
        runs.chain(gap.into_iter().chain(self.proof()).map(|it| it.tag())).collect()
    }
}
