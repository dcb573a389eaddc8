//! Tests that must not compile, or must not pass.

use crate::support::{Outcome, Project, checkout};

/// Asserts that an error with this message points at the one `text` in `file`.
#[track_caller]
fn assert_error(project: &Project, run: &Outcome, message: &str, file: &str, text: &str) {
    let place = format!("{}:", project.place(file, text));
    let lines: Vec<_> = run.stderr.lines().collect();
    let is_it = |pair: &[&str]| pair[0].contains(message) && pair[1].contains(&place);
    assert!(lines.windows(2).any(is_it), "no {message:?} at {place} in {run}");
}

#[test]
fn each_misuse_of_the_macros_is_named_at_its_line() {
    let project = Project::fixture("relay").filled_from(&checkout().join("tests/projects/misuse"));
    let test = |file| project.test("host", &["--tests", &format!("misuse/{file}")]);
    let refused = |file, errors: &[(&str, &str)]| {
        let run = test(file).ends(2, "FAILED: the tests do not compile");
        errors.iter().for_each(|(message, text)| assert_error(&project, &run, message, file, text));
    };

    let block = "system_tests! {";
    let attributes = "a system test takes `#[ignore]`, `#[should_panic]`, `#[timeout(SECS)]`, `#[verifies(\"CLAUSE\")]` and `#[cfg]`";
    refused(
        "words.rs",
        &[
            ("a suite's switches are `gumbo` and `sysverif`, not `gumbi`", block),
            ("no rules expected `gumbi`", "gumbi = off"),
            ("a switch is `on` or `off`, not `true`", block),
            ("no rules expected keyword `true`", "gumbo = true"),
            (&format!("{attributes}, not `test`"), block),
            ("no rules expected `test`", "#[test]"),
            (&format!("{attributes}, not `timeout = 5`"), block),
            ("no rules expected `timeout`", "#[timeout = 5]"),
            ("a suite takes `#[cfg]` and `#[allow]`, not `ignore`", block),
            ("no rules expected `argument`", "argument: u8"),
            ("no rules expected `->`", "-> bool"),
        ],
    );
    refused(
        "types.rs",
        &[
            ("mismatched types", "sys_assert!(1)"),
            ("missing field `sv_total`", "b_left_PreState"),
            ("cannot find function `put_c_right_sv_hidden`", "put_c_right_sv_hidden"),
            ("cannot find function `set_d_clock`", "set_d_clock"),
            ("a test's timeout is at least 1 second", block),
        ],
    );
    refused("absent.rs", &[("file not found for module `absent_tests`", "system_test_files! {")]);

    let run = test("unregistered.rs").ends(2, "FAILED: the tests do not compile");
    let message = "these tests would never run: name their file in `system_test_files!`";
    assert_error(&project, &run, message, "forgotten_tests.rs", block);

    project.write("misuse/nested.rs", "crate::system_tests! { fn outer() { nest(); } }\nfn nest() { crate::system_tests! { fn inner() {} } }");
    test("nested.rs").ends(2, "FAILED: the tests do not").says("must_not_be_inside_a_function");

    let twice = "use crate::system_tests::{api, inspect, observe::*};
        crate::system_tests! { fn twice() {
            expect(Expect::CepPre(Thread::b_left));
            inspect::put_a_source_feed(-1);
            api::hstep(1);
            expect(Expect::CepPre(Thread::b_left));
        } }";
    project.write("misuse/twice.rs", twice);
    test("twice.rs").ends(1, "FAILED: 1 of 1").says("expected violation did not occur");

    // A name leaves out its file, so two files can make the same one.
    test("twins.rs").ends(3, "FAILED: ").says("two tests have the same name, twin");
}

#[test]
fn a_tests_file_may_have_the_name_of_an_attribute() {
    let project = Project::fixture("edge");
    project.write("test.rs", "crate::system_tests! { fn runs() {} }");
    project.test("host", &["--tests", "test.rs"]).ends(0, "OK: 1 of 1");
}

#[test]
fn a_test_that_would_never_run_is_an_error() {
    let project = Project::starter();
    let (runs, never) =
        ("crate::system_tests! { fn runs() {} }", "crate::system_tests! { fn never() {} }");
    let refused = |why: &str| _ = project.test("host", &[]).ends(2, &format!("FAILED: {why}"));
    let remove = |file: &str| std::fs::remove_file(project.root().join(file)).unwrap();

    project.write("tests.rs", format!("{runs} #[test] fn unit() {{}}"));
    refused("the test unit in tests.rs would never run");
    project.write("tests.rs", runs);
    for file in ["tests/unnamed.rs", "src/elsewhere.rs"] {
        project.write(file, never);
        refused(&format!("the tests in {file} would never run"));
        remove(file);
    }

    project.write("src/by_hand.rs", "#[test] fn drives() { api::hstep(1); }");
    refused("the test drives in src/by_hand.rs would never run");
    remove("src/by_hand.rs");
    project
        .write("tests.rs", format!("{runs} fn drives() {{ crate::system_tests::api::hstep(1); }}"));
    (project.test("host", &[]).ends(0, "OK: 1 of 1 tests passed, with 1 caveat"))
        .says("caveat: drives in tests.rs steps the system and never ran");

    // A crate's own unit tests are Cargo's to run.
    project.write("src/unit.rs", "#[test] fn adds() { assert_eq!(1 + 1, 2); }");
    // These are left out on purpose: another project's, and one with a `#[cfg]`.
    project.write("inner/hyperstep.toml", "version = 1");
    project.write("inner/tests.rs", never);
    project.write("tests.rs", "crate::system_test_files! { mod some; #[cfg(any())] mod off; }");
    project.write("tests/some.rs", runs);
    project.write("tests/off.rs", never);
    project.test("host", &["--strict"]).ends(0, "OK: 1 of 1");
    project.write("saved.rs", "crate::system_tests! { suite console { fn session_1() {} } }");
    project.test("host", &[]).ends(0, "OK: 1 of 1 tests passed, with 1 caveat").says("saved.rs");
    project.write("spare.rs", never);
    project.test("host", &["--tests", "spare.rs"]).ends(0, "OK: 1 of 1");

    // The smoke tests never pass in their place.
    remove("tests.rs");
    project.test("host", &[]).ends(2, "FAILED: the tests in ").says("name it with `tests = ");
}
