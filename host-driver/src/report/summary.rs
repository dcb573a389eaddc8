//! All that a report may say of a run. `docs/report.schema.json` describes its JSON form.

use hyperstep_verdict::{Boot, Caveat, Status, Verdict};
use serde::{Deserialize, Serialize};

use super::{Model, tally};
use crate::coverage::Coverage;
use crate::run::Transcript;
use crate::run::timeline::Timeline;
use crate::target::Platform;

/// Raised when a field goes or changes its meaning.
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Summary {
    pub version: u32,
    pub hyperstep: String,
    pub status: Conclusion,
    /// The last line, without its `OK: ` or `FAILED: `.
    pub message: String,
    /// What was left unchecked. Reports that are older than this field have none.
    #[serde(default)]
    pub caveats: Vec<Caveat>,
    /// A refusal in full, or what the target printed before its first test.
    pub output: Vec<String>,
    pub seconds: Option<f64>,
    pub subject: Option<Subject>,
    pub boots: Vec<BootEntry>,
    /// In the order of the listing.
    pub tests: Vec<TestEntry>,
    pub threads: Vec<ThreadEntry>,
    pub coverage: Option<Coverage>,
    /// For the page, if the image was built in this run.
    #[serde(skip)]
    pub model: Option<Model>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    Passed,
    Failed,
    Untrusted,
    Refused,
    /// A whole listing, which is no run.
    Listed,
}

/// What ran, where, and with which settings.
#[derive(Serialize, Deserialize)]
pub struct Subject {
    #[serde(flatten)]
    pub platform: Platform,
    pub image_sha256: String,
    /// Where it ran, and so where every time was taken.
    pub place: String,
    pub seed: Option<String>,
    pub shuffle: Option<String>,
    pub partition: Option<String>,
    pub filters: Vec<String>,
    pub gumbo_checks: bool,
    pub sysverif_checks: bool,
}

#[derive(Serialize, Deserialize)]
pub struct BootEntry {
    pub id: String,
    pub station: String,
    pub log: String,
    pub seconds: f64,
    pub lacks_watchdog: bool,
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
}

/// From best to worst.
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

/// What a thread used, beside what the model allows it.
#[derive(Serialize, Deserialize)]
pub struct ThreadEntry {
    pub name: String,
    pub dispatches: u64,
    pub checked: u64,
    pub rejected: u64,
    pub longest_nanos: Option<u64>,
    pub budget_nanos: Option<u64>,
    pub peak_stack_bytes: u64,
    pub budget_stack_bytes: Option<u64>,
}

impl Summary {
    fn new(status: Conclusion, message: &str) -> Self {
        Self {
            version: VERSION,
            hyperstep: env!("CARGO_PKG_VERSION").to_owned(),
            status,
            message: message.to_owned(),
            caveats: Vec::new(),
            output: Vec::new(),
            seconds: None,
            subject: None,
            boots: Vec::new(),
            tests: Vec::new(),
            threads: Vec::new(),
            coverage: None,
            model: None,
        }
    }

    pub fn unfinished() -> Self {
        Self::new(Conclusion::Untrusted, "the run did not finish: it was stopped, or is under way")
    }

    pub fn refused(error: &miette::Report) -> Self {
        let text = Vec::from_iter(error.chain().map(ToString::to_string)).join("\n");
        let summary = Self::new(Conclusion::Refused, text.lines().next().unwrap_or_default());
        Self { output: text.lines().map(str::to_owned).collect(), ..summary }
    }

    /// What the console showed. Only the driver knows the rest.
    pub fn judged(verdict: &Verdict, boots: &[(&Boot, &Transcript)]) -> Self {
        let status = match verdict.status() {
            Status::Passed => Conclusion::Passed,
            Status::Failed => Conclusion::Failed,
            Status::Untrusted => Conclusion::Untrusted,
        };
        let openings = boots.iter().flat_map(|(_, transcript)| &transcript.opening.lines);
        Self {
            caveats: verdict.caveats().to_vec(),
            output: openings.cloned().collect(),
            tests: tally::tests(boots),
            ..Self::new(status, &verdict.message())
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a summary has no maps")
    }

    /// Says that the tests were only to be listed.
    pub fn mark_as_listing(&mut self) {
        if self.status == Conclusion::Passed {
            self.status = Conclusion::Listed;
        }
        for test in self.tests.iter_mut().filter(|test| test.outcome == Fate::NeverBegan) {
            (test.outcome, test.reason) = (Fate::Listed, None);
        }
    }

    /// Leaves the ignored tests to another report.
    pub fn drop_ignored(&mut self) {
        self.tests.retain(|test| test.outcome != Fate::Ignored);
    }
}
