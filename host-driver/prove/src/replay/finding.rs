//! What a replay's run says of the code.

use hyperstep_hamr::Project;
use hyperstep_runner::Record;
use hyperstep_verdict::{Event, Status};

use super::{Script, Watched};

/// A note has at least so many of its characters, however long it is.
const UNCUT: usize = 100;

#[derive(Debug, PartialEq, Eq)]
pub enum Finding {
    /// The entry point panicked, crashed or overran.
    Faults,
    /// It broke a guarantee of its own.
    BreaksContract,
    /// It kept its contract, and the watched assertion was then violated.
    BreaksProperty,
    /// It kept its contract and the watched assertion.
    Holds,
    /// The run shows nothing about the code, for this reason.
    Undecided(String),
}

/// Gives the finding and the lines that show it. `tests` names the setup and the whole script.
pub fn judge(
    project: &Project,
    script: &Script,
    record: &Record,
    tests: &[String; 2],
) -> (Finding, Vec<String>) {
    let undecided = |why: String| (Finding::Undecided(why), Vec::new());
    let (verdict, opening) = (record.boot.verdict(), &record.transcript.opening);
    let passage = |name: &String| record.transcript.tests.iter().find(|test| test.name == *name);
    let [Some(setup), Some(whole)] = tests.each_ref().map(passage) else {
        return undecided(format!("its test did not run: {}", verdict.message()));
    };
    let (setup, whole) = (&setup.output, &whole.output);
    if !matches!(verdict.status(), Status::Passed | Status::Failed) {
        return undecided(format!("the run cannot be trusted: {}", verdict.message()));
    } else if let Some(what) = opening.violations.iter().find(|it| it.starts_with("Schedule ")) {
        return undecided(format!("the schedule does not fit the schema: {what}"));
    } else if let Some(why) = failure(&setup.lines) {
        return undecided(match why.contains("get_") && !script.unsettable.is_empty() {
            true => format!("no test can set {}", script.unsettable.join(" or ")),
            false => format!("the way to the state failed: {why}"),
        });
    }

    let reports = reports(if script.thread.is_some() { &whole.lines } else { &opening.lines });
    let of_kind = |start: &str| reports.iter().find(|report| report.0.starts_with(start));
    let broken = script.watched.as_ref().and_then(|watched| {
        let Watched { composition, property, assertion } = watched;
        let start = format!("SysAssert {composition}/{property} at {} ", assertion.point);
        let clause = clause(project, watched);
        of_kind(&start).filter(|report| report.1.iter().any(|line| line.contains(&clause)))
    });
    if let Some((_, lines)) = of_kind("CEP_Pre ") {
        let why = "the state breaks the thread's assumptions, so its dispatch was rejected";
        (Finding::Undecided(why.to_owned()), lines.clone())
    } else if let Some((_, lines)) = of_kind("CEP_Post ").or(of_kind("IEP_Post ")) {
        (Finding::BreaksContract, lines.clone())
    } else if let Some((_, lines)) = broken {
        (Finding::BreaksProperty, lines.clone())
    } else if let Some(why) = failure(&whole.lines) {
        match why.starts_with("thread ") {
            true => (Finding::Faults, vec![format!("TEST | FAIL  {why}")]),
            false => undecided(format!("its test failed for another reason: {why}")),
        }
    } else if let Some(line) = unchecked(project, script, &opening.lines) {
        (Finding::Undecided("the observers cannot check it".to_owned()), vec![line.clone()])
    } else if opening.omitted + whole.omitted > 0 {
        undecided("the run printed more than is kept; see its console log".to_owned())
    } else {
        (Finding::Holds, Vec::new())
    }
}

/// How the observers' notes name the watched clause.
fn clause(project: &Project, watched: &Watched) -> String {
    let clause = &watched.assertion.clause;
    let file = project.relative(&clause.location.file).display();
    format!("clause {} ({file}:{})", clause.name, clause.location.line)
}

/// A note that the assertion goes unchecked, or, with none to watch, a clause of the thread.
fn unchecked<'a>(project: &Project, script: &Script, opening: &'a [String]) -> Option<&'a String> {
    let subject = match &script.watched {
        Some(watched) => clause(project, watched),
        None => format!(" {} ", project.system[script.thread?].name),
    };
    let is_about_it = |note: &str| {
        if note.contains(" is unchecked") || note.contains(" not checked") {
            return note.contains(&subject);
        }
        // The target cuts a long line short, so a note may end before it has named its clause.
        let begins_alike = note.chars().zip(subject.chars()).take(UNCUT).all(|(a, b)| a == b);
        note.starts_with("clause ") && (script.watched.is_none() || begins_alike)
    };
    // Later notes that name a clause explain a violation.
    let events = opening.iter().map(|line| (line, Event::parse(line)));
    let mut notes = events.take_while(|(_, event)| !matches!(event, Event::Violation(_)));
    notes.find(|(_, event)| matches!(event, Event::Info(note) if is_about_it(note))).map(|it| it.0)
}

fn failure(lines: &[String]) -> Option<String> {
    lines.iter().find_map(|line| match Event::parse(line) {
        Event::Fail(why) => Some(why),
        _ => None,
    })
}

/// Each violation, with its own line and those that explain it.
fn reports(lines: &[String]) -> Vec<(String, Vec<String>)> {
    let mut reports: Vec<(String, Vec<String>)> = Vec::new();
    for line in lines {
        match (Event::parse(line), reports.last_mut()) {
            (Event::Violation(what), _) => reports.push((what, vec![line.clone()])),
            (Event::Info(note), Some(report)) if !note.starts_with("run=") => {
                report.1.push(line.clone());
            }
            _ => {}
        }
    }
    reports
}
