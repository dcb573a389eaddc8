//! The session of an image of shipped domains, and where its controller starts.

use core::panic::Location;

use hyperstep_board::parameters::Key;
use hyperstep_board::unit::{self, Local};
use hyperstep_board::{Unit, outbox};
use hyperstep_controller::fault::FaultReport;
use hyperstep_controller::printer::Printer;
use hyperstep_controller::runtime::{self, Image, InImage};
use hyperstep_controller::session::{Platform, Session};
use hyperstep_controller::{runner, supervisor};

use crate::domains::plan::Plan;
use crate::domains::{self, Action, Domains, Error, Ledger, Persistent};

impl InImage for Domains {
    fn session() -> &'static Local<Option<Session<Self>>> {
        static SESSION: Local<Option<Session<Domains>>> = Local::new(None);
        &SESSION
    }
}

/// Runs the plan's tests, or the rest of them if a test has just brought the controller down.
pub fn run(plan: &'static Plan) -> ! {
    // This comes first, while the frames that led to the fault are still on the stack.
    let own_stack = |_: Unit| (None, plan.stack_bytes);
    let fault = supervisor::last_fault(plan.roots, own_stack);
    outbox::install_logger();
    open(plan, fault.as_ref().is_some_and(FaultReport::is_expected_panic));
    runner::run::<Image<Domains>>(&plan.tests, fault);
    supervisor::halt()
}

/// The first ledger is built on the stack. This is not inlined, so that tests get that room back.
#[inline(never)]
fn open(plan: &'static Plan, is_after_expected_panic: bool) {
    let parameters = unit::parameters();
    let (ledger, kept) = unit::ledger(|| {
        let printer = Printer::new(domains::write_line, plan.roots);
        (Ledger::new(printer, !parameters.has(Key::NoCapture)), Persistent::default())
    });
    let domains =
        Domains::new(plan, parameters, kept, is_after_expected_panic && ledger.test.is_clean());
    runtime::open(Session::new(domains, ledger, parameters));
}

/// Runs `work` on the system for the calling line of a test. `None` if the test has failed instead.
#[inline]
#[track_caller]
pub fn attempt<R>(work: impl FnOnce(&mut Domains, &mut Ledger) -> Result<R, Error>) -> Option<R> {
    let place = Location::caller();
    Image::<Domains>::with(|session| session.system.attempt(place, session.ledger, work))
}

/// Does an action, and has the test's handlers answer the calls that follow from it. Says whether
/// all went well.
#[inline]
#[track_caller]
pub fn act(action: impl FnOnce(&'static Plan) -> Result<Action, Error>) -> bool {
    let has_calls = attempt(|system, ledger| {
        system.act(action(system.plan)?, ledger)?;
        Ok(system.handled_call().is_some())
    });
    has_calls.is_some_and(|has_calls| !has_calls || answer_calls().is_some())
}

/// Has the test's handlers answer calls, until none is left. They are the test's own code, so they
/// run outside the session.
#[track_caller]
pub fn answer_calls() -> Option<()> {
    let limit = attempt(|system, _| Ok(system.handlers_limit()))?;
    while let Some((end, call, handler)) = attempt(|system, _| Ok(system.handled_call()))? {
        let reply = handler.borrow_mut()(&call);
        attempt(|system, ledger| {
            system.require_in_time(end, limit)?;
            system.act(Action::Answer(end, reply), ledger)
        })?;
    }
    Some(())
}
