//! One self-contained HTML page. The template escapes all that it is given.

mod clauses;
mod diagram;
mod facts;
mod failure;
mod filters;
mod grade;
mod listing;

use std::collections::BTreeMap;

use askama::Template;
use clauses::Clauses;
use diagram::Diagram;
use failure::Failure;
use grade::Graded;
use hyperstep_text::counted;
use listing::Listing;

use crate::summary::{Conclusion, Condition, Decision, Fate, Proof, Summary};

/// The tag that marks a page as Hyperstep's, so that `--report` may overwrite it.
pub const MARK: &str = r#"<meta name="generator" content="Hyperstep">"#;

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    summary: &'a Summary,
    /// The tests that failed, and then what searches found.
    failures: Vec<Failure<'a>>,
    /// The conditions that were not proved, with the refuted ones first.
    unproved: Vec<&'a Condition>,
    diagram: Option<Diagram<'a>>,
    clauses: Clauses<'a>,
    listing: Listing<'a>,
}

pub fn render(summary: &Summary) -> askama::Result<String> {
    let system = summary.topology.as_ref();
    let failed = summary.tests.iter().filter(|test| test.outcome >= Fate::Failed);
    let found = summary.searches.iter().filter_map(|search| Failure::of_search(search, system));
    let failures = Vec::from_iter(failed.map(|test| Failure::new(test, system)).chain(found));
    let conditions = summary.proofs.iter().flat_map(|proof| &proof.conditions);
    let mut unproved = Vec::from_iter(conditions.filter(|it| !it.is_proved()));
    unproved.sort_by_key(|it| it.outcome != Decision::Refuted);

    let findings = summary.findings.iter().chain(failures.iter().flat_map(|it| &it.test.findings));
    let clauses = Clauses::new(summary, &Vec::from_iter(findings));
    let listing = Listing::new(summary, &clauses);
    let refuted = unproved.iter().filter(|it| it.outcome == Decision::Refuted).map(|it| &*it.group);
    let culprits = Vec::from_iter(failures.iter().filter_map(Failure::culprit).chain(refuted));
    let diagram = system.map(|system| Diagram::new(system, &culprits));
    Page { summary, failures, unproved, diagram, clauses, listing }.render()
}

impl Page<'_> {
    fn verdict(&self) -> &'static str {
        match self.summary.status {
            Conclusion::Passed if self.summary.caveats.is_empty() => "Passed",
            Conclusion::Passed => "Passed, with caveats",
            Conclusion::Failed => "Failed",
            Conclusion::Untrusted => "Failed: not to be trusted",
            Conclusion::Refused => "Failed: nothing ran",
            Conclusion::Listed => "Listed, not run",
        }
    }

    /// The CSS class of the verdict.
    fn tone(&self) -> &'static str {
        match self.summary.status {
            Conclusion::Passed if !self.summary.caveats.is_empty() => "weak",
            status => status.tone(),
        }
    }

    /// Whether the cause of a failure may lie in what came before the first test.
    fn shows_opening(&self) -> bool {
        let is_unexplained = self.tone() == "bad" && self.failures.is_empty();
        !self.summary.findings.is_empty() || (is_unexplained && !self.summary.output.is_empty())
    }

    /// The ID and the name of each section that the page has.
    fn contents(&self) -> Vec<(&'static str, &'static str)> {
        let summary = self.summary;
        let sections = [
            ("failures", "Failures", !self.failures.is_empty() || !self.unproved.is_empty()),
            ("caveats", "Caveats", !summary.caveats.is_empty()),
            ("parts", "Parts", !summary.parts.is_empty()),
            ("system", "System", self.diagram.is_some()),
            ("coverage", "Coverage", summary.coverage.is_some()),
            ("code", "Code", summary.code.is_some()),
            ("searches", "Searches", !summary.searches.is_empty()),
            ("proofs", "Proofs", !summary.proofs.is_empty()),
            ("tests", "Tests", !summary.tests.is_empty()),
            ("threads", "Threads", !summary.threads.is_empty()),
            ("clauses", "Clauses", !self.clauses.all.is_empty()),
            ("sources", "Sources", !self.listing.files.is_empty()),
            ("provenance", "Provenance", true),
        ];
        sections.into_iter().filter(|it| it.2).map(|(id, name, _)| (id, name)).collect()
    }

    fn has_failed(&self, test: &str) -> bool {
        self.failures.iter().any(|failure| failure.test.name == test)
    }

    fn has(&self, section: &str) -> bool {
        self.contents().iter().any(|(id, _)| *id == section)
    }
}

/// A proof's conditions by their group, each group with how many of them were proved.
fn groups(proof: &Proof) -> Vec<(Vec<&Condition>, usize)> {
    let mut groups = BTreeMap::<_, (Vec<_>, _)>::new();
    for condition in &proof.conditions {
        let (all, proved) = groups.entry(&condition.group).or_default();
        all.push(condition);
        *proved += usize::from(condition.is_proved());
    }
    groups.into_values().collect()
}
