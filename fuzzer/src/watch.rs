//! The guidance that needs no instrumented code, so that every target has it.

use alloc::vec::Vec;
use core::cell::Cell;

use hyperstep_observers::coverage::Counter;

use crate::feedback::{Feedback, mix};
use crate::leaf::{Kind, scalars};
use crate::plan::Plan;

/// Looks at the system after a frame. A state variable's value is news, and so is a new mixture of
/// modes and signs, and a clause that has been exercised.
pub fn watch(plan: &Plan, feedback: &Feedback, scratch: &mut Vec<u8>) {
    let (mut mixture, mut key) = (0, 0);
    for (thread, watched) in plan.system.threads.iter().zip(plan.state) {
        for (state, leaves) in thread.state.iter().zip(*watched) {
            let Some(value) = state.variable.published() else { continue };
            let end = leaves.last().map_or(0, |leaf| leaf.nth(leaf.count).offset);
            scratch.clear();
            scratch.extend(value[..end].iter().map(Cell::get));
            for leaf in scalars(leaves) {
                let (number, is_mode) = (leaf.get(scratch), matches!(leaf.kind, Kind::Choice(_)));
                key += 1;
                mixture = mix(mixture, if is_mode { number } else { number.signum() } as u64);
                feedback.reach(mix(key, class(number) as u64));
            }
        }
    }
    // It is folded, so that a system with many modes cannot fill the map.
    feedback.reach(mixture >> 54);
    // On `host`, the clauses' own code has said more already.
    if cfg!(target_os = "none") {
        let clauses = (0..plan.system.catalog.len()).map(Counter);
        let exercised = clauses.filter(|clause| clause.exercised().get() > 0);
        exercised.for_each(|clause| feedback.reach(mix(0, clause.0 as u64)));
    }
}

/// A small number stands for itself, and a large one for all of its sign and magnitude.
fn class(number: i128) -> i128 {
    match number.unsigned_abs() {
        ..32 => number,
        large => number.signum() * (32 + i128::from(large.ilog2())),
    }
}
