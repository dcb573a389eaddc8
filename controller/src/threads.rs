//! HAMR's threads as a system under test: a static schedule, with contracts checked at each dispatch.

mod archive;
mod checks;
mod claims;
mod dispatch;
mod elfs;
mod figures;
mod inputs;
mod schedule;
mod units;

use alloc::boxed::Box;

use hyperstep_board::Unit;
use hyperstep_board::parameters::{Key, Parameters};
use hyperstep_board::snapshot::Level;
use hyperstep_observers::{Admission, Expect, Name, coverage};
use hyperstep_protocol::{Data, Position};
use hyperstep_scheduler::{Cause, FLAG_OVERRUN, FLAG_STOPPED, TestStatus, Verb};

use self::archive::{Archive, SavedStatus};
use self::checks::{Checks, Gaps};
pub use self::checks::{Contracts, Layer};
use self::dispatch::Dispatch;
pub use self::elfs::Elfs;
use self::figures::Figures;
pub use self::inputs::Batch;
pub use self::schedule::Flags;
use self::schedule::Schedule;
pub use self::units::last_fault;
use crate::fault::FaultReport;
use crate::plan::Plan;
use crate::printer::Printer;
use crate::supervisor;
use crate::system::{Health, SystemUnderTest};

pub type Ledger = crate::ledger::Ledger<Contracts>;

/// The part of [`Threads`] that must outlast the controller's restarts.
#[derive(Default)]
pub struct Persistent {
    figures: Figures,
    gaps: Gaps,
    saved_status: SavedStatus,
}

/// The running threads. It passes their slots, and tells its parts what happens in each.
pub struct Threads {
    pub plan: &'static Plan,
    parameters: Parameters<'static>,
    pub schedule: Schedule,
    pub checks: Checks,
    pub batch: Batch,
    archive: Archive,
    figures: &'static mut Figures,
    /// What runs in place of the threads' units, in an image of shipped ELFs.
    elfs: Option<Box<dyn Elfs>>,
    keeps_timeline: bool,
    prints_coverage: bool,
    enforces_budgets: bool,
}

impl Threads {
    pub fn new(
        plan: &'static Plan,
        parameters: Parameters<'static>,
        persistent: &'static mut Persistent,
        elfs: Option<Box<dyn Elfs>>,
    ) -> Self {
        let Persistent { figures, gaps, saved_status } = persistent;
        Self {
            plan,
            parameters,
            schedule: Schedule::shared(),
            checks: Checks::new(plan, parameters, gaps),
            batch: Batch::default(),
            archive: Archive::new(plan, saved_status),
            figures,
            elfs,
            keeps_timeline: parameters.has(Key::Timeline),
            prints_coverage: parameters.has(Key::Coverage),
            enforces_budgets: parameters.get(Key::RealTime).is_some_and(|it| !it.is_empty()),
        }
    }

    /// Runs a command to its end, and fails the test if it comes back with a flag.
    pub fn command(
        &mut self,
        verb: Verb,
        first: u32,
        second: u32,
        ledger: &mut Ledger,
    ) -> TestStatus {
        let status = self.try_command(verb, first, second, ledger);
        let asked_for = if verb == Verb::Stop { FLAG_STOPPED } else { 0 };
        if status.flags & !asked_for != 0 {
            ledger.fail(format_args!("{} failed: {}", verb.api_name(), Flags(status.flags)));
        }
        status
    }

    /// Runs a command to its end. Faults and violations are recorded, and its flags are left to the
    /// caller.
    pub fn try_command(
        &mut self,
        verb: Verb,
        first: u32,
        second: u32,
        ledger: &mut Ledger,
    ) -> TestStatus {
        self.batch.clear();
        units::drain_log(self.plan.system, Unit::CONTROLLER, ledger);
        self.schedule.request(verb, first, second);
        while self.schedule.is_parked() {
            supervisor::check_deadline();
            let TestStatus { hyperperiod_num, current_timeslice, .. } = self.schedule.status();
            self.pass_slot(hyperperiod_num, current_timeslice, ledger);
        }
        let status = self.schedule.status();
        if let Some(elfs) = self.elfs.as_mut().filter(|_| !ledger.captures_logs) {
            elfs.drain_logs(ledger);
        }
        status
    }

