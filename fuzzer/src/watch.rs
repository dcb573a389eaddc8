//! The guidance that needs no instrumented code, so that every target has it.

use alloc::vec::Vec;
use core::cell::Cell;

use hyperstep_observers::coverage::Counter;

use crate::feedback::{Feedback, mix};
use crate::leaf::{Kind, scalars};
use crate::plan::Plan;

/// Records the features that the system shows after a frame: each state variable's value, the
/// *mixture* of all of them (each enum's or Boolean's value, and each number's sign), and each
/// part of a clause that has been exercised.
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
    // Keep 10 bits of the mixture's hash, so that a system with many modes cannot fill the feature
    // map.
    feedback.reach(mixture >> 54);
    // Branches are not enough even on `host`, since clauses that call one function share its code.
    let clauses = (0..plan.system.counters).map(Counter);
    let exercised = clauses.filter(|clause| clause.exercised() > 0);
    exercised.for_each(|clause| feedback.reach(mix(0, clause.0 as u64)));
}

/// Groups numbers, so that a counter does not bring news for ever. A small number is a class of its
/// own, and larger ones share a class by sign and power of two.
fn class(number: i128) -> i128 {
    match number.unsigned_abs() {
        ..32 => number,
        large => number.signum() * (32 + i128::from(large.ilog2())),
    }
}
