//! Reads what a unit leaves behind: its log, and the facts of its fault.

use hyperstep_board::Unit;
use hyperstep_board::outbox::Outbox;
use hyperstep_board::stack::Stack;
use hyperstep_observers::table::System;
use hyperstep_protocol::Trace;
use hyperstep_scheduler::{Cause, Control, Fault};

use super::checks::Contracts;
use crate::fault::{FaultReport, Origin};
use crate::ledger::Ledger;
use crate::plan::Plan;
use crate::supervisor;

/// Moves a unit's log into the ledger.
#[inline]
pub fn drain_log(system: &System, unit: Unit, ledger: &mut Ledger<Contracts>) {
    if !Outbox::of(unit).log().bytes().is_empty() {
        move_log(system, unit, ledger);
    }
}

fn move_log(system: &System, unit: Unit, ledger: &mut Ledger<Contracts>) {
    let log = Outbox::of(unit).log();
    let source = unit.thread_index().map_or("test", |index| system.threads[index].name);
    ledger.log(source, log.bytes(), log.dropped());
    log.clear();
}

/// The fault for which the scheduler has just halted a thread or restarted the controller, if any.
#[inline]
pub fn last_fault(plan: &Plan) -> Option<FaultReport> {
    let fault = Control::shared().fault.get();
    Some(report(plan, fault.cause()?, fault))
}

fn report(plan: &Plan, cause: Cause, Fault { unit, site, .. }: Fault) -> FaultReport {
    let unit = Unit::numbered(unit as usize);
    let thread = unit.thread_index().map(|index| &plan.system.threads[index]);
    let stack = Stack::of(unit, thread.map_or(plan.stack_bytes, |thread| thread.stack_bytes));
    let addresses = [site.pc, site.caller].into_iter().chain(stack.backtrace(site.frame));
    let addresses = addresses.take(Trace::DEPTH).collect();
    FaultReport {
        origin: match thread {
            Some(thread) => Origin::Thread(thread.name),
            None if supervisor::is_busy() => Origin::Controller,
            None => Origin::Test,
        },
        cause,
        death: Outbox::of(unit).take_death(),
        message: Outbox::of(unit).last_words().bytes(),
        address: site.address,
        is_stack_overflow: cause == Cause::Memory && stack.is_overflow(site.address),
        trace: Trace { unit: unit.number(), addresses, is_cut: false },
        roots: plan.roots,
    }
}
