//! Follows the events of one boot, and decides whether they can be trusted.

use hyperstep_protocol::{Data, Note, RESULT, Topic, checksum};

use crate::boot::Boot;
use crate::console::{Fault, Origin, Stage};
use crate::event::{Done, Event};
use crate::flaw::Flaw;
use crate::table::Table;
use crate::text::clipped;

const RUN_ID_DIGITS: usize = 16;

/// Why there are no more events.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The log ended, or the driver stopped listening after `DONE`.
    EndOfLog,
    /// The target was lost, as the driver words it. Such a boot never passes, even after `DONE`.
    Lost(String),
}

/// Judges one boot as its events arrive.
#[derive(Debug, Default)]
pub struct Judge {
    /// The ID that the driver expects, or else the one that the log opened with.
    run_id: Option<String>,
    table: Table,
    done: Option<Done>,
    /// The first flaw: later ones are mostly its consequences.
    flaw: Option<Flaw>,
    fault: Option<Fault>,
    /// The latest boot banner.
    stage: Option<Stage>,
    /// The first violation outside any test.
    stray_violation: Option<String>,
    /// The first `also failed` note.
    failure_note: Option<String>,
    /// The checksum of the result and `DATA` lines that `weigh` has been given.
    sum: u64,
    /// Whether the target's own checksum agreed with it.
    sums_agree: Option<bool>,
    needs_checksum: bool,
    forbids_run_id: bool,
    /// If this boot is a shard, the number of tests that it says all the shards have.
    shared: Option<usize>,
    has_output: bool,
    has_started: bool,
    has_rebooted: bool,
    has_mid_line_result: bool,
    /// Whether the table may be wrong about which tests are left to run.
    is_disordered: bool,
}

impl Judge {
    /// `run_id` is the ID that the driver gave this boot. With `None`, a log need not have one,
    /// but is held to the one that it opens with.
    pub fn new(run_id: Option<&str>) -> Self {
        Self { run_id: run_id.map(str::to_owned), ..Self::default() }
    }

    /// A judge of an image that Hyperstep built, which must vouch for its lines with a checksum.
    pub fn of_own_image(run_id: &str) -> Self {
        Self { needs_checksum: true, ..Self::new(Some(run_id)) }
    }

    /// A judge of an image that Hyperstep did not build, which therefore prints no run ID.
    pub fn of_foreign_image() -> Self {
        Self { forbids_run_id: true, ..Self::default() }
    }

    /// Makes a missing checksum a flaw. Call this when a saved log shows that Hyperstep built its
    /// image.
    pub fn require_checksum(&mut self) {
        self.needs_checksum = true;
    }

    /// Adds a line to the checksum. Pass the line exactly as it arrived, before passing its event
    /// to `see`.
    pub fn weigh(&mut self, line: &str) {
        self.sum = checksum::add(self.sum, line);
    }

    /// Takes the next event.
    pub fn see(&mut self, event: &Event) {
        self.has_output = true;
        match event {
            Event::Log { .. } => {}
            Event::Data(text) => match Data::parse(text) {
                Ok(Data::Checksum(sum)) => self.sums_agree = Some(sum == self.sum),
                Err(Topic::Checksum) => self.sums_agree = Some(false),
                Ok(Data::Shared(count)) => self.shared = Some(count),
                Ok(Data::Property { has_passed: false, seed }) if !self.has_rebooted => {
                    self.table.seed(&seed.to_string());
                }
                _ => {}
            },
            Event::Other(line) => self.has_mid_line_result |= line.contains(RESULT),
            Event::Boot(stage) => self.see_banner(*stage),
            Event::Fault(fault) => self.see_fault(fault),
            result => {
                // If a fault or a boot banner broke into the line, report that as the cause.
                if let Event::Malformed(line) = result
                    && let Some(intruder) = Event::boot_or_fault(line)
                {
                    self.has_started = true;
                    self.see(&intruder);
                }
                if let Err(flaw) = self.see_result(result) {
                    self.note(flaw);
                }
            }
        }
    }

