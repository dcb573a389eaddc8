//! Decides what a replay shows about the code. It relies on the target's result and `DATA` lines,
//! and never on the wording of notes, which are for people.

use hyperstep_hamr::Project;
use hyperstep_protocol::{Note, TestLine, ThreadCheck, Violation};
use hyperstep_runner::{self as runner, Output, Record, Unchecked};
use hyperstep_verdict::{Event, Status};

use super::{Script, Watched};

#[derive(Debug, PartialEq, Eq)]
pub enum Finding {
    /// The entry point panicked, crashed or overran.
    Faults,
    /// It broke guarantees of its own, each given by its file and line.
    BreaksContract(Vec<String>),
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
    let printed = |name: &String| record.transcript.tests.iter().find(|test| test.name == *name);
    let [Some(setup), Some(whole)] = tests.each_ref().map(printed) else {
        return undecided(format!("its test did not run: {}", verdict.message()));
    };
    let (setup, whole) = (&setup.output, &whole.output);
    let is_of_schedule =
        |it: &&runner::Finding| matches!(it.violation(), Some(Violation::Schedule { .. }));
    if !matches!(verdict.status(), Status::Passed | Status::Failed) {
        return undecided(format!("the run cannot be trusted: {}", verdict.message()));
    } else if let Some(found) = opening.findings.iter().find(is_of_schedule) {
        return undecided(format!("the schedule does not fit the schema: {}", found.what));
    } else if let Some(why) = failure(setup) {
        // The setup asserts on a `get_` call for each value that it cannot set, and a failure's
        // reason quotes the assertion that failed.
        return undecided(match why.contains("get_") && !script.unsettable.is_empty() {
            true => format!("no test can set {}", script.unsettable.join(" or ")),
            false => format!("the way to the state failed: {why}"),
        });
    }

    let output = if script.thread.is_some() { whole } else { opening };
    let of_check = |wanted| {
        output.findings.iter().find(
            |it| matches!(it.violation(), Some(Violation::Thread { check, .. }) if check == wanted),
        )
    };
    // Each violation of the watched property at its point, and the one that names the watched clause.
    let watched = script.watched.as_ref();
    let mut at_point =
        output.findings.iter().filter(|it| watched.is_some_and(|w| is_at_point(it, w)));
    let broken = at_point.clone().find(|found| {
        // At boot, the code alone has made the state, so any clause that it breaks is its fault.
        script.thread.is_none() || watched.is_some_and(|it| names_clause(found, project, it))
    });
    if let Some(found) = of_check(ThreadCheck::CepPre) {
        let why = "the state breaks the thread's assumptions, so its dispatch was rejected";
        (Finding::Undecided(why.to_owned()), evidence(output, found))
    } else if let Some(found) = of_check(ThreadCheck::CepPost).or(of_check(ThreadCheck::IepPost)) {
        let places = found.clauses.iter().map(|clause| clause.place.clone());
        (Finding::BreaksContract(places.collect()), evidence(output, found))
    } else if let Some(found) = broken {
        (Finding::BreaksProperty, evidence(output, found))
    } else if let Some(why) = failure(whole) {
        match whole.halted {
            Some(_) => (Finding::Faults, vec![TestLine::Fail(&why).to_string()]),
            None => undecided(format!("its test failed for another reason: {why}")),
        }
    } else if let Some(found) = at_point.next() {
        let why = "another clause of the property is broken at the same point";
        (Finding::Undecided(why.to_owned()), evidence(output, found))
    } else if let Some(clause) = unchecked(project, script, record) {
        let line = TestLine::Info(&clause.to_string()).to_string();
        (Finding::Undecided("the observers cannot check it".to_owned()), vec![line])
    } else if opening.omitted + whole.omitted > 0 || output.findings.iter().any(may_be_cut) {
        undecided("the run printed more than is kept; see its console log".to_owned())
    } else {
        (Finding::Holds, Vec::new())
    }
}

/// The file and line of the watched clause.
fn place(project: &Project, watched: &Watched) -> String {
    let location = &watched.assertion.clause.location;
    format!("{}:{}", project.relative(&location.file).display(), location.line)
}

fn is_at_point(found: &runner::Finding, watched: &Watched) -> bool {
    let Some(Violation::Assertion { composition, property, point, .. }) = found.violation() else {
        return false;
    };
    let Watched { assertion, .. } = watched;
    [composition, property, point] == [&watched.composition, &watched.property, &assertion.point]
}

fn names_clause(found: &runner::Finding, project: &Project, watched: &Watched) -> bool {
    let (name, place) = (&watched.assertion.clause.name, place(project, watched));
    found.clauses.iter().any(|clause| clause.name == *name && clause.place == place)
}

/// Whether a violation's lines were too long to say which clause it is about.
fn may_be_cut(found: &runner::Finding) -> bool {
    found.violation().is_none() || found.clauses.iter().any(|clause| clause.is_cut)
}

/// Finds the watched clause among those that went unchecked. If the script watches none, finds any
/// unchecked clause of its thread.
fn unchecked<'a>(project: &Project, script: &Script, record: &'a Record) -> Option<&'a Unchecked> {
    record.figures.gaps.clauses.iter().find(|clause| {
        // If the target's line was cut, a field may hold only the start of its text.
        let fits = |field: &str, wanted: &str| {
            field == wanted || clause.is_cut && wanted.starts_with(field)
        };
        let owner = clause.check.split(' ').next().unwrap_or_default();
        match (&script.watched, script.thread) {
            (Some(watched), _) => fits(&clause.place, &place(project, watched)),
            (None, thread) => thread.is_some_and(|it| fits(owner, &project.system[it].name)),
        }
    })
}

fn failure(output: &Output) -> Option<String> {
    output.lines.iter().find_map(|line| match Event::parse(line) {
        Event::Fail(why) => Some(why),
        _ => None,
    })
}

/// A violation's own line and the notes that follow it, for the user to read.
fn evidence(output: &Output, found: &runner::Finding) -> Vec<String> {
    let own = TestLine::Violation(&found.what).to_string();
    let after = output.lines.iter().skip_while(|line| line.trim_end() != own).skip(1);
    let events = after.map(|line| (line, Event::parse(line)));
    let notes = events.take_while(|(_, event)| !matches!(event, Event::Violation(_))).filter(
        |(_, event)| matches!(event, Event::Info(_)) && !matches!(event.note(), Some(Note::Run(_))),
    );
    [own.clone()].into_iter().chain(notes.map(|it| it.0.clone())).collect()
}
