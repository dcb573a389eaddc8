//! Where the controller starts, at boot and after each restart.

use hyperstep_board::parameters::Key;
use hyperstep_board::{outbox, unit};

use crate::plan::Plan;
use crate::runtime::{self, Image};
use crate::{console, runner, supervisor, threads};

/// Runs the plan's tests, or the rest of them if a test has just brought the controller down.
pub fn run(plan: &'static Plan) -> ! {
    // This comes first, while the frames that led to the fault are still on the stack.
    let fault = threads::last_fault(plan);
    outbox::install_logger();
    let parameters = unit::parameters();
    runtime::open(plan, parameters);
    let tests = if parameters.has(Key::Console) { &console::TESTS } else { &plan.tests };
    runner::run::<Image>(tests, fault);
    supervisor::halt()
}