    /// Answers the scheduler, which waits before a thread's slot, and checks what the thread then does.
    #[inline(always)]
    fn pass_slot(&mut self, hp: u32, slot: u32, ledger: &mut Ledger) {
        let system = self.plan.system;
        let index = system.slots[slot as usize].thread;
        let index = index.expect("the scheduler does not park before padding");
        let is_on_timeline = self.keeps_timeline && ledger.record().admit_step();
        let admission = self.checks.admit(index, hp, slot, ledger);
        if is_on_timeline {
            self.start_step(index, hp, slot, admission, ledger);
        }
        match admission {
            Admission::Reject => {
                self.figures.count_rejection(index);
                return self.schedule.request(Verb::Reject, 0, 0);
            }
            Admission::Idle => return self.schedule.request(Verb::Idle, 0, 0),
            Admission::Dispatch => {}
        }
        self.schedule.request(Verb::Dispatch, 0, 0);
        let fault = match &mut self.elfs {
            Some(elfs) => elfs.dispatch(ledger),
            None => units::end_dispatch(self.plan, index, ledger),
        };
        match fault {
            None => {
                self.figures.count_dispatch(index, self.checks.is_on(Layer::Gumbo));
                self.checks.complete(index, hp, slot, ledger);
                if self.enforces_budgets {
                    self.figures.judge_time(system, index, Position::Slot { hp, slot }, ledger);
                }
            }
            Some(cause) => {
                if cause == Cause::Overrun {
                    self.checks.overran(index, hp, ledger);
                }
                ledger.say(Data::Halted(system.threads[index].name));
            }
        }
        if is_on_timeline {
            let record = ledger.record();
            let is_failure = !record.is_clean();
            let step = record.timeline.last_mut().expect("`start_step` has added it");
            step.end(fault.is_none(), is_failure);
        }
    }

    /// Adds a step to the timeline before its thread runs, so that it is there if the thread never
    /// returns. A step is large, so this is kept out of the frame that every dispatch pays for.
    #[inline(never)]
    fn start_step(
        &self,
        index: usize,
        hp: u32,
        slot: u32,
        admission: Admission,
        ledger: &mut Ledger,
    ) {
        let (thread, record) = (&self.plan.system.threads[index], ledger.record());
        if let Some(step) = Dispatch::start(thread, hp, slot, admission, !record.is_clean()) {
            record.timeline.push(step);
        }
    }

    /// Tells the checks that the last value on a connection came from the test, and from no thread.
    pub fn announce_put(&mut self, connection: usize, ledger: &mut Ledger) {
        self.elfs.iter_mut().for_each(|elfs| elfs.put(connection, ledger));
        let connection = &self.plan.system.connections[connection];
        self.checks.injected(connection, self.schedule.status(), ledger);
    }

    /// Discards all but the last `count` values that are pending for a thread's input.
    pub fn keep_last(&mut self, (thread, input): (usize, usize), count: u64, ledger: &mut Ledger) {
        self.plan.system.threads[thread].inputs[input].keep_last(count);
        self.elfs.iter_mut().for_each(|elfs| elfs.move_cursor(thread, input, ledger));
    }

    /// Prints what each thread has done in this boot, and the coverage if the run asks for it.
    pub fn print_figures(&self, printer: &Printer) {
        self.figures.print(self.plan.system, printer);
        if self.parameters.has(Key::RealTime) {
            printer.print(Data::RealTime);
        }
        if self.prints_coverage {
            figures::print_coverage(self.plan.system, printer);
        }
        if self.parameters.has(Key::Counters) {
            figures::print_counters(self.plan.system, printer);
        }
    }
}

impl SystemUnderTest for Threads {
    type Evidence = Contracts;

    fn prepare(&mut self) {
        self.schedule.load(self.plan.system, self.checks.any_live());
        self.figures.prepare(self.plan.system);
        match &mut self.elfs {
            Some(elfs) => elfs.prepare(),
            None => self.figures.start_meters(self.plan.system, self.parameters.has(Key::Timed)),
        }
    }

