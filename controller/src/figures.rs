//! What each thread has done in this boot, which a reset does not undo.

use core::sync::atomic::Ordering::Relaxed;

use hyperstep_board::Unit;
use hyperstep_board::meter::{self, Meter};
use hyperstep_board::parameters::Key;
use hyperstep_board::stack::Stack;
use hyperstep_observers::coverage::Counter;
use hyperstep_observers::table::Entry;
use hyperstep_protocol::{Data, Usage, coverage};
use hyperstep_scheduler::TICK_MILLISECONDS;

use crate::line;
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
    pub fn prepare_figures(&mut self) {
        for (index, thread) in self.plan.system.threads.iter().enumerate() {
            self.ledger.tallies.extend([Tally::default()]);
            Meter::of(Unit::thread(index))
                .prepare(thread.stack_bytes, self.parameters.has(Key::Timed));
        }
    }

    /// Waits for a tick, for several of its periods.
    pub fn probe_tick(&self) {
        /// Only QEMU lacks the counter, and it takes about 0.4 s over this many tries.
        const TRIES: u32 = 20_000_000;
        let start = self.control.now.load(Relaxed);
        let has_come = || self.control.now.load(Relaxed) != start;
        let has_come = match self.parameters.has(Key::Timed) {
            true => meter::within(10 * TICK_MILLISECONDS, has_come),
            false => (0..TRIES).any(|_| has_come()),
        };
        line::print(Data::Watchdog(has_come));
    }

    pub fn print_figures(&self) {
        let threads = self.plan.system.threads.iter().zip(&self.ledger.tallies);
        for (index, (thread, &Tally { run, checked, rejected })) in threads.enumerate() {
            let unit = Unit::thread(index);
            let stack = Meter::of(unit).peak_stack(Stack::of(unit, thread.stack_bytes));
            let nanos = Meter::of(unit).longest_nanos().filter(|_| run > 0);
            let (peak_stack_bytes, longest_nanos) = (stack as u64, nanos);
            let usage = Usage { run, checked, rejected, peak_stack_bytes, longest_nanos };
            line::print(Data::Thread(index, usage));
        }
        if self.parameters.has(Key::Coverage) {
            self.print_coverage();
        }
    }

    fn print_coverage(&self) {
        let (system, print) = (self.plan.system, |it| line::print(Data::Coverage(it)));
        for (index, path) in system.files.iter().enumerate() {
            print(coverage::Line::File { index, path });
        }
        for (index, entry) in system.catalog.iter().enumerate() {
            let [checked, exercised] = [Counter(index).checked(), Counter(index).exercised()];
            let (checked, exercised) = (checked.get(), exercised.get());
            let Entry { file, line, title } = *entry;
            print(coverage::Line::Clause { checked, exercised, file, line, title });
        }
        print(coverage::Line::End(system.catalog.len()));
    }
}

/// Vouches for every result line before `DONE`.
pub fn print_checksum() {
    line::print(Data::Checksum(line::sum().get()));
}
