//! One boot: the listing, initialization, each test, and `DONE`.

use core::hint::black_box;

use hyperstep_board::float::Mode;
use hyperstep_board::parameters::{DEFAULT_TIMEOUT, Key};
use hyperstep_board::snapshot::Level;
use hyperstep_board::{Unit, outbox, unit};
use hyperstep_observers::{Expect, coverage};
use hyperstep_protocol::{Data, Done, FATAL, Note, TestLine};
use hyperstep_scheduler::{FLAG_OVERRUN, FLAG_STOPPED, Slot, Verb};

use crate::fault::Obituary;
use crate::figures;
use crate::ledger::Stage;
use crate::line::{self, Line};
use crate::plan::{Plan, Test};
use crate::selection::Selection;
use crate::session::{self, Session};
use crate::stepping::{HALTED, Why};

/// Runs the plan's tests, or the rest of them if a body has just died.
pub fn run(plan: &'static Plan) -> ! {
    // First of all, while the dead body's frames are still on the stack.
    let obituary = Obituary::of_last_fault(plan);
    outbox::install_logger();
    session::open(plan);
    let selection = session::with(|session| {
        session.set_deadline(None);
        let is_console = session.parameters.has(Key::Console);
        let tests = if is_console { &crate::console::TESTS } else { &plan.tests };
        let selection = Selection::new(tests, session.parameters);
        match obituary {
            Some(obituary) => session.recover(&obituary, &selection),
            None => session.boot(&selection),
        }
        selection
    });
    let finished = session::with(|session| session.finished());
    for test in selection.tests().skip(finished) {
        if session::with(|session| session.begin(test)) {
            run_body(test);
            if test.panic.is_some() {
                crate::harness::fail_with(format_args!("the test did not panic"));
            }
        }
        session::with(|session| session.end(test));
    }
    session::with(|session| {
        session.print_figures();
        session.print_gaps();
        session.finish(&selection)
    })
}

/// Runs a body well down the stack, out of the way of a restart's first calls.
#[inline(never)]
fn run_body(test: &Test) {
    let gap = [core::mem::MaybeUninit::<u8>::uninit(); 4096];
    black_box(&gap);
    (test.switches)();
    unit::expect_panic(test.panic);
    (test.body)();
    unit::expect_panic(None);
    Mode::DEFAULT.set();
    black_box(&gap);
}

impl Session {
    fn finished(&self) -> usize {
        self.ledger.passed + self.ledger.failed
    }

    fn boot(&mut self, selection: &Selection) {
        self.ledger.stage = Stage::Boot;
        self.load_schedule();
        self.prepare_figures();
        if let Some(run) = self.parameters.get(Key::Run) {
            Line::note(Note::Run(run)).print();
        }
        selection.list();
        if self.parameters.has(Key::List) {
            self.finish(selection);
        }
        if self.parameters.has(Key::ProbeTick) {
            self.probe_tick();
        }
        if let Some(seed) = self.parameters.get(Key::Shuffle) {
            Line::note(format_args!("shuffle={seed}")).print();
        }

        self.control.request(Verb::Restore, 0, 0);
        (0..self.plan.system.threads.len()).for_each(|index| self.collect_log(Unit::thread(index)));
        if let Some(obituary) = Obituary::of_last_fault(self.plan) {
            self.ledger.init_failed = true;
            self.ledger.test.print_log();
            obituary.thread.inspect(|thread| line::print(Data::Halted(thread)));
            let reason = Line::new(format_args!("not run: during initialization, {obituary}"));
            for test in selection.tests() {
                line::print(TestLine::Begin(test.name));
                line::print(TestLine::Fail(reason.as_str()));
                self.ledger.failed += 1;
            }
            self.finish(selection);
        }
        self.observer.boot(self.ledger);
        if self.ledger.init_failed {
            self.ledger.test.print_log();
        }
        self.save(Level::Boot);
        self.ledger.stage = Stage::Between;
    }

    fn load_schedule(&self) {
        let (system, control) = (self.plan.system, self.control);
        for (shared, slot) in control.slots.iter().zip(system.slots) {
            shared.set(Slot {
                nanos: slot.nanos,
                channel: slot.thread.map_or(0, |index| system.threads[index].channel),
                unit: slot.thread.map_or(0, |index| Unit::thread(index).number() as u32),
            });
        }
        control.slot_count.set(system.slots.len() as u32);
        control.unit_count.set(system.threads.len() as u32 + 1);
        control.observing.set(self.observer.live.any().into());
    }

    fn time_limit(&self, test: &Test) -> u64 {
        test.timeout.or(self.parameters.number(Key::Timeout)).unwrap_or(DEFAULT_TIMEOUT)
    }