    fn boot(&mut self) {
        // No thread has run yet, so this starts them all.
        self.schedule.request(Verb::Restore, 0, 0);
        self.elfs.iter_mut().for_each(|elfs| elfs.boot());
    }

    fn take_fault(&mut self) -> Option<FaultReport> {
        self.elfs.as_mut().map_or_else(|| last_fault(self.plan), |elfs| elfs.take_fault())
    }

    fn check_initial_state(&mut self, ledger: &mut Ledger) {
        self.elfs.iter_mut().for_each(|elfs| elfs.check_initial_state(ledger));
        self.checks.boot(ledger);
    }

    fn save(&mut self, level: Level) -> Result<(), &'static str> {
        self.batch.clear();
        self.archive.save(level, self.schedule);
        self.elfs.as_mut().map_or(Ok(()), |elfs| elfs.save(level))
    }

    fn restore(&mut self, level: Level) {
        self.batch.clear();
        self.archive.restore(level, self.schedule);
        self.elfs.iter_mut().for_each(|elfs| elfs.restore(level));
    }

    /// A test starts at the start of a hyperperiod.
    fn run_to_start(&mut self, ledger: &mut Ledger) {
        coverage::pause(true);
        let status = self.try_command(Verb::RunToSlot, 0, 0, ledger);
        coverage::pause(false);
        let (flags, slot) = (status.flags, status.current_timeslice);
        if flags & FLAG_STOPPED != 0 {
            ledger.fail(format_args!(
                "not run: the session was stopped (api::stop) by an earlier test, so nothing runs \
                 (flags {flags:#x})"
            ));
        } else if flags != 0 {
            let why = Flags(flags);
            ledger.printer.note(format_args!("between tests, run_to_slot failed: {why}"));
            let overran = match flags & FLAG_OVERRUN {
                0 => "",
                _ => ", whose thread overran and has not completed",
            };
            ledger.fail(format_args!(
                "not run: the test could not start at the frame's start: the schedule is at slot \
                 {slot}{overran} (flags {flags:#x})"
            ));
        }
    }

    fn health(&self) -> Health {
        match (Flags(self.schedule.status().flags).health(), &self.elfs) {
            (Health::Running, Some(elfs)) => elfs.health(),
            (health, _) => health,
        }
    }

    fn drain_logs(&mut self, ledger: &mut Ledger) {
        if let Some(elfs) = &mut self.elfs {
            return elfs.drain_logs(ledger);
        }
        let system = self.plan.system;
        let every_unit = (0..=system.threads.len()).map(Unit::numbered);
        every_unit.for_each(|unit| units::drain_log(system, unit, ledger));
    }

    #[inline]
    fn conclude(&mut self, ledger: &mut Ledger, has_body_failed: bool) {
        match &mut self.elfs {
            Some(elfs) => elfs.conclude(ledger, has_body_failed),
            // Each dispatch has drained its thread's log already.
            None => units::drain_log(self.plan.system, Unit::CONTROLLER, ledger),
        }
    }

    fn enable_checks(&mut self) {
        self.checks.enable_all();
    }

    fn begin_tracing(&mut self, claims: &[&str]) {
        if self.prints_coverage || !claims.is_empty() {
            claims::begin(self.plan.system);
        }
    }

    fn end_tracing(&mut self, claims: &[&str], ledger: &mut Ledger) {
        // A test that has failed may have stopped short of its clauses.
        if ledger.test.failures.is_empty() {
            claims::judge(self.plan.system, claims, ledger);
        }
        if self.prints_coverage {
            claims::print(self.plan.system, claims, &ledger.printer);
        }
    }

    fn disabled_layer(&self, expectation: Expect<Name>) -> Option<&'static str> {
        let layer = Layer::of(expectation);
        (!self.checks.is_on(layer)).then(|| layer.name())
    }

    fn print_summary(&self, printer: &Printer) {
        self.print_figures(printer);
        self.checks.print_gaps(self.parameters, printer);
    }
}
