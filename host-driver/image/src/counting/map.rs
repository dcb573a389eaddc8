//! How the counts of lines and branches follow from the counters, for either language.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// What the counters of a counting image mean.
#[derive(Serialize, Deserialize)]
pub struct Map {
    files: Vec<File>,
    threads: Vec<Thread>,
}

#[derive(Serialize, Deserialize)]
pub struct File {
    /// From the project's folder.
    pub path: String,
    pub text: String,
}

#[derive(Serialize, Deserialize)]
pub struct Thread {
    pub counters: usize,
    pub functions: Vec<Function>,
}

/// One compiled copy of a function. Generics, inlining and threads that share a file make several.
#[derive(Default, Serialize, Deserialize)]
pub struct Function {
    /// Where a Rust function starts, which is the same for all its copies. C's have none.
    pub start: Option<Start>,
    /// Whether the compiler made no code for it, and so did not say where all its branches are.
    pub is_hollow: bool,
    pub lines: Vec<Line>,
    pub branches: Vec<Branch>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Start {
    pub place: Place,
    pub column: u32,
    /// How often the function was called.
    pub calls: Sum,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub file: usize,
    pub line: u32,
}

/// A line ran as often as the greatest of its `visits`, and once more for each turn of a loop
/// that lies within it.
#[derive(Serialize, Deserialize)]
pub struct Line {
    pub place: Place,
    pub visits: Vec<Sum>,
    /// The jumps from one of its blocks to another.
    pub jumps: Vec<(usize, usize, Sum)>,
}

#[derive(Serialize, Deserialize)]
pub struct Branch {
    pub place: Place,
    pub rank: Rank,
    pub name: String,
    pub count: Sum,
}

/// What orders the branches of a line: a column or a number, and then the side of a condition.
pub type Rank = (u32, u8);

/// A count, as a factor for each of some counters. Sums that are equal here are equal in every run.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Sum(BTreeMap<usize, i64>);

/// The counts of one file.
pub struct Counts<'a> {
    /// Its path from the project's folder.
    pub path: &'a str,
    /// Its text, as it was built.
    pub text: &'a str,
    /// Each line's count, by its number.
    pub lines: BTreeMap<u32, u64>,
    /// Each branch's count, by its line, its rank in the line and its name.
    pub branches: BTreeMap<(u32, Rank, &'a str), u64>,
}

impl Sum {
    pub fn of(counter: usize) -> Self {
        Self([(counter, 1)].into())
    }

    pub fn add(&mut self, other: &Self, factor: i64) {
        for (&counter, times) in &other.0 {
            *self.0.entry(counter).or_default() += factor * times;
        }
        self.0.retain(|_, times| *times != 0);
    }

    pub fn minus(&self, other: &Self) -> Self {
        let mut difference = self.clone();
        difference.add(other, -1);
        difference
    }

    /// The same sum, for a function whose counters start at `first`. One that the linker has left
    /// out has no counters, and never ran.
    pub fn at(&self, first: Option<usize>) -> Self {
        Self(self.0.iter().filter_map(|(index, &times)| Some((first? + index, times))).collect())
    }

    /// `None` if it is negative, which no run can cause.
    pub fn value(&self, counters: &[u64]) -> Option<u64> {
        let terms = self.0.iter();
        let terms = terms.map(|(&at, &times)| Some(i128::from(*counters.get(at)?) * times as i128));
        terms.sum::<Option<i128>>()?.try_into().ok()
    }
}

impl<'a> std::iter::Sum<&'a Self> for Sum {
    fn sum<I: Iterator<Item = &'a Self>>(parts: I) -> Self {
        let mut total = Self::default();
        parts.for_each(|part| total.add(part, 1));
        total
    }
}

impl Function {
    /// What its copies have in common.
    fn origin(&self) -> Option<(Place, u32)> {
        self.start.as_ref().map(|start| (start.place, start.column))
    }
}

