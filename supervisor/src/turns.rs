//! Whose turn it is, by the scheduler's machine. `c/turns.c` has that machine.

use hyperstep_board::Unit;

unsafe extern "C" {
    safe fn hyperstep_turn() -> u32;
    safe fn hyperstep_end_turn(cause: u32);
}

/// The unit that has the turn.
#[inline]
pub fn current() -> Unit {
    Unit::numbered(hyperstep_turn() as usize)
}

/// Ends a thread's turn. `cause` is the number of what has halted it, or 0 if it has finished.
#[inline]
pub fn end(cause: u32) {
    hyperstep_end_turn(cause);
}
