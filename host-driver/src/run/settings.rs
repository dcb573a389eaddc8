//! The flags and environment variables that become run parameters.

use std::env::{self, VarError};
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use hyperstep_board::parameters::{CAPACITY, DEFAULT_TIMEOUT, Key, Parameters};
use miette::{Result, bail};

use super::station::Clocks;
use crate::cli::TestArgs;
use crate::seeds::{SavedSeeds, Seed};

/// More than the parameters of a [`Turn`] take.
const TURN_BYTES: usize = 256;

pub struct Settings {
    values: Vec<(Key, String)>,
    timeout: u64,
    /// Whether `PROPTEST_SEED` is set, so that no other seed is tried.
    pub has_explicit_seed: bool,
}

/// The `number`th of every `of` tests.
#[derive(Clone, Copy)]
pub struct Share {
    pub number: usize,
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
pub struct Turn<'a> {
    pub id: &'a str,
    pub shard: Option<Share>,
    /// How many of its tests earlier boots began.
    pub skip: usize,
    pub clocks: Clocks,
}

/// A variable's value. One that is empty counts as unset.
fn variable(name: &str) -> Result<Option<String>> {
    match env::var(name) {
        Ok(value) => Ok(Some(value).filter(|value| !value.is_empty())),
        Err(VarError::NotPresent) => Ok(None),
        Err(VarError::NotUnicode(_)) => bail!("{name} is not UTF-8"),
    }
}

fn is_off(name: &str) -> Result<bool> {
    match variable(name)?.as_deref() {
        None | Some("on") => Ok(false),
        Some("off") => Ok(true),
        Some(other) => bail!("{name} must be `on` or `off`, but it is {other:?}"),
    }
}

impl Settings {
    pub fn new(args: &TestArgs) -> Result<Self> {
        let explicit = variable("PROPTEST_SEED")?.map(Seed::try_from).transpose();
        let explicit =
            explicit.map_err(|why| miette::miette!("PROPTEST_SEED is malformed: {why}"))?;
        let (has_explicit_seed, seed) = (explicit.is_some(), explicit.unwrap_or_else(Seed::random));
        let timeout = args.timeout.map_or(DEFAULT_TIMEOUT, u64::from);

        let mut values = vec![(Key::Seed, seed.into()), (Key::Timeout, timeout.to_string())];
        values.extend(args.filters.iter().map(|filter| (Key::Filter, filter.clone())));
        values.extend(args.shuffle.map(|seed| {
            (Key::Shuffle, seed.unwrap_or_else(|| fastrand::u32(..).into()).to_string())
        }));
        values.extend(args.partition.map(|share| (Key::Partition, share.to_string())));
        let switches = [
            (Key::Exact, args.exact),
            (Key::List, args.list),
            (Key::Ignored, args.ignored),
            (Key::Coverage, args.coverage.are_given() || args.report.shows_coverage()),
            (Key::Timeline, args.report.has_page()),
            (Key::NoReset, args.no_reset),
            (Key::NoCapture, args.no_capture),
            (Key::GumboOff, is_off("GUMBO_CHECKS")?),
            (Key::SysverifOff, is_off("SYSVERIF_CHECKS")?),
        ];
        values.extend(
            switches.into_iter().filter(|&(_, is_set)| is_set).map(|(key, _)| (key, String::new())),
        );
        Ok(Self { values, timeout, has_explicit_seed })
    }

    /// The settings of a tool's own run, which the environment does not change.
    pub fn fixed(mut values: Vec<(Key, String)>, timeout: u64) -> Self {
        values.push((Key::Timeout, timeout.to_string()));
        Self { values, timeout, has_explicit_seed: false }
    }

    /// Has seeds that failed before tried first, unless the user has chosen a seed.
    pub fn replay(&mut self, saved: &SavedSeeds) {
        for (test, seeds) in saved.iter().filter(|_| !self.has_explicit_seed) {
            self.values.extend(
                seeds.iter().map(|seed| (Key::SavedSeed, format!("{} {test}", seed.as_str()))),
            );
        }
    }

    /// Has these tests run first, as far as there is room for their names.
    pub fn lead_with(&mut self, tests: &[String]) {
        // Without resets the order decides the results, and a shuffle's seed must repeat its order.
        if self.value(Key::NoReset).or(self.value(Key::Shuffle)).is_some() {
            return;
        }
        let size = |value: &str| Parameters::encode(Key::First, value).count();
        let mut used = TURN_BYTES + self.values.iter().map(|(_, value)| size(value)).sum::<usize>();
        let fitting = tests.iter().take_while(|name| {
            used += size(name);
            used < CAPACITY
        });
        self.values.extend(fitting.map(|name| (Key::First, name.clone())));
    }

    pub fn value(&self, key: Key) -> Option<String> {
        self.values.iter().find(|(other, _)| *other == key).map(|(_, value)| value.clone())
    }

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

    pub fn parameters(&self, turn: &Turn<'_>) -> Vec<u8> {
        let mut own = vec![(Key::Run, turn.id.to_owned()), (Key::Skip, turn.skip.to_string())];
        own.extend(turn.shard.map(|share| (Key::Shard, share.to_string())));
        own.extend(turn.clocks.has_counter.then(|| (Key::Timed, String::new())));
        own.extend((!turn.clocks.has_tick).then(|| (Key::ProbeTick, String::new())));
        let all = own.iter().chain(&self.values);
        all.flat_map(|(key, value)| Parameters::encode(*key, value)).collect()
    }
}