impl Map {
    /// Gives a branch to each function whose lines would not show that it never ran, or whose own
    /// branches are unknown.
    pub(super) fn new(files: Vec<File>, mut threads: Vec<Thread>) -> Self {
        let (mut compiled, mut owners) = (BTreeSet::new(), BTreeMap::new());
        for function in threads.iter().flat_map(|thread| &thread.functions) {
            compiled.extend((!function.is_hollow).then(|| function.origin()));
            for line in &function.lines {
                owners.entry(line.place).or_insert_with(BTreeSet::new).insert(function.origin());
            }
        }
        for function in threads.iter_mut().flat_map(|thread| &mut thread.functions) {
            let Some(Start { place, column, calls }) = function.start.clone() else { continue };
            if function.is_hollow && compiled.contains(&function.origin()) {
                function.branches.clear();
            }
            let is_alone = |line: &Line| owners[&line.place].len() == 1;
            if !compiled.contains(&function.origin()) || !function.lines.iter().any(is_alone) {
                let name = format!("the way into the function at column {column}");
                function.branches.push(Branch { place, rank: (column, 0), name, count: calls });
            }
        }
        Self { files, threads }
    }

    /// The counts of each file that has code, by its path, from each thread's counters in one boot.
    /// It is `None` if no run of this image can have left those counters.
    pub fn counts(&self, threads: &[Vec<u64>]) -> Option<Vec<Counts<'_>>> {
        if !threads.iter().map(Vec::len).eq(self.threads.iter().map(|it| it.counters)) {
            return None;
        }
        let mut files = Vec::from_iter(self.files.iter().map(|File { path, text }| Counts {
            path,
            text,
            lines: BTreeMap::new(),
            branches: BTreeMap::new(),
        }));
        let mut lines = BTreeMap::new();
        for (thread, counters) in self.threads.iter().zip(threads) {
            for function in &thread.functions {
                for line in &function.lines {
                    let total: &mut u64 = lines.entry((line.place, function.origin())).or_default();
                    *total = total.checked_add(line.count(counters)?)?;
                }
                for Branch { place, rank, name, count } in &function.branches {
                    let branches = &mut files[place.file].branches;
                    let total = branches.entry((place.line, *rank, name)).or_default();
                    *total = total.checked_add(count.value(counters)?)?;
                }
            }
        }
        // A closure shares its first line with the function around it.
        for ((Place { file, line }, _), count) in lines {
            let most = files[file].lines.entry(line).or_default();
            *most = count.max(*most);
        }
        files.retain(|file| !file.lines.is_empty());
        files.sort_by_key(|file| file.path);
        Some(files)
    }
}

impl Line {
    fn count(&self, counters: &[u64]) -> Option<u64> {
        let visits = self.visits.iter().map(|sum| sum.value(counters));
        let mut count = visits.collect::<Option<Vec<_>>>()?.into_iter().max().unwrap_or(0);
        let jumps =
            self.jumps.iter().map(|(from, to, sum)| Some((*from, *to, sum.value(counters)?)));
        let mut jumps = jumps.collect::<Option<Vec<_>>>()?;
        for first in 0..jumps.len() {
            while let Some(circle) = circle_through(first, &jumps) {
                let turns = circle.iter().map(|&jump| jumps[jump].2).min()?;
                circle.iter().for_each(|&jump| jumps[jump].2 -= turns);
                count = count.checked_add(turns)?;
            }
        }
        Some(count)
    }
}

/// The indexes of jumps that lead round in a circle, from the `first`, and that were all taken.
fn circle_through(first: usize, jumps: &[(usize, usize, u64)]) -> Option<Vec<usize>> {
    let (home, _, 1..) = jumps[first] else { return None };
    let (mut paths, mut seen) = (vec![vec![first]], BTreeSet::new());
    while let Some(path) = paths.pop() {
        let here = jumps[*path.last()?].1;
        if here == home {
            return Some(path);
        }
        if seen.insert(here) {
            let onward = (0..jumps.len()).filter(|&it| jumps[it].0 == here && jumps[it].2 > 0);
            paths.extend(onward.map(|jump| [&path[..], &[jump]].concat()));
        }
    }
    None
}
