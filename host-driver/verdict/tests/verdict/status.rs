//! A verdict becomes an exit status.

use hyperstep_verdict::Status::{self, Failed, Passed, Untrusted};
use hyperstep_verdict::{Caveat, CaveatKind, Verdict};

use crate::common::{check, clean, saved};

#[test]
fn only_a_pass_exits_with_zero() {
    assert_eq!([Passed, Failed, Untrusted].map(Status::code), [0, 1, 3]);
}

#[test]
fn a_pass_counts_each_caveat_once_and_strict_fails_it() {
    let with = |messages: &[&str]| {
        let caveats = messages.iter().map(|message| Caveat::new(CaveatKind::StandIn, message));
        saved(&clean()).verdict().with(caveats)
    };
    assert_eq!(with(&[]).strict_if(true).to_string(), "OK: 2 of 2 tests passed");
    assert_eq!(with(&["a", "a"]).to_string(), "OK: 2 of 2 tests passed, with 1 caveat");
    assert_eq!(with(&["a", "b"]).to_string(), "OK: 2 of 2 tests passed, with 2 caveats");
    assert_eq!(with(&["a\nOK: b"]).caveats()[0].to_string(), "caveat: a OK: b");
    assert_eq!(with(&["a"]).strict_if(true).caveats(), with(&["a"]).caveats());
    check(with(&["a"]).strict_if(true), Failed, "with 1 caveat, and --strict allows none");
    let untrusted = Verdict::untrusted("no port").with(with(&["a"]).caveats().to_vec());
    assert_eq!(untrusted.strict_if(true).to_string(), "FAILED: no port");
}

#[test]
fn a_further_cause_fails_a_pass_and_changes_nothing_else() {
    let cause = || Some("too little was covered".to_owned());
    check(saved(&clean()).verdict().unless(None), Passed, "OK");
    check(saved(&clean()).verdict().unless(cause()), Failed, "FAILED: too little was covered");
    check(Verdict::failed("a bug").unless(cause()), Failed, "FAILED: a bug");
    check(Verdict::untrusted("no port").unless(cause()), Untrusted, "FAILED: no port");
}
