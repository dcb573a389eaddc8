//! Microkit systems with no model, tested on their own ELFs: `examples/turnstile` and
//! `projects/domains`.

mod board;
mod commands;
mod console;
mod containment;
mod example;
mod fuzz;
mod refusals;
mod reports;

use crate::support::{Outcome, Project, checkout};

fn turnstile() -> Project {
    Project::copy(&checkout().join("examples/turnstile"))
}

/// The tests that failed, each with its reason, in the order in which they ran.
fn failures(outcome: &Outcome) -> Vec<(String, String)> {
    let (mut running, mut failures) = (String::new(), Vec::new());
    for line in outcome.results() {
        if let Some(name) = line.strip_prefix("BEGIN ") {
            running = name.to_owned();
        } else if let Some(reason) = line.strip_prefix("FAIL  ") {
            failures.push((running.clone(), reason.to_owned()));
        }
    }
    failures
}

/// Replaces a project's tests by these functions.
fn set_tests(project: &Project, functions: &str) {
    let imports = "#![allow(unused_imports)]\nuse crate::system_tests::{harness, pd, region};\n\
                   use crate::{sys_assert, sys_assert_eq, system_tests};";
    project.write("tests.rs", format!("{imports}\nsystem_tests! {{\n{functions}\n}}\n"));
}
