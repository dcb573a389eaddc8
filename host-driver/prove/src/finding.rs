//! Conditions of any prover, as they are printed and counted.

use hyperstep_prover_c::{self as c, Outcome};
use hyperstep_support::Printer;
use hyperstep_text::counted;
use hyperstep_verdict::{Caveat, CaveatKind, Verdict};

/// For each fault, the word that starts its line and the word that the last line counts it by.
const FAULTS: [(&str, &str); 4] = [
    ("FAIL", "refuted"),
    ("UNPROVED", "unproved"),
    ("VACUOUS", "vacuous"),
    ("UNKNOWN", "undecided"),
];

/// One condition, or one composition's schedule.
pub struct Finding {
    pub group: String,
    pub title: String,
    /// The word for what is wrong, and the explanation.
    pub fault: Option<(&'static str, String)>,
}

impl Finding {
    /// The finding for a condition of C. `more` is printed after the condition's own lines.
    pub fn of_c(it: &c::Finding, more: Vec<String>) -> Self {
        let word = match it.outcome {
            Outcome::Proved => None,
            Outcome::Refuted => Some("FAIL"),
            Outcome::Unproved => Some("UNPROVED"),
            Outcome::Vacuous => Some("VACUOUS"),
            Outcome::Unknown | Outcome::Listed => Some("UNKNOWN"),
        };
        let fault = word.map(|word| (word, [&it.lines[..], &more].concat().join("\n")));
        Self { group: it.group.clone(), title: format!("{}: {}", it.place, it.title), fault }
    }
}

/// How many conditions of one prover there are, and how many have each fault.
pub struct Tally {
    noun: &'static str,
    pub total: usize,
    faults: [usize; FAULTS.len()],
}

impl Tally {
    pub fn of(findings: &[Finding], noun: &'static str) -> Self {
        let words = || findings.iter().filter_map(|it| Some(it.fault.as_ref()?.0));
        let faults = FAULTS.map(|(word, _)| words().filter(|&it| it == word).count());
        assert_eq!(faults.iter().sum::<usize>(), words().count(), "each fault is counted");
        Self { noun, total: findings.len(), faults }
    }

    pub fn proved(&self) -> usize {
        self.total - self.faults.iter().sum::<usize>()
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
    let is_undecided = others.is_empty() && faults.iter().all(|it| it.2.0 == "UNKNOWN");
    let causes = Vec::from_iter(
        faults.iter().map(|(it, count, fault)| it.share(*count, fault.1)).chain(others),
    );
    match tallies.iter().find(|it| it.total > 0) {
        Some(first) if causes.is_empty() => Verdict::passed(&first.share(first.total, "proved")),
        Some(_) if is_undecided => Verdict::untrusted(&causes.join("; ")),
        _ => Verdict::failed(&causes.join("; ")),
    }
}

pub fn print_groups(findings: &[Finding], printer: &Printer) {
    for group in findings.chunk_by(|a, b| a.group == b.group) {
        let proved = group.iter().filter(|finding| finding.fault.is_none()).count();
        let word = if proved == group.len() { "ok" } else { "FAIL" };
        printer.result(format_args!("{word:<4} {}: {proved} of {}", group[0].group, group.len()));
    }
}

pub fn print_faults(findings: &[Finding], printer: &Printer) {
    for Finding { group, title, fault } in findings {
        if let Some((word, why)) = fault {
            printer.result(format_args!("\n{word} {group}: {title}"));
            why.lines().for_each(|line| printer.result(format_args!("  {line}")));
        }
    }
}

pub fn print_trusted(assumptions: impl Iterator<Item = String>, printer: &Printer) {
    printer.result("\nThe proof trusts:");
    assumptions.for_each(|it| printer.result(format_args!("  - {it}")));
}
