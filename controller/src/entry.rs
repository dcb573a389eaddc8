//! Where the controller of an image of HAMR threads starts, at boot and after each restart.

use alloc::boxed::Box;

use hyperstep_board::parameters::Key;
use hyperstep_board::{outbox, unit};

use crate::fault::FaultReport;
use crate::plan::Plan;
use crate::printer::Printer;
use crate::runtime::{self, Image};
use crate::session::Session;
use crate::threads::{Elfs, Ledger, Persistent, Threads};
use crate::{console, runner, supervisor, threads};

/// Runs the plan's tests, or the rest of them if a test has just brought the controller down.
pub fn run(plan: &'static Plan) -> ! {
    // This comes first, while the frames that led to the fault are still on the stack.
    let fault = threads::last_fault(plan);
    open(plan, unit::write_console, |(): &mut ()| None);
    run_tests(plan, fault)
}

/// Opens the session. `elfs` gets the memory that outlasts a restart for them, if there are any.
///
/// The first ledger is built on the stack. This is not inlined, so that tests get that room back.
#[inline(never)]
pub fn open<K: Default + 'static>(
    plan: &'static Plan,
    write_line: fn(&[u8]),
    elfs: impl FnOnce(&'static mut K) -> Option<Box<dyn Elfs>>,
) {
    outbox::install_logger();
    let parameters = unit::parameters();
    let (ledger, persistent, kept) = unit::ledger(|| {
        let ledger = Ledger::new(Printer::new(write_line), !parameters.has(Key::NoCapture));
        (ledger, Persistent::default(), K::default())
    });
    let threads = Threads::new(plan, parameters, persistent, elfs(kept));
    runtime::open(Session::new(threads, ledger, parameters));
}

/// Runs the tests in the open session. `fault` is what has restarted the controller, if anything.
pub fn run_tests(plan: &'static Plan, fault: Option<FaultReport>) -> ! {
    let tests = if unit::parameters().has(Key::Console) { &console::TESTS } else { &plan.tests };
    runner::run::<Image<Threads>>(tests, fault);
    supervisor::halt()
}
