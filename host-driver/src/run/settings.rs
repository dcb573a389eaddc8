//! The flags and environment variables that become run parameters.

use std::env::{self, VarError};
use std::time::Duration;

use hyperstep_board::parameters::{DEFAULT_TIMEOUT, Key, Parameters};
use miette::{Result, bail};

use super::seeds::{SavedSeeds, Seed};
use crate::cli::TestArgs;

pub struct Settings {
    values: Vec<(Key, String)>,
    timeout: u64,
    has_explicit_seed: bool,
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
        let switches = [
            (Key::Exact, args.exact),
            (Key::List, args.list),
            (Key::Ignored, args.ignored),
            (Key::NoReset, args.no_reset),
            (Key::NoCapture, args.no_capture),
            (Key::GumboOff, is_off("GUMBO_CHECKS")?),
            (Key::SysverifOff, is_off("SYSVERIF_CHECKS")?),
        ];
        for (name, key) in [("GUMBO_CHECKS", Key::GumboOff), ("SYSVERIF_CHECKS", Key::SysverifOff)]
        {
            if switches.contains(&(key, true)) {
                crate::output::warning(format_args!("{name}=off, so those checks do not run"));
            }
        }
        values.extend(
            switches.into_iter().filter(|&(_, is_set)| is_set).map(|(key, _)| (key, String::new())),
        );
        Ok(Self { values, timeout, has_explicit_seed })
    }

    /// Has seeds that failed before tried first, unless the user has chosen a seed.
    pub fn replay(&mut self, saved: &SavedSeeds) {
        for (test, seeds) in saved.iter().filter(|_| !self.has_explicit_seed) {
            self.values.extend(
                seeds.iter().map(|seed| (Key::SavedSeed, format!("{} {test}", seed.as_str()))),
            );
        }
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout)
    }

    /// The parameters of the boot `run`, which leaves out the first `skip` selected tests.
    pub fn parameters(&self, run: &str, skip: usize) -> Vec<u8> {
        let boot = [(Key::Run, run.to_owned()), (Key::Skip, skip.to_string())];
        boot.iter()
            .chain(&self.values)
            .flat_map(|(key, value)| Parameters::encode(*key, value))
            .collect()
    }
}
