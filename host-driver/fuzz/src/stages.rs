//! The stages of a search of any kind of system: exploring, showing a finding, and confirming it.

use std::path::Path;
use std::sync::Mutex;

use hyperstep_board::parameters::{DEFAULT_TIMEOUT, Key};
use hyperstep_image::Target;
use hyperstep_project::{Launch, Launched, ProjectDir};
use hyperstep_protocol::fuzz::{Effort, Line};
use hyperstep_protocol::{Data, LogLine, Note};
use hyperstep_report::{
    self as report, BootEntry, Command, Discovery, Provenance, Search, Summary, ThreadEntry,
};
use hyperstep_runner::coverage::Coverage;
use hyperstep_runner::{Record, Settings, shortfalls};
use hyperstep_support::cache::Cache;
use hyperstep_support::{Context, Progress};
use hyperstep_text::counted;
use hyperstep_verdict::{Event, Status, Verdict};
use miette::Result;

use crate::account::{Account, End};
use crate::options::Options;
use crate::record::{failure, has_failed_at_boot, identity, lines};

/// What shrinking may add to the search's time.
const SHRINKING_SECONDS: u64 = 600;
/// How often progress is printed where there is no terminal.
const PROGRESS_MILLISECONDS: u64 = 5000;

/// A project that can be built with other tests than its own.
pub trait Subject {
    /// Builds it with the tests in this file, which are the search itself or not, and boots it once.
    /// `listen` is called when the build is done, and returns the listener that gets each event.
    fn boot<L: Fn(&Event) + Sync>(
        &mut self,
        target: &Target,
        tests: (&Path, bool),
        settings: &Settings,
        listen: impl FnOnce() -> L,
    ) -> Result<Launched>;
}

/// What all the stages of one search share.
pub struct Stages<'a> {
    pub options: &'a Options,
    pub cx: &'a Context,
    pub dir: ProjectDir,
    pub cache: Cache,
    pub seed: u64,
}

/// The boot in which the search ran.
pub struct Explored {
    pub launched: Launched,
    pub settings: Settings,
    pub account: Account,
}

/// What came of a search, before the caveats of its boot.
pub struct Outcome {
    pub verdict: Verdict,
    pub finding: Option<Discovery>,
    /// The boot of the finding's test.
    pub confirmation: Option<Record>,
}

impl From<Verdict> for Outcome {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, finding: None, confirmation: None }
    }
}

/// How the exploring ended.
pub enum Found {
    Nothing,
    /// This function repeats a failure.
    Test(String),
    /// It did not come to its end.
    Unknown(Verdict),
}

