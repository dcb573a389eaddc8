//! From the counters that a boot prints to counts of lines and branches.

use std::collections::BTreeMap;

use hyperstep_image::counting::{Counts, Map};
use hyperstep_protocol::counters;

use super::{Branch, CodeCoverage, Line, SourceFile};

/// More counters than a thread has room for.
const TOO_MANY: usize = 1 << 20;

/// What one boot has printed of its counters.
#[derive(Clone, Default)]
pub struct Counters {
    threads: Vec<Vec<u64>>,
    /// Those of the thread whose end has not come yet.
    pending: BTreeMap<usize, u64>,
    is_damaged: bool,
}

impl Counters {
    /// Takes in the next line. The boot's checksum covers these lines, so a corrupted count is
    /// caught there.
    pub(crate) fn see(&mut self, line: counters::Line) {
        match line {
            counters::Line::Counter { index, count } => {
                self.is_damaged |= self.pending.insert(index, count).is_some();
            }
            counters::Line::End { all, sent } => {
                self.is_damaged |= sent != self.pending.len();
                let counts = (0..all.min(TOO_MANY)).map(|it| self.pending.remove(&it).unwrap_or(0));
                self.threads.push(counts.collect());
                self.is_damaged |= !self.pending.is_empty();
            }
        }
    }

    fn whole(&self) -> Option<&[Vec<u64>]> {
        (!self.is_damaged && self.pending.is_empty()).then_some(&self.threads)
    }
}

impl CodeCoverage {
    /// Adds up the boots of one counting image. It is `None` if any boot's counters are incomplete,
    /// or cannot be right.
    pub fn sum<'a>(map: &Map, boots: impl IntoIterator<Item = &'a Counters>) -> Option<Self> {
        let mut boots = boots.into_iter().map(|boot| {
            Some(Self { files: map.counts(boot.whole()?)?.into_iter().map(file).collect() })
        });
        let mut sum = boots.next()??;
        boots.try_for_each(|boot| sum.add(&boot?).ok())?;
        Some(sum)
    }
}

fn file(Counts { path, text, lines, branches }: Counts<'_>) -> SourceFile {
    let branch =
        |((line, _, name), count): ((_, _, &str), _)| Branch { line, name: name.into(), count };
    SourceFile {
        path: path.to_owned(),
        text: text.to_owned(),
        lines: lines.into_iter().map(|(line, count)| Line { line, count }).collect(),
        branches: branches.into_iter().map(branch).collect(),
    }
}

#[cfg(test)]
mod tests {
    use counters::Line::{Counter, End};

    use super::*;

    /// One thread. Line 1 ran as often as counter 0 says, and line 2 that often less counter 1.
    const MAP: &str = r#"{ "files": [{ "path": "a.c", "text": "" }], "threads": [{
        "counters": 2,
        "functions": [{ "is_hollow": false, "branches": [], "lines": [
            { "place": { "file": 0, "line": 1 }, "visits": [{ "0": 1 }], "jumps": [] },
            { "place": { "file": 0, "line": 2 }, "visits": [{ "0": 1, "1": -1 }], "jumps": [] }
        ]}]
    }]}"#;

    fn counts(boots: &[&[counters::Line]]) -> Option<Vec<u64>> {
        let boots = Vec::from_iter(boots.iter().map(|lines| {
            let mut counters = Counters::default();
            lines.iter().for_each(|&line| counters.see(line));
            counters
        }));
        let sum = CodeCoverage::sum(&serde_json::from_str(MAP).unwrap(), &boots)?;
        Some(sum.files[0].lines.iter().map(|line| line.count).collect())
    }

    #[test]
    fn counters_that_are_lost_doubled_or_impossible_give_no_figure() {
        let [first, second] = [0, 1].map(|index| Counter { index, count: 3 });
        let end = End { all: 2, sent: 2 };
        assert_eq!(counts(&[&[first, second, end], &[first, second, end]]), Some(vec![6, 0]));
        let damaged: [&[_]; 8] = [
            // Without the check, line 2 would seem to have run.
            &[first, end],
            &[first, second],
            &[],
            &[first, first, second, end],
            &[first, Counter { index: 2, count: 3 }, end],
            &[first, Counter { index: 1, count: 4 }, end],
            &[first, second, End { all: 3, sent: 2 }],
            &[first, second, end, first, second, end],
        ];
        for lines in damaged {
            assert_eq!(counts(&[&[first, second, end], lines]), None, "{lines:?}");
        }
    }
}
