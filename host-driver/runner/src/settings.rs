//! The options of a run, and the parameters that tell an image of them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use hyperstep_board::parameters::{CAPACITY, DEFAULT_TIMEOUT, Key, Parameters};
use hyperstep_image::seed::{SavedSeeds, Seed};

use crate::station::Clocks;

/// The room to reserve for the parameters of a [`BootSettings`], which is more than they need.
const BOOT_BYTES: usize = 256;

/// Which tests to run, and how.
#[derive(Default)]
pub struct Options {
    /// If there are any, a test runs only if its name contains one.
    pub filters: Vec<String>,
    /// Whether a filter must match a whole name.
    pub exact: bool,
    /// Whether to list the tests, and run none.
    pub list: bool,
    /// Whether to run the tests marked `#[ignore]`, and no others.
    pub ignored: bool,
    /// The seed of a random order.
    pub shuffle: Option<u64>,
    /// The share of the selected tests to run.
    pub partition: Option<Share>,
    /// The seconds that a test may take, unless it has its own limit.
    pub timeout: Option<u32>,
    /// The only seed that property tests are to try.
    pub seed: Option<Seed>,
    /// Whether each test starts from whatever the last one left.
    pub no_reset: bool,
    /// Whether threads' log lines are printed for tests that pass too.
    pub no_capture: bool,
    /// Whether the target prints how often it checked each clause.
    pub coverage: bool,
    /// Whether the target prints the last dispatches before a failure.
    pub timeline: bool,
    /// Whether threads' contracts go unchecked.
    pub gumbo_off: bool,
    /// Whether system assertions go unchecked.
    pub sysverif_off: bool,
}

/// What every boot of one run is told.
pub struct Settings {
    values: Vec<(Key, String)>,
    timeout: u64,
    /// Whether `PROPTEST_SEED` is set, so that no other seed is tried.
    pub has_explicit_seed: bool,
}

/// The `number`th of every `of` tests.
#[derive(Clone, Copy)]
pub struct Share {
    /// Which one, from 1.
    pub number: usize,
    /// How many shares there are.
    pub of: usize,
}

impl FromStr for Share {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(k, n)| k.parse().ok().zip(n.parse().ok()));
        match numbers {
            Some((number, of)) if (1..=of).contains(&number) => Ok(Self { number, of }),
            _ => Err("it must be K/N, with K from 1 to N"),
        }
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}

/// What sets one boot apart from the run's others.
pub struct BootSettings<'a> {
    pub id: &'a str,
    pub shard: Option<Share>,
    /// How many of its tests earlier boots began.
    pub skip: usize,
    pub clocks: Clocks,
    /// Whether a dispatch may be over its budget, even on hardware.
    pub allows_overruns: bool,
    pub has_private_console: bool,
}

impl Settings {
    /// The settings of a run that the user has asked for.
    pub fn new(options: &Options) -> Self {
        let seed = options.seed.clone().unwrap_or_else(Seed::random);
        let timeout = options.timeout.map_or(DEFAULT_TIMEOUT, u64::from);
        let mut values = vec![(Key::Seed, seed.into()), (Key::Timeout, timeout.to_string())];
        values.extend(options.filters.iter().map(|filter| (Key::Filter, filter.clone())));
        values.extend(options.shuffle.map(|seed| (Key::Shuffle, seed.to_string())));
        values.extend(options.partition.map(|share| (Key::Partition, share.to_string())));
        let switches = [
            (Key::Exact, options.exact),
            (Key::List, options.list),
            (Key::Ignored, options.ignored),
            (Key::Coverage, options.coverage),
            (Key::Timeline, options.timeline),
            (Key::NoReset, options.no_reset),
            (Key::NoCapture, options.no_capture),
            (Key::GumboOff, options.gumbo_off),
            (Key::SysverifOff, options.sysverif_off),
        ];
        values.extend(
            switches.into_iter().filter(|&(_, is_set)| is_set).map(|(key, _)| (key, String::new())),
        );
        Self { values, timeout, has_explicit_seed: options.seed.is_some() }
    }

    /// The settings of a tool's own run, which the environment does not change.
    pub fn fixed(mut values: Vec<(Key, String)>, timeout: u64) -> Self {
        values.push((Key::Timeout, timeout.to_string()));
        Self { values, timeout, has_explicit_seed: false }
    }

    /// Tells the target to try saved seeds first, unless the user has chosen a seed.
    pub fn replay(&mut self, saved: &SavedSeeds) {
        for (test, seeds) in saved.iter().filter(|_| !self.has_explicit_seed) {
            self.values.extend(
                seeds.iter().map(|seed| (Key::SavedSeed, format!("{} {test}", seed.as_str()))),
            );
        }
    }

    /// Tells the target to run these tests first, as many as the parameters have room to name.
    pub fn lead_with(&mut self, tests: &[String]) {
        // Keep the order under `--no-reset`, where it affects the results, and under `--shuffle`,
        // where the seed must repeat it.
        if self.value(Key::NoReset).or(self.value(Key::Shuffle)).is_some() {
            return;
        }
        let size = |value: &str| Parameters::encode(Key::First, value).count();
        let mut used = BOOT_BYTES + self.values.iter().map(|(_, value)| size(value)).sum::<usize>();
        let fitting = tests.iter().take_while(|name| {
            used += size(name);
            used < CAPACITY
        });
        self.values.extend(fitting.map(|name| (Key::First, name.clone())));
    }

    /// The same settings, for a counting image.
    pub fn with_counters(&self) -> Self {
        let values = [&self.values[..], &[(Key::Counters, String::new())]].concat();
        Self { values, ..*self }
    }

    /// The first value that boots are told for this key.
    pub fn value(&self, key: Key) -> Option<String> {
        self.values.iter().find(|(other, _)| *other == key).map(|(_, value)| value.clone())
    }

    /// How long a test may take, unless it has its own limit.
    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout)
    }

    /// Whether the user has asked for anything that an image must be told.
    pub fn are_particular(&self) -> bool {
        self.has_explicit_seed
            || self.values.iter().any(|(key, _)| {
                ![Key::Seed, Key::Timeout, Key::Coverage, Key::Timeline].contains(key)
            })
    }

    pub(crate) fn parameters(&self, boot: &BootSettings<'_>) -> Vec<u8> {
        let mut own = vec![(Key::Run, boot.id.to_owned()), (Key::Skip, boot.skip.to_string())];
        own.extend(boot.shard.map(|share| (Key::Shard, share.to_string())));
        own.extend(boot.clocks.has_counter.then(|| (Key::Timed, String::new())));
        let judgement = if boot.allows_overruns { "" } else { "enforced" };
        own.extend(boot.clocks.are_real.then(|| (Key::RealTime, judgement.to_owned())));
        own.extend((!boot.clocks.has_tick).then(|| (Key::ProbeTick, String::new())));
        own.extend(boot.has_private_console.then(|| (Key::PrivateConsole, String::new())));
        let all = own.iter().chain(&self.values);
        all.flat_map(|(key, value)| Parameters::encode(*key, value)).collect()
    }
}
