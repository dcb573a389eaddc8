//! Code coverage: how often each line and each branch of the threads' own code ran.
//! `docs/code-coverage.md` says what a count means.

mod counters;
mod lcov;

pub use counters::Counters;
use hyperstep_support::Printer;
pub use lcov::LcovFile;
use miette::{Result, bail};
use serde::{Deserialize, Serialize};

/// The counts of one run, or of several runs of the same sources.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodeCoverage {
    /// Each of the user's files that has code in a thread, in the order of their paths.
    pub files: Vec<SourceFile>,
}

/// One of the user's files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceFile {
    /// Its path from the project's folder.
    pub path: String,
    /// Its text, as it was built.
    pub text: String,
    /// Its lines that have code, in order.
    pub lines: Vec<Line>,
    /// Its branches, in order.
    pub branches: Vec<Branch>,
}

/// A line that has code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    /// Its number, from 1.
    pub line: u32,
    /// How often it ran.
    pub count: u64,
}

/// One way that the code can go.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branch {
    /// The number of its line.
    pub line: u32,
    /// What tells it from the line's other branches, such as `the branch at column 12`.
    pub name: String,
    /// How often it was taken.
    pub count: u64,
}

/// How many lines or branches ran, of how many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Those that ran at least once.
    pub ran: usize,
    /// All of them.
    pub all: usize,
}

impl Tally {
    fn of(counts: impl Iterator<Item = u64>) -> Self {
        counts.fold(Self::default(), |Self { ran, all }, count| Self {
            ran: ran + usize::from(count > 0),
            all: all + 1,
        })
    }

    /// The percentage that ran, unless there are none. It is rounded down to a tenth, so that only
    /// all of them make 100.
    pub fn percent(self) -> Option<f64> {
        Some((1000 * self.ran).checked_div(self.all)? as f64 / 10.0)
    }

    fn in_words(self, one: &str, many: &str) -> String {
        let (Self { ran, all }, noun) = (self, if self.all == 1 { one } else { many });
        self.percent().map_or(format!("no {many}"), |it| format!("{ran} of {all} {noun} ({it}%)"))
    }
}

impl CodeCoverage {
    /// Adds the counts of another run. It fails, and changes nothing, unless both are of the same
    /// sources and have the same lines and branches.
    pub fn add(&mut self, other: &Self) -> Result<()> {
        let lacks = |all: &Self, file: &SourceFile| all.files.iter().all(|it| it.path != file.path);
        let mut odd = (self.files.iter().filter(|file| lacks(other, file)))
            .chain(other.files.iter().filter(|file| lacks(self, file)));
        if let Some(file) = odd.next() {
            bail!("only one of the runs has code coverage of {}", file.path);
        }
        let mut pairs = self.files.iter().zip(&other.files);
        if let Some((file, _)) = pairs.find(|(ours, theirs)| !ours.is_same_code(theirs)) {
            bail!("the runs' code coverage is of different builds of {}", file.path);
        }
        for (ours, theirs) in self.files.iter_mut().zip(&other.files) {
            for (total, line) in ours.lines.iter_mut().zip(&theirs.lines) {
                total.count = total.count.saturating_add(line.count);
            }
            for (total, branch) in ours.branches.iter_mut().zip(&theirs.branches) {
                total.count = total.count.saturating_add(branch.count);
            }
        }
        Ok(())
    }

    /// How many lines ran.
    pub fn line_tally(&self) -> Tally {
        Tally::of(self.files.iter().flat_map(|file| &file.lines).map(|line| line.count))
    }

    /// How many branches were taken.
    pub fn branch_tally(&self) -> Tally {
        Tally::of(self.files.iter().flat_map(|file| &file.branches).map(|branch| branch.count))
    }

    /// How many lines and branches ran, in words.
    pub fn headline(&self) -> String {
        let lines = self.line_tally().in_words("line", "lines");
        match self.branch_tally() {
            Tally { all: 0, .. } => {
                format!("{lines} ran, and the compilers left no branch to count")
            }
            branches => format!("{lines} and {} ran", branches.in_words("branch", "branches")),
        }
    }

    /// Prints the headline, and with `lists_gaps` the lines and branches that never ran.
    pub fn print(&self, lists_gaps: bool, printer: &Printer) {
        printer.status("Code", self.headline());
        for file in self.files.iter().filter(|_| lists_gaps) {
            for (line, gap) in file.gaps() {
                printer.diagnostic(format_args!("{}:{line}: {gap}", file.path));
            }
        }
    }
}

impl SourceFile {
    /// How many of its lines ran.
    pub fn line_tally(&self) -> Tally {
        Tally::of(self.lines.iter().map(|line| line.count))
    }

    /// How many of its branches were taken.
    pub fn branch_tally(&self) -> Tally {
        Tally::of(self.branches.iter().map(|branch| branch.count))
    }

    fn is_same_code(&self, other: &Self) -> bool {
        (&self.path, &self.text) == (&other.path, &other.text)
            && self.lines.iter().map(|it| it.line).eq(other.lines.iter().map(|it| it.line))
            && (self.branches.iter().map(|it| (it.line, &it.name)))
                .eq(other.branches.iter().map(|it| (it.line, &it.name)))
    }

    /// Each stretch of lines that never ran, and each other branch that was never taken, by line.
    fn gaps(&self) -> Vec<(u32, String)> {
        let stretches = self.lines.chunk_by(|a, b| a.count == 0 && b.count == 0);
        let stretches = stretches.filter(|lines| lines[0].count == 0);
        let stretches = Vec::from_iter(stretches.map(|it| it[0].line..=it[it.len() - 1].line));
        let lines = stretches.iter().map(|lines| match (*lines.start(), *lines.end()) {
            (first, last) if first == last => (first, "this line never ran".to_owned()),
            (first, last) => (first, format!("lines {first} to {last} never ran")),
        });
        let branches = (self.branches.iter())
            .filter(|it| it.count == 0 && !stretches.iter().any(|lines| lines.contains(&it.line)))
            .map(|branch| (branch.line, format!("{} was never taken", branch.name)));
        let mut gaps = Vec::from_iter(lines.chain(branches));
        gaps.sort_by_key(|&(line, _)| line);
        gaps
    }
}
