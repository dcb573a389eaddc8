//! The test API and the driver, on one small project that is built once for each target.

mod boot;
mod interrupts;
mod lines;
mod logs;
mod orphans;
mod semantics;

use std::sync::LazyLock;

use crate::support::{Outcome, Project, emulated_target};

static RELAY: LazyLock<Project> = LazyLock::new(|| Project::shared_fixture("relay"));

/// Runs tests on `host` and under QEMU, which must agree.
#[track_caller]
fn run(project: &Project, variables: &[(&str, &str)], args: &[&str]) -> Outcome {
    let [host, emulated] = ["host", emulated_target()].map(|target| {
        let mut command = project.command(&["test", "--target", target]);
        Outcome::of(command.args(args).envs(variables.iter().copied()))
    });
    assert_eq!(host.results(), emulated.results(), "{host}\n{emulated}");
    assert_eq!(host.status, emulated.status, "{host}\n{emulated}");
    emulated
}

/// The result lines but for the listing.
fn transcript(run: &Outcome) -> String {
    let lines = run.results().into_iter().filter(|line| !line.starts_with("LIST "));
    lines.map(|line| line.trim_end().to_owned() + "\n").collect()
}
