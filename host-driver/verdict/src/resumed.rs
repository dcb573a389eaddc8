//! The verdict of a run that took more than one boot.

use std::collections::HashMap;

use crate::boot::Boot;
use crate::table::Outcome;
use crate::text::first_few;
use crate::verdict::Verdict;

/// Judges a run from its boots, in order.
///
/// One boot gives its own verdict. Several mean that the target was lost and the run resumed,
/// which is never trusted, whatever the tests did.
pub fn resumed(boots: &[Boot]) -> Verdict {
    match boots {
        [] => Verdict::untrusted("the target was never booted"),
        [boot] => boot.verdict(),
        [first, ..] => {
            let mut parts = vec![format!("the run was resumed and took {} boots", boots.len())];
            let losses: Vec<String> = (1..)
                .zip(boots)
                .filter_map(|(n, boot)| Some(format!("boot {n}: {}", boot.account.as_ref().err()?)))
                .collect();
            if !losses.is_empty() {
                parts.push(first_few(&losses, "; "));
            }
            parts.push(other_tests(first, boots));
            Verdict::untrusted(&parts.join("; "))
        }
    }
}

/// Counts the tests that the first boot selected, apart from those in which a target was lost.
fn other_tests(first: &Boot, boots: &[Boot]) -> String {
    let mut outcomes = HashMap::new();
    for test in boots.iter().flat_map(Boot::tests) {
        // Passing on a later boot does not undo a failure or a loss.
        let outcome = outcomes.entry(test.name.as_str()).or_insert(&test.outcome);
        if **outcome == Outcome::Passed {
            *outcome = &test.outcome;
        }
    }
    let (mut passed, mut failed, mut never_ran) = (0, Vec::new(), 0);
    for test in first.listed().filter(|test| test.selected) {
        match outcomes.get(test.name) {
            Some(Outcome::Passed) => passed += 1,
            Some(Outcome::Failed(_)) => failed.push(test.name),
            Some(Outcome::Lost) => {}
            None => never_ran += 1,
        }
    }
    let total = passed + failed.len() + never_ran;
    let mut counts =
        format!("of the other {total} tests, {passed} passed, {} failed", failed.len());
    if !failed.is_empty() {
        counts += &format!(" ({})", first_few(&failed, ", "));
    }
    if never_ran > 0 {
        counts += &format!(", {never_ran} never ran");
    }
    counts
}
