//! The checks at boot.

use super::{run, transcript};
use crate::support::Project;

#[test]
fn a_violation_at_boot_fails_a_run_whose_tests_pass() {
    let project = Project::fixture("relay");
    project.edit("b_left_app.rs", "total: 0", "total: 1");
    project.edit("a_source_app.rs", "api.put_hello();", "api.put_level(100);");
    project.edit(
        "meta.py",
        "(source, left, right, clock, pad)",
        "(pad, source, right, left, clock, source)",
    );
    project.write("idle.rs", "crate::system_tests! { fn idle() {} }");

    let booted = run(&project, &[], &["--tests", "idle.rs"]).ends(1, "FAILED: ");
    insta::assert_snapshot!(transcript(&booted));

    let listing =
        run(&project, &[], &["--tests", "idle.rs", "--list"]).ends(0, "OK: listed 1 test");
    let done = "DONE  matched=1 passed=0 failed=0 init=ok list=1 run=ID";
    assert_eq!(listing.results(), ["INFO  run=ID", "LIST  idle", done]);
}
