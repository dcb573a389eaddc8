//! Resets, faults and misuse, on `projects/domains`.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::{failures, set_tests};
use crate::support::{Fixture, Outcome, Project, has_sdk};

/// The project, with its image for the debug kernel built.
pub static DOMAINS: Fixture<Project> = Fixture::new(|| {
    let project = Project::shared_fixture("domains");
    project.run(&["build", "-o", "debug.img"]).ends(0, "");
    project
});

pub const VERDICT: &str = "FAILED: 34 of 54 tests failed";

/// Each test that fails in a domain, its reason, and the comment on the line that this must name.
const FAULTS: [(&str, &str, &str); 17] = [
    (
        "an_abandoned_call_excuses_no_other",
        "the call of relay to child was never answered",
        "waits",
    ),
    ("a_panic_excuses_no_call", "the call of relay to child was never answered", "waits"),
    (
        "a_parent_never_takes_a_fault",
        "child has crashed, and its parent parent cannot take the fault",
        "crashes",
    ),
    (
        "a_child_spins_at_the_lowest_priority",
        "the system never became idle: domain child was",
        "spins",
    ),
    (
        "a_passive_server_crashes",
        "domain server crashed on a bad memory access at 0x1234",
        "crashes",
    ),
    (
        "a_passive_server_spins_in_a_chain",
        "the system never became idle: domain server was still running",
        "spins",
    ),
    ("a_stack_overflows", "domain worker overflowed its stack in recurse (src/actor.c:", ""),
    ("a_domain_traps", "domain relay panicked, trapped or ran an illegal instruction", "traps"),
    ("a_domain_makes_a_bad_call", "domain worker crashed on a bad system call in obey", ""),
    ("a_child_spins", "the system never became idle: domain child was still running", "spins"),
    (
        "a_domain_spins_below_a_stopped_child",
        "the system never became idle: domain worker was",
        "spins",
    ),
    (
        "a_parent_crashes_on_its_childs_fault",
        "domain parent crashed on a bad memory access",
        "crashes",
    ),
    (
        "a_restarted_child_never_answers",
        "the call of tester to relay on channel 1 was never answered: child",
        "waits",
    ),
    (
        "a_domain_is_left_waiting_for_a_restarted_child",
        "the call of relay to child was never answered",
        "waits",
    ),
    (
        "a_call_waits_for_the_test",
        "the call of tester to server on channel 0 was never answered: the test",
        "waits",
    ),
    (
        "the_test_never_answers",
        "the test never answered clock's channel 1, which worker called",
        "waits",
    ),
    (
        "an_interrupt_is_never_cleared",
        "the system never became idle: echo keeps taking its interrupt 0",
        "",
    ),
];

const MISUSES: [(&str, &str); 10] = [
    ("read_that_would_cancel_a_fault", "the memory of child cannot be reached after a crash"),
    ("channel", "tester has no channel 7 to a real domain: it has 0 (to server), 1 (to relay), 2"),
    ("call_without_the_right", "channel 2 of tester has no `pp=\"true\"`"),
    ("label", "a message has a label of at most 0xfffffffffffff"),
    ("answer", "channel 0 of clock has no call to answer"),
    ("interrupt", "worker has no interrupt 50: it has 9"),
    ("symbol", "worker has no variable `cuont`: it has calls."),
    ("size", "`count` of worker has size 8, and `u32` has size 4"),
    ("constant", "`constant` of worker is read-only"),
    ("offset", "the region orders has size 4096, so `u32` of size 4 does not fit at offset 4093"),
];

pub fn check_results(project: &Project, outcome: &Outcome) {
    let reasons = BTreeMap::from_iter(failures(outcome));
    assert!(
        reasons.keys().all(|it| it.starts_with("fails::") || it.starts_with("misuse::")),
        "{outcome}"
    );
    for (test, start, comment) in FAULTS {
        let reason = &reasons[&format!("fails::{test}")];
        let place = || format!("({})", project.place("actor.c", &format!("/* {comment} */")));
        assert!(
            reason.starts_with(start) && (comment.is_empty() || reason.ends_with(&place())),
            "{test}: {reason}"
        );
    }
    for (test, text) in MISUSES {
        let reason = &reasons[&format!("misuse::{test}")];
        assert!(reason.starts_with("tests.rs:") && reason.contains(text), "{test}: {reason}");
    }
    for (test, input) in [("fails::a_crash_is_shrunk", 300), ("fails::a_spin_is_shrunk", 5)] {
        assert!(
            outcome.lines_of(test).contains(&format!("INFO  minimal failing input: {input}")),
            "{outcome}"
        );
    }
}

