//! A search of a Microkit system with no model.

use std::path::Path;

use hyperstep_image::Target;
use hyperstep_microkit::{Integer, Project, Search, Statement};
use hyperstep_project::Launched;
use hyperstep_protocol::call::{Call, Function};
use hyperstep_protocol::console::{Kind, Message};
use hyperstep_protocol::fuzz::Effort;
use hyperstep_report::Summary;
use hyperstep_runner::Settings;
use hyperstep_verdict::{Caveat, CaveatKind, Event, Verdict};
use miette::{Result, ensure};

use crate::account::{Account, End};
use crate::stages::{Found, Stages, Subject};

struct System<'a> {
    stages: &'a Stages<'a>,
    project: Project,
}

/// Searches, and confirms what it finds.
pub fn run(stages: &Stages<'_>) -> Result<(Verdict, Summary)> {
    let (Stages { options, dir, cache, .. }, printer) = (stages, &stages.cx.printer);
    ensure!(
        options.thread.is_none() && options.drive.is_empty() && !options.coverage.is_set(),
        "--thread, --drive and --coverage need a HAMR model"
    );
    let target =
        dir.target(&options.destination, &dir.fleet(&options.destination.boards)?, cache)?;
    let project = Project::without_tests(dir, target.kernel().expect("it is sel4"), printer)?;
    let Search { driven, undriven, file } =
        project.shipment.search(options.interrupts, &options.leave)?;
    printer.status("Driving", driven.join("; "));
    if !undriven.is_empty() {
        let how = if options.interrupts { "" } else { " (--interrupts plays the devices)" };
        printer.status("Not driving", undriven.join("; ") + how);
    }

    let (names, mut system) = (project.names(), System { stages, project });
    let explored = stages.explore(&mut system, &target, &file)?;
    let steps = || statements(&explored.account);
    let outcome = match stages.found(&explored, steps, |name, all| names.test_function(name, all)) {
        Found::Nothing => judge_clean(&explored.account, &driven).into(),
        Found::Unknown(verdict) => verdict.into(),
        Found::Test(function) => {
            let confirming = (!options.no_confirm).then_some(&target);
            stages.present(&mut system, &explored, function, confirming)?
        }
    };
    Ok(stages.conclude(outcome, explored, driven))
}

fn judge_clean(account: &Account, driven: &[String]) -> Verdict {
    let Effort { runs, discarded, .. } = account.effort;
    let cut = format!(
        "{discarded} of {runs} runs were cut short, since a domain kept calling a stand-in until it \
         got another answer, or left typed input unread"
    );
    if 2 * discarded > runs {
        return Verdict::untrusted(&cut);
    }
    Verdict::passed(&format!(
        "nothing found: {}, driving {}",
        account.explored(),
        driven.join("; ")
    ))
    .with((discarded > 0).then(|| Caveat::new(CaveatKind::Undecided, cut)))
}

/// The calls of the finding, unless there is none or its lines are damaged.
fn statements(account: &Account) -> Option<Vec<Statement>> {
    let (End::Found { .. }, true) = (account.end?, account.is_whole()) else { return None };
    let (mut all, mut value) = (Vec::<Statement>::new(), Vec::new());
    for message in &account.messages {
        match *message {
            Message { kind: Kind::Part, numbers: [offset, ..], .. }
                if offset as usize == value.len() =>
            {
                value.extend(message.bytes())
            }
            _ => {
                let call = Call::of(message).filter(|call| call.bytes as usize == value.len())?;
                let fits = |it: &Integer| {
                    !it.is_signed && (call.number | call.bytes).is_multiple_of(it.bytes as u32)
                };
                let integer = Integer::all().filter(fits).last()?;
                all.push(Statement {
                    call,
                    value: std::mem::take(&mut value),
                    integer,
                    result: None,
                });
            }
        }
    }
    // A call needs its two halves only if the test must answer another in between.
    for index in 0..all.len() {
        let is_answered_next = all
            .get(index + 1)
            .is_some_and(|it| matches!(it.call.function, Function::Answer | Function::OnCall));
        if all[index].call.function == Function::BeginCall && !is_answered_next {
            all[index].call.function = Function::Call;
        }
    }
    Some(all)
}

impl Subject for System<'_> {
    fn boot<L: Fn(&Event) + Sync>(
        &mut self,
        target: &Target,
        (tests, is_search): (&Path, bool),
        settings: &Settings,
        listen: impl FnOnce() -> L,
    ) -> Result<Launched> {
        (self.project.tests, self.project.is_for_fuzzing) = (Some(tests.to_owned()), is_search);
        let build = || self.project.image(&self.stages.cache, self.stages.cx);
        self.stages.launch(target).boot(&[], build, settings, listen)
    }
}
