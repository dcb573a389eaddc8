//! Seeds that have made a property fail.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use hyperstep_verdict::{Boot, Caveat, CaveatKind, Event, Outcome};
use miette::{Result, bail, miette};
use serde::{Deserialize, Serialize};

use crate::files::{self, About};
use crate::output::status;

const VERSION: u32 = 1;
const HEADER: &str =
    "# Seeds that have made a property fail. Hyperstep tries them before a fresh one.\n";

/// 64 hex digits.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Seed(String);

impl Seed {
    pub fn random() -> Self {
        Self(format!("{:032x}{:032x}", fastrand::u128(..), fastrand::u128(..)))
    }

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

impl From<Seed> for String {
    fn from(seed: Seed) -> Self {
        seed.0
    }
}

/// By the name of their test.
pub type SavedSeeds = BTreeMap<String, BTreeSet<Seed>>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SeedFile {
    version: u32,
    #[serde(default)]
    seeds: SavedSeeds,
}

/// A project's two seed files.
pub struct Seeds {
    /// Under `target/`.
    local: PathBuf,
    /// Beside the tests, if there are any.
    committed: Option<PathBuf>,
}

fn read(path: &Path) -> Result<SavedSeeds> {
    if !path.exists() {
        return Ok(SavedSeeds::new());
    }
    let SeedFile { seeds, .. } = files::read_versioned(path, VERSION)?;
    if let Some(name) = seeds.keys().find(|name| name.contains('\0')) {
        bail!("{} has seeds for {name:?}, which is no test's name", path.display());
    }
    Ok(seeds)
}

/// The seeds that are committed beside these tests.
pub fn committed(tests: Option<&Path>) -> Result<SavedSeeds> {
    tests.map_or(Ok(SavedSeeds::new()), |tests| read(&beside(tests)))
}

fn beside(tests: &Path) -> PathBuf {
    tests.with_extension("seeds.toml")
}

/// The seeds that each test's properties have named in their notes.
#[derive(Clone, Default)]
pub struct TriedSeeds {
    running: String,
    by_test: SavedSeeds,
}

impl TriedSeeds {
    pub fn see(&mut self, event: &Event) {
        match event {
            Event::Begin(test) => self.running.clone_from(test),
            Event::Info(note)
                if let Some((_, seed)) = note.split_once("PROPTEST_SEED=")
                    && let Ok(seed) = Seed::try_from(seed.trim_end_matches(')').to_owned()) =>
            {
                self.by_test.entry(self.running.clone()).or_default().insert(seed);
            }
            _ => {}
        }
    }

    /// Takes in those of another boot of the same run.
    pub fn add(&mut self, other: &Self) {
        merge(&mut self.by_test, other.by_test.clone());
    }

    fn has_all(&self, test: &str, seeds: &BTreeSet<Seed>) -> bool {
        // All zeros stands for the default seed, and the note names that one.
        let mut named = seeds.iter().filter(|seed| seed.0.bytes().any(|digit| digit != b'0'));
        self.by_test.get(test).is_some_and(|tried| named.all(|seed| tried.contains(seed)))
    }
}

/// A caveat for each test whose committed seeds were not tried, although no filter left it out.
pub fn unused(
    committed: &SavedSeeds,
    boots: &[&Boot],
    tried: &TriedSeeds,
    is_overridden: bool,
) -> Vec<Caveat> {
    let why = |name: &str| {
        let listed = || boots.iter().flat_map(|boot| boot.listed()).filter(|it| it.name == name);
        if listed().next().is_none() {
            Some("no test has that name, so rename or remove them in the seeds file")
        } else if is_overridden {
            listed().any(|it| it.selected).then_some("PROPTEST_SEED is set")
        } else {
            let mut tests = boots.iter().flat_map(|boot| boot.tests());
            let has_passed = tests.any(|it| it.name == name && it.outcome == Outcome::Passed);
            (has_passed && !tried.has_all(name, &committed[name]))
                .then_some("the test ran no property with them")
        }
    };
    let names = committed.iter().filter(|(_, seeds)| !seeds.is_empty()).map(|(name, _)| name);
    Vec::from_iter(names.filter_map(|name| {
        let what = format!("the committed seeds of {name} were not tried: {}", why(name)?);
        Some(Caveat::new(CaveatKind::UnusedSeeds, what))
    }))
}

fn merge(seeds: &mut SavedSeeds, more: SavedSeeds) {
    more.into_iter().for_each(|(test, more)| seeds.entry(test).or_default().extend(more));
}

impl Seeds {
    pub fn of(output: &Path, tests: Option<&Path>) -> Self {
        Self { local: output.join("seeds.toml"), committed: tests.map(beside) }
    }

    /// The seeds to try first: those that the image holds, and those that have failed here.
    pub fn load(&self, committed: &SavedSeeds) -> Result<SavedSeeds> {
        let mut seeds = read(&self.local)?;
        merge(&mut seeds, committed.clone());
        Ok(seeds)
    }

    pub fn require_tests_file(&self) -> Result<&Path> {
        self.committed.as_deref().ok_or_else(|| {
            miette!("--save-seeds writes beside the tests, and the project has none")
        })
    }

    /// Adds seeds to a file, and loses none that another run adds meanwhile.
    fn add(&self, path: &Path, more: SavedSeeds) -> Result<()> {
        let _lock = files::lock(&self.local.with_extension("lock"))?;
        let old = read(path)?;
        let mut seeds = old.clone();
        merge(&mut seeds, more);
        if seeds == old {
            return Ok(());
        }
        let text =
            toml::to_string_pretty(&SeedFile { version: VERSION, seeds }).about("write", path)?;
        files::write(path, format!("{HEADER}{text}"))
    }

    /// Keeps a seed with which a test has just failed.
    pub fn keep(&self, test: &str, seed: Seed) -> Result<()> {
        self.add(&self.local, [(test.to_owned(), [seed].into())].into())
    }

    /// Adds every kept seed to the file beside the tests.
    pub fn save(&self) -> Result<()> {
        let (committed, seeds) = (self.require_tests_file()?, read(&self.local)?);
        let count: usize = seeds.values().map(BTreeSet::len).sum();
        self.add(committed, seeds)?;
        status("Saved", format_args!("{count} failing seeds in {}", committed.display()));
        Ok(())
    }
}
