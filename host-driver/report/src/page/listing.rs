//! The user's files, with counts beside their lines.

use std::collections::BTreeMap;

use hyperstep_runner::code::{Branch, SourceFile};

use super::clauses::{Clause, Clauses};
use super::grade::Graded;
use crate::summary::Summary;

/// The longest run of lines without counts that is not folded.
const MOST_UNFOLDED: usize = 24;

pub struct Listing<'a> {
    /// The model's files, and then the threads' code.
    pub files: Vec<File<'a>>,
    /// The text of each clause, by its `<file>:<line>`.
    quotes: BTreeMap<String, Vec<&'a str>>,
}

pub struct File<'a> {
    pub path: &'a str,
    /// The counts of its code, unless it is a file of the model.
    pub code: Option<&'a SourceFile>,
    pub lines: Vec<Line<'a>>,
}

#[derive(Default)]
pub struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
    /// The CSS class of its colour, if it has a clause or code.
    pub tone: Option<&'static str>,
    /// Each count that stands beside it, with what it is of.
    pub counts: Vec<(String, Vec<String>)>,
    pub branches: Vec<&'a Branch>,
}

impl Line<'_> {
    /// Adds the counts of a clause that starts here. Owners with the same counts share them.
    fn count(&mut self, clause: &Clause<'_>) {
        let counts = clause.parts.iter().filter_map(|part| part.counts);
        let Some(checked) = counts.clone().map(|it| it.checked).max() else { return };
        let exercised = Vec::from_iter(counts.map(|it| it.exercised.to_string())).join(", ");
        let text = format!("{exercised} /\u{a0}{checked}");
        let title = format!("{} of {}", clause.name, clause.owner);
        match self.counts.iter_mut().find(|(known, _)| *known == text) {
            Some((_, titles)) => titles.push(title),
            None => self.counts.push((text, vec![title])),
        }
    }
}

impl<'a> File<'a> {
    fn new(path: &'a str, text: &'a str) -> Self {
        let lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
        let lines = lines.map(|(text, number)| Line { number, text, ..Line::default() });
        Self { path, code: None, lines: lines.collect() }
    }

    fn of_code(code: &'a SourceFile) -> Self {
        let mut file = Self { code: Some(code), ..Self::new(&code.path, &code.text) };
        for counted in &code.lines {
            if let Some(line) = file.from(counted.line).first_mut() {
                line.tone = Some(if counted.count == 0 { "bad" } else { "good" });
                line.counts.push((counted.count.to_string(), vec!["times run".to_owned()]));
            }
        }
        for branch in &code.branches {
            if let Some(line) = file.from(branch.line).first_mut() {
                line.branches.push(branch);
                line.tone = match line.tone {
                    None | Some("good") if branch.count == 0 => Some("weak"),
                    tone => tone.or(Some("good")),
                };
            }
        }
        file
    }

    /// The line with this number, and those after it.
    fn from(&mut self, number: u32) -> &mut [Line<'a>] {
        self.lines.get_mut((number as usize).saturating_sub(1)..).unwrap_or_default()
    }

    /// Groups the file's lines into runs with and without a colour. Each run comes with whether the
    /// page folds it, as it does a long run with none.
    pub fn stretches(&self) -> Vec<(bool, &[Line<'a>])> {
        let stretches = self.lines.chunk_by(|one, next| one.tone.is_some() == next.tone.is_some());
        stretches.map(|it| (it[0].tone.is_none() && it.len() > MOST_UNFOLDED, it)).collect()
    }

    /// The number of the line to look at first: the first with a gap, or else with a count.
    pub fn start(&self) -> Option<usize> {
        let coloured = self.lines.iter().filter(|line| line.tone.is_some());
        coloured.min_by_key(|line| line.tone == Some("good")).map(|line| line.number)
    }
}

impl<'a> Listing<'a> {
    pub fn new(summary: &'a Summary, clauses: &Clauses<'a>) -> Self {
        let (mut files, mut quotes) = (BTreeMap::new(), BTreeMap::new());
        // The worst are last, so that a line that several clauses share gets their colour.
        let mut clauses = Vec::from_iter(&clauses.all);
        clauses.sort_by_key(|clause| clause.grade());
        for clause in clauses {
            let Some((system, excerpt)) = summary.topology.as_ref().zip(clause.excerpt) else {
                continue;
            };
            let Some(text) = system.texts.get(&excerpt.file) else { continue };
            let file = files.entry(clause.file).or_insert_with(|| File::new(clause.file, text));
            let height = text.get(excerpt.span.clone()).map_or(0, |text| text.lines().count());
            let mut quote = Vec::new();
            for line in file.from(excerpt.line).iter_mut().take(height.max(1)) {
                line.tone = Some(clause.grade().tone());
                if quote.is_empty() {
                    line.count(clause);
                }
                quote.push(line.text);
            }
            quotes.insert(clause.place(), quote);
        }
        let code = summary.code.iter().flat_map(|code| &code.files).map(File::of_code);
        Self { files: files.into_values().chain(code).collect(), quotes }
    }

    /// The ID of the line at `<file>:<line>`, if it is shown.
    pub fn anchor(&self, place: &str) -> Option<String> {
        let (path, line) = place.rsplit_once(':')?;
        Some(format!("f{}-{line}", self.files.iter().position(|file| file.path == path)?))
    }

    /// The text of the clause at `<file>:<line>`, without its indentation.
    pub fn quote(&self, place: &str) -> Option<String> {
        let lines = self.quotes.get(place)?;
        let first = lines.first()?;
        let indentation = &first[..first.len() - first.trim_start().len()];
        let lines = lines.iter().map(|line| line.strip_prefix(indentation).unwrap_or(line));
        Some(Vec::from_iter(lines).join("\n"))
    }
}
