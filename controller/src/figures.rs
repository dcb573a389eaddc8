//! What each thread has done in this boot, which a reset does not undo.

use crate::line::data;
use crate::session::Session;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// Dispatches that completed.
    pub run: u64,
    /// Those of them that were held to the thread's contract.
    pub checked: u64,
    /// Dispatches that were left out, because the thread's assumptions did not hold.
    pub rejected: u64,
}

impl Session {
    pub fn print_figures(&self) {
        for (thread, tally) in self.plan.system.threads.iter().zip(&self.ledger.tallies) {
            let Tally { run, checked, rejected } = tally;
            data!("thread run={run} checked={checked} rejected={rejected} name={}", thread.name);
        }
    }
}
