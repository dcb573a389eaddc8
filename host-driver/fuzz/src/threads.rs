//! A search of a HAMR system.

use std::path::Path;

use hyperstep_glue::{DrivenPorts, Glue};
use hyperstep_hamr::{Design, Launcher, Project, Shipped, build};
use hyperstep_image::{Checks, Target, TargetName, TargetRequest};
use hyperstep_model::System;
use hyperstep_project::Launched;
use hyperstep_report::Summary;
use hyperstep_runner::coverage::Coverage;
use hyperstep_runner::{Record, Settings};
use hyperstep_verdict::{Caveat, CaveatKind, Event, Verdict};
use miette::{IntoDiagnostic, Result, ensure, miette};

use crate::account::Account;
use crate::stages::{Found, Stages, Subject};
use crate::{advice, ports};

struct Search<'a> {
    stages: &'a Stages<'a>,
    project: Project,
    /// The ELFs that run on `sel4`, if the user has asked for those.
    shipped: Option<Shipped>,
}

/// Searches, and confirms what it finds.
pub fn run(stages: &Stages<'_>) -> Result<(Verdict, Summary)> {
    let (Stages { options, dir, .. }, printer) = (stages, &stages.cx.printer);
    ensure!(!options.interrupts, "--interrupts is for a Microkit system with no HAMR model");
    let mut project = Project::without_tests(dir, Design::choose(dir, printer)?, printer)?;
    if options.thread.is_some() && !project.system.compositions.is_empty() {
        let what = "system assertions were not checked in any dispatch: --thread turns them off";
        project.caveats.push(Caveat::new(CaveatKind::ChecksOff, what));
    }
    let (system, sources) = (project.system.clone(), build::sources(&project));
    let glue = Glue::new(&system, &sources).into_diagnostic()?;
    let edge = ports::choose(options, &system, &glue, printer)?;
    let mut search = Search { stages, project, shipped: None };
    let (searched, confirming) = search.targets()?;
    if dir.is_shipped {
        let kernel = searched.kernel().or(confirming.as_ref().and_then(Target::kernel));
        let no_use = || miette!("with --target host and --no-confirm, no shipped ELF would run");
        search.shipped =
            Some(Shipped::open(dir, &search.project, kernel.ok_or_else(no_use)?, printer)?);
        if searched.is_host() {
            let what = "the search ran on `host`, and the shipped ELFs only confirm a finding";
            search.project.caveats.push(Caveat::new(CaveatKind::NotAsShipped, what));
        }
    }

    let file = glue.search_file(&edge, &search.project.rust_sources()?);
    let explored = stages.explore(&mut search, &searched, &file)?;
    let (record, account) = (&explored.launched.record, &explored.account);
    let steps = || account.steps(&system, &glue, &edge);
    let outcome =
        match stages.found(&explored, steps, |name, all| Some(glue.test_function(name, all))) {
            Found::Nothing => search.judge_clean(record, account, (&system, &glue, &edge)).into(),
            Found::Unknown(verdict) => verdict.into(),
            Found::Test(function) => {
                stages.present(&mut search, &explored, function, confirming.as_ref())?
            }
        };
    let driven = edge.ports().into_iter().map(|port| ports::name(&system, port)).collect();
    Ok(stages.conclude(outcome, explored, driven))
}

impl Search<'_> {
    /// Chooses the target to search on, and the one to confirm a finding on. The options for a
    /// board and a kernel apply to whichever of them is not `host`.
    fn targets(&self) -> Result<(Target, Option<Target>)> {
        let destination = &self.stages.options.destination;
        let shipped = self.stages.dir.is_shipped.then_some(TargetName::Sel4);
        ensure!(
            shipped.is_none() || destination.target != Some(TargetName::Bare),
            "the shipped ELFs run only on the target sel4, and not on bare"
        );
        let request = TargetRequest {
            target: shipped,
            ..destination.request(&self.stages.dir.fleet(&destination.boards)?)
        };
        let searched = match destination.target.or(shipped) {
            None | Some(TargetName::Host) => Target::Host,
            target => Target::choose(TargetRequest { target, ..request }, &self.stages.cache)?,
        };
        let confirming =
            (!self.stages.options.no_confirm).then(|| Target::choose(request, &self.stages.cache));
        Ok((searched, confirming.transpose()?))
    }

    fn judge_clean(
        &self,
        record: &Record,
        account: &Account,
        (system, glue, edge): (&System, &Glue<'_>, &DrivenPorts),
    ) -> Verdict {
        let coverage = Coverage::sum([&record.figures.counts]);
        if let Some(coverage) = &coverage {
            let (options, printer) = (self.stages.options, &self.stages.cx.printer);
            coverage.print(true, printer);
            advice::print(coverage, (system, glue, edge), options, printer);
        }
        self.stages.cx.printer.status("Discarded", account.discards.summary(account.effort.runs));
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
            self.stages.cx.printer.warning(&cause);
            unmet.get_or_insert(cause);
        }
        if let Some(cause) = unmet {
            return Verdict::untrusted(&cause);
        }
        Verdict::passed(&format!("nothing found: {}", account.explored()))
            .unless(self.stages.options.coverage.shortfall(coverage.as_ref()))
    }
}

impl Subject for Search<'_> {
    fn boot<L: Fn(&Event) + Sync>(
        &mut self,
        target: &Target,
        (tests, is_search): (&Path, bool),
        settings: &Settings,
        listen: impl FnOnce() -> L,
    ) -> Result<Launched> {
        (self.project.tests, self.project.is_for_fuzzing) = (Some(tests.to_owned()), is_search);
        // Build the search with the same checks as the confirmation, so that both run the same code.
        let checks = Checks::of(self.stages.options.destination.config);
        let shipped = self.shipped.as_ref().filter(|_| !target.is_host());
        let launcher = Launcher {
            launch: self.stages.launch(target),
            cache: &self.stages.cache,
            shipped,
            checks,
        };
        launcher.boot(&self.project, settings, listen)
    }
}
