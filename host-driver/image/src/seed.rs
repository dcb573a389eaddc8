//! The seeds of property tests, and the files that keep them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use hyperstep_support::Inputs;
use hyperstep_support::files::{self, FileContext};
use miette::{Result, bail};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
const HEADER: &str =
    "# Seeds that have made a property fail. Hyperstep tries them before a fresh one.\n";

/// The seed of a property test: 64 hex digits.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Seed(String);

impl Seed {
    /// A random seed.
    pub fn random() -> Self {
        Self(format!("{:032x}{:032x}", fastrand::u128(..), fastrand::u128(..)))
    }

    /// Its digits, in lower case.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Seed {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.chars().find(|digit| !digit.is_ascii_hexdigit()) {
            Some(other) => Err(format!("a seed is 64 hex digits, and {other:?} is not one")),
            None if text.len() != 64 => {
                Err(format!("a seed is 64 hex digits, and this has {}", text.len()))
            }
            None => Ok(Self(text.to_ascii_lowercase())),
        }
    }
}

impl From<hyperstep_protocol::Seed> for Seed {
    fn from(seed: hyperstep_protocol::Seed) -> Self {
        Self(seed.to_string())
    }
}

impl From<Seed> for String {
    fn from(seed: Seed) -> Self {
        seed.0
    }
}

/// Saved seeds, by the name of their test.
pub type SavedSeeds = BTreeMap<String, BTreeSet<Seed>>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SeedFile {
    version: u32,
    #[serde(default)]
    seeds: SavedSeeds,
}

/// Reads a file of seeds. A missing file has none.
pub fn read(path: &Path, inputs: &Inputs) -> Result<SavedSeeds> {
    if !path.exists() {
        return Ok(SavedSeeds::new());
    }
    let SeedFile { seeds, .. } = inputs.read_versioned(path, VERSION)?;
    if let Some(name) = seeds.keys().find(|name| name.contains('\0')) {
        bail!("{} has seeds for {name:?}, which is no test's name", path.display());
    }
    Ok(seeds)
}

/// Replaces a file of seeds.
pub fn write(path: &Path, seeds: SavedSeeds) -> Result<()> {
    let text =
        toml::to_string_pretty(&SeedFile { version: VERSION, seeds }).about("write", path)?;
    files::write(path, format!("{HEADER}{text}"))
}

/// The file of the seeds that are committed beside these tests.
pub fn file_beside(tests: &Path) -> PathBuf {
    tests.with_extension("seeds.toml")
}
