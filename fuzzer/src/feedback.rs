//! The record of what the search has reached so far. On `host`, `c/hooks.c` writes to it too.
//!
//! A *feature* is something that a run can reach, such as a branch or a value of a state variable.
//! *News* is a feature that is reached for the first time, or a comparison that comes nearer to
//! equality than ever before. The search keeps each input that brings news.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::Cell;

const FEATURES: usize = 65536;
const PAIRS: usize = 2048;
const TRACED: usize = 4096;

/// The operands of one comparison.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Pair {
    /// The two operands.
    pub sides: [u64; 2],
    /// The size of each operand in bytes, or 0 in an unused entry.
    pub bytes: u32,
    /// The frame in which they were compared.
    pub frame: u32,
}

/// One entry of a *trace*, which lists the comparisons of a run's last frames in their order. Each
/// branch that is taken is in it too, as a comparison of two zeros.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Comparison {
    pub sides: [u64; 2],
    /// The place in the code that made it.
    pub site: u32,
    /// How many that place had made before.
    pub nth: u16,
    /// The size of each operand in bytes.
    pub bytes: u16,
}

/// What the hooks need to make a trace.
#[repr(C)]
struct Tracer {
    first_frame: Cell<u32>,
    /// How many comparisons of one site are traced, so that a loop cannot crowd out the others. It
    /// is 0 while there is no tracing.
    most_per_site: Cell<u32>,
    length: Cell<u32>,
    /// For each site, by its hash, how many of its comparisons were traced.
    counts: [Cell<u8>; TRACED],
    trace: [Cell<Comparison>; TRACED],
}

/// The state that is shared with `c/hooks.c`, whose `struct feedback` must have the same layout.
#[repr(C)]
pub struct Feedback {
    /// Whether the hooks record anything. It is set only while an input is being played.
    pub is_on: Cell<u32>,
    /// Whether comparisons go to `pairs`.
    pub is_logging: Cell<u32>,
    /// A count of all news so far. A frame brought news if the count changed during it.
    pub news: Cell<u32>,
    /// The frame that is being played.
    pub frame: Cell<u32>,
    /// For each feature, by its hash, the best level reached: 0 if none, and for a comparison
    /// higher the nearer it came to equality.
    best: [Cell<u8>; FEATURES],
    /// The comparisons that were logged.
    pub pairs: [Cell<Pair>; PAIRS],
    tracer: Tracer,
}

impl Feedback {
    /// Makes the record, and hands it to the hooks if there are any.
    pub fn install() -> &'static Self {
        let feedback = Box::leak(Box::new(Self {
            is_on: Cell::new(0),
            is_logging: Cell::new(0),
            news: Cell::new(0),
            frame: Cell::new(0),
            best: [const { Cell::new(0) }; FEATURES],
            pairs: core::array::from_fn(|_| Cell::default()),
            tracer: Tracer {
                first_frame: Cell::new(0),
                most_per_site: Cell::new(0),
                length: Cell::new(0),
                counts: [const { Cell::new(0) }; TRACED],
                trace: core::array::from_fn(|_| Cell::default()),
            },
        }));
        #[cfg(not(any(test, target_os = "none")))]
        {
            #[expect(unsafe_code, reason = "the hooks keep the reference, and write only cells")]
            unsafe extern "C" {
                safe fn hyperstep_watch(feedback: &'static Feedback) -> usize;
            }
            assert_eq!(hyperstep_watch(feedback), size_of::<Self>());
        }
        feedback
    }

    /// Calls `run`, and also returns the trace of its frames from `first_frame` on.
    pub(crate) fn trace<T>(
        &self,
        first_frame: usize,
        most_per_site: u8,
        run: impl FnOnce() -> T,
    ) -> (T, Vec<Comparison>) {
        let tracer = &self.tracer;
        tracer.counts.iter().for_each(|count| count.set(0));
        tracer.first_frame.set(first_frame as u32);
        tracer.most_per_site.set(most_per_site.into());
        let result = run();
        tracer.most_per_site.set(0);
        (result, tracer.trace[..tracer.length.take() as usize].iter().map(Cell::get).collect())
    }

    fn best(&self, key: u64) -> &Cell<u8> {
        &self.best[(mix(key, 0) >> 40) as usize % FEATURES]
    }

    /// Whether the feature with this key was recorded.
    pub fn has(&self, key: u64) -> bool {
        self.best(key).get() != 0
    }

    /// Records the feature with this key, which is news the first time.
    pub fn reach(&self, key: u64) {
        let best = self.best(key);
        if best.get() == 0 {
            best.set(1);
            self.news.update(|news| news.wrapping_add(1));
        }
    }
}

/// Adds a number to a hash.
pub fn mix(hash: u64, number: u64) -> u64 {
    (hash.rotate_left(23) ^ number).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
