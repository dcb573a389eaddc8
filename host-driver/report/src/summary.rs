//! All that a report may say of a run. `docs/report.schema.json` describes its JSON form.

mod evidence;
mod proof;
mod provenance;
mod search;
mod subject;
mod tally;

pub use evidence::{Evidence, Standing};
use hyperstep_image::topology::Topology;
use hyperstep_runner::code::CodeCoverage;
use hyperstep_runner::coverage::Coverage;
use hyperstep_runner::timeline::Timeline;
use hyperstep_runner::{BrokenClause, Finding, Transcript};
use hyperstep_verdict::{Boot, Caveat, Status, Verdict};
pub use proof::{Condition, Decision, Proof, ThreadProof};
pub use provenance::{Git, Provenance};
pub use search::{Discovery, Search};
use serde::{Deserialize, Serialize};
pub use subject::{BootEntry, Subject, Switch, ThreadEntry};

/// The version of the JSON form. Raise it when a field is removed or changes its meaning.
pub const VERSION: u32 = 1;

/// One run of tests, one search or one proof, however it ended, or a merge of several.
#[derive(Serialize, Deserialize)]
pub struct Summary {
    /// The version of the JSON form.
    pub version: u32,
    /// The version of Hyperstep.
    pub hyperstep: String,
    /// What was done. It is unknown for a command that was refused or did not finish.
    pub command: Option<Command>,
    /// How the run ended.
    pub status: Conclusion,
    /// The last line, without its `OK: ` or `FAILED: `.
    pub message: String,
    /// What was left unchecked.
    pub caveats: Vec<Caveat>,
    /// A refusal in full, or what the target printed before its first test.
    pub output: Vec<String>,
    /// The violations before the first test.
    pub findings: Vec<Finding>,
    /// How long the boots or the proof took. For a merge, it is the sum of the parts' times.
    pub seconds: Option<f64>,
    /// What ran, unless only a log was judged or nothing ran. For a merge, it is what the tests ran
    /// on.
    pub subject: Option<Subject>,
    /// Which sources the verdict is about.
    pub provenance: Provenance,
    /// Each boot of the target.
    pub boots: Vec<BootEntry>,
    /// The tests, in the order of the listing.
    pub tests: Vec<TestEntry>,
    /// What each thread used.
    pub threads: Vec<ThreadEntry>,
    /// The counts of each clause's checks, if the target gave them all.
    pub coverage: Option<Coverage>,
    /// How often each line and branch of the threads ran, if that was counted.
    pub code: Option<CodeCoverage>,
    /// The system's threads, connections and model text, for the page.
    pub topology: Option<Topology>,
    /// What is known of each clause, in the order of the coverage figures.
    pub evidence: Vec<Evidence>,
    /// The search, or each of a merge's.
    pub searches: Vec<Search>,
    /// The proof, or each of a merge's.
    pub proofs: Vec<Proof>,
    /// The reports that were merged.
    pub parts: Vec<Part>,
}

/// The command that wrote a report.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// `hyperstep test`.
    Test,
    /// `hyperstep fuzz`.
    Fuzz,
    /// `hyperstep prove`.
    Prove,
    /// `hyperstep verdict`.
    Verdict,
    /// `hyperstep merge`.
    Merge,
}

/// One of the reports that were merged.
#[derive(Serialize, Deserialize)]
pub struct Part {
    /// Its file, as the user named it.
    pub file: String,
    /// What it is, such as "partition 2/3", "search with --seed 7" or "proof of Pump".
    pub title: String,
    /// The command that wrote it.
    pub command: Command,
    /// How it ended.
    pub status: Conclusion,
    /// Its last line.
    pub message: String,
    /// How long it took.
    pub seconds: Option<f64>,
    /// What it ran on, unless it is a proof.
    pub subject: Option<Subject>,
    /// Which sources it is about.
    pub provenance: Provenance,
}

/// How a command ended.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    /// All is well, but for the caveats.
    Passed,
    /// Something is known to be wrong.
    Failed,
    /// The output does not show what happened.
    Untrusted,
    /// The usage, the model or the build was bad.
    Refused,
    /// The tests or the conditions were only listed.
    Listed,
}

