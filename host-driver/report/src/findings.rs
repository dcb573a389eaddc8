//! What a failed test's lines say of the cause.

use crate::summary::TestEntry;

/// A violation that no test expected.
pub struct Finding<'a> {
    pub what: &'a str,
    pub clauses: Vec<Broken<'a>>,
}

pub struct Broken<'a> {
    pub name: &'a str,
    /// `<file>:<line>`.
    pub place: &'a str,
    /// Such as "does not hold".
    pub how: &'a str,
}

impl<'a> Broken<'a> {
    fn parse(note: &'a str) -> Option<Self> {
        let (name, rest) = note.strip_prefix("clause ")?.split_once(" (")?;
        let end = [") does not hold", ") is undefined"].iter().find_map(|how| rest.find(how))?;
        Some(Self { name, place: &rest[..end], how: &rest[end + 2..] })
    }
}

pub fn of(output: &[String]) -> Vec<Finding<'_>> {
    let (mut findings, mut is_expected) = (Vec::new(), false);
    for line in output.iter().filter_map(|line| line.strip_prefix("TEST | ")) {
        if let Some(what) = line.strip_prefix("VIOLATION ") {
            findings.push(Finding { what, clauses: Vec::new() });
            is_expected = false;
        } else if let Some(note) = line.strip_prefix("INFO  ") {
            is_expected |= note.starts_with("expected violation: ");
            if let Some(finding) = findings.last_mut().filter(|_| !is_expected) {
                finding.clauses.extend(Broken::parse(note));
            }
        }
    }
    findings
}

/// The one line that CI shows for a test that did not pass. Its `FAIL` line alone may be no more
/// than source text or a count, so the first broken clause and a property's input come first.
pub fn headline(test: &TestEntry) -> Option<String> {
    let reason = test.reason.as_deref()?;
    let violation = of(&test.output).first().map(|finding| match finding.clauses.first() {
        Some(Broken { name, place, how }) => {
            format!("{}: clause {name} ({place}) {how}", finding.what)
        }
        None => format!("violation of {}", finding.what),
    });
    let mut notes = test.output.iter().filter_map(|line| line.strip_prefix("TEST | INFO  "));
    let input = notes
        .find(|it| it.starts_with("minimal failing input: ") || it.starts_with("failing input"));
    let parts = [violation.as_deref(), input, Some(reason)];
    Some(Vec::from_iter(parts.into_iter().flatten()).join("; "))
}
