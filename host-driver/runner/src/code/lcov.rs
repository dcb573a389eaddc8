//! The LCOV tracefile that `--lcov` asks for.

use std::fmt::Write;
use std::fs::{self, File};
use std::io::Read;
use std::path::{self, Path, PathBuf};

use hyperstep_support::files::{self, FileContext};
use miette::{Result, bail};

use super::{CodeCoverage, Line, SourceFile, Tally};

/// Where a tracefile is to go. Holding one proves that no earlier run's counts are there.
pub struct LcovFile(PathBuf);

impl LcovFile {
    /// Removes an earlier tracefile. Any other file is refused: if the user forgets the flag's
    /// value, the flag takes the next argument, which may name a source file.
    pub fn clear(path: &Path) -> Result<Self> {
        let Ok(old) = fs::metadata(path) else {
            return Ok(Self(path::absolute(path).about("write", path)?));
        };
        let mut head = Vec::new();
        if old.is_file() {
            let read = File::open(path).and_then(|old| old.take(3).read_to_end(&mut head));
            read.about("read", path)?;
        }
        if !old.is_file() || !matches!(&head[..], b"" | b"TN:" | b"SF:") {
            bail!("{} is not an LCOV tracefile, so --lcov will not replace it", path.display());
        }
        let file = files::canonical(path)?;
        fs::remove_file(&file).about("remove", path)?;
        Ok(Self(file))
    }

    /// Writes the counts, with each path joined to `root`.
    pub fn write(&self, coverage: &CodeCoverage, root: &Path) -> Result<()> {
        files::write(&self.0, coverage.lcov(root))
    }
}

impl CodeCoverage {
    /// The counts as a tracefile, with each path joined to `root`.
    pub fn lcov(&self, root: &Path) -> String {
        let mut lcov = "TN:\n".to_owned();
        for file in &self.files {
            _ = writeln!(lcov, "SF:{}", root.join(&file.path).display());
            let branches = branches(file);
            for line in branches.chunk_by(|a, b| a.0 == b.0) {
                for (index, (line, count)) in line.iter().enumerate() {
                    _ = writeln!(lcov, "BRDA:{line},0,{index},{count}");
                }
            }
            let Tally { ran, all } = Tally::of(branches.iter().map(|&(_, count)| count));
            _ = writeln!(lcov, "BRF:{all}\nBRH:{ran}");
            for Line { line, count } in &file.lines {
                _ = writeln!(lcov, "DA:{line},{count}");
            }
            let Tally { ran, all } = file.line_tally();
            _ = writeln!(lcov, "LF:{all}\nLH:{ran}\nend_of_record");
        }
        lcov
    }
}

/// Each branch's line and count. `genhtml` 2 refuses a line that ran without taking any of its
/// branches, as one with a `?` may. So such a line gets one more, for the way past them.
fn branches(file: &SourceFile) -> Vec<(u32, u64)> {
    let mut all = Vec::new();
    for branches in file.branches.chunk_by(|a, b| a.line == b.line) {
        all.extend(branches.iter().map(|branch| (branch.line, branch.count)));
        if branches.iter().all(|branch| branch.count == 0) {
            let ran = file.lines.iter().find(|it| it.line == branches[0].line && it.count > 0);
            all.extend(ran.map(|it| (it.line, it.count)));
        }
    }
    all
}
