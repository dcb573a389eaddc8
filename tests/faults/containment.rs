//! A fault fails one test, and the `FAIL` says who, why and where.

use std::fmt::Write;

use super::*;
use crate::support::emulated_target;

const NULL: &str = "crashed on a bad memory access at 0x0";
const NEAR_NULL: &str = "crashed on a bad memory access at 0x8";
const PAST_THE_END: &str = "crashed on a bad memory access at 0x*";
const ILLEGAL: &str = "crashed on an illegal instruction";
const OVERFLOW: &str = "overflowed its stack";
const IN_LIBRARY: &str = "panicked at alloc/src/*: capacity overflow";

/// The suite's faulty test prints these lines, and the clean one after it sees boot state.
#[track_caller]
fn contained(suite: &str, lines: &[&str]) {
    for Runs { plain, .. } in &*RUNS {
        prints(plain, &format!("fault_{suite}::faulty"), lines);
        passes(plain, &format!("fault_{suite}::clean"));
    }
}

#[test]
fn in_a_rust_thread() {
    let fail = |why: &str, function: &str, text: &str| {
        format!("FAIL  thread rust_worker {why} in {function} ({})", place(RUST, text))
    };
    let heap = "exhausted its heap (memory allocation of 4096 bytes failed)";
    for (suite, line) in [
        ("rust_panic", rust_panic(701)),
        ("rust_library", fail(IN_LIBRARY, "obey", "with_capacity")),
        ("rust_write", fail(NULL, "obey", "write_volatile(level)")),
        ("rust_copy", fail(NEAR_NULL, "copy_to", "copy_from")),
        ("rust_call", fail(NULL, "call", "transmute")),
        ("rust_scribble", fail(PAST_THE_END, "scribble", "write_volatile(-1)")),
        ("rust_trap", fail(ILLEGAL, "trap", "asm!")),
        ("rust_stack", fail(OVERFLOW, "recurse", "fn recurse")),
        ("rust_heap", fail(heap, "hoard", "Box::leak")),
    ] {
        contained(suite, &[&line, CRASHED]);
    }
    let line = fail("overran its slot's watchdog", "spin", "fn spin");
    let command = format!("INFO  also failed: hstep failed: {OVERRAN}");
    contained("rust_loop", &[&overran_note(2), &line, &command]);
}

#[test]
fn in_a_c_thread() {
    let fail = |why: &str, function: &str, text: &str| {
        format!("FAIL  thread c_worker {why} in {function} ({})", place(C, text))
    };
    let assertion = format!("{}: assertion failed: order.level <= 700", place(C, "assert("));
    for (suite, line) in [
        ("c_panic", format!("FAIL  thread c_worker panicked at {assertion}")),
        ("c_write", c_null_write()),
        ("c_copy", fail(NEAR_NULL, "obey", "memcpy(")),
        ("c_call", fail(NULL, "obey", "nothing();")),
        ("c_scribble", fail(PAST_THE_END, "obey", "memset(")),
        ("c_trap", fail(ILLEGAL, "obey", "__builtin_trap")),
        ("c_stack", fail(OVERFLOW, "recurse", "void recurse")),
    ] {
        contained(suite, &[&line, CRASHED]);
    }
    let command = format!("INFO  also failed: hstep failed: {OVERRAN}");
    contained("c_loop", &[&overran_note(3), &c_overrun(), &command]);
}

#[test]
fn in_the_body() {
    let fail = |why: &str, function: &str, text: &str| {
        format!("FAIL  the test {why} in {function} ({})", place_in_tests("containment.rs", text))
    };
    let place = short_place("containment.rs", "death number");
    let panic = format!("FAIL  the test panicked at {place}: death number 1");
    let heap = "exhausted its heap (memory allocation of 65536 bytes failed)";
    for (suite, line) in [
        ("body_panic", panic.clone()),
        ("body_again", panic),
        ("body_library", fail(IN_LIBRARY, "reserve_too_much", "usize::MAX")),
        ("body_write", fail(NULL, "write_null", "write_volatile")),
        ("body_stack", fail(OVERFLOW, "recurse", "fn recurse")),
        ("body_heap", fail(heap, "hoard", "Box::leak")),
    ] {
        contained(suite, &[&line]);
    }
    let line = fail("ran past its time limit of 1 s", "spin", "fn spin");
    contained("body_loop", &["INFO  timeout=1", &line]);
}

#[test]
fn the_run_is_trusted_and_only_the_faulty_tests_fail() {
    for Runs { plain, .. } in &*RUNS {
        let (status, line) = verdict(plain);
        assert!(status == 1 && line.starts_with("FAILED: 50 of 92 tests failed: "), "{plain}");
    }
}

#[test]
fn a_fault_during_initialization_fails_the_run_and_names_the_thread() {
    let project = Project::fixture("faults");
    project.write("two.rs", "crate::system_tests! { fn one() {} fn two() {} }");
    let fails = |why: String, log: &str| {
        on_each_target(|target| {
            let run = project.test(target, &["--tests", "two.rs"]);
            let why = format!("during initialization, {why}");
            for test in ["one", "two"] {
                prints(&run, test, &[&format!("FAIL  not run: {why}")]);
            }
            let cause = "2 of 2 tests failed: one, two; initialization failed (init=failed)";
            run.ends(1, &format!("FAILED: {cause}: {}", &why[..50])).says(log);
        });
    };

    // Each fault comes before the last.
    let at = place(C, "initialized += 100;");
    project.edit(C, "initialized += 100;", r#"printf("waiting\n"); while (one) {}"#);
    fails(
        format!("thread c_worker overran its slot's watchdog in c_worker_initialize ({at})"),
        "LOG  | c_worker: waiting",
    );
    let at = place(RUST, "*self.boxed = 300;");
    project.edit(RUST, "*self.boxed = 300;", r#"log::warn!("looking"); panic!("no device");"#);
    fails(
        format!("thread rust_worker panicked at {at}: no device"),
        "LOG  | rust_worker: WARN looking",
    );
}

#[test]
fn a_thousand_faults_in_one_boot_leak_nothing() {
    let faults = [
        "rust(Act::Panic, EDGE)",
        "c(Act::WriteNull, EDGE)",
        "rust(Act::Hoard, EDGE)",
        "c(Act::Recurse, EDGE)",
        "panic!()",
    ];
    let mut tests = String::from("use super::*; system_tests! { suite storm {\n");
    for (n, fault) in faults.iter().cycle().take(1000).enumerate() {
        writeln!(tests, "fn fault_{n}() {{ {fault} }}").unwrap();
    }
    let project = Project::fixture("faults");
    let file = project.file("tests/containment.rs");
    project.write(file, tests + "fn clean() { sees_boot_state() } } }");

    let run = project.test(emulated_target(), &["storm::"]).ends(1, "FAILED: 1000 of 1001 tests ");
    passes(&run, "storm::clean");
    for reason in [rust_panic(701), c_null_write()] {
        assert_eq!(run.results().iter().filter(|line| **line == reason).count(), 200, "{reason}");
    }
}