    /// Whether a `DONE` with its counts and `init` value has been seen. A fault may still follow.
    pub fn is_done(&self) -> bool {
        self.done.is_some()
    }

    /// The test that has begun and not ended.
    pub fn running(&self) -> Option<&str> {
        self.table.running()
    }

    /// Whether any line has started with `TEST | `.
    pub fn has_started(&self) -> bool {
        self.has_started
    }

    /// Whether the target has faulted or booted again, so that `DONE` may never come.
    pub fn has_crashed(&self) -> bool {
        self.fault.is_some() || self.has_rebooted
    }

    /// Whether the output is from another run, so that there is no point in reading the rest.
    pub fn is_stale(&self) -> bool {
        self.flaw.as_ref().is_some_and(Flaw::is_stale)
    }

    /// Ends the boot.
    pub fn finish(self, ending: Ending) -> Boot {
        let account = match (self.distrust(&ending), &self.done) {
            (None, Some(done)) => Ok(done.clone()),
            (cause, _) => Err(self.in_context(cause.unwrap_or_else(|| self.silence()))),
        };
        // Stale output is from another run, so keep none of its results.
        if let (true, Err(cause)) = (self.is_stale(), &account) {
            return Boot::unstarted(cause.clone());
        }
        Boot {
            can_resume: self.running().is_some() && !self.is_disordered,
            account,
            boot_violation: self.stray_violation,
            shared: self.shared,
            table: self.table,
        }
    }

    fn see_banner(&mut self, stage: Stage) {
        let repeats = self.stage.is_some_and(|last| match stage {
            // Firmware may start several times while the driver gets the board to its prompt.
            Stage::Firmware => last > Stage::Firmware,
            Stage::Loading => last > Stage::Loader,
            _ => last >= stage,
        });
        if repeats || self.has_started {
            self.reboot();
        }
        self.stage = self.stage.max(Some(stage));
    }

    fn reboot(&mut self) {
        self.has_rebooted = true;
        self.flaw.get_or_insert(Flaw::SecondBoot);
    }

    fn see_fault(&mut self, fault: &Fault) {
        let is_better = self.fault.as_ref().is_none_or(|first| {
            first.origin == Origin::Monitor && !first.names_domain() && fault.names_domain()
        });
        if is_better {
            self.fault = Some(fault.clone());
        }
    }

    fn see_result(&mut self, event: &Event) -> Result<(), Flaw> {
        let is_first = !self.has_started;
        self.has_started = true;
        // Each boot is judged alone: a later one must not finish the tests of the first.
        if self.has_rebooted {
            return Ok(());
        }
        let run_id = match event.note() {
            Some(Note::Run(id)) => Some(id),
            _ => None,
        };
        if is_first {
            if let Err(flaw) = self.open(run_id) {
                self.note(flaw);
            }
        } else if run_id.is_some_and(|id| is_hex(id, RUN_ID_DIGITS) || self.running().is_none()) {
            // A second run ID means a reboot. A release kernel prints no banner, so there may be no
            // other sign of it.
            self.reboot();
            return Ok(());
        }
        match event {
            Event::Done(_) if self.is_done() => Err(Flaw::SecondDone),
            _ if self.is_done() => Err(Flaw::AfterDone),
            Event::List { name, selected } => self.table.list(name, *selected),
            Event::Begin(name) => self.table.begin(name),
            Event::Pass(name) => self.table.pass(name),
            Event::Fail(reason) => self.table.fail(reason),
            Event::Done(done) => self.see_done(done),
            Event::Malformed(line) => Err(Flaw::Malformed(clipped(line))),
            Event::Violation(what) => {
                if self.running().is_none() {
                    self.stray_violation.get_or_insert_with(|| clipped(what));
                }
                Ok(())
            }
            Event::Info(note) => {
                self.see_note(note);
                Ok(())
            }
            Event::Log { .. }
            | Event::Data(_)
            | Event::Boot(_)
            | Event::Fault(_)
            | Event::Other(_) => Ok(()),
        }
    }

