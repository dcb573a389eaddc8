//! One search, from its build to its verdict.

use std::path::PathBuf;
use std::sync::Mutex;

use hyperstep_board::parameters::{DEFAULT_TIMEOUT, Key};
use hyperstep_glue::{DrivenPorts, Glue, Step};
use hyperstep_hamr::{Design, Launcher, Project, Shipped, build};
use hyperstep_image::{Checks, Target, TargetName, TargetRequest};
use hyperstep_model::System;
use hyperstep_project::ProjectDir;
use hyperstep_protocol::fuzz::{Effort, Line};
use hyperstep_protocol::{Data, LogLine, Note};
use hyperstep_runner::coverage::Coverage;
use hyperstep_runner::{Output, Record, Settings, shortfalls};
use hyperstep_support::cache::Cache;
use hyperstep_support::{Context, Progress};
use hyperstep_text::counted;
use hyperstep_verdict::{Caveat, CaveatKind, Event, Status, Verdict};
use miette::{IntoDiagnostic, Result, ensure, miette};

use crate::account::{Account, End};
use crate::options::Options;
use crate::ports;

/// What shrinking may add to the search's time.
const SHRINKING_SECONDS: u64 = 600;
/// How often progress is printed where there is no terminal.
const PROGRESS_MILLISECONDS: u64 = 5000;

struct Search<'a> {
    options: &'a Options,
    cx: &'a Context,
    dir: ProjectDir,
    cache: Cache,
    project: Project,
    /// The ELFs that run on `sel4`, if the user has asked for those.
    shipped: Option<Shipped>,
    seed: u64,
}

/// Searches, and confirms what it finds.
pub fn run(options: &Options, cx: &Context) -> Result<Verdict> {
    let (dir, printer) = (ProjectDir::find(&options.choice, &cx.inputs)?, &cx.printer);
    let mut project = Project::without_tests(&dir, Design::choose(&dir, printer)?, printer)?;
    if options.thread.is_some() && !project.system.compositions.is_empty() {
        let what = "system assertions were not checked in any dispatch: --thread turns them off";
        project.caveats.push(Caveat::new(CaveatKind::ChecksOff, what));
    }
    let (system, sources) = (project.system.clone(), build::sources(&project));
    let glue = Glue::new(&system, &sources).into_diagnostic()?;
    let edge = ports::choose(options, &system, &glue, printer)?;
    let seed = options.seed.unwrap_or_else(|| fastrand::u32(..).into());
    let mut search =
        Search { options, cx, dir, cache: Cache::open()?, project, shipped: None, seed };
    let (searched, confirming) = search.targets()?;
    if search.dir.is_shipped {
        let kernel = searched.kernel().or(confirming.as_ref().and_then(Target::kernel));
        let kernel = kernel.ok_or_else(|| {
            miette!("with --target host and --no-confirm, no shipped ELF would run")
        })?;
        search.shipped = Some(Shipped::open(&search.dir, &search.project, kernel, printer)?);
        if searched.is_host() {
            let what = "the search ran on `host`, so the shipped ELFs would only confirm a finding";
            search.project.caveats.push(Caveat::new(CaveatKind::NotAsShipped, what));
        }
    }

    let (record, account) = search.explore(&searched, &glue.search_file(&edge))?;
    let conclude = |verdict| {
        let verdict = shortfalls::add(verdict, record.label.as_ref(), &record.figures);
        Ok(verdict.strict_if(options.strict))
    };
    let verdict = record.boot.verdict();
    let steps = match verdict.status() {
        Status::Passed if account.is_whole() => {
            return conclude(search.judge_clean(&record, &account, &system, &edge));
        }
        Status::Failed if has_failed_at_boot(&record) => Some(Vec::new()),
        Status::Failed => account.steps(&system, &glue, &edge),
        _ => None,
    };
    let Some(steps) = steps else {
        printer.status("Console log", record.log.display());
        let cause = format!("the search did not come to its end: {}", verdict.message());
        return conclude(Verdict::untrusted(&cause));
    };
    conclude(search.present(&record, &account, (&glue, &steps), confirming.as_ref())?)
}

/// What came before the first test, and then what each test printed.
fn outputs(record: &Record) -> impl Iterator<Item = &Output> {
    let tests = record.transcript.tests.iter().map(|test| &test.output);
    [&record.transcript.opening].into_iter().chain(tests)
}

fn lines(record: &Record) -> impl Iterator<Item = &String> {
    outputs(record).flat_map(|output| &output.lines)
}

fn has_failed_at_boot(record: &Record) -> bool {
    let opening = &record.transcript.opening;
    !opening.findings.is_empty() || opening.halted.is_some()
}

/// A run's first violation, or else why its test failed.
fn failure(record: &Record) -> Option<String> {
    lines(record).find_map(|line| match Event::parse(line) {
        Event::Violation(what) | Event::Fail(what) => Some(what),
        _ => None,
    })
}

