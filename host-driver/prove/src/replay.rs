//! Replays a prover's counterexample on the real code, to see whether the code really fails there.
//!
//! ```text
//! state ──▶ Script ──▶ two tests ──▶ Finding
//! ```
//!
//! Each script becomes two tests. One only sets up the state, and the other also runs the dispatch.
//! Both start from a reset, so the setup behaves the same in each, and a failure of the setup is
//! never blamed on the code.

mod finding;
mod script;

pub use finding::Finding;
use hyperstep_board::parameters::DEFAULT_TIMEOUT;
use hyperstep_glue::Glue;
use hyperstep_hamr::{Launcher, Project, build};
use hyperstep_runner::Settings;
use hyperstep_verdict::Event;
use miette::{IntoDiagnostic, Result};
pub use script::{Script, State, Watched};

/// The result of replaying one script.
pub struct Replay {
    /// Its test, to be put in `system_tests!`.
    pub test: String,
    /// The result lines that the finding rests on.
    pub evidence: Vec<String>,
    pub finding: Finding,
}

/// Runs the scripts in one boot. They replace the project's tests.
pub fn run(
    launcher: &Launcher<'_>,
    project: &mut Project,
    scripts: &[&Script],
) -> Result<Vec<Replay>> {
    let (system, sources) = (project.system.clone(), build::sources(project));
    let glue = Glue::new(&system, &sources).into_diagnostic()?;
    let names = Vec::from_iter(
        (1..=scripts.len()).map(|n| [format!("setup_{n}"), format!("counterexample_{n}")]),
    );
    let steps = Vec::from_iter(scripts.iter().map(|script| [script.setup.clone(), script.steps()]));
    let tests = names.iter().flatten().cloned().zip(steps.iter().flatten().map(Vec::as_slice));
    let text = glue.test_file("replay", &Vec::from_iter(tests));
    let file = launcher.launch.dir.write_tests("replay/tests", &text)?;
    project.tests = Some(file.clone());
    launcher
        .launch
        .cx
        .printer
        .status("Saved", format_args!("for --tests {}", project.relative(&file).display()));

    let settings = Settings::fixed(Vec::new(), DEFAULT_TIMEOUT);
    let record = launcher.boot(project, &settings, || |_: &Event| {})?.record;
    launcher.launch.cx.printer.status("Console log", project.relative(&record.log).display());
    let replays = scripts.iter().zip(names).map(|(script, names)| {
        let tests = names.each_ref().map(|name| format!("replay::{name}"));
        let (finding, evidence) = finding::judge(project, script, &record, &tests);
        Replay { test: glue.test_function(&names[1], &script.steps()), evidence, finding }
    });
    Ok(replays.collect())
}
