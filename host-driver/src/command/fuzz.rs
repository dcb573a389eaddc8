//! `hyperstep fuzz`.

use std::path::PathBuf;
use std::sync::Mutex;

use hyperstep_board::parameters::{DEFAULT_TIMEOUT, Key};
use hyperstep_meta::{Edge, Glue, Step};
use hyperstep_model::System;
use hyperstep_verdict::{Caveat, CaveatKind, Event, Status, Verdict};
use miette::{IntoDiagnostic, Result, ensure};

use crate::cache::Cache;
use crate::coverage::Coverage;
use crate::fleet::Fleet;
use crate::fuzz::account::{Account, End};
use crate::fuzz::{FuzzArgs, ports};
use crate::generated::{self, Bench};
use crate::output::{self, Progress, counted, status, warning};
use crate::project::{Project, Site};
use crate::run::{Record, Settings};
use crate::target::{Target, TargetName, Wish};
use crate::{build, shortfalls};

/// What shrinking may add to the search's time.
const SHRINKING_SECONDS: u64 = 600;
/// How often progress is printed where there is no terminal.
const PROGRESS_MILLISECONDS: usize = 5000;

struct Fuzz<'a> {
    args: &'a FuzzArgs,
    site: Site,
    cache: Cache,
    project: Project,
    seed: u64,
}

pub fn run(args: &FuzzArgs) -> Result<Status> {
    ensure!(args.build.tests.is_none(), "a search runs no tests, so --tests means nothing to it");
    let site = Site::find(&args.build.project)?;
    let mut project = Project::without_tests(&site)?;
    if args.thread.is_some() && !project.system.compositions.is_empty() {
        let what = "system assertions were not checked in any dispatch: --thread turns them off";
        project.caveats.push(Caveat::new(CaveatKind::ChecksOff, what));
    }
    let (system, sources) = (project.system.clone(), build::sources(&project));
    let glue = Glue::new(&system, &sources).into_diagnostic()?;
    let edge = ports::choose(args, &system, &glue)?;
    let seed = args.seed.unwrap_or_else(|| fastrand::u32(..).into());
    let mut fuzz = Fuzz { args, site, cache: Cache::open()?, project, seed };
    let (searched, confirming) = fuzz.targets()?;

    let (record, account) = fuzz.search(&searched, &glue.search_file(&edge))?;
    let conclude = |verdict| {
        let verdict = shortfalls::add(verdict, record.label.as_ref(), &record.figures);
        let verdict = args.strict.judge(verdict);
        output::verdict(&verdict);
        Ok(verdict.status())
    };
    let verdict = record.boot.verdict();
    let steps = match verdict.status() {
        Status::Passed if account.is_whole() => {
            return conclude(fuzz.judge_clean(&record, &account, &system, &edge));
        }
        Status::Failed if has_failed_at_boot(&record) => Some(Vec::new()),
        Status::Failed => account.steps(&system, &glue, &edge),
        _ => None,
    };
    let Some(steps) = steps else {
        status("Console log", record.log.display());
        let cause = format!("the search did not come to its end: {}", verdict.message());
        return conclude(Verdict::untrusted(&cause));
    };
    conclude(fuzz.present(&record, &account, (&glue, &steps), confirming.as_ref())?)
}

fn lines(record: &Record) -> impl Iterator<Item = &String> {
    let tests = record.transcript.tests.iter().map(|test| &test.output);
    [&record.transcript.opening].into_iter().chain(tests).flat_map(|output| &output.lines)
}

fn has_failed_at_boot(record: &Record) -> bool {
    !record.transcript.opening.violations.is_empty()
        || failure(record).is_some_and(|it| it.starts_with("not run: during initialization"))
}

/// A run's first violation, or else why its test failed.
fn failure(record: &Record) -> Option<String> {
    lines(record).find_map(|line| match Event::parse(line) {
        Event::Violation(what) | Event::Fail(what) => Some(what),
        _ => None,
    })
}

/// What is the same of a failure on every target. A fault's manner and place are not.
fn gist(failure: &str) -> Vec<&str> {
    let failure = failure.trim_start_matches("not run: during initialization, ");
    failure.split(' ').take(if failure.starts_with("thread ") { 2 } else { usize::MAX }).collect()
}