/// What identifies a failure on any target: its first violation, or else the thread that was
/// halted. How and where a thread faults is left out, since that differs between targets.
fn identity(record: &Record) -> Option<String> {
    let mut causes = outputs(record).filter_map(|output| {
        output.findings.first().map(|it| it.what.clone()).or(output.halted.clone())
    });
    causes.next().or_else(|| failure(record))
}

impl Search<'_> {
    /// Chooses the target to search on, and the one to confirm a finding on. The options for a
    /// board and a kernel apply to whichever of them is not `host`.
    fn targets(&self) -> Result<(Target, Option<Target>)> {
        let destination = &self.options.destination;
        let shipped = self.dir.is_shipped.then_some(TargetName::Sel4);
        ensure!(
            shipped.is_none() || destination.target != Some(TargetName::Bare),
            "the shipped ELFs run only on the target sel4, and not on bare"
        );
        let request = TargetRequest {
            target: shipped,
            ..destination.request(&self.dir.fleet(&destination.boards)?)
        };
        let searched = match destination.target.or(shipped) {
            None | Some(TargetName::Host) => Target::Host,
            target => Target::choose(TargetRequest { target, ..request }, &self.cache)?,
        };
        let confirming = (!self.options.no_confirm).then(|| Target::choose(request, &self.cache));
        Ok((searched, confirming.transpose()?))
    }

    fn adopt(&mut self, kind: &str, text: &str) -> Result<PathBuf> {
        self.project.adopt_tests(&self.dir, &format!("fuzz/tests/{kind}"), text)
    }

    fn boot<L: Fn(&Event) + Sync>(
        &self,
        target: &Target,
        settings: &Settings,
        listen: impl FnOnce() -> L,
    ) -> Result<Record> {
        let (cx, dir, cache, boards) =
            (self.cx, &self.dir, &self.cache, &self.options.destination.boards);
        // Build the search with the same checks as the confirmation, so that both run the same
        // code.
        let checks = Checks::of(self.options.destination.config);
        let shipped = self.shipped.as_ref().filter(|_| !target.is_host());
        Launcher { cx, dir, cache, target, shipped, boards, checks }.boot(
            &self.project,
            settings,
            listen,
        )
    }

    fn explore(&mut self, target: &Target, plan: &str) -> Result<(Record, Account)> {
        let Options { time, random, .. } = *self.options;
        self.project.is_for_fuzzing = true;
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
            self.cx
                .printer
                .status("Searching", format_args!("for {time} s, with --seed {}", self.seed));
            let (account, progress) = (&account, self.cx.printer.progress("searching"));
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
        edge: &DrivenPorts,
    ) -> Verdict {
        let coverage = Coverage::sum([&record.figures.counts]);
        coverage.iter().for_each(|coverage| coverage.print(true, &self.cx.printer));
        self.cx.printer.status("Discarded", account.discards.summary(account.effort.runs));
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
            self.cx.printer.warning(&cause);
            unmet.get_or_insert(cause);
        }
        if let Some(cause) = unmet {
            return Verdict::untrusted(&cause);
        }
        Verdict::passed(&format!("nothing found: {}", account.explored()))
            .unless(self.options.coverage.shortfall(coverage.as_ref()))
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
                event if matches!(event.note(), Some(Note::Run(_))) => {}
                Event::Violation(_) | Event::Info(_) | Event::Fail(_) => {
                    self.cx.printer.result(line)
                }
                _ => {}
            }
        }
        let function = glue.test_function(&format!("found_by_seed_{}", self.seed), steps);
        self.cx.printer.result(format_args!("\n{function}"));
        let indented = String::from_iter(function.lines().map(|line| format!("    {line}\n")));
        self.project.is_for_fuzzing = false;
        let file = self.adopt("finding", &format!("crate::system_tests! {{\n{indented}}}\n"))?;
        self.cx.printer.status(
            "Saved",
            format_args!("for --tests {}", self.project.relative(&file).display()),
        );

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
                    self.cx.printer.diagnostic(LogLine { source, text });
                }
            }
        })?;
        let (verdict, name) = (again.boot.verdict(), target.platform().target.to_string());
        let place = self.shipped.as_ref().map_or(name, |_| "the shipped ELFs".to_owned());
        let there = failure(&again).filter(|_| verdict.status() == Status::Failed);
        if there.is_some() && identity(&again) == identity(record) {
            return Ok(Verdict::failed(&format!("{finding}, confirmed on {place})")));
        }
        self.cx.printer.status("Console log", again.log.display());
        let there = there.unwrap_or_else(|| verdict.message());
        Ok(Verdict::untrusted(&format!("{finding}), but on {place} its test gave: {there}")))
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
            let length = counted(frames, "frame");
            progress.status("Found", format_args!("a failure in {length}, after {explored}"));
            progress.show("shrinking".to_owned());
        }
        _ => {}
    }
}
