//! Reads what Cargo prints as it builds.

use std::io::{BufRead, BufReader, IsTerminal};
use std::path::Path;
use std::process::{Command, Stdio};

use cargo_metadata::diagnostic::DiagnosticLevel;
use cargo_metadata::{CompilerMessage, Message};
use hyperstep_support::files::FileContext;
use miette::{IntoDiagnostic, Result};

use super::receipt::Products;
use super::workspace::{CONTROLLER, Workspace};
use crate::builder::Builder;

/// Cargo failed.
#[derive(Debug, miette::Diagnostic, thiserror::Error)]
#[error("{}", match member.as_deref() {
    Some(CONTROLLER) => "the tests do not compile".to_owned(),
    Some(member) => format!("the crate {member} does not compile"),
    None => "Cargo could not build the project's Rust".to_owned(),
})]
pub struct CompileError {
    /// The first crate that had an error, if any had.
    pub member: Option<String>,
}

/// What Cargo's messages showed.
#[derive(Default)]
pub struct Messages {
    pub products: Products,
    /// Held back until the receipts are checked, since they may be about code that has changed.
    diagnostics: Vec<String>,
    /// The first crate that had an error.
    failed_crate: Option<String>,
}

/// Runs Cargo, shows its progress and collects its messages. The namespace is removed from
/// the crate names that the user sees.
pub fn run_cargo(workspace: &Workspace<'_>, mut cargo: Command) -> Result<Messages> {
    cargo.arg(match std::io::stderr().is_terminal() {
        true => "--message-format=json-diagnostic-rendered-ansi",
        false => "--message-format=json",
    });
    let (reader, writer) = std::io::pipe().into_diagnostic()?;
    cargo.stdin(Stdio::null()).stdout(writer.try_clone().into_diagnostic()?).stderr(writer);
    let mut child = cargo.spawn().about("run", cargo.get_program().as_ref())?;
    // The `Command` keeps copies of the pipe's writing end. Reading ends only once they are closed.
    drop(cargo);
    let (mut seen, marks) = (Messages::default(), [workspace.package(""), workspace.library("")]);
    for line in BufReader::new(reader).split(b'\n') {
        read_line(workspace, &String::from_utf8_lossy(&line.into_diagnostic()?), &marks, &mut seen);
    }
    seen.products.is_complete = child.wait().into_diagnostic()?.success();
    Ok(seen)
}

fn read_line(workspace: &Workspace<'_>, line: &str, marks: &[String], seen: &mut Messages) {
    match serde_json::from_str(line) {
        Ok(Message::CompilerArtifact(built)) => return seen.products.artifacts.push(built),
        Ok(Message::BuildScriptExecuted(run)) => return seen.products.scripts.push(run),
        _ => {}
    }
    let line = marks.iter().fold(line.to_owned(), |line, mark| line.replace(mark, ""));
    match (serde_json::from_str(&line), line.trim_start().split_once(' ')) {
        (Ok(Message::CompilerMessage(found)), _) => read_diagnostic(workspace, found, seen),
        (Ok(_), _)
        | (_, Some(("Finished" | "Locking" | "Adding" | "Removing" | "Downgrading", _))) => {}
        (_, Some(("Compiling", what))) => {
            workspace.build.progress.status("Compiling", what.split(' ').next().unwrap_or(what));
        }
        // Other lines, such as "Blocking waiting for file lock", are shown at once, unless they
        // would overtake a diagnostic that is held back.
        _ if seen.diagnostics.is_empty() => workspace.build.progress.diagnostic(&line),
        _ => seen.diagnostics.push(line),
    }
}

fn read_diagnostic(workspace: &Workspace<'_>, found: CompilerMessage, seen: &mut Messages) {
    let CompilerMessage { message, target, .. } = found;
    if seen.failed_crate.is_none()
        && let Some(error) = no_tests(workspace, &message.message)
    {
        seen.diagnostics.push(error);
        seen.failed_crate = Some(target.name);
        return;
    }
    let places = message.spans.iter().map(|span| Path::new(&span.file_name));
    let users = Vec::from_iter(places.filter(|file| workspace.build.is_users(file)));
    // Tell `--watch` of these files: one that has never compiled is in no list of Cargo's.
    users.iter().for_each(|file| workspace.build.cx.inputs.note_file(file));
    let is_error = message.level == DiagnosticLevel::Error;
    if is_error || !users.is_empty() {
        seen.diagnostics.extend(message.rendered);
    }
    if is_error {
        seen.failed_crate.get_or_insert(target.name);
    }
}

/// Translates the compiler's error for a tests file that uses neither `system_tests!` nor
/// `system_test_files!`. `None` for any other message.
fn no_tests(workspace: &Workspace<'_>, message: &str) -> Option<String> {
    let module = message.strip_prefix("cannot find value `__TESTS` in module ")?;
    let file = workspace.build.relative(workspace.tests.as_deref()?).display();
    let what = match module {
        "`crate::system_tests::tests`" => file.to_string(),
        _ => format!("the module {module} of {file}"),
    };
    Some(format!(
        "error: {what} has no tests: declare them in `system_tests! {{ fn NAME() {{ }} }}`, or name their files in `system_test_files!`"
    ))
}

/// Shows a build's diagnostics, and fails if the build did.
pub fn report(build: &Builder<'_>, seen: &Messages) -> Result<()> {
    seen.diagnostics.iter().for_each(|text| build.progress.diagnostic(text));
    if seen.products.is_complete {
        return Ok(());
    }
    Err(CompileError { member: seen.failed_crate.clone() }.into())
}