impl Fuzz<'_> {
    /// Where to search, and where to confirm. A board and a kernel are for whichever is not `host`.
    fn targets(&self) -> Result<(Target, Option<Target>)> {
        let build = &self.args.build;
        let board = Fleet::choose(&build.board, &self.site)?.kind;
        let wish = Wish { target: None, board, config: build.config, sdk: build.sdk.as_deref() };
        let searched = match build.target {
            None | Some(TargetName::Host) => Target::Host,
            target => Target::choose(Wish { target, ..wish }, &self.cache)?,
        };
        let confirming = (!self.args.no_confirm).then(|| Target::choose(wish, &self.cache));
        Ok((searched, confirming.transpose()?))
    }

    fn adopt(&mut self, kind: &str, text: &str) -> Result<PathBuf> {
        generated::adopt(&self.site, &mut self.project, &format!("fuzz/tests/{kind}"), text)
    }

    fn boot<L: Fn(&Event) + Sync>(
        &self,
        target: &Target,
        settings: &Settings,
        listen: impl FnOnce() -> L,
    ) -> Result<Record> {
        let (site, cache, boards) = (&self.site, &self.cache, &self.args.build.board);
        // A search on `host` must run the code that is then confirmed.
        let checks = build::Checks::of(self.args.build.config);
        Bench { site, cache, target, boards }.boot_with(checks, &self.project, settings, listen)
    }

    fn search(&mut self, target: &Target, plan: &str) -> Result<(Record, Account)> {
        let FuzzArgs { time, random, .. } = *self.args;
        self.project.is_searched = true;
        self.adopt("search", plan)?;
        let mut values = vec![
            (Key::SearchSeed, self.seed.to_string()),
            (Key::SearchSeconds, time.to_string()),
            (Key::Coverage, String::new()),
        ];
        values.extend(random.then(|| (Key::SearchBlindly, String::new())));
        let settings = Settings::fixed(values, u64::from(time) + SHRINKING_SECONDS);
        let account = Mutex::new(Account::default());
        let record = self.boot(target, &settings, || {
            status("Searching", format_args!("for {time} s, with --seed {}", self.seed));
            let (account, progress) = (&account, Progress::start("searching"));
            move |event: &Event| {
                follow(&mut account.lock().expect("nothing panics with it"), &progress, event);
            }
        })?;
        Ok((record, account.into_inner().expect("nothing panics with it")))
    }

    fn judge_clean(
        &self,
        record: &Record,
        account: &Account,
        system: &System,
        edge: &Edge,
    ) -> Verdict {
        let coverage = Coverage::sum([&record.figures.counts]);
        coverage.iter().for_each(|coverage| coverage.print(true));
        status("Discarded", account.discards.summary(account.effort.runs));
        let mut unmet = account.discards.obstruction(account.effort.runs);
        for (port, obstacle) in edge.unmet(&account.unmet) {
            let port = ports::name(system, port);
            let cause = match obstacle {
                Some(clause) => {
                    format!("the clause {clause} was never met while {port} was driven")
                }
                None => format!(
                    "{port} never reached all its consumers in frames that came to their end"
                ),
            };
            warning(&cause);
            unmet.get_or_insert(cause);
        }
        if let Some(cause) = unmet {
            return Verdict::untrusted(&cause);
        }
        Verdict::passed(&format!("nothing found: {}", account.effort))
            .unless(self.args.coverage.shortfall(coverage.as_ref()))
    }

    /// Prints a finding with its test, and runs that test.
    fn present(
        &mut self,
        record: &Record,
        account: &Account,
        (glue, steps): (&Glue<'_>, &[Step]),
        confirming: Option<&Target>,
    ) -> Result<Verdict> {
        let found = failure(record).unwrap_or_else(|| record.boot.verdict().message());
        for line in lines(record) {
            match Event::parse(line) {
                Event::Info(note) if note.starts_with("run=") => {}
                Event::Violation(_) | Event::Info(_) | Event::Fail(_) => output::result(line),
                _ => {}
            }
        }
        let function = glue.test_function(&format!("found_by_seed_{}", self.seed), steps);
        output::result(format_args!("\n{function}"));
        let indented = String::from_iter(function.lines().map(|line| format!("    {line}\n")));
        self.project.is_searched = false;
        let file = self.adopt("finding", &format!("crate::system_tests! {{\n{indented}}}\n"))?;
        status("Saved", format_args!("for --tests {}", self.project.relative(&file).display()));

        let when = match account.end {
            Some(End::Found { frames, .. }) => format!("in {}", counted(frames, "frame")),
            _ => "at boot".to_owned(),
        };
        let finding = format!("{found}, {when} (--seed {}", self.seed);
        let Some(target) = confirming else {
            return Ok(Verdict::failed(&format!("{finding}, not confirmed)")));
        };
        let settings = Settings::fixed(Vec::new(), DEFAULT_TIMEOUT);
        let again = self.boot(target, &settings, || {
            |event: &Event| {
                if let Event::Log { source, text } = event {
                    output::diagnostic(format_args!("LOG  | {source}: {text}"));
                }
            }
        })?;
        let (verdict, place) = (again.boot.verdict(), target.platform().target);
        let there = failure(&again).filter(|_| verdict.status() == Status::Failed);
        if there.as_deref().map(gist) == Some(gist(&found)) {
            return Ok(Verdict::failed(&format!("{finding}, confirmed on {place})")));
        }
        status("Console log", again.log.display());
        let there = there.unwrap_or_else(|| verdict.message());
        Ok(Verdict::untrusted(&format!("{finding}), but on {place} its test gave: {there}")))
    }
}

fn follow(account: &mut Account, progress: &Progress, event: &Event) {
    let Event::Data(data) = event else { return };
    let Some(text) = data.strip_prefix("fuzz ") else { return };
    let before = account.effort.milliseconds / PROGRESS_MILLISECONDS;
    account.see(text);
    let effort = account.effort;
    let explored = format!("{effort}; {} kept, {} discarded", effort.kept, effort.discarded);
    match (text.split(' ').next(), account.unshrunk) {
        (Some("progress"), _) => {
            let is_shown = progress.show(explored.clone());
            if !is_shown && effort.milliseconds / PROGRESS_MILLISECONDS > before {
                progress.status("Explored", explored);
            }
        }
        (Some("shrinking"), Some(frames)) => {
            let length = counted(frames, "frame");
            progress.status("Found", format_args!("a failure in {length}, after {explored}"));
            progress.show("shrinking".to_owned());
        }
        _ => {}
    }
}
