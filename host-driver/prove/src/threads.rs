//! Whether each thread is proved to meet its contract, or only assumed to.

use std::ffi::OsString;
use std::fmt::{self, Display};
use std::time::{Duration, Instant};

use hyperstep_glue::{Glue, Value, payload};
use hyperstep_hamr::build::write_c_headers;
use hyperstep_hamr::{CThread, Design, Notation};
use hyperstep_image::Allowable;
use hyperstep_model::{Language, PortId, PortKind, System, ThreadId};
use hyperstep_project::ProjectDir;
use hyperstep_prover_c::{self as c, Cause, Options, Outcome, Report, Trace};
use hyperstep_report::{Decision, Standing};
use hyperstep_text::{counted, suggest};
use hyperstep_verdict::{Caveat, CaveatKind};
use miette::{Result, WrapErr, bail};

use crate::finding::{self, Finding, caveats_of_c};
use crate::job::{Job, c_error};
use crate::preprocess::{Preprocessor, Unit, on_deep_stack};

enum Status {
    /// The thread is assumed by the user's own choice, for this reason.
    Excused(&'static str),
    Assumed(String),
    Checked(Report),
}

pub struct Conformance {
    pub thread: ThreadId,
    status: Status,
    time: Duration,
}

/// A failure for each thread that may not be assumed.
pub fn denied(
    options: &crate::options::Options,
    system: &System,
    threads: &[Conformance],
) -> Vec<Finding> {
    let assumed =
        threads.iter().filter(|it| options.deny_assumed && matches!(it.status, Status::Assumed(_)));
    let failure = |it: &Conformance| {
        let (name, why) = (system[it.thread].name.clone(), vec![it.to_string()]);
        finding::untimed(name, "Conformance".to_owned(), Decision::Refuted, why)
    };
    assumed.map(failure).collect()
}

fn code(dir: &ProjectDir, design: &Design, id: ThreadId) -> Result<CThread, Status> {
    let thread = &design.system[id];
    if dir.manifest.thread(&thread.name).stand_in {
        return Err(Status::Excused("it is a stand-in"));
    } else if thread.language == Language::Rust {
        return Err(Status::Excused("it is Rust"));
    }
    design.c_thread(dir, thread).map_err(|error| Status::Assumed(error.to_string()))
}

pub fn has_c(dir: &ProjectDir, design: &Design) -> bool {
    (0..design.system.threads.len()).any(|it| code(dir, design, ThreadId(it)).is_ok())
}

pub fn prove(
    job: &Job,
    dir: &ProjectDir,
    design: &Design,
    glue: &Glue<'_>,
) -> Result<Vec<Conformance>> {
    let names = || design.system.threads.iter().map(|it| it.name.as_str());
    if let Some(name) = job.options.assume.iter().find(|name| names().all(|it| it != *name)) {
        let list = format!("the threads are {}", Vec::from_iter(names()).join(", "));
        bail!(help = suggest(name, names(), &list), "there is no thread {name}");
    }
    let each = names().enumerate().map(|(index, name)| {
        let (thread, started) = (ThreadId(index), Instant::now());
        let status = match code(dir, design, thread) {
            _ if job.options.assume.iter().any(|it| it == name) => {
                Status::Excused("--assume names it")
            }
            Ok(code) => {
                check(job, dir, (&design.system, glue), thread, &code).wrap_err_with(|| {
                    format!("cannot prove {name}, which `--assume {name}` would leave out")
                })?
            }
            Err(status) => status,
        };
        Ok(Conformance { thread, status, time: started.elapsed() })
    });
    each.collect()
}

fn check(
    job: &Job,
    dir: &ProjectDir,
    (system, glue): (&System, &Glue<'_>),
    id: ThreadId,
    code: &CThread,
) -> Result<Status> {
    let (limits, printer) = (&job.limits, &job.cx.printer);
    printer.status("Reading", format_args!("the C of {}", system[id].name));
    let preprocessor = Preprocessor::find(job)?;
    let generated = preprocessor.scratch.path();
    write_c_headers(glue, id, &code.name, generated)?;
    let folders = [generated].into_iter().chain(code.include_folders.iter().map(AsRef::as_ref));
    let flags = Vec::from_iter(folders.flat_map(|it| ["-I".into(), OsString::from(it)]));
    let task = limits.begin(format_args!("the C of {}", system[id].name));
    let units = code.sources.iter().map(|file| preprocessor.read(file, &flags, &dir.root));
    let units = units.collect::<Result<Vec<_>>>()?;
    drop((task, preprocessor));
    let solver = job.solver()?;
    let options = Options { solver: &solver, limits, list_only: job.options.list };
    let thread = c::Thread { system, id, name: &code.name, root: &dir.root };
    match on_deep_stack(|| prove_units(thread, units, options)) {
        Ok(report) => Ok(Status::Checked(report)),
        Err(c::Error::Refused(refusal)) if refusal.cause == Cause::Unsupported => {
            Ok(Status::Assumed(refusal.to_string()))
        }
        Err(c::Error::Refused(wrong)) if wrong.cause == Cause::Wrong && !job.options.list => {
            let findings = vec![c::Finding::wrong(&system[id].name, wrong)];
            Ok(Status::Checked(Report { findings, ..Report::default() }))
        }
        Err(error) => Err(c_error(error)),
    }
}

/// Joins what the compiler and the prover find, so that no limit of the prover hides a fault.
fn prove_units(
    thread: c::Thread<'_>,
    units: Vec<Unit>,
    options: Options<'_>,
) -> Result<Report, c::Error> {
    let (mut sources, mut gaps, mut complaints) = (Vec::new(), Vec::new(), Vec::new());
    for Unit { source, complaint, gap } in units {
        let is_library = !source.plain().contains(&format!("{}_initialize", thread.name));
        match complaint {
            Some(wrong) if wrong.cause == Cause::Wrong && !is_library => return Err(wrong.into()),
            _ => complaints.extend(complaint),
        }
        sources.push(source);
        gaps.extend(gap);
    }
    let worst = complaints.into_iter().rev().max_by_key(|it| it.cause);
    match (c::prove_thread(thread, &sources, options), worst) {
        // A library has much that never runs, and the proof stopped before it could tell what does.
        (Err(c::Error::Refused(limit)), Some(wrong))
            if (limit.cause, wrong.cause) == (Cause::Unsupported, Cause::Wrong)
                && limit.place.file != wrong.place.file =>
        {
            Err(c::Refusal { why: format!("{}. Beyond that, {wrong}", limit.why), ..limit }.into())
        }
        (_, Some(wrong)) if wrong.cause == Cause::Wrong => Err(wrong.into()),
        (Ok(report), Some(limit)) if !report.has_fault() => Err(limit.into()),
        (result, _) => result.map(|mut report| {
            report.gaps.extend(gaps);
            report
        }),
    }
}

impl Conformance {
    pub fn findings(&self) -> &[c::Finding] {
        if let Status::Checked(report) = &self.status { &report.findings } else { &[] }
    }

    /// Whether its code meets its contract, with no caveat.
    pub fn is_proved(&self) -> bool {
        matches!(&self.status, Status::Checked(report) if report.gaps.is_empty())
            && self.findings().iter().all(|it| it.outcome == Outcome::Proved)
    }

    /// What the proof says of its guarantees. Code whose proof has a caveat is still assumed to meet
    /// them, since the caveat is something that they rest on.
    pub fn standing(&self) -> Standing {
        if self.findings().iter().any(|it| it.outcome != Outcome::Proved) {
            Standing::Unproved
        } else if self.is_proved() {
            Standing::Proved
        } else {
            Standing::Assumed
        }
    }

    pub fn reported(&self, system: &System, glue: &Glue<'_>) -> Vec<Finding> {
        let run = |it: &c::Finding| {
            let run = it.trace.iter().flat_map(|trace| describe(&Notation { system, glue }, trace));
            let advice = it.title.ends_with(c::MEETS_INVARIANTS).then(|| {
                format!(
                    "HAMR's checks leave out a type's invariants: {}",
                    Allowable::Invariants.advice()
                )
            });
            run.chain(advice).collect()
        };
        finding::of_c(self.findings(), self.time, run)
    }

    /// What any proof of a C thread rests on.
    pub fn trusted(&self, system: &System) -> Option<String> {
        let name = &system[self.thread].name;
        matches!(self.status, Status::Checked(_)).then(|| {
            format!(
                "{name} is dispatched only when its assumptions hold, its `notify` is never called, \
                 its stack and its slot are large enough, and the C compiler agrees with \
                 Hyperstep's account of C"
            )
        })
    }

    pub fn caveats(&self, system: &System) -> Vec<Caveat> {
        let name = &system[self.thread].name;
        let why = match &self.status {
            Status::Excused(why) => *why,
            Status::Assumed(why) => why,
            Status::Checked(report) => {
                let named = |it: Caveat| {
                    Caveat::new(it.kind(), format_args!("in {name}, {}", it.message()))
                };
                return caveats_of_c(report).map(named).collect();
            }
        };
        let message = format!("{name} is assumed to meet its contract: {why}");
        vec![Caveat::new(CaveatKind::Assumed, message)]
    }
}

impl Display for Conformance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has = |outcome| self.findings().iter().any(|it| it.outcome == outcome);
        match &self.status {
            Status::Excused(why) => write!(f, "assumed: {why}"),
            Status::Assumed(why) => write!(f, "assumed: {why}"),
            _ if has(Outcome::Refuted) => f.write_str("refuted"),
            _ if self.findings().iter().any(|it| it.outcome != Outcome::Proved) => {
                f.write_str("not proved")
            }
            _ => write!(f, "proved, by {}", counted(self.findings().len(), "condition")),
        }
    }
}

