//! A proof as JUnit XML.

use hyperstep_report::xml_text as text;
use hyperstep_verdict::{Status, Verdict};
use quick_junit::{
    NonSuccessKind, Property, Report, SerializeError, TestCase, TestCaseStatus, TestSuite,
};

use crate::finding::Finding;

pub fn render(findings: &[Finding], verdict: &Verdict) -> Result<String, SerializeError> {
    let mut suite = TestSuite::new("hyperstep prove");
    let caveats = verdict.caveats().iter();
    suite.add_properties(caveats.map(|it| Property::new("caveat", text(it.message()))));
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
    // Readers of JUnit count only cases, so a proof that fails for more than its conditions is one.
    let kind = match verdict.status() {
        Status::Untrusted => Some(NonSuccessKind::Error),
        Status::Failed if findings.iter().all(|it| it.fault.is_none()) => {
            Some(NonSuccessKind::Failure)
        }
        _ => None,
    };
    if let Some(kind) = kind {
        let mut status = TestCaseStatus::non_success(kind);
        status.set_message(text(&verdict.message()));
        suite.add_test_case(TestCase::new("(run)", status));
    }
    Report::new("hyperstep").add_test_suite(suite).to_string()
}
