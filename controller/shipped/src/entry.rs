//! Where the controller of an image of shipped domains starts, at boot and after each restart.

use hyperstep_board::parameters::Key;
use hyperstep_board::{Unit, outbox, unit};
use hyperstep_controller::fault::FaultReport;
use hyperstep_controller::printer::Printer;
use hyperstep_controller::runtime::{self, Image};
use hyperstep_controller::session::Session;
use hyperstep_controller::{runner, supervisor};

use crate::console;
use crate::domains::plan::Plan;
use crate::domains::{self, Domains, Ledger, Persistent};

/// Runs the plan's tests, or the rest of them if a test has just brought the controller down.
pub fn run(plan: &'static Plan) -> ! {
    // This comes first, while the frames that led to the fault are still on the stack.
    let own_stack = |_: Unit| (None, plan.stack_bytes);
    let fault = supervisor::last_fault(own_stack);
    outbox::install_logger();
    open(plan, fault.as_ref().is_some_and(FaultReport::is_expected_panic));
    let tests = if unit::parameters().has(Key::Console) { &console::TESTS } else { &plan.tests };
    runner::run::<Image<Domains>>(tests, fault);
    supervisor::halt()
}

/// The first ledger is built on the stack. This is not inlined, so that tests get that room back.
#[inline(never)]
fn open(plan: &'static Plan, is_after_expected_panic: bool) {
    let parameters = unit::parameters();
    let (ledger, kept) = unit::ledger(|| {
        let printer = Printer::new(domains::write_line);
        (Ledger::new(printer, !parameters.has(Key::NoCapture)), Persistent::default())
    });
    let domains =
        Domains::new(plan, parameters, kept, is_after_expected_panic && ledger.test.is_clean());
    runtime::open(Session::new(domains, ledger, parameters));
}
