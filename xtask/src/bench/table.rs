//! Samples, and the Markdown table of their medians.

use std::fmt::{self, Display};

use anyhow::Result;

use super::Bench;

/// One figure, once for each round.
#[derive(Clone, Default)]
pub struct Samples(Vec<f64>);

pub enum Goal {
    AtLeast(f64),
    AtMost(f64),
    None,
}

pub struct Table {
    pub missed: usize,
}

impl Bench<'_> {
    /// Does all of `round` once for each round, after one that is not counted and so fills the caches.
    pub(super) fn sample<const N: usize>(
        &self,
        mut round: impl FnMut() -> Result<[f64; N]>,
    ) -> Result<[Samples; N]> {
        let mut all = round().map(|first| first.map(|_| Samples::default()))?;
        for _ in 0..self.rounds {
            all.iter_mut().zip(round()?).for_each(|(samples, figure)| samples.0.push(figure));
        }
        Ok(all)
    }
}

impl Samples {
    /// The ratio within each round.
    pub fn over(&self, baseline: &Self) -> Self {
        Self(self.0.iter().zip(&baseline.0).map(|(a, b)| a / b).collect())
    }

    /// The least, the median and the greatest.
    fn spread(&self) -> [f64; 3] {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len() - 1;
        [sorted[0], sorted[last / 2].midpoint(sorted[last.div_ceil(2)]), sorted[last]]
    }
}

impl Display for Samples {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [least, median, greatest] = self.spread();
        let places = [100.0, 10.0].iter().position(|&it| median >= it).unwrap_or(2);
        write!(f, "{median:.places$} | {least:.places$} to {greatest:.places$}")
    }
}

impl Table {
    pub fn new(rounds: u8) -> Result<Self> {
        println!("{rounds} rounds, on {} cores\n", std::thread::available_parallelism()?);
        println!("| Figure | Median | Spread | Goal |\n|---|---|---|---|");
        Ok(Self { missed: 0 })
    }

    pub fn row(&mut self, what: impl Display, samples: &Samples, goal: Goal) {
        let median = samples.spread()[1];
        let (words, is_met) = match goal {
            Goal::AtLeast(limit) => (format!("At least {limit}"), median >= limit),
            Goal::AtMost(limit) => (format!("At most {limit}"), median <= limit),
            Goal::None => (String::new(), true),
        };
        self.missed += usize::from(!is_met);
        println!("| {what} | {samples} | {words}{} |", if is_met { "" } else { ": MISSED" });
    }
}
