//! What the controller measured.

use std::collections::BTreeMap;

use hyperstep_board::Unit;
use hyperstep_verdict::Event;

use crate::coverage::Counts;
use crate::gaps::Gaps;
use crate::seeds::TriedSeeds;

/// The figures of one boot, or of several together.
#[derive(Clone, Default)]
pub struct Figures {
    /// By their index in the system.
    pub threads: BTreeMap<usize, Usage>,
    /// What went unchecked.
    pub gaps: Gaps,
    /// The seeds that each test's properties ran with.
    pub seeds: TriedSeeds,
    /// Those of one boot. `Coverage::sum` adds them up.
    pub counts: Counts,
}

/// What one thread did.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// How often it ran.
    pub run: u64,
    /// How many of those dispatches were checked against a contract.
    pub checked: u64,
    /// How often its inputs broke its assumptions, so that it did not run.
    pub rejected: u64,
    /// The most stack that it used.
    pub peak_stack_bytes: u64,
    /// Its longest dispatch, if any was timed.
    pub longest_nanos: Option<u64>,
}

impl Usage {
    /// What it did in two boots together.
    pub fn plus(self, other: Self) -> Self {
        Self {
            run: self.run.saturating_add(other.run),
            checked: self.checked.saturating_add(other.checked),
            rejected: self.rejected.saturating_add(other.rejected),
            peak_stack_bytes: self.peak_stack_bytes.max(other.peak_stack_bytes),
            longest_nanos: self.longest_nanos.max(other.longest_nanos),
        }
    }
}

impl Figures {
    /// Takes in the next line. A `DATA` line has a kind, and then `key=value` fields.
    pub fn see(&mut self, event: &Event) {
        self.gaps.see(event);
        self.seeds.see(event);
        let Event::Data(figure) = event else { return };
        let (kind, fields) = figure.split_once(' ').unwrap_or((figure, ""));
        if kind == "coverage" {
            self.counts.see(fields);
            return;
        }
        let fields =
            BTreeMap::from_iter(fields.split(' ').filter_map(|field| field.split_once('=')));
        let number = |key| fields.get(key)?.parse::<u64>().ok();
        if kind == "thread" {
            let usage = || {
                let usage = Usage {
                    run: number("run")?,
                    checked: number("checked")?,
                    rejected: number("rejected")?,
                    peak_stack_bytes: number("stack")?,
                    longest_nanos: number("nanos"),
                };
                Some((number("index").filter(|&index| index < Unit::MAX as u64)? as usize, usage))
            };
            self.threads.extend(usage());
        }
    }

    /// The figures of several boots together.
    pub fn sum<'a>(boots: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sum = Self::default();
        for boot in boots {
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