#[test]
fn each_fault_fails_one_test_and_names_its_place() {
    if has_sdk() {
        let outcome = DOMAINS.test("sel4", &["--image", "debug.img"]).ends(1, VERDICT);
        check_results(&DOMAINS, &outcome);
        outcome
            .says("LOG  | console: relay says 77")
            .says("a domain's call was refused: worker microkit_notify");
    }
}

#[test]
fn the_release_kernel_gives_the_same_results() {
    if has_sdk() {
        let project = Project::fixture("domains");
        let outcome = project.test("sel4", &["--config", "release"]).ends(1, VERDICT);
        check_results(&project, &outcome);
        outcome.says("the release kernel has no console");
    }
}

#[test]
fn shuffled_tests_give_the_results_that_each_gives_alone() {
    if !has_sdk() {
        return;
    }
    let test = |args: &[&str]| DOMAINS.test("sel4", &[&["--image", "debug.img"], args].concat());
    // A system that never rests, and a test that never ends, are stopped wherever they happen to be.
    let result = |outcome: &Outcome, name: &str| {
        let lines = outcome.lines_of(name).into_iter();
        Vec::from_iter(lines.map(|line| {
            if name.contains("_never_") && line.starts_with("FAIL") {
                line[..20].to_owned()
            } else {
                line
            }
        }))
    };
    let shuffled = ["--shuffle=1", "--shuffle=2"].map(|seed| test(&[seed]).ends(1, VERDICT));
    for name in shuffled[0].results().iter().filter_map(|line| line.strip_prefix("BEGIN ")) {
        let alone = result(&test(&["--exact", name]), name);
        shuffled.iter().for_each(|outcome| assert_eq!(result(outcome, name), alone, "{name}"));
    }
}

#[test]
fn a_thousand_faults_in_one_boot_each_fail_their_own_test() {
    const CRASHES: [(&str, &str); 8] = [
        ("call(SERVER, CRASH, N, 0)", "domain server crashed on a bad memory access at ADDRESS"),
        (
            "call(RELAY, FORWARD, 1, TRAP)",
            "domain server panicked, trapped or ran an illegal instruction",
        ),
        ("tell(WORKER, OVERFLOW, 0, 0)", "domain worker overflowed its stack"),
        ("tell(SERVER, BAD_CALL, 0, 0)", "domain server crashed on a bad system call"),
        (
            "call(RELAY, FORWARD, 2, CRASH)",
            "the call of tester to relay on channel 1 was never answered",
        ),
        ("tell(CHILD, CRASH, 0, 0); tell(CHILD, TRAP, 0, 0)", "domain parent crashed"),
        (
            "call(RELAY, FORWARD, 1, FORWARD)",
            "the call of tester to relay on channel 1 was never answered",
        ),
        ("tell(WORKER, FORWARD, 2, 0); assert_eq!(N, 0)", "the test panicked at"),
    ];
    const SPINS: [&str; 3] =
        ["call(RELAY, FORWARD, 1, SPIN)", "tell(CHILD, SPIN, 0, 0)", "tell(WORKER, BOUNCE, 0, 0)"];
    if !has_sdk() {
        return;
    }
    let project = Project::fixture("domains");
    let helpers = std::fs::read_to_string(project.file("tests.rs")).unwrap();
    let (mut text, mut expected) =
        (helpers[..helpers.find("system_tests! {").unwrap()].to_owned(), Vec::new());
    let mut random = fastrand::Rng::with_seed(14);
    text += "system_tests! {\n";
    for number in 1..=1000 {
        // Each spin waits for the watchdog, so there are fewer of them.
        let (body, reason) = match number % 50 {
            0 => (SPINS[number / 50 % 3], "the system never became idle"),
            _ => random.choice(CRASHES).unwrap(),
        };
        let body =
            body.replace("N,", &format!("{number},")).replace(&format!("SPI{number}"), "SPIN");
        _ = writeln!(
            text,
            "fn fault_{number}() {{ {body}; }}\nfn clean_{number}() {{ sys_assert!(is_fresh()); }}"
        );
        expected
            .push((format!("fault_{number}"), reason.replace("ADDRESS", &format!("{number:#x} "))));
    }
    project.write("tests.rs", format!("#![allow(unused_imports)]\n{text}}}\n"));
    let outcome = project.test("sel4", &[]).ends(1, "FAILED: 1000 of 2000 tests failed");
    assert_eq!(outcome.stdout.matches("TEST | INFO  run=").count(), 1, "it booted more than once");
    for ((test, reason), (expected_test, start)) in failures(&outcome).into_iter().zip(expected) {
        assert!(test == expected_test && reason.starts_with(&start), "{test}: {reason}");
    }
}

