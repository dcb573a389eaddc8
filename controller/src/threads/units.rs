//! Reads what a unit leaves behind: its log, and the facts of its fault.

use hyperstep_board::Unit;
use hyperstep_observers::table::System;
use hyperstep_scheduler::Cause;

use super::checks::Contracts;
use crate::fault::FaultReport;
use crate::ledger::Ledger;
use crate::plan::Plan;
use crate::supervisor;

/// Moves a unit's log into the ledger.
#[inline]
pub fn drain_log(system: &System, unit: Unit, ledger: &mut Ledger<Contracts>) {
    let source = unit.thread_index().map_or("test", |index| system.threads[index].name);
    supervisor::drain_log(unit, source, ledger);
}

/// Takes in what a thread has left in its dispatch. If it did not finish, this fails the test and
/// returns the cause.
#[inline]
pub fn end_dispatch(plan: &Plan, thread: usize, ledger: &mut Ledger<Contracts>) -> Option<Cause> {
    drain_log(plan.system, Unit::thread(thread), ledger);
    let fault = last_fault(plan)?;
    ledger.fail(&fault);
    Some(fault.cause)
}

/// The fault for which the scheduler has just halted a thread or restarted the controller, if any.
#[inline]
pub fn last_fault(plan: &Plan) -> Option<FaultReport> {
    supervisor::last_fault(|unit| match unit.thread_index() {
        Some(index) => {
            (Some(plan.system.threads[index].name), plan.system.threads[index].stack_bytes)
        }
        None => (None, plan.stack_bytes),
    })
}
