//! What each thread has done in this boot. A reset does not undo it.

use core::time::Duration;

use hyperstep_board::Unit;
use hyperstep_board::counters::Totals;
use hyperstep_board::meter::Meter;
use hyperstep_board::stack::Stack;
use hyperstep_observers::coverage::Counter;
use hyperstep_observers::table::{System, Thread};
use hyperstep_protocol::{Data, Position, Usage, counters, coverage};

use super::Ledger;
use crate::printer::Printer;

#[derive(Clone, Copy, Default)]
struct Counts {
    /// Dispatches that completed.
    run: u64,
    /// Those of them that were held to the thread's contract.
    checked: u64,
    /// Dispatches that were left out, because the thread's assumptions did not hold.
    rejected: u64,
}

#[derive(Default)]
pub struct Figures {
    /// By the thread's index.
    counts: heapless::Vec<Counts, { Unit::MAX }>,
    /// Whether stacks and times are measured. A shipped ELF has no code for that.
    has_meters: bool,
}

impl Figures {
    /// Starts each thread's counts.
    pub fn prepare(&mut self, system: &System) {
        self.counts.extend(system.threads.iter().map(|_| Counts::default()));
    }

    /// Starts the measuring of each thread's stack and time.
    pub fn start_meters(&mut self, system: &System, has_counter: bool) {
        self.has_meters = true;
        for (index, thread) in system.threads.iter().enumerate() {
            Meter::of(Unit::thread(index)).prepare(thread.stack_bytes, has_counter);
        }
    }

    #[inline]
    pub fn count_dispatch(&mut self, thread: usize, is_checked: bool) {
        let counts = &mut self.counts[thread];
        counts.run += 1;
        counts.checked += u64::from(is_checked);
    }

    #[inline]
    pub fn count_rejection(&mut self, thread: usize) {
        self.counts[thread].rejected += 1;
    }

    /// Fails the test if the dispatch that has just completed was over its thread's budget.
    #[cold]
    pub fn judge_time(&self, system: &System, index: usize, at: Position, ledger: &mut Ledger) {
        let Thread { name, budget_nanos, is_stand_in, .. } = system.threads[index];
        if let Some(budget) = budget_nanos.filter(|_| self.has_meters && !is_stand_in)
            && let Some(taken) = Meter::of(Unit::thread(index)).last_nanos()
            && taken > budget
            && ledger.record().failures.is_empty()
        {
            let [taken, budget] = [taken, budget].map(Duration::from_nanos);
            ledger.fail(format_args!(
                "thread {name} took {taken:?} at {at}, and its Compute_Execution_Time is {budget:?}"
            ));
        }
    }

    pub fn print(&self, system: &System, printer: &Printer) {
        let threads = system.threads.iter().zip(&self.counts);
        for (index, (thread, &Counts { run, checked, rejected })) in threads.enumerate() {
            let unit = Unit::thread(index);
            let meter = self.has_meters.then(|| Meter::of(unit));
            let stack = meter.map_or(0, |it| it.peak_stack(Stack::of(unit, thread.stack_bytes)));
            let nanos = meter.and_then(|it| it.longest_nanos()).filter(|_| run > 0);
            let (peak_stack_bytes, longest_nanos) = (stack as u64, nanos);
            let usage = Usage { run, checked, rejected, peak_stack_bytes, longest_nanos };
            printer.print(Data::Thread(index, usage));
        }
    }
}

/// Prints how often each clause was checked.
pub fn print_coverage(system: &System, printer: &Printer) {
    let print = |line| printer.print(Data::Coverage(line));
    for counter in (0..system.counters).map(Counter) {
        let (checked, exercised) = (counter.checked(), counter.exercised());
        print(coverage::Line::Clause { checked, exercised, broken: counter.broken() });
    }
    print(coverage::Line::End(system.counters));
}

/// Prints each thread's counters of code coverage.
pub fn print_counters(system: &System, printer: &Printer) {
    let print = |line| printer.print(Data::Counters(line));
    for thread in 0..system.threads.len() {
        let counts = Totals::of(Unit::thread(thread)).counts();
        let (all, mut sent) = (counts.len(), 0);
        for (index, count) in counts.enumerate().filter(|&(_, count)| count > 0) {
            print(counters::Line::Counter { index, count });
            sent += 1;
        }
        print(counters::Line::End { all, sent });
    }
}
