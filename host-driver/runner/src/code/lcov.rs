//! The LCOV tracefile that `--lcov` asks for.

use std::fmt::Write;
use std::fs::{self, File};
use std::io::Read;
use std::path::{self, Path, PathBuf};

use hyperstep_support::files::{self, FileContext};
use miette::{Result, bail};

use super::{Branch, CodeCoverage, Line, Tally};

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
            for branches in file.branches.chunk_by(|a, b| a.line == b.line) {
                for (index, Branch { line, count, .. }) in branches.iter().enumerate() {
                    _ = writeln!(lcov, "BRDA:{line},0,{index},{count}");
                }
            }
            let Tally { ran, all } = file.branch_tally();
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
