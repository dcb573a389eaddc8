//! Where the controller of an image of HAMR threads starts, at boot and after each restart.

use hyperstep_board::parameters::{Key, Parameters};
use hyperstep_board::{outbox, unit};

use crate::plan::Plan;
use crate::printer::Printer;
use crate::runtime::{self, Image};
use crate::session::Session;
use crate::threads::{Ledger, Persistent, Threads};
use crate::{console, runner, supervisor, threads};

/// Runs the plan's tests, or the rest of them if a test has just brought the controller down.
pub fn run(plan: &'static Plan) -> ! {
    // This comes first, while the frames that led to the fault are still on the stack.
    let fault = threads::last_fault(plan);
    outbox::install_logger();
    let parameters = unit::parameters();
    open(plan, parameters);
    let tests = if parameters.has(Key::Console) { &console::TESTS } else { &plan.tests };
    runner::run::<Image<Threads>>(tests, fault);
    supervisor::halt()
}

/// The first ledger is built on the stack. This is not inlined, so that tests get that room back.
#[inline(never)]
fn open(plan: &'static Plan, parameters: Parameters<'static>) {
    let (ledger, persistent) = unit::ledger(|| {
        let printer = Printer::new(unit::write_console, plan.roots);
        (Ledger::new(printer, !parameters.has(Key::NoCapture)), Persistent::default())
    });
    runtime::open(Session::new(Threads::new(plan, parameters, persistent), ledger, parameters));
}
