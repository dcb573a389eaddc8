//! A proof as JUnit XML.

use quick_junit::{NonSuccessKind, Report, SerializeError, TestCase, TestCaseStatus, TestSuite};

use super::finding::Finding;
use crate::report::junit::text;

/// `cause` says why the proof did not finish, if it did not.
pub fn render(findings: &[Finding], cause: Option<&str>) -> Result<String, SerializeError> {
    let mut suite = TestSuite::new("hyperstep prove");
    for Finding { group, title, fault } in findings {
        let mut status = TestCaseStatus::success();
        if let Some((word, why)) = fault {
            status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            let first = why.lines().next().unwrap_or_default();
            status.set_type(*word).set_message(text(first)).set_description(text(why));
        }
        let mut case = TestCase::new(text(title), status);
        case.set_classname(text(group));
        suite.add_test_case(case);
    }
    if let Some(cause) = cause {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(text(cause));
        suite.add_test_case(TestCase::new("(run)", status));
    }
    Report::new("hyperstep").add_test_suite(suite).to_string()
}
