//! The tests of one boot: which were listed, which began, and how each ended.

use indexmap::IndexMap;

use crate::event::Done;
use crate::flaw::Flaw;
use crate::text::{clipped, first_few, printable};

/// Bounds the memory that a log can claim.
const MAX_MIB: usize = 64;
/// About what an entry takes besides its text.
const ENTRY_BYTES: usize = 64;

/// A test that a `LIST` line named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Listed<'a> {
    /// Its qualified name.
    pub name: &'a str,
    /// Whether the boot was to run it.
    pub selected: bool,
}

/// A test that began.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Test {
    /// Its qualified name.
    pub name: String,
    /// How it ended.
    pub outcome: Outcome,
    /// The `PROPTEST_SEED` that reproduces its failure.
    pub seed: Option<String>,
}

/// How a test ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It printed `PASS`.
    Passed,
    /// It printed `FAIL`, with this reason.
    Failed(String),
    /// Neither line was seen.
    Lost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Unselected,
    Waiting,
    Begun,
}

/// The tests of one boot. A test can begin only if it was listed and selected, and only once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    listed: IndexMap<String, State>,
    begun: Vec<Test>,
    /// Whether the last of `begun` awaits its outcome.
    open: bool,
    bytes: usize,
}

impl Table {
    pub(crate) fn list(&mut self, name: &str, selected: bool) -> Result<(), Flaw> {
        if !self.begun.is_empty() {
            return Err(Flaw::LateList(name.to_owned()));
        }
        if self.listed.contains_key(name) {
            return Err(Flaw::SameName(name.to_owned()));
        }
        self.reserve(name)?;
        let state = if selected { State::Waiting } else { State::Unselected };
        self.listed.insert(name.to_owned(), state);
        Ok(())
    }

    pub(crate) fn begin(&mut self, name: &str) -> Result<(), Flaw> {
        // Record the new test even if the last one never ended, so that a lost line costs the
        // report only one result.
        let closed = self.close();
        closed.and(self.open(name))
    }

    pub(crate) fn pass(&mut self, name: &str) -> Result<(), Flaw> {
        if self.running() != Some(name) {
            return Err(Flaw::StrayPass(name.to_owned()));
        }
        self.end(Outcome::Passed);
        Ok(())
    }

    pub(crate) fn fail(&mut self, reason: &str) -> Result<(), Flaw> {
        if !self.open {
            return Err(Flaw::StrayFail(clipped(reason)));
        }
        self.reserve(reason)?;
        self.end(Outcome::Failed(printable(reason)));
        Ok(())
    }

    /// Gives the latest test its seed, whose line may come before or after the `FAIL`.
    pub(crate) fn seed(&mut self, seed: &str) {
        if let Some(test) = self.begun.last_mut()
            && test.outcome != Outcome::Passed
        {
            test.seed.get_or_insert_with(|| seed.to_owned());
        }
    }

    /// Checks the target's account against what the log showed.
    pub(crate) fn reconcile(&mut self, done: &Done) -> Result<(), Flaw> {
        self.close()?;
        if done.list && !self.begun.is_empty() {
            return Err(Flaw::ListingRanTests);
        }
        let waiting: Vec<&str> = self.waiting().collect();
        if !done.list && !waiting.is_empty() {
            return Err(Flaw::NeverRan(first_few(&waiting, ", ")));
        }
        let selected = waiting.len() + self.begun.len();
        let passed = self.begun.iter().filter(|test| test.outcome == Outcome::Passed);
        // The log does not show which unselected tests were ignored, so only check that `DONE`
        // claims no more than there are.
        let ignored = done.ignored.min(self.listed.len() - selected);
        [
            ("matched", done.matched, selected),
            ("passed", done.passed, passed.count()),
            ("failed", done.failed, self.failures().count()),
            ("ignored", done.ignored, ignored),
        ]
        .into_iter()
        .find(|(_, claimed, seen)| claimed != seen)
        .map_or(Ok(()), |(field, claimed, seen)| Err(Flaw::Count { field, claimed, seen }))
    }

    pub(crate) fn listed(&self) -> impl Iterator<Item = Listed<'_>> {
        self.listed
            .iter()
            .map(|(name, &state)| Listed { name, selected: state != State::Unselected })
    }

    /// The selected tests that have not begun.
    pub(crate) fn waiting(&self) -> impl Iterator<Item = &str> {
        self.listed
            .iter()
            .filter(|&(_, &state)| state == State::Waiting)
            .map(|(name, _)| name.as_str())
    }

    pub(crate) fn begun(&self) -> &[Test] {
        &self.begun
    }

    /// Each failed test's name and reason.
    pub(crate) fn failures(&self) -> impl Iterator<Item = (&str, &str)> {
        self.begun.iter().filter_map(|test| match &test.outcome {
            Outcome::Failed(reason) => Some((test.name.as_str(), reason.as_str())),
            Outcome::Passed | Outcome::Lost => None,
        })
    }

    pub(crate) fn running(&self) -> Option<&str> {
        let test = self.begun.last().filter(|_| self.open)?;
        Some(&test.name)
    }

    fn open(&mut self, name: &str) -> Result<(), Flaw> {
        match self.listed.get(name) {
            None => return Err(Flaw::Unlisted(name.to_owned())),
            Some(State::Unselected) => return Err(Flaw::Unselected(name.to_owned())),
            Some(State::Begun) => return Err(Flaw::BeganTwice(name.to_owned())),
            Some(State::Waiting) => self.reserve(name)?,
        }
        self.listed[name] = State::Begun;
        self.begun.push(Test { name: name.to_owned(), outcome: Outcome::Lost, seed: None });
        self.open = true;
        Ok(())
    }

    fn end(&mut self, outcome: Outcome) {
        let test = self.begun.last_mut().expect("a test is open");
        if outcome == Outcome::Passed {
            test.seed = None;
        }
        test.outcome = outcome;
        self.open = false;
    }

    /// Leaves a test that is still open as lost.
    fn close(&mut self) -> Result<(), Flaw> {
        let unfinished = self.running().map(|name| Flaw::Unfinished(name.to_owned()));
        self.open = false;
        unfinished.map_or(Ok(()), Err)
    }

    fn reserve(&mut self, text: &str) -> Result<(), Flaw> {
        let bytes = self.bytes + ENTRY_BYTES + text.len();
        if bytes > MAX_MIB << 20 {
            return Err(Flaw::TableFull(MAX_MIB));
        }
        self.bytes = bytes;
        Ok(())
    }
}
