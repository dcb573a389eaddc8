//! Seeds that have made a property fail.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hyperstep_image::seed::{self, SavedSeeds, Seed};
use hyperstep_protocol::Data;
use hyperstep_support::{Context, lock};
use hyperstep_verdict::{Boot, Caveat, CaveatKind, Event, Outcome};
use miette::{Result, miette};

/// A project's two seed files.
pub struct Seeds {
    /// The file under `target/`, which gets each seed that fails on this machine.
    local: PathBuf,
    /// The file beside the tests, which is meant to be committed. A project with no tests has none.
    committed: Option<PathBuf>,
    cx: Context,
}

/// The seeds that each test's properties have run with.
#[derive(Clone, Default)]
pub struct TriedSeeds {
    running: String,
    by_test: SavedSeeds,
}

impl TriedSeeds {
    /// Takes in the next line.
    pub fn see(&mut self, event: &Event) {
        match event {
            Event::Begin(test) => self.running.clone_from(test),
            _ if let Some(Data::Property { seed, .. }) = event.data() => {
                self.by_test.entry(self.running.clone()).or_default().insert(seed.into());
            }
            _ => {}
        }
    }

    /// Adds the seeds that another boot of the same run tried.
    pub fn add(&mut self, other: &Self) {
        merge(&mut self.by_test, other.by_test.clone());
    }

    fn has_all(&self, test: &str, seeds: &BTreeSet<Seed>) -> bool {
        // Skip a seed of all zeros. It stands for the default seed, which the target reports under
        // its real value.
        let mut named =
            seeds.iter().filter(|seed| seed.as_str().bytes().any(|digit| digit != b'0'));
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
    /// The seed files of a project that has this output folder and this file of tests.
    pub fn of(output: &Path, tests: Option<&Path>, cx: &Context) -> Self {
        Self {
            local: output.join("seeds.toml"),
            committed: tests.map(seed::file_beside),
            cx: cx.clone(),
        }
    }

    /// The seeds to try first: those that the image holds, and those that have failed here.
    pub fn load(&self, committed: &SavedSeeds) -> Result<SavedSeeds> {
        let mut seeds = seed::read(&self.local, &self.cx.inputs)?;
        merge(&mut seeds, committed.clone());
        Ok(seeds)
    }

    /// The file beside the tests, or an error if there are no tests.
    pub fn require_tests_file(&self) -> Result<&Path> {
        self.committed.as_deref().ok_or_else(|| {
            miette!("--save-seeds writes beside the tests, and the project has none")
        })
    }

    /// Adds seeds to a file, and loses none that another run adds meanwhile.
    fn add(&self, path: &Path, more: SavedSeeds) -> Result<()> {
        let _lock = lock::exclusive(&self.local.with_extension("lock"), &self.cx.printer)?;
        let old = seed::read(path, &self.cx.inputs)?;
        let mut seeds = old.clone();
        merge(&mut seeds, more);
        if seeds == old {
            return Ok(());
        }
        seed::write(path, seeds)
    }

    /// Keeps a seed with which a test has just failed.
    pub fn keep(&self, test: &str, seed: Seed) -> Result<()> {
        self.add(&self.local, [(test.to_owned(), [seed].into())].into())
    }

    /// Adds every kept seed to the file beside the tests.
    pub fn save(&self) -> Result<()> {
        let (committed, seeds) =
            (self.require_tests_file()?, seed::read(&self.local, &self.cx.inputs)?);
        let count: usize = seeds.values().map(BTreeSet::len).sum();
        self.add(committed, seeds)?;
        self.cx
            .printer
            .status("Saved", format_args!("{count} failing seeds in {}", committed.display()));
        Ok(())
    }
}
