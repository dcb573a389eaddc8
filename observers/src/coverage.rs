//! How often each clause was checked. The counts lie where no reset or restart reaches.

use core::cell::Cell;

use hyperstep_board::map;

use crate::eval::Eval;
use crate::outcome::Outcome;
use crate::table::Clause;

/// The counts of the clause or part with this index in [`System::catalog`](crate::table::System::catalog).
#[derive(Clone, Copy, Debug)]
pub struct Counter(pub usize);

impl Counter {
    /// The most counters that a system can have.
    pub const MAX: usize = map::COVERAGE_BYTES / size_of::<[u64; 3]>() - 1;

    /// How often the clause was checked. An evaluation that left it unchecked does not count.
    #[inline]
    pub fn checked(self) -> &'static Cell<u64> {
        map::COVERAGE.word(3 * self.0 + 3)
    }

    /// In how many of those checks the clause's antecedent was true.
    #[inline]
    pub fn exercised(self) -> &'static Cell<u64> {
        map::COVERAGE.word(3 * self.0 + 4)
    }

    fn marked(self) -> &'static Cell<u64> {
        map::COVERAGE.word(3 * self.0 + 5)
    }

    /// Remembers how often it has been exercised so far.
    pub fn mark(self) {
        self.marked().set(self.exercised().get());
    }

    /// Whether it was exercised after the last [`mark`](Self::mark).
    pub fn is_exercised_since_mark(self) -> bool {
        self.exercised().get() != self.marked().get()
    }
}

impl Clause {
    #[inline]
    pub(crate) fn count(&self, outcome: Eval<Outcome>) {
        if is_paused().get() != 0 || outcome.is_err_and(|why| why.is_excused()) {
            return;
        }
        let exercised = outcome.map_or(0, |outcome| outcome.exercised);
        for (part, counter) in self.counters.clone().map(Counter).enumerate() {
            counter.checked().update(|count| count + 1);
            counter.exercised().update(|count| count + (exercised >> part & 1));
        }
    }
}

#[inline]
fn is_paused() -> &'static Cell<u64> {
    map::COVERAGE.word(0)
}

/// Stops or resumes counting. Pause it while violations go unreported, since such checks must not
/// count as coverage.
pub fn pause(paused: bool) {
    is_paused().set(paused.into());
}
