//! One self-contained HTML page. The template escapes all that it is given.

mod diagram;
mod failure;
mod listing;

use askama::Template;
use diagram::Diagram;
use failure::Failure;
use listing::Listing;

use crate::summary::{Conclusion, Fate, Summary};

/// The tag that marks a page as Hyperstep's, so that `--report` may overwrite it.
pub const MARK: &str = r#"<meta name="generator" content="Hyperstep">"#;

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    summary: &'a Summary,
    failures: Vec<Failure<'a>>,
    diagram: Option<Diagram<'a>>,
    listing: Listing<'a>,
}

pub fn render(summary: &Summary) -> askama::Result<String> {
    let failed = summary.tests.iter().filter(|test| test.outcome >= Fate::Failed);
    let system = summary.topology.as_ref();
    let failures = Vec::from_iter(failed.map(|test| Failure::new(test, system)));
    let findings = summary.findings.iter().chain(failures.iter().flat_map(|it| &it.test.findings));
    let listing = Listing::new(summary, &Vec::from_iter(findings));
    let culprits = Vec::from_iter(failures.iter().filter_map(Failure::culprit));
    let diagram = system.map(|system| Diagram::new(system, &culprits));
    Page { summary, failures, diagram, listing }.render()
}

impl Page<'_> {
    /// The verdict's heading, and its CSS class.
    fn verdict(&self) -> (&'static str, &'static str) {
        match self.summary.status {
            Conclusion::Passed if self.summary.caveats.is_empty() => ("Passed", "good"),
            Conclusion::Passed => ("Passed, with caveats", "vacuous"),
            Conclusion::Failed => ("Failed", "bad"),
            Conclusion::Untrusted => ("Failed: not to be trusted", "bad"),
            Conclusion::Refused => ("Failed: nothing ran", "bad"),
            Conclusion::Listed => ("Listed, not run", "idle"),
        }
    }

    fn fate(&self, fate: &Fate) -> (&'static str, &'static str) {
        match fate {
            Fate::Passed => ("passed", "good"),
            Fate::Failed => ("failed", "bad"),
            Fate::Lost => ("lost", "bad"),
            Fate::NeverBegan => ("never began", "bad"),
            Fate::Ignored => ("ignored", "idle"),
            Fate::Listed => ("listed", "idle"),
        }
    }

    /// What ran, and how.
    fn facts(&self) -> Vec<(&'static str, String)> {
        let Some(subject) = &self.summary.subject else { return Vec::new() };
        let off = |is_on: bool| (!is_on).then(|| "off".to_owned());
        let facts = [
            ("Target", Some(subject.platform.describe(&subject.place))),
            ("Time", self.summary.seconds.map(|seconds| format!("{seconds:.2} s"))),
            ("Filters", Some(subject.filters.join(" ")).filter(|all| !all.is_empty())),
            ("Partition", subject.partition.clone()),
            ("Shuffle", subject.shuffle.clone()),
            ("Threads' contracts", off(subject.gumbo_checks)),
            ("System assertions", off(subject.sysverif_checks)),
            ("PROPTEST_SEED", subject.seed.clone()),
        ];
        facts.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }
}