impl Stages<'_> {
    pub fn launch<'a>(&'a self, target: &'a Target) -> Launch<'a> {
        Launch { cx: self.cx, dir: &self.dir, target, boards: &self.options.destination.boards }
    }

    fn test_name(&self) -> String {
        format!("found_by_seed_{}", self.seed)
    }

    /// Runs the search whose file has this text.
    pub fn explore(
        &self,
        subject: &mut impl Subject,
        target: &Target,
        text: &str,
    ) -> Result<Explored> {
        let (&Options { time, random, .. }, printer) = (self.options, &self.cx.printer);
        let file = self.dir.write_tests("fuzz/tests/search", text)?;
        let mut values = vec![
            (Key::SearchSeed, self.seed.to_string()),
            (Key::SearchSeconds, time.to_string()),
            (Key::Coverage, String::new()),
        ];
        values.extend(random.then(|| (Key::SearchBlindly, String::new())));
        let settings = Settings::fixed(values, u64::from(time) + SHRINKING_SECONDS);
        let account =
            Mutex::new(Account::new(if self.dir.is_microkit() { "step" } else { "frame" }));
        let launched = subject.boot(target, (&file, true), &settings, || {
            printer.status("Searching", format_args!("for {time} s, with --seed {}", self.seed));
            let (account, progress) = (&account, printer.progress("searching"));
            move |event: &Event| {
                follow(&mut account.lock().expect("nothing panics with it"), &progress, event);
            }
        })?;
        let account = account.into_inner().expect("nothing panics with it");
        Ok(Explored { launched, settings, account })
    }

    /// What the exploring has found. `steps` reads a finding, and `function` writes its test. Either
    /// gives nothing if the finding is damaged.
    pub fn found<S>(
        &self,
        Explored { launched: Launched { record, .. }, account, .. }: &Explored,
        steps: impl FnOnce() -> Option<Vec<S>>,
        function: impl FnOnce(&str, &[S]) -> Option<String>,
    ) -> Found {
        let verdict = record.boot.verdict();
        let steps = match verdict.status() {
            Status::Passed if account.is_whole() => return Found::Nothing,
            Status::Failed if has_failed_at_boot(record) => Some(Vec::new()),
            Status::Failed => steps(),
            _ => None,
        };
        steps.and_then(|steps| function(&self.test_name(), &steps)).map(Found::Test).unwrap_or_else(
            || {
                self.cx.printer.status("Console log", record.log.display());
                Found::Unknown(Verdict::untrusted(&format!(
                    "the search did not come to its end: {}",
                    verdict.message()
                )))
            },
        )
    }

    /// Prints a finding with the `function` that repeats it, and runs that as a test.
    pub fn present(
        &self,
        subject: &mut impl Subject,
        Explored { launched: Launched { record, .. }, account, .. }: &Explored,
        function: String,
        confirming: Option<&Target>,
    ) -> Result<Outcome> {
        let printer = &self.cx.printer;
        let found = failure(record).unwrap_or_else(|| record.boot.verdict().message());
        for line in lines(record) {
            match Event::parse(line) {
                event if matches!(event.note(), Some(Note::Run(_))) => {}
                Event::Violation(_) | Event::Info(_) | Event::Fail(_) => printer.result(line),
                _ => {}
            }
        }
        printer.result(format_args!("\n{function}"));
        let file = self
            .dir
            .write_tests("fuzz/tests/finding", &hyperstep_microkit::test_file(&function))?;
        printer.status("Saved", format_args!("for --tests {}", self.dir.relative(&file).display()));

        let when = match account.end {
            Some(End::Found { frames, .. }) => format!("in {}", counted(frames, account.unit)),
            _ => "at boot".to_owned(),
        };
        let finding = format!("{found}, {when} (--seed {}", self.seed);
        let discovery =
            |record, place| Some(Discovery::new(self.test_name(), function, record, place));
        let Some(target) = confirming else {
            let verdict = Verdict::failed(&format!("{finding}, not confirmed)"));
            return Ok(Outcome { finding: discovery(record, None), ..verdict.into() });
        };
        let settings = Settings::fixed(vec![(Key::Timeline, String::new())], DEFAULT_TIMEOUT);
        let again = subject.boot(target, (&file, false), &settings, || {
            |event: &Event| {
                if let Event::Log { source, text } = event {
                    printer.diagnostic(LogLine { source, text });
                }
            }
        })?;
        let again = again.record;
        let (verdict, name) = (again.boot.verdict(), target.platform().target.to_string());
        let place = if self.dir.is_shipped { "the shipped ELFs" } else { &name };
        let there = failure(&again).filter(|_| verdict.status() == Status::Failed);
        let (verdict, finding) = if there.is_some() && identity(&again) == identity(record) {
            let verdict = Verdict::failed(&format!("{finding}, confirmed on {place})"));
            (verdict, discovery(&again, Some(place.to_owned())))
        } else {
            printer.status("Console log", again.log.display());
            let there = there.unwrap_or_else(|| verdict.message());
            let cause = format!("{finding}), but on {place} its test gave: {there}");
            (Verdict::untrusted(&cause), discovery(record, None))
        };
        Ok(Outcome { verdict, finding, confirmation: Some(again) })
    }

    /// Adds what the search's boot has left unchecked, and sums the search up.
    pub fn conclude(
        &self,
        outcome: Outcome,
        explored: Explored,
        driven: Vec<String>,
    ) -> (Verdict, Summary) {
        let Explored {
            launched: Launched { image, platform, place, emulator, record },
            settings,
            account,
        } = explored;
        let Record { label, figures, .. } = &record;
        let verdict = shortfalls::add(outcome.verdict, label.as_ref(), figures)
            .strict_if(self.options.strict);
        let search = Search {
            seed: self.seed.to_string(),
            thread: self.options.thread.clone(),
            driven,
            is_random: self.options.random,
            explored: account.explored(),
            seconds: record.time.as_secs_f64(),
            status: verdict.status().into(),
            message: verdict.message(),
            finding: outcome.finding,
        };
        let boots = [&record].into_iter().chain(&outcome.confirmation);
        let boots = Vec::from_iter(boots.map(BootEntry::of));
        let mut sources = image.sources.clone();
        sources.tools.extend(emulator);
        let mut summary = Summary {
            provenance: Provenance::of(sources, &self.dir.root),
            output: lines(&record).filter(|_| search.finding.is_none()).cloned().collect(),
            seconds: Some(boots.iter().map(|boot| boot.seconds).sum()),
            subject: Some(report::Subject::new(&image, &settings, figures, platform, place)),
            boots,
            threads: ThreadEntry::all(label.as_ref(), figures),
            topology: image.topology.clone(),
            searches: vec![search],
            ..Summary::of(Command::Fuzz, &verdict)
        };
        let mut coverage = Coverage::sum([&figures.counts]);
        // The target runs the search as a test, but it is none of the user's.
        coverage.iter_mut().flat_map(|it| &mut it.clauses).for_each(|clause| clause.tests.clear());
        summary.cover(coverage);
        (verdict, summary)
    }
}

fn follow(account: &mut Account, progress: &Progress, event: &Event) {
    let Event::Data(text) = event else { return };
    let before = account.effort.milliseconds / PROGRESS_MILLISECONDS;
    account.see(text);
    let Some(Data::Fuzz(line)) = event.data() else { return };
    let Effort { milliseconds, kept, discarded, .. } = account.effort;
    let explored = format!("{}; {kept} kept, {discarded} discarded", account.explored());
    match line {
        Line::Progress(_) => {
            let is_shown = progress.show(explored.clone());
            if !is_shown && milliseconds / PROGRESS_MILLISECONDS > before {
                progress.status("Explored", explored);
            }
        }
        Line::Shrinking(frames) => {
            let length = counted(frames, account.unit);
            progress.status("Found", format_args!("a failure in {length}, after {explored}"));
            progress.show("shrinking".to_owned());
        }
        _ => {}
    }
}
