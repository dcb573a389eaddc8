//! A verdict becomes an exit status.

use hyperstep_verdict::Status::{self, Failed, Passed, Untrusted};
use hyperstep_verdict::Verdict;

use crate::common::{check, clean, saved};

#[test]
fn only_a_pass_exits_with_zero() {
    assert_eq!([Passed, Failed, Untrusted].map(Status::code), [0, 1, 3]);
}

#[test]
fn a_further_cause_fails_a_pass_and_changes_nothing_else() {
    let cause = || Some("too little was covered".to_owned());
    check(saved(&clean()).verdict().unless(None), Passed, "OK");
    check(saved(&clean()).verdict().unless(cause()), Failed, "FAILED: too little was covered");
    check(Verdict::failed("a bug").unless(cause()), Failed, "FAILED: a bug");
    check(Verdict::untrusted("no port").unless(cause()), Untrusted, "FAILED: no port");
}