fn describe(notation: &Notation<'_>, trace: &Trace) -> Vec<String> {
    let system = notation.system;
    let port = |id: PortId, values: &[Option<Value>]| {
        let shown = values.iter().map(|value| match (system[id].kind, value) {
            (PortKind::Event, _) => "an event".to_owned(),
            (_, None) => "an invalid value".to_owned(),
            (_, Some(value)) => notation.show(payload(&system[id]), value),
        });
        let shown = if values.is_empty() {
            "no event".to_owned()
        } else {
            Vec::from_iter(shown).join(", then ")
        };
        format!("  {} = {shown}", system[id].name)
    };
    let mut lines = Vec::from_iter(
        trace.dispatches.is_empty().then(|| "counterexample: initialization".to_owned()),
    );
    for (index, arrivals) in trace.dispatches.iter().enumerate() {
        lines.push(format!(
            "{}dispatch {}:",
            if index == 0 { "counterexample, " } else { "" },
            index + 1
        ));
        lines.extend(arrivals.iter().map(|(&id, it)| {
            match (it.is_fresh || it.values.is_empty(), it.dropped) {
                (false, _) if matches!(system[id].kind, PortKind::Data(_)) => {
                    format!("{}, not fresh", port(id, &it.values))
                }
                (false, _) => {
                    format!("{}, left unread, so the contract sees no event", port(id, &it.values))
                }
                (_, 0) => port(id, &it.values),
                (_, dropped) => format!("{}, after {dropped} dropped", port(id, &it.values)),
            }
        }));
    }
    let outputs =
        trace.outputs.iter().map(|(&id, value)| port(id, &Vec::from_iter(value.clone().map(Some))));
    let state = trace.state.iter().map(|(&id, value)| {
        format!("  {} = {}", system[id].name, notation.show(system[id].ty, value))
    });
    let after = Vec::from_iter(outputs.chain(state));
    lines.extend((!after.is_empty()).then(|| "and then:".to_owned()).into_iter().chain(after));
    lines
}
