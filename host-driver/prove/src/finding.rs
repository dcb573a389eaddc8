//! Conditions of any prover, as they are printed and counted.

use std::time::Duration;

use hyperstep_prover_c::{self as c, Outcome};
pub use hyperstep_report::Condition as Finding;
use hyperstep_report::Decision;
use hyperstep_support::Printer;
use hyperstep_text::counted;
use hyperstep_verdict::{Caveat, CaveatKind, Verdict};

const FAULTS: [Decision; 4] =
    [Decision::Refuted, Decision::Unproved, Decision::Vacuous, Decision::Undecided];

/// A finding whose time was not taken.
pub fn untimed(
    group: String,
    title: String,
    outcome: Decision,
    explanation: Vec<String>,
) -> Finding {
    Finding { group, title, outcome, explanation, seconds: 0.0 }
}

/// The findings for conditions of C, which took this `time` together. `more` gives what is printed
/// after a condition's own lines.
pub fn of_c(
    all: &[c::Finding],
    time: Duration,
    more: impl Fn(&c::Finding) -> Vec<String>,
) -> Vec<Finding> {
    Vec::from_iter(all.iter().map(|it| Finding {
        group: it.group.clone(),
        title: format!("{}: {}", it.place, it.title),
        outcome: match it.outcome {
            Outcome::Proved => Decision::Proved,
            Outcome::Refuted => Decision::Refuted,
            Outcome::Unproved => Decision::Unproved,
            Outcome::Vacuous => Decision::Vacuous,
            Outcome::Unknown | Outcome::Listed => Decision::Undecided,
        },
        explanation: match it.outcome {
            Outcome::Proved => Vec::new(),
            _ => [it.lines.clone(), more(it)].concat(),
        },
        seconds: time.as_secs_f64() / all.len() as f64,
    }))
}

/// How many conditions of one prover there are, and how many have each fault.
pub struct Tally {
    noun: &'static str,
    pub total: usize,
    pub proved: usize,
    faults: [usize; FAULTS.len()],
}

impl Tally {
    pub fn of(findings: &[Finding], noun: &'static str) -> Self {
        let faults = FAULTS.map(|fault| findings.iter().filter(|it| it.outcome == fault).count());
        let proved = findings.iter().filter(|it| it.is_proved()).count();
        assert_eq!(proved + faults.iter().sum::<usize>(), findings.len(), "each fault is counted");
        Self { noun, total: findings.len(), proved, faults }
    }

    fn share(&self, count: usize, word: &str) -> String {
        format!("{count} of {} {word}", counted(self.total, self.noun))
    }
}

/// What a proof of C leaves unchecked.
pub fn caveats_of_c(report: &c::Report) -> impl Iterator<Item = Caveat> {
    report.gaps.iter().map(|gap| match gap {
        c::Gap::Assumed(what) => Caveat::new(CaveatKind::Assumed, what),
        c::Gap::Undecided(what) => Caveat::new(CaveatKind::Undecided, what),
    })
}

/// The verdict, with no caveats yet. `others` are failures that are no conditions.
pub fn conclude(tallies: &[Tally], others: Vec<String>) -> Verdict {
    let faults = tallies
        .iter()
        .flat_map(|it| it.faults.iter().zip(FAULTS).map(move |(&count, fault)| (it, count, fault)));
    let faults = Vec::from_iter(faults.filter(|it| it.1 > 0));
    let is_undecided = others.is_empty() && faults.iter().all(|it| it.2 == Decision::Undecided);
    let causes = Vec::from_iter(
        faults.iter().map(|(it, count, fault)| it.share(*count, fault.word())).chain(others),
    );
    match tallies.iter().find(|it| it.total > 0) {
        Some(first) if causes.is_empty() => Verdict::passed(&first.share(first.total, "proved")),
        Some(_) if is_undecided => Verdict::untrusted(&causes.join("; ")),
        _ => Verdict::failed(&causes.join("; ")),
    }
}

pub fn print_groups(findings: &[Finding], printer: &Printer) {
    for group in findings.chunk_by(|a, b| a.group == b.group) {
        let proved = group.iter().filter(|finding| finding.is_proved()).count();
        let word = if proved == group.len() { "ok" } else { "FAIL" };
        printer.result(format_args!("{word:<4} {}: {proved} of {}", group[0].group, group.len()));
    }
}

pub fn print_faults(findings: &[Finding], printer: &Printer) {
    for Finding { group, title, outcome, explanation, .. } in findings {
        if let Some(word) = outcome.fault() {
            printer.result(format_args!("\n{word} {group}: {title}"));
            let lines = explanation.iter().flat_map(|it| it.split('\n'));
            lines.for_each(|line| printer.result(format_args!("  {line}")));
        }
    }
}

pub fn print_trusted(assumptions: &[String], printer: &Printer) {
    printer.result("\nThe proof trusts:");
    assumptions.iter().for_each(|it| printer.result(format_args!("  - {it}")));
}
