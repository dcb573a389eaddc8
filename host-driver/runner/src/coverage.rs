//! Contract coverage: how often each clause was checked, and how often it was *exercised*, which
//! means checked with its antecedent true.

use std::collections::BTreeSet;

use hyperstep_image::topology::Excerpt;
use hyperstep_protocol::Data;
use hyperstep_protocol::coverage::{CLAIMED, Line, UNUSED};
use hyperstep_support::Printer;
use hyperstep_text::counted;
use hyperstep_verdict::Event;
use serde::{Deserialize, Serialize};

const MISSING: &str = "the target's coverage figures are missing or damaged";

/// What the user wants of a run's coverage.
#[derive(Clone, Copy, Default)]
pub struct CoverageGoal {
    /// Whether to list the clauses that were never exercised.
    pub lists_gaps: bool,
    /// The percentage of the clauses that must be exercised.
    pub fail_under: Option<f64>,
}

impl CoverageGoal {
    /// Whether the target must be told to print its counts.
    pub fn is_set(&self) -> bool {
        self.lists_gaps || self.fail_under.is_some()
    }

    /// Shows what was asked for, and returns why the run must fail, if it must.
    pub fn conclude(&self, coverage: Option<&Coverage>, printer: &Printer) -> Option<String> {
        let shortfall = self.shortfall(coverage);
        match coverage {
            _ if !self.is_set() => {}
            None => printer.warning(MISSING),
            Some(coverage) => coverage.print(self.lists_gaps || shortfall.is_some(), printer),
        }
        shortfall
    }

    /// Why the run must fail, if it must.
    pub fn shortfall(&self, coverage: Option<&Coverage>) -> Option<String> {
        let least = self.fail_under?;
        let Some(coverage) = coverage else {
            return Some(format!("--fail-under cannot be met: {MISSING}"));
        };
        match coverage.clauses.len() {
            0 => Some("--fail-under cannot be met: the model has no clause to cover".to_owned()),
            all if (100 * coverage.exercised()) as f64 / all as f64 >= least => None,
            _ => Some(format!("contract coverage is under {least}%: {}", coverage.headline())),
        }
    }
}

/// The counts of one run.
#[derive(Clone, Serialize, Deserialize)]
pub struct Coverage {
    /// Every clause that the image checks.
    pub clauses: Vec<Clause>,
}

/// One clause of one thread, type or property.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Clause {
    /// Such as `guarantee` or `invariant`.
    pub kind: String,
    /// Its thread, type or property.
    pub owner: String,
    /// Its name in the model.
    pub name: String,
    /// The file that has it.
    pub file: String,
    /// The line on which it starts.
    pub line: u32,
    /// How often it was checked.
    pub checked: u64,
    /// How many of the checks found its antecedent true.
    pub exercised: u64,
    /// In how many of those it did not hold, whether or not a test expected that.
    pub broken: u64,
    /// What the model says of it in words.
    pub description: Option<String>,
    /// If this is one side of an `or` in the clause, the text of that side.
    pub side: Option<String>,
    /// The tests that exercised it.
    pub tests: BTreeSet<String>,
    /// Those of them that claim to verify it.
    pub claimed_by: BTreeSet<String>,
}

impl Coverage {
    /// Adds up the counts of several boots of one image. It is `None` if any boot's counts are
    /// incomplete.
    pub fn sum<'a>(boots: impl IntoIterator<Item = &'a Counts>) -> Option<Self> {
        let mut boots = boots.into_iter();
        let mut clauses = boots.next()?.whole()?.to_vec();
        for boot in boots {
            let more = boot.whole().filter(|more| more.len() == clauses.len())?;
            clauses.iter_mut().zip(more).for_each(|(total, clause)| total.add(clause));
        }
        Some(Self { clauses })
    }

    /// How many clauses were checked with their antecedent true.
    pub fn exercised(&self) -> usize {
        self.clauses.iter().filter(|clause| clause.exercised > 0).count()
    }

    /// How many clauses were exercised, in words.
    pub fn headline(&self) -> String {
        let (some, all) = (self.exercised(), self.clauses.len());
        // Rounded down, so that only all of them make 100%.
        let Some(tenths) = (1000 * some).checked_div(all) else {
            return "the model has no clause to cover".to_owned();
        };
        format!("{some} of {} exercised ({}%)", counted(all, "clause"), tenths as f64 / 10.0)
    }

    /// Prints the headline, and with `lists_gaps` each clause that was never exercised.
    pub fn print(&self, lists_gaps: bool, printer: &Printer) {
        printer.status("Coverage", self.headline());
        let mut gaps = Vec::from_iter(self.clauses.iter().filter(|it| it.exercised == 0));
        gaps.sort_by_key(|clause| (&clause.file, clause.line));
        for clause in gaps.into_iter().filter(|_| lists_gaps) {
            let Clause { kind, owner, name, file, line, side, .. } = clause;
            let side = side.as_ref().map(|side| format!("`{side}` ")).unwrap_or_default();
            printer.diagnostic(format_args!(
                "{file}:{line}: {kind} {name} of {owner}: {side}{}",
                clause.record()
            ));
        }
    }
}

