//! How often each clause was checked. The counts lie where no reset or restart reaches.

use core::cell::Cell;

use hyperstep_board::map;

use crate::table::Clause;

/// The counts of the clause or part with this index.
#[derive(Clone, Copy, Debug)]
pub struct Counter(pub usize);

/// The words of one counter. A check adds to just one of the first two, by whether it exercised the
/// clause.
type Words = [Cell<u64>; 5];
const UNEXERCISED: usize = 0;
const EXERCISED: usize = 1;
const BROKEN: usize = 2;
/// What `EXERCISED` and `BROKEN` held at the last mark.
const MARKS: [usize; 2] = [3, 4];

/// Every counter's words. They follow the word of [`is_paused`].
#[inline]
fn all() -> &'static [Words] {
    map::COVERAGE.words()[1..].as_chunks().0
}

impl Counter {
    /// The most counters that a system can have.
    pub const MAX: usize = map::COVERAGE_BYTES / size_of::<Words>() - 1;

    #[inline]
    fn word(self, index: usize) -> &'static Cell<u64> {
        &all()[self.0][index]
    }

    /// How often the clause was checked. An evaluation that left it unchecked does not count.
    pub fn checked(self) -> u64 {
        self.word(UNEXERCISED).get() + self.exercised()
    }

    /// In how many of those checks the clause's antecedent was true.
    #[inline]
    pub fn exercised(self) -> u64 {
        self.word(EXERCISED).get()
    }

    /// In how many of those the clause did not hold.
    pub fn broken(self) -> u64 {
        self.word(BROKEN).get()
    }

    /// Remembers its counts so far.
    pub fn mark(self) {
        let [exercised, broken] = MARKS.map(|index| self.word(index));
        exercised.set(self.exercised());
        broken.set(self.broken());
    }

    /// How often it was exercised after the last [`mark`](Self::mark), and how often broken.
    pub fn since_mark(self) -> [u64; 2] {
        let [exercised, broken] = MARKS.map(|index| self.word(index).get());
        [self.exercised() - exercised, self.broken() - broken]
    }
}

impl Clause {
    /// Counts a check in which the clause held.
    #[inline(always)]
    pub(crate) fn count_held(&self, mut exercised: u64) {
        if is_paused().get() == 0 {
            for words in &all()[self.counters.clone()] {
                words[exercised as usize & 1].update(|count| count + 1);
                exercised >>= 1;
            }
        }
    }

    /// Counts a check in which the clause was false or undefined.
    pub(crate) fn count_broken(&self, exercised: u64) {
        self.count_held(exercised);
        if is_paused().get() == 0 {
            for (part, words) in all()[self.counters.clone()].iter().enumerate() {
                words[BROKEN].update(|count| count + (exercised >> part & 1));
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
