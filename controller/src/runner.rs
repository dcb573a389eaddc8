//! The course of one boot: the listing, initialization, each test, and `DONE`.

use core::marker::PhantomData;
use core::ops::ControlFlow;

use hyperstep_board::parameters::Key;
use hyperstep_board::snapshot::Level;
use hyperstep_protocol::{Data, Done, FATAL, Note, TestLine};

use crate::declared::{Node, Test};
use crate::fault::FaultReport;
use crate::ledger::Stage;
use crate::property;
use crate::selection::Selection;
use crate::session::{Platform, Session};
use crate::system::SystemUnderTest;

/// Runs the selected tests, and returns when the run is over.
///
/// After a restart, `fault` is its reason. The test that was running gets its result, and the run
/// goes on with the next.
pub fn run<P: Platform>(tests: &'static Node, fault: Option<FaultReport>) {
    let selection = P::with(|session| {
        P::set_time_limit(None);
        Selection::new(tests, session.options.parameters)
    });
    let runner = Runner::<P> { selection, platform: PhantomData };
    let flow = P::with(|session| match fault {
        Some(fault) => runner.recover(session, &fault),
        None => runner.boot(session),
    });
    if flow.is_continue() {
        runner.run_remaining_tests();
    }
}

struct Runner<P> {
    selection: Selection,
    platform: PhantomData<P>,
}

impl<P: Platform> Runner<P> {
    /// Lists the tests and initializes the system. It breaks if that ends the run.
    fn boot(&self, session: &mut Session<P::System>) -> ControlFlow<()> {
        let (parameters, printer) = (session.options.parameters, &session.ledger.printer);
        session.system.prepare();
        if let Some(run) = parameters.get(Key::Run) {
            printer.note(Note::Run(run));
        }
        self.selection.list(printer);
        if parameters.has(Key::List) {
            self.print_done(session);
            return ControlFlow::Break(());
        }
        if parameters.has(Key::ProbeTick) {
            printer.print(Data::Watchdog(P::probe_watchdog(&session.options)));
        }
        if let Some(seed) = parameters.get(Key::Shuffle) {
            printer.note(format_args!("shuffle={seed}"));
        }

        let Session { system, ledger, .. } = session;
        system.boot();
        system.drain_logs(ledger);
        if let Some(fault) = system.take_fault() {
            self.fail_every_test(session, &fault);
            self.print_done(session);
            return ControlFlow::Break(());
        }
        system.check_initial_state(ledger);
        if ledger.init_failed {
            ledger.test.print_log(&ledger.printer);
        }
        system.save(Level::Boot).expect("the state after initialization can be saved");
        ledger.stage = Stage::BetweenTests;
        ControlFlow::Continue(())
    }

    /// Reports a fault during initialization, after which no test can run.
    fn fail_every_test(&self, session: &mut Session<P::System>, fault: &FaultReport) {
        let ledger = &mut *session.ledger;
        ledger.init_failed = true;
        ledger.test.print_log(&ledger.printer);
        if let Some(name) = fault.origin.name() {
            ledger.printer.print(Data::Halted(name));
        }
        let reason = ledger.printer.line(format_args!("not run: during initialization, {fault}"));
        self.selection.tests().for_each(|test| ledger.fail_unstarted_test(test.name, &reason));
    }

    /// Ends the test during which the controller was restarted.
    ///
    /// If no test was running, the fault is the controller's own. The run then ends with no `DONE`.
    fn recover(&self, session: &mut Session<P::System>, fault: &FaultReport) -> ControlFlow<()> {
        let Session { system, ledger, options, .. } = session;
        let test = self.selection.tests().nth(ledger.finished());
        let (Some(test), Stage::Test | Stage::Case(_) | Stage::FuzzRun) = (test, ledger.stage)
        else {
            ledger.printer.print(format_args!("{FATAL}: outside every test, {fault}"));
            return ControlFlow::Break(());
        };
        system.drain_logs(ledger);
        property::report_interrupted(ledger);
        ledger.stage = Stage::Test;
        if fault.is_timeout() {
            let (limit, place) = (options.time_limit(test.timeout), fault.timeout_place());
            ledger.fail(format_args!("the test ran past its time limit of {limit} s{place}"));
        } else if !fault.is_expected_panic() {
            ledger.fail(fault);
        }
        Self::end(session, test);
        ControlFlow::Continue(())
    }

    fn run_remaining_tests(&self) {
        let finished = P::with(|session| session.ledger.finished());
        for test in self.selection.tests().skip(finished) {
            if P::with(|session| Self::begin(session, test)) {
                P::run_body(test);
                if test.panic.is_some() {
                    P::with(|session| session.ledger.fail("the test did not panic"));
                }
            }
            P::with(|session| Self::end(session, test));
        }
        P::with(|session| {
            session.system.print_summary(&session.ledger.printer);
            self.print_done(session);
        });
    }

    /// Begins a test, and says whether its body can run.
    fn begin(session: &mut Session<P::System>, test: &'static Test) -> bool {
        session.ledger.begin_test(test.name);
        if let Some(seconds) = test.timeout {
            let printer = &session.ledger.printer;
            printer.note(format_args!("timeout={seconds}"));
            printer.print(Data::Timeout(seconds.try_into().unwrap_or(u32::MAX)));
        }
        session.test = Some(test);
        session.system.enable_checks();
        session.system.begin_tracing(test.claims);
        if session.needs_restore() {
            session.system.restore(Level::Boot);
        } else {
            session.system.run_to_start(session.ledger);
        }
        session.ledger.stage = Stage::Test;
        P::set_time_limit(Some(session.options.time_limit(test.timeout)));
        session.ledger.test.is_clean()
    }

    fn end(session: &mut Session<P::System>, test: &Test) {
        P::set_time_limit(None);
        let Session { system, ledger, .. } = session;
        system.conclude(ledger, false);
        system.end_tracing(test.claims, ledger);
        ledger.end_test(test.name, |expectation| system.disabled_layer(expectation));
    }

    fn print_done(&self, session: &Session<P::System>) {
        let (ledger, parameters) = (&*session.ledger, session.options.parameters);
        ledger.printer.print_checksum();
        ledger.printer.print(TestLine::Done(Done {
            matched: self.selection.matched(),
            passed: ledger.passed(),
            failed: ledger.failed(),
            init_ok: !ledger.init_failed,
            list: parameters.has(Key::List),
            ignored: self.selection.ignored(),
            run: parameters.get(Key::Run),
        }));
    }
}