    /// Checks the ID on the first result line, if that line has one.
    fn open(&mut self, found: Option<&str>) -> Result<(), Flaw> {
        match (&self.run_id, found) {
            (None, Some(found)) if self.forbids_run_id => Err(Flaw::UnaskedRun(clipped(found))),
            (Some(expected), None) => Err(Flaw::Unopened(expected.clone())),
            (Some(expected), Some(found)) if expected != found => {
                Err(Flaw::OtherRun { expected: expected.clone(), found: clipped(found) })
            }
            _ => {
                self.run_id = found.map(str::to_owned);
                Ok(())
            }
        }
    }

    fn see_note(&mut self, note: &str) {
        match Note::parse(note) {
            Some(Note::Reproduce(seed)) => self.table.seed(&seed.to_string()),
            Some(Note::AlsoFailed(_)) => _ = self.failure_note.get_or_insert_with(|| clipped(note)),
            _ => {}
        }
    }

    fn see_done(&mut self, done: &Done) -> Result<(), Flaw> {
        self.done = Some(done.clone());
        let reconciled = self.table.reconcile(done);
        match (self.run_id.as_deref(), done.run.as_deref()) {
            (Some(opened), None) => return Err(Flaw::DoneWithoutRun(clipped(opened))),
            (None, Some(found)) => return Err(Flaw::LostOpening(clipped(found))),
            (Some(opened), Some(found)) if opened != found => {
                return Err(Flaw::DoneOfOtherRun {
                    opened: clipped(opened),
                    found: clipped(found),
                });
            }
            _ => reconciled?,
        }
        match (&self.stray_violation, &self.failure_note) {
            (Some(what), _) if done.init_ok => Err(Flaw::StrayViolation(what.clone())),
            (_, Some(note)) if done.init_ok && done.failed == 0 => {
                Err(Flaw::StrayFailureNote(note.clone()))
            }
            _ if self.sums_agree == Some(false) => Err(Flaw::Checksum),
            _ if self.sums_agree.is_none() && self.needs_checksum => Err(Flaw::NoChecksum),
            _ => Ok(()),
        }
    }

    fn note(&mut self, flaw: Flaw) {
        // A target that dies in a test often leaves half a line, which does not bar resuming.
        let is_last_gasp = matches!(flaw, Flaw::Malformed(_)) && self.running().is_some();
        self.is_disordered |= !is_last_gasp;
        self.flaw.get_or_insert(flaw);
    }

    /// The best reason, other than a missing `DONE`, not to trust this boot.
    fn distrust(&self, ending: &Ending) -> Option<String> {
        let seen = match (&self.flaw, &self.fault) {
            _ if self.has_mid_line_result && !self.has_started => Some(format!(
                "`{RESULT}` was seen only mid-line, never at the start of a line: \
                 turn off any timestamps or prefixes that the terminal program adds"
            )),
            (Some(flaw), _) if flaw.is_stale() => Some(flaw.to_string()),
            (_, Some(Fault { origin, text })) => Some(format!("{origin} reported a fault: {text}")),
            (Some(flaw), None) => Some(flaw.to_string()),
            (None, None) => None,
        };
        match (seen, ending) {
            (seen, Ending::EndOfLog) => seen,
            (Some(seen), Ending::Lost(how)) => Some(format!("{seen}; then {how}")),
            (None, Ending::Lost(how)) if self.is_done() => Some(format!("{how}, after DONE")),
            (None, Ending::Lost(how)) => Some(format!("{how}: {}", self.silence())),
        }
    }

    /// Describes how far a boot got, when it has no `DONE`.
    fn silence(&self) -> String {
        let how_far = if self.has_started {
            "the output ends with no DONE line"
        } else if self.stage > Some(Stage::Firmware) {
            "the target booted, but the controller never started (no `TEST | ` line)"
        } else if self.has_output {
            "the output has no boot banner and no `TEST | ` line, so the controller never started"
        } else {
            "nothing was printed"
        };
        how_far.to_owned()
    }

    fn in_context(&self, cause: String) -> String {
        match self.running() {
            Some(test) => format!("{cause}; {test} was running"),
            None => cause,
        }
    }
}

fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
