//! How often each clause was checked. The counts lie where no reset or restart reaches.

use core::cell::Cell;

use hyperstep_board::map;

use crate::eval::Eval;
use crate::outcome::Outcome;
use crate::table::Clause;

/// The counts of the clause or part with this index.
#[derive(Clone, Copy, Debug)]
pub struct Counter(pub usize);

impl Counter {
    /// The most counters that a system can have.
    pub const MAX: usize = map::COVERAGE_BYTES / size_of::<[u64; 5]>() - 1;

    /// How often the clause was checked. An evaluation that left it unchecked does not count.
    #[inline]
    pub fn checked(self) -> &'static Cell<u64> {
        map::COVERAGE.word(5 * self.0 + 5)
    }

    /// In how many of those checks the clause's antecedent was true.
    #[inline]
    pub fn exercised(self) -> &'static Cell<u64> {
        map::COVERAGE.word(5 * self.0 + 6)
    }

    /// In how many of those the clause did not hold.
    #[inline]
    pub fn broken(self) -> &'static Cell<u64> {
        map::COVERAGE.word(5 * self.0 + 7)
    }

    /// What `exercised` and `broken` were at the last [`mark`](Self::mark).
    fn marks(self) -> [&'static Cell<u64>; 2] {
        [8, 9].map(|word| map::COVERAGE.word(5 * self.0 + word))
    }

    /// Remembers its counts so far.
    pub fn mark(self) {
        let [exercised, broken] = self.marks();
        exercised.set(self.exercised().get());
        broken.set(self.broken().get());
    }

    /// How often it was exercised after the last [`mark`](Self::mark), and how often broken.
    pub fn since_mark(self) -> [u64; 2] {
        let [exercised, broken] = self.marks().map(Cell::get);
        [self.exercised().get() - exercised, self.broken().get() - broken]
    }
}

impl Clause {
    #[inline]
    pub(crate) fn count(&self, outcome: Eval<Outcome>) {
        if is_paused().get() != 0 || outcome.is_err_and(|why| why.is_excused()) {
            return;
        }
        let Outcome { holds, exercised } = outcome.unwrap_or(Outcome::VACUOUS);
        for (part, counter) in self.counters.clone().map(Counter).enumerate() {
            counter.checked().update(|count| count + 1);
            counter.exercised().update(|count| count + (exercised >> part & 1));
            if !holds {
                counter.broken().update(|count| count + (exercised >> part & 1));
            }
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