impl From<Status> for Conclusion {
    fn from(status: Status) -> Self {
        match status {
            Status::Passed => Self::Passed,
            Status::Failed => Self::Failed,
            Status::Untrusted => Self::Untrusted,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct TestEntry {
    pub name: String,
    pub outcome: Fate,
    pub reason: Option<String>,
    pub seconds: Option<f64>,
    /// The seed that reproduces its failure.
    pub seed: Option<String>,
    pub violations: Vec<String>,
    pub output: Vec<String>,
    /// How many more lines are only in the console log.
    pub omitted_lines: usize,
    pub timeline: Timeline,
    pub findings: Vec<Finding>,
    /// The thread or domain that was halted, if one was.
    pub halted: Option<String>,
    /// The input on which a property failed, and whether it was shrunk.
    pub input: Option<(String, bool)>,
}

impl TestEntry {
    /// The one line that CI shows for a test that did not pass. Its `FAIL` line alone may be no more
    /// than source text or a count, so the first broken clause and a property's input come first.
    pub fn headline(&self) -> Option<String> {
        let violation =
            self.findings.first().map(|Finding { what, clauses }| match clauses.first() {
                Some(BrokenClause { name, place, how, .. }) => {
                    format!("{what}: clause {name} ({place}) {how}")
                }
                None => format!("violation of {what}"),
            });
        let input = self.input.as_ref().map(|(input, is_shrunk)| match is_shrunk {
            true => format!("minimal failing input: {input}"),
            false => format!("failing input, not shrunk: {input}"),
        });
        let parts = [violation, input, Some(self.reason.clone()?)];
        Some(Vec::from_iter(parts.into_iter().flatten()).join("; "))
    }
}

/// What became of a test, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Listed,
    Ignored,
    Passed,
    NeverBegan,
    Failed,
    Lost,
}

impl Summary {
    fn new(status: Conclusion, message: &str) -> Self {
        Self {
            version: VERSION,
            hyperstep: env!("CARGO_PKG_VERSION").to_owned(),
            command: None,
            status,
            message: message.to_owned(),
            caveats: Vec::new(),
            output: Vec::new(),
            findings: Vec::new(),
            seconds: None,
            subject: None,
            provenance: Provenance::unknown(),
            boots: Vec::new(),
            tests: Vec::new(),
            threads: Vec::new(),
            coverage: None,
            code: None,
            topology: None,
            evidence: Vec::new(),
            searches: Vec::new(),
            proofs: Vec::new(),
            parts: Vec::new(),
        }
    }

    /// What a report says until its run has ended.
    pub fn unfinished() -> Self {
        Self::new(Conclusion::Untrusted, "the run did not finish: it was stopped, or is under way")
    }

    /// The summary of a command that ended in an error.
    pub fn refused(error: &miette::Report) -> Self {
        let text = Vec::from_iter(error.chain().map(ToString::to_string)).join("\n");
        let summary = Self::new(Conclusion::Refused, text.lines().next().unwrap_or_default());
        Self { output: text.lines().map(str::to_owned).collect(), ..summary }
    }

    /// A summary with only a command's verdict.
    pub fn of(command: Command, verdict: &Verdict) -> Self {
        let mut summary = Self { command: Some(command), ..Self::unfinished() };
        summary.conclude(verdict);
        summary
    }

    /// Gives it a verdict's status, last line and caveats.
    pub fn conclude(&mut self, verdict: &Verdict) {
        (self.status, self.message) = (verdict.status().into(), verdict.message());
        self.caveats = verdict.caveats().to_vec();
    }

    /// A summary of what the console showed. The caller fills in what only the driver knows, such
    /// as the subject and the times.
    pub fn judged(command: Command, verdict: &Verdict, boots: &[(&Boot, &Transcript)]) -> Self {
        let openings = boots.iter().map(|(_, transcript)| &transcript.opening);
        Self {
            output: openings.clone().flat_map(|it| it.lines.clone()).collect(),
            findings: openings.flat_map(|it| it.findings.clone()).collect(),
            tests: tally::tests(boots),
            ..Self::of(command, verdict)
        }
    }

    /// Takes in the counts of a run of tests or of a search, and says which clauses they speak for.
    /// Call this once the status and the search are in place.
    pub fn cover(&mut self, coverage: Option<Coverage>) {
        self.coverage = coverage;
        self.evidence = self.evidence_of_counts();
    }

    pub(crate) fn evidence_of_counts(&self) -> Vec<Evidence> {
        let is_trusted = matches!(self.status, Conclusion::Passed | Conclusion::Failed);
        let clauses = self.coverage.iter().flat_map(|coverage| &coverage.clauses);
        Vec::from_iter(clauses.map(|clause| {
            let counts = is_trusted && clause.exercised > clause.broken;
            Evidence {
                tested: counts && self.command == Some(Command::Test),
                fuzzed: counts && self.searches.iter().any(|search| search.judges(clause)),
                ..Evidence::none(clause)
            }
        }))
    }

    /// Its JSON form, on one line.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a summary has no maps")
    }

    /// Says that the tests or the conditions were only to be listed.
    pub fn mark_as_listing(&mut self) {
        if self.status == Conclusion::Passed {
            self.status = Conclusion::Listed;
        }
        for test in self.tests.iter_mut().filter(|test| test.outcome == Fate::NeverBegan) {
            (test.outcome, test.reason) = (Fate::Listed, None);
        }
    }

    /// Removes the ignored tests, for a partition whose ignored tests another partition reports.
    pub fn drop_ignored(&mut self) {
        self.tests.retain(|test| test.outcome != Fate::Ignored);
    }
}