/// The project, with a statement at the end of `worker`'s `init`.
fn with_init(statement: &str) -> Project {
    let project = Project::fixture("domains");
    let code = format!("if (microkit_name[0] == 'w') {{ {statement}; }}");
    project.edit("actor.c", "/* Tests add to `init` here. */", &code);
    project
}

#[test]
fn a_fault_in_init_fails_every_test() {
    for (statement, reason) in [
        (
            "obey(CRASH, 0x8000, 0)",
            "during initialization, domain worker crashed on a bad memory access at 0x8000 in obey",
        ),
        (
            "obey(SPIN, 0, 0)",
            "during initialization, the system never became idle: domain worker was still running in obey",
        ),
        ("microkit_notify(30)", "during initialization, a domain's call was refused"),
    ] {
        if !has_sdk() {
            return;
        }
        let project = with_init(statement);
        set_tests(&project, "fn first() {} fn second() {}");
        let outcome =
            project.test("sel4", &[]).ends(1, "FAILED: ").says("LOG  | console: worker says 0");
        let reasons = failures(&outcome);
        assert!(
            reasons.len() == 2 && reasons.iter().all(|(_, it)| it.contains(reason)),
            "{outcome}"
        );
    }
}

#[test]
fn each_test_answers_a_call_from_init_afresh() {
    if !has_sdk() {
        return;
    }
    let project = with_init("count = obey(FORWARD, 2, 5)");
    let body = r#"
        sys_assert_eq!(pd::printed().matches("worker says 0").count(), 1);
        sys_assert!(harness::run_property(5, || 0..99u64, |time| {
            proptest::prop_assert_eq!(pd::clock::called(1).map(|call| call.label), Some(5));
            pd::clock::answer(1, 0, &[time]);
            proptest::prop_assert_eq!(pd::worker::read::<u64>("count"), time);
            proptest::prop_assert_eq!(pd::tester::call(0, 0, &[]).words[0], 1);
            Ok(())
        }));"#;
    set_tests(
        &project,
        &format!(
            "fn first() {{ {body} }} fn unanswered() {{ harness::run_property(2, || 0..1, |_| Ok(())); }} fn last() {{ {body} }}"
        ),
    );
    let outcome = project.test("sel4", &[]).ends(1, "FAILED: 1 of 3 tests failed: unanswered");
    outcome.says("the test never answered clock's channel 1, which worker called");
}

#[test]
fn an_emulated_uart_keeps_the_rights_of_its_mapping() {
    if has_sdk() {
        let project = Project::fixture("domains");
        project.edit("domains.system", "cached=", "perms=\"r\" cached=");
        set_tests(&project, "fn first() {}");
        let outcome = project.test("sel4", &[]).ends(1, "FAILED: ");
        outcome.says("domain echo crashed on a bad memory access at 0x50000");
    }
}

#[test]
fn a_real_device_and_a_lost_budget_are_caveats() {
    if !has_sdk() {
        return;
    }
    let project = Project::fixture("domains");
    project.edit("hyperstep.toml", "pl011 = [\"uart\"]\n", "");
    project.edit(
        "domains.system",
        "name=\"relay\"",
        "name=\"relay\" budget=\"100\" period=\"5000\"",
    );
    project.edit(
        "echo.c",
        "    microkit_irq_ack(channel);",
        "    send('!');\n    microkit_irq_ack(channel);",
    );
    set_tests(
        &project,
        r#"fn the_real_uart_is_the_console() {
        sys_assert!(pd::printed().contains('>'));
        pd::echo::interrupt(0);
        sys_assert_eq!(pd::printed(), "!");
    }"#,
    );
    project
        .test("sel4", &[])
        .ends(0, "OK: 1 of 1 tests passed, with 3 caveats")
        .says("caveat: uart is a real device, which no reset restores: `pl011 = [\"uart\"]`")
        .says("caveat: echo's interrupt 33 comes from a real device")
        .says("caveat: relay ran without its budget of 100 µs in each 5000 µs");
    project.test("sel4", &["--strict"]).ends(1, "FAILED: ");
}