    /// Begins a test, and says whether its body can run.
    fn begin(&mut self, test: &'static Test) -> bool {
        line::print(TestLine::Begin(test.name));
        if let Some(seconds) = test.timeout {
            Line::note(format_args!("timeout={seconds}")).print();
            line::print(Data::Timeout(seconds.try_into().unwrap_or(u32::MAX)));
        }
        self.test = Some(test);
        self.ledger.test.clear();
        self.ledger.expectations.clear();
        self.ledger.failed_property = None;
        self.observer.on = self.observer.live;

        if self.resets || self.status().flags & HALTED != 0 {
            self.restore(Level::Boot);
        } else {
            coverage::pause(true);
            self.rewind();
            coverage::pause(false);
        }
        self.ledger.stage = Stage::Test;
        self.set_deadline(Some(self.time_limit(test)));
        self.ledger.test.is_clean()
    }

    /// Without a reset, runs on to the start of a hyperperiod.
    fn rewind(&mut self) {
        let status = self.command(Verb::RunToSlot, 0, 0);
        let (flags, slot) = (status.flags, status.current_timeslice);
        if flags & FLAG_STOPPED != 0 {
            self.ledger.fail(format_args!(
                "not run: the session was stopped (api::stop) by an earlier test, so nothing runs \
                 (flags {flags:#x})"
            ));
        } else if flags != 0 {
            Line::note(format_args!("between tests, run_to_slot failed: {}", Why(flags))).print();
            let overran = match flags & FLAG_OVERRUN {
                0 => "",
                _ => ", whose thread overran and has not completed",
            };
            self.ledger.fail(format_args!(
                "not run: the test could not start at the frame's start: the schedule is at slot \
                 {slot}{overran} (flags {flags:#x})"
            ));
        }
    }

    /// Ends the test whose body has died. The scheduler's flags make the next one reset.
    fn recover(&mut self, obituary: &Obituary, selection: &Selection) {
        let test = selection.tests().nth(self.finished());
        let (Some(test), Stage::Test | Stage::Case(_) | Stage::Run) = (test, self.ledger.stage)
        else {
            Line::new(format_args!("{FATAL}: outside every test, {obituary}")).print();
            self.halt();
        };
        (0..=self.plan.system.threads.len()).for_each(|n| self.collect_log(Unit::numbered(n)));
        self.abandon_property();
        self.ledger.stage = Stage::Test;
        if obituary.is_timeout() {
            let (limit, place) = (self.time_limit(test), obituary.whereabouts());
            self.ledger.fail(format_args!("the test ran past its time limit of {limit} s{place}"));
        } else if !obituary.is_expected_panic() {
            self.ledger.fail(format_args!("{obituary}"));
        }
        self.end(test);
    }

    fn end(&mut self, test: &Test) {
        self.set_deadline(None);
        self.collect_log(Unit::CONTROLLER);
        self.settle_accounts();
        let ledger = &mut *self.ledger;
        ledger.stage = Stage::Between;
        let [first, others @ ..] = &ledger.test.failures[..] else {
            ledger.passed += 1;
            return line::print(TestLine::Pass(test.name));
        };
        ledger.failed += 1;
        ledger.test.print_log();
        ledger.test.timeline.print(self.plan.system);
        line::print(TestLine::Fail(first.as_str()));
        others.iter().for_each(|reason| Line::note(Note::AlsoFailed(reason.as_str())).print());
    }

    /// Turns whatever the test has left open into failures.
    fn settle_accounts(&mut self) {
        let (ledger, on) = (&mut *self.ledger, self.observer.on);
        for expect in ledger.expectations.iter().filter(|e| !e.is_met).map(|e| e.expect) {
            let (layer, is_on) = match expect {
                Expect::SysAssert(..) => ("system-verification", on.sysverif),
                _ => ("GUMBO", on.gumbo),
            };
            ledger.test.fail(match is_on {
                true => Line::new(format_args!("expected violation did not occur: {expect:?}")),
                false => Line::new(format_args!(
                    "expected violation {expect:?} cannot be reported: the {layer} checks are off"
                )),
            });
        }
        if let count @ 1.. = ledger.test.violations.count {
            ledger.fail(format_args!("contract violation ({count} in this test)"));
        }
        if let Some(reason) = ledger.failed_property.take().filter(|_| ledger.test.is_clean()) {
            ledger.test.fail(reason);
        }
    }

    fn finish(&mut self, selection: &Selection) -> ! {
        figures::print_checksum();
        line::print(TestLine::Done(Done {
            matched: selection.matched(),
            passed: self.ledger.passed,
            failed: self.ledger.failed,
            init_ok: !self.ledger.init_failed,
            list: self.parameters.has(Key::List),
            ignored: selection.ignored(),
            run: self.parameters.get(Key::Run),
        }));
        self.halt()
    }

    fn halt(&self) -> ! {
        self.control.request(Verb::Finish, 0, 0);
        unreachable!("the scheduler does not answer `Finish`")
    }
}