impl Clause {
    /// Takes in what another boot or run did with the same clause.
    pub fn add(&mut self, other: &Self) {
        self.checked = self.checked.saturating_add(other.checked);
        self.exercised = self.exercised.saturating_add(other.exercised);
        self.broken = self.broken.saturating_add(other.broken);
        self.tests.extend(other.tests.iter().cloned());
        self.claimed_by.extend(other.claimed_by.iter().cloned());
    }

    /// Its counts, in words.
    pub fn record(&self) -> String {
        let checks = counted(self.checked as usize, "check");
        match (self.checked, self.exercised) {
            (0, _) => "never checked".to_owned(),
            (_, 0) if self.side.is_some() => format!("decided none of {checks}"),
            (_, 0) => format!("vacuous in {checks}"),
            (_, exercised) if self.broken > 0 => {
                format!("exercised in {exercised} of {checks}, and broken in {}", self.broken)
            }
            (_, exercised) => format!("exercised in {exercised} of {checks}"),
        }
    }
}

/// What one boot has printed of its counts.
#[derive(Clone, Default)]
pub struct Counts {
    clauses: Vec<Clause>,
    /// The test that began last.
    test: String,
    /// How many of the clauses have their counts.
    counted: usize,
    is_whole: bool,
}

impl Counts {
    /// The counts of a boot that has printed nothing yet, of an image with these clauses.
    pub fn of(excerpts: &[Excerpt]) -> Self {
        let clauses = excerpts.iter().cloned().map(|it| Clause {
            kind: it.kind,
            owner: it.owner,
            name: it.name,
            file: it.file.display().to_string(),
            line: it.line,
            description: it.description,
            side: it.side,
            ..Clause::default()
        });
        Self { clauses: clauses.collect(), ..Self::default() }
    }

    /// Takes in the next line. The boot's checksum covers coverage lines, so a corrupted count is
    /// caught there.
    pub fn see(&mut self, event: &Event) {
        match (event, event.data()) {
            (Event::Begin(test), _) => self.test.clone_from(test),
            (_, Some(Data::Coverage(line))) => _ = self.add(line),
            _ => {}
        }
    }

    fn add(&mut self, line: Line<'_>) -> Option<()> {
        self.is_whole = false;
        match line {
            Line::Test { first, marks } => {
                for (offset, mark) in marks.bytes().enumerate().filter(|it| it.1 != UNUSED) {
                    let clause = self.clauses.get_mut(first.checked_add(offset)?)?;
                    clause.tests.insert(self.test.clone());
                    clause.claimed_by.extend((mark == CLAIMED).then(|| self.test.clone()));
                }
            }
            Line::Clause { checked, exercised, broken } => {
                self.counted += 1;
                let clause = self.clauses.get_mut(self.counted - 1)?;
                (clause.checked, clause.exercised, clause.broken) = (checked, exercised, broken);
            }
            Line::End(count) => self.is_whole = [self.counted, self.clauses.len()] == [count; 2],
        }
        Some(())
    }

    fn whole(&self) -> Option<&[Clause]> {
        self.is_whole.then_some(&self.clauses)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(counts: &[&str]) -> Vec<String> {
        let clauses = counts.iter().map(|counts| format!("clause {counts} 0"));
        let end = format!("end {}", counts.len());
        clauses.chain([end]).collect()
    }

    fn shortfall(least: f64, boots: &[Vec<String>]) -> Option<String> {
        let boots = Vec::from_iter(boots.iter().map(|lines| {
            let all = boots[0].len() - 1;
            let mut counts = Counts { clauses: vec![Clause::default(); all], ..Counts::default() };
            lines.iter().for_each(|line| counts.see(&Event::Data(format!("coverage {line}"))));
            counts
        }));
        let goal = CoverageGoal { lists_gaps: false, fail_under: Some(least) };
        goal.shortfall(Coverage::sum(&boots).as_ref())
    }

    #[test]
    fn the_gate_is_on_the_sum_of_the_boots() {
        let boots = [lines(&["3 1", "3 0", "0 0"]), lines(&["2 0", "2 2", "0 0"])];
        assert_eq!(shortfall(66.6, &boots), None);
        let why = "contract coverage is under 66.7%: 2 of 3 clauses exercised (66.6%)";
        assert_eq!(shortfall(66.7, &boots).as_deref(), Some(why));
        assert_eq!(shortfall(100.0, &[lines(&["1 1"])]), None);
    }

    #[test]
    fn no_gate_is_met_by_figures_that_are_lost_damaged_or_empty() {
        let whole = lines(&["3 1", "3 0"]);
        assert_eq!(shortfall(0.0, std::slice::from_ref(&whole)), None);
        for lost in 0..whole.len() {
            let mut rest = whole.clone();
            rest.remove(lost);
            assert!(shortfall(0.0, &[whole.clone(), rest]).is_some(), "without line {lost}");
        }
        let damaged = whole.iter().map(|line| line.replace("clause 3 0", "clause 3 ?")).collect();
        for boots in [vec![damaged], vec![lines(&[])], vec![]] {
            assert!(shortfall(0.0, &boots).is_some(), "{boots:?}");
        }
    }
}
