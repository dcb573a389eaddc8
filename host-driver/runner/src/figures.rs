//! What the controller measured.

use std::collections::BTreeMap;

use hyperstep_board::Unit;
use hyperstep_protocol::{Data, Usage};
use hyperstep_verdict::Event;

use crate::code::Counters;
use crate::coverage::Counts;
use crate::gaps::Gaps;
use crate::seeds::TriedSeeds;

/// The figures of one boot, or of several together.
#[derive(Clone, Default)]
pub struct Figures {
    /// What each thread used, by its index in the system.
    pub threads: BTreeMap<usize, Usage>,
    /// Whether the threads were timed on real hardware.
    pub has_real_times: bool,
    /// What went unchecked.
    pub gaps: Gaps,
    /// The seeds that each test's properties ran with.
    pub seeds: TriedSeeds,
    /// The coverage counts of one boot. `Figures::sum` leaves them out, and `Coverage::sum` adds
    /// them up.
    pub counts: Counts,
    /// The counters of one boot of a counting image, which `CodeCoverage::sum` adds up.
    pub counters: Counters,
}

impl Figures {
    /// Takes in the next line.
    pub fn see(&mut self, event: &Event) {
        self.gaps.see(event);
        self.seeds.see(event);
        self.counts.see(event);
        match event.data() {
            Some(Data::Counters(line)) => self.counters.see(line),
            Some(Data::RealTime) => self.has_real_times = true,
            Some(Data::Thread(index, usage)) if index < Unit::MAX => {
                _ = self.threads.insert(index, usage)
            }
            _ => {}
        }
    }

    /// The figures of several boots together.
    pub fn sum<'a>(boots: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Self::default();
        for boot in boots {
            sum.has_real_times |= boot.has_real_times;
            sum.gaps.add(&boot.gaps);
            sum.seeds.add(&boot.seeds);
            for (&index, &usage) in &boot.threads {
                let total = sum.threads.entry(index).or_default();
                *total = total.plus(usage);
            }
        }
        sum
    }
}
