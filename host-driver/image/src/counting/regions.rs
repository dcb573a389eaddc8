//! From the *regions* into which rustc divides a function, each with a count, to lines and branches.
//!
//! Stable Rust marks no branches. Those of conditions are worked out in [`decisions`]. Any other
//! code that need not run as often as its function, such as an arm of a `match`, is a branch too.

use std::collections::{BTreeMap, BTreeSet};

use super::decisions::{self, Decision, Outcomes};
use super::map::{Branch, Function, Line, Place, Start, Sum};

/// The most characters of a condition that a branch's name quotes.
const QUOTED: usize = 80;

pub struct Region {
    pub start: Place,
    /// In bytes, from 1.
    pub column: u32,
    /// The line and the column after its last byte.
    pub end: (u32, u32),
    /// Over the function's own counters.
    pub count: Sum,
}

/// A file of Rust.
pub struct Text<'a> {
    text: &'a str,
    /// The first byte of each line.
    lines: Vec<usize>,
    decisions: Vec<Decision>,
}

impl<'a> Text<'a> {
    pub fn new(text: &'a str) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let lines = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { text, lines, decisions: decisions::find(text) }
    }

    fn offset(&self, line: u32, column: u32) -> usize {
        let start =
            self.lines.get((line as usize).wrapping_sub(1)).unwrap_or(&self.text.len()).to_owned();
        self.text.floor_char_boundary(start + (column as usize).saturating_sub(1))
    }

    fn start_of(&self, region: &Region) -> usize {
        self.offset(region.start.line, region.column)
    }

    fn of(&self, region: &Region) -> &'a str {
        let span = self.start_of(region)..self.offset(region.end.0, region.end.1);
        self.text.get(span).unwrap_or_default()
    }

    /// The copy of a function in this file whose counters start at `first`.
    pub fn function(&self, regions: &[Region], first: Option<usize>) -> Function {
        let mut lines = BTreeMap::<_, BTreeSet<_>>::new();
        for (index, region) in regions.iter().enumerate() {
            let mut text = self.of(region);
            // Parameters and Verus's contracts are no code, so a signature counts as one line.
            if index == 0 && text.split_whitespace().any(|word| word == "fn") {
                text = text.lines().next().unwrap_or(text);
            }
            for line in lines_of_code(region.start.line, text) {
                let place = Place { line, ..region.start };
                lines.entry(place).or_default().insert(region.count.at(first));
            }
        }
        // The line of a branch has code, even if that is only a brace.
        let mut branches = self.branches(regions);
        branches.iter_mut().for_each(|branch| branch.count = branch.count.at(first));
        for Branch { place, count, .. } in &branches {
            lines.entry(*place).or_default().insert(count.clone());
        }
        let line = |(place, visits)| Line { place, visits: Vec::from_iter(visits), jumps: vec![] };
        let Region { start, column, count, .. } = &regions[0];
        Function {
            start: Some(Start { place: *start, column: *column, calls: count.at(first) }),
            is_hollow: regions.iter().all(|region| region.count == Sum::default()),
            lines: lines.into_iter().map(line).collect(),
            branches,
        }
    }

    fn branches(&self, regions: &[Region]) -> Vec<Branch> {
        let starts = Vec::from_iter(regions.iter().map(|it| (self.start_of(it), &it.count)));
        let (mut branches, mut seen) = (Vec::new(), BTreeSet::from([regions[0].count.clone()]));
        for decision in &self.decisions {
            let Some(outcomes) = decision.outcomes(&starts) else { continue };
            seen.extend(decision.explained(&outcomes));
            // The name of `matches!` has the count of one of its arms, which is one of those sides.
            let is_inside = |at| outcomes.iter().any(|it| it.condition.contains(&at));
            let names = regions.iter().filter(|it| self.of(it).ends_with("matches!"));
            seen.extend(names.filter(|it| is_inside(self.start_of(it))).map(|it| it.count.clone()));
            branches.extend(outcomes.into_iter().flat_map(|it| self.sides(it, regions[0].start)));
        }
        // The last region is the function's closing brace, which every way through it comes to.
        let regions = match regions {
            [rest @ .., last] if self.of(last) == "}" => rest,
            all => all,
        };
        for region @ Region { start, column, count, .. } in regions {
            if seen.insert(count.clone()) {
                // An `if` with no `else` has a region for that at its closing brace.
                let what = if self.of(region) == "}" { "unwritten `else`" } else { "branch" };
                let name = format!("the {what} at column {column}");
                branches.push(Branch {
                    place: *start,
                    rank: (*column, 0),
                    name,
                    count: count.clone(),
                });
            }
        }
        branches
    }

    /// The two branches of a condition.
    fn sides(&self, Outcomes { condition, counts }: Outcomes, function: Place) -> Vec<Branch> {
        let line = self.lines.partition_point(|&start| start <= condition.start);
        let place = Place { line: line as u32, ..function };
        let column = (condition.start - self.lines[line - 1] + 1) as u32;
        let mut quoted = Vec::from_iter(self.text[condition].split_whitespace()).join(" ");
        if let Some((cut, _)) = quoted.char_indices().nth(QUOTED) {
            quoted.replace_range(cut.., "…");
        }
        let sides = (0..).zip(["true", "false"]).zip(counts).map(|((rank, side), count)| {
            let name = format!("the {side} side of `{quoted}`");
            Branch { place, rank: (column, rank), name, count }
        });
        sides.collect()
    }
}

/// The numbers of a text's lines, from the `first`, that have more than brackets and comments.
fn lines_of_code(first: u32, text: &str) -> Vec<u32> {
    let mut is_in_comment = false;
    let mut has_code = |mut rest: &str| loop {
        if is_in_comment {
            let Some((_, after)) = rest.split_once("*/") else { return false };
            (rest, is_in_comment) = (after, false);
        }
        rest = rest.trim_start_matches(|it: char| it.is_whitespace() || "{}()[],;".contains(it));
        match rest.strip_prefix("/*") {
            Some(after) => (rest, is_in_comment) = (after, true),
            None => return !rest.is_empty() && !rest.starts_with("//"),
        }
    };
    (first..).zip(text.lines()).filter(|(_, line)| has_code(line)).map(|it| it.0).collect()
}
