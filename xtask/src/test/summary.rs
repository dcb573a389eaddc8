//! The closing line of `cargo xtask test`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use hyperstep_test_record::{Entry, NO_SDK};

/// How a run of the tests went, and what it left out.
pub struct Summary {
    tests_passed: bool,
    has_sdk: bool,
    sel4_booted: bool,
    /// For each reason, the tests that skipped for it.
    skips: BTreeMap<String, BTreeSet<String>>,
}

impl Summary {
    pub fn new(tests_passed: bool, has_sdk: bool, entries: Vec<Entry>) -> Self {
        let mut summary =
            Self { tests_passed, has_sdk, sel4_booted: false, skips: BTreeMap::new() };
        for entry in entries {
            match entry {
                Entry::Skip { test, reason } => {
                    summary.skips.entry(reason).or_default().insert(test);
                }
                Entry::Sel4Booted => summary.sel4_booted = true,
            }
        }
        summary
    }

    pub fn is_ok(&self) -> bool {
        self.failure().is_none()
    }

    fn failure(&self) -> Option<&'static str> {
        if !self.tests_passed {
            Some("the tests failed")
        } else if self.has_sdk && self.skips.contains_key(NO_SDK) {
            Some("there is a Microkit SDK, but some tests did not find it")
        } else if self.has_sdk && !self.sel4_booted {
            Some("there is a Microkit SDK, but no test used it")
        } else {
            None
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let result = self.failure().unwrap_or("the linters and the tests that ran passed");
        let boot = if self.sel4_booted { "seL4 was booted" } else { "seL4 was NOT booted" };
        write!(f, "{result}; {boot}; ")?;
        match BTreeSet::from_iter(self.skips.values().flatten()).len() {
            0 => f.write_str("no test was skipped")?,
            1 => f.write_str("1 test was skipped in whole or in part: ")?,
            count => write!(f, "{count} tests were skipped in whole or in part: ")?,
        }
        let groups = self.skips.iter().map(|(reason, tests)| {
            format!("{} ({reason})", Vec::from_iter(tests.iter().map(String::as_str)).join(", "))
        });
        f.write_str(&Vec::from_iter(groups).join("; "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PASSED: &str = "the linters and the tests that ran passed";

    fn skip(test: &str, reason: &str) -> Entry {
        Entry::Skip { test: test.into(), reason: reason.into() }
    }

    /// Whether a run whose tests passed is OK, and its line.
    fn passed(has_sdk: bool, entries: &[Entry]) -> (bool, String) {
        let summary = Summary::new(true, has_sdk, entries.to_vec());
        (summary.is_ok(), summary.to_string())
    }

    #[test]
    fn a_whole_run_says_that_it_booted_and_skipped_nothing() {
        let line = format!("{PASSED}; seL4 was booted; no test was skipped");
        assert_eq!(passed(true, &[Entry::Sel4Booted]), (true, line));
    }

    #[test]
    fn a_test_is_counted_once_and_named_under_each_of_its_reasons() {
        let entries = [skip("b", "no x"), skip("a", "no x"), skip("b", "no y"), Entry::Sel4Booted];
        let skips = "2 tests were skipped in whole or in part: a, b (no x); b (no y)";
        let line = format!("{PASSED}; seL4 was booted; {skips}");
        assert_eq!(passed(true, &[entries.clone(), entries].concat()), (true, line));
    }

    #[test]
    fn a_run_with_no_sdk_passes_and_says_that_it_did_not_boot() {
        let skips = "1 test was skipped in whole or in part: a (there is no Microkit SDK)";
        let line = format!("{PASSED}; seL4 was NOT booted; {skips}");
        assert_eq!(passed(false, &[skip("a", NO_SDK)]), (true, line));
    }

    #[test]
    fn an_sdk_is_no_evidence_of_a_boot() {
        let line = "there is a Microkit SDK, but no test used it; seL4 was NOT booted; \
            no test was skipped";
        assert_eq!(passed(true, &[]), (false, line.to_owned()));
    }

    #[test]
    fn a_skip_for_want_of_an_sdk_fails_where_there_is_one() {
        let (is_ok, line) = passed(true, &[Entry::Sel4Booted, skip("a", NO_SDK)]);
        assert!(!is_ok && line.starts_with("there is a Microkit SDK, but some tests"), "{line}");
    }

    #[test]
    fn a_failed_run_still_names_its_skips() {
        let summary = Summary::new(false, true, vec![Entry::Sel4Booted, skip("a", "no x")]);
        let line = "the tests failed; seL4 was booted; \
            1 test was skipped in whole or in part: a (no x)";
        assert_eq!((summary.is_ok(), summary.to_string()), (false, line.to_owned()));
    }
}
