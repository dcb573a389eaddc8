//! The model's text, with each clause's coverage on its lines.

use std::collections::BTreeMap;

use hyperstep_image::topology::Topology;
use hyperstep_protocol::Violation;
use hyperstep_runner::Finding;
use hyperstep_runner::coverage::Clause;

use crate::summary::Summary;

const MOST_UNFOLDED: usize = 24;

/// How a clause fared, from best to worst. A line that several threads share shows the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    Exercised,
    Vacuous,
    Unchecked,
    Broken,
}

impl Grade {
    pub fn word(self) -> &'static str {
        match self {
            Self::Exercised => "exercised",
            Self::Vacuous => "vacuous",
            Self::Unchecked => "unchecked",
            Self::Broken => "broken",
        }
    }
}

#[derive(Default)]
pub struct Listing<'a> {
    /// Every clause, the worst first.
    pub clauses: Vec<(Grade, &'a Clause)>,
    pub files: Vec<File<'a>>,
}

pub struct File<'a> {
    pub path: String,
    pub lines: Vec<Line<'a>>,
}

pub struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
    pub grade: Option<Grade>,
    /// The clauses that start on it.
    pub clauses: Vec<&'a Clause>,
}

impl Line<'_> {
    /// Each different pair of counts, with the clauses that have it.
    pub fn counts(&self) -> Vec<((u64, u64), Vec<String>)> {
        let mut counts: Vec<(_, Vec<_>)> = Vec::new();
        for Clause { exercised, checked, name, owner, .. } in &self.clauses {
            let (pair, title) = ((*exercised, *checked), format!("{name} of {owner}"));
            match counts.iter_mut().find(|(known, _)| *known == pair) {
                Some((_, titles)) => titles.push(title),
                None => counts.push((pair, vec![title])),
            }
        }
        counts
    }
}

impl<'a> File<'a> {
    /// Groups the file's lines into runs with and without clauses. Each run comes with whether the
    /// page folds it, as it does a long run with no clause.
    pub fn stretches(&self) -> Vec<(bool, &[Line<'a>])> {
        let stretches =
            self.lines.chunk_by(|one, next| one.grade.is_some() == next.grade.is_some());
        stretches
            .map(|lines| (lines[0].grade.is_none() && lines.len() > MOST_UNFOLDED, lines))
            .collect()
    }

    pub fn has_gaps(&self) -> bool {
        self.lines.iter().any(|line| line.grade > Some(Grade::Exercised))
    }
}

impl<'a> Listing<'a> {
    pub fn new(summary: &'a Summary, findings: &[&Finding]) -> Self {
        let Some(coverage) = &summary.coverage else { return Self::default() };
        let mut clauses =
            Vec::from_iter(coverage.clauses.iter().map(|it| (grade(it, findings), it)));
        let files = summary.topology.as_ref().map_or_else(Vec::new, |it| files(it, &clauses));
        clauses.sort_by_key(|&(grade, it)| (std::cmp::Reverse(grade), &it.file, it.line));
        Self { clauses, files }
    }

    /// The number of clauses with each grade, the best first. A grade that no clause has is left
    /// out.
    pub fn shares(&self) -> Vec<(Grade, usize)> {
        let runs = self.clauses.chunk_by(|one, other| one.0 == other.0);
        runs.rev().map(|run| (run[0].0, run.len())).collect()
    }

    /// The ID of the line at `<file>:<line>`, if it is shown.
    pub fn anchor(&self, place: &str) -> Option<String> {
        let (path, line) = place.rsplit_once(':')?;
        Some(format!("f{}-{line}", self.files.iter().position(|file| file.path == path)?))
    }

    /// The text of the clause at `<file>:<line>`, without its indentation.
    pub fn quote(&self, place: &str) -> Option<String> {
        let (path, line) = place.rsplit_once(':')?;
        let file = self.files.iter().find(|file| file.path == path)?;
        let (first, rest) =
            file.lines.get(line.parse::<usize>().ok()?.checked_sub(1)?..)?.split_first()?;
        let indentation = &first.text[..first.text.len() - first.text.trim_start().len()];
        let rest = rest.iter().take_while(|line| line.grade.is_some() && line.clauses.is_empty());
        let texts = [first].into_iter().chain(rest).map(|line| line.text);
        let texts = texts.map(|text| text.strip_prefix(indentation).unwrap_or(text));
        Some(Vec::from_iter(texts).join("\n"))
    }
}

fn grade(clause: &Clause, findings: &[&Finding]) -> Grade {
    let place = format!("{}:{}", clause.file, clause.line);
    // Several threads may share a clause, so match the violation to the clause's owner. An
    // invariant's owner is a type, which violations do not name, so any of them may match it.
    let is_own = |finding: &Finding| match finding.violation() {
        _ if clause.kind == "invariant" => true,
        Some(Violation::Thread { thread, .. }) => thread == clause.owner,
        Some(Violation::Assertion { composition, property, .. }) => {
            clause.owner == format!("{composition}/{property}")
        }
        Some(Violation::Schedule { .. }) | None => false,
    };
    let mut broken = findings.iter().filter(|it| is_own(it)).flat_map(|finding| &finding.clauses);
    let is_named =
        |name| clause.name.split(" (part ").next() == Some(name) || clause.kind == "assertion";
    match (clause.checked, clause.exercised) {
        _ if broken.any(|it| it.place == place && is_named(&*it.name)) => Grade::Broken,
        (0, _) => Grade::Unchecked,
        (_, 0) => Grade::Vacuous,
        _ => Grade::Exercised,
    }
}

fn files<'a>(topology: &'a Topology, clauses: &[(Grade, &'a Clause)]) -> Vec<File<'a>> {
    let mut files = BTreeMap::new();
    for (location, &(grade, clause)) in topology.clauses.iter().zip(clauses) {
        let text = &topology.texts[&location.file];
        let file = files.entry(&location.file).or_insert_with(|| {
            let lines = text.trim_start_matches('\u{feff}').lines();
            let lines = lines.zip(1..).map(|(text, number)| Line {
                number,
                text,
                grade: None,
                clauses: Vec::new(),
            });
            File { path: location.file.display().to_string(), lines: lines.collect() }
        });
        let height = text.get(location.span.clone()).map_or(1, |text| text.lines().count().max(1));
        let lines = file.lines.iter_mut().skip(location.line as usize - 1).take(height);
        for (index, line) in lines.enumerate() {
            line.grade = line.grade.max(Some(grade));
            line.clauses.extend((index == 0).then_some(clause));
        }
    }
    files.into_values().collect()
}
