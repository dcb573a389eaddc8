//! One test for each rule of the verdict.

use hyperstep_verdict::Status::{Failed, Passed, Untrusted};
use hyperstep_verdict::{Ending, Event, Judge, Lines, MAX_LINE, Outcome, resumed};

use crate::common::{self, DONE, ID, TESTS, check, clean, killed, results, saved};

const FAULTS: &[&str] = &[
    "LDR|ERROR: loader trapped exception: Synchronous",
    "LDR|ERROR|CPU0: seL4 kernel entry returned",
    "seL4 called fail at boot.c:1 in function f, saying \"no\"",
    "seL4 failed assertion 'x' at thread.c:2 in function g",
    "KERNEL DATA ABORT!",
    "KERNEL PREFETCH ABORT!",
    "KERNEL INVALID VECTOR ENTRY!",
    "Caught cap fault in send phase at address 0",
    "Found thread has no fault handler while trying to handle:",
    "Debug halt syscall from user thread 0x80 \"pump\"",
    "halting...",
    "<<seL4(CPU 0) [decodeInvocation/1 T0x80 \"pump\" @20]: Attempted to invoke a null cap #9.>>",
    "ERROR [sel4_capdl_initializer::initialize] Cannot create object",
    "MON|ERROR: VMFault: ip=0x200000",
    "panicked at src/pump.rs:3:5:",
    "pump|assert failed: x pump.c:3 init",
    "pump microkit_notify: invalid channel given '7'",
    "pump is missing the 'fault' entry point",
    "HYPERSTEP|FATAL: the controller's stack overflowed",
];

const BANNERS: &[&str] = &[
    "U-Boot 2025.01 (Jan 01 2025)",
    "LDR|INFO: loader for seL4 starting",
    "Bootstrapping kernel",
    "Booting all finished, dropped to user space",
    "INFO  [sel4_capdl_initializer::initialize] Starting CapDL initializer",
    "MON|INFO: Microkit Monitor started!",
    "HYPERSTEP|BOOT",
];

#[test]
fn a_fault_counts_before_during_and_after_the_run() {
    for fault in FAULTS {
        for log in [
            format!("{fault}\n{}", clean()),
            clean().replace("TEST | PASS  a", &format!("pump: ti{fault}\nTEST | PASS  a")),
            clean().replace("PASS  a", &format!("PA{fault}")),
            clean().replace("init=ok", &format!("init=ok elapsed=1{fault}")),
            format!("{}{fault}", clean()),
        ] {
            check(saved(&log).verdict(), Untrusted, fault);
        }
    }
}

#[test]
fn a_banner_after_the_first_result_is_a_second_boot() {
    for banner in BANNERS {
        for log in [
            format!("{}pump: ti{banner}", clean()),
            clean().replace("PASS  a", &format!("PASS  a{banner}")),
            clean().replace("init=ok", &format!("init=ok elapsed=1{banner}")),
        ] {
            check(saved(&log).verdict(), Untrusted, "second boot");
        }
    }
}

#[test]
fn only_firmware_may_start_twice_before_the_first_result() {
    let banners = BANNERS.join("\n");
    let after = |start: &str| saved(&format!("{start}\n{banners}\n{}", clean())).verdict();
    check(after(BANNERS[0]), Passed, "OK: 2 of 2 tests passed");
    for banner in &BANNERS[1..] {
        check(after(banner), Untrusted, "second boot");
    }
}

#[test]
fn captured_output_and_notes_are_only_text() {
    for text in FAULTS.iter().chain(BANNERS).chain(&["TEST | FAIL  x", "\rTEST | FAIL  x"]) {
        let extra = format!("LOG  | pump: {text}\nTEST | INFO  {text}\nTEST | PASS  a");
        check(saved(&clean().replace("TEST | PASS  a", &extra)).verdict(), Passed, "OK");
    }
    let (source, text) = ("pump".to_owned(), "x: 1".to_owned());
    assert_eq!(Event::parse("LOG  | pump: x: 1"), Event::Log { source, text });
}

#[test]
fn a_spurious_interrupt_is_no_fault_and_hides_none() {
    let line =
        "\x1b[1m<<\x1b[32mseL4(CPU 0)\x1b[1m [f/59 T0x80 \"idle\" @0]: Spurious interrupt!>>";
    check(saved(&(clean() + line)).verdict(), Passed, "OK");
    check(saved(&(clean() + line + "halting...")).verdict(), Untrusted, "halting");
}

#[test]
fn an_unfinished_escape_sequence_hides_no_fault() {
    for start in ["\x1b", "\x1b[", "\x1b[3", "\x1b]0;", "\x1bP", "\x1b("] {
        check(saved(&(clean() + start + "MON|ERROR: x")).verdict(), Untrusted, "MON|ERROR");
    }
}

#[test]
fn inconsistent_results_are_untrusted() {
    for (from, to, words) in [
        ("LIST  b", "LIST  a", "two tests have the same name, a"),
        ("LIST  b", "LIST  b;LIST  b (not selected)", "same name, b"),
        ("LIST  b", "LIST  b (not selected)", "b began but was not selected"),
        ("LIST  b", "LIST  b;LIST  c", "never ran: c"),
        ("PASS  a", "PASS  a;LIST  c (not selected)", "listed after"),
        ("PASS  a", "PASS  b", "b has a PASS with no BEGIN"),
        ("PASS  a", "PASS  a;FAIL  late", "FAIL belongs to no test: late"),
        ("PASS  a", "FAIL  x;PASS  a", "a has a PASS with no BEGIN"),
        ("PASS  a", "FAIL  x", "passed=2, but the log shows 1"),
        ("PASS  a", "PASS  a;VIOLATION CEP_Pre t", "outside any test: CEP_Pre t"),
        ("PASS  a", "PASS  a;INFO  also failed: x", "no test failed, yet"),
        ("PASS  a", "SKIP  a", "corrupted"),
        ("PASS  b", "INFO  x", "b began but has no PASS or FAIL"),
        ("matched=2", "matched=3", "matched=3, but the log shows 2"),
        ("matched=2", "matched=+2", "corrupted"),
        ("matched=2", "matched=18446744073709551618", "corrupted"),
        ("failed=0", "failed=1", "failed=1, but the log shows 0"),
        ("failed=0", "failed=1 failed=0", "corrupted"),
        ("init=ok", "init=okay", "corrupted"),
        ("init=ok", "init=ok list=1", "but tests ran"),
        ("init=ok", "init=ok ignored=1", "ignored=1, but the log shows 0"),
        ("init=ok", "init=ok;INFO  x", "follow DONE"),
        ("init=ok", &format!("init=ok;{DONE}"), "more than one DONE"),
    ] {
        let log = results(&format!("{TESTS};{DONE}").replace(from, to));
        check(saved(&log).verdict(), Untrusted, words);
    }
}

#[test]
fn the_run_id_must_open_and_close_the_output() {
    let old = "fedcba9876543210";
    let log = |open, close| results(&format!("INFO  run={open};{TESTS};{DONE} run={close}"));
    let live = |log: &str| common::judge(log, Some(ID), Ending::EndOfLog).verdict();
    check(live(&log(ID, ID)), Passed, "OK");
    check(live(&clean()), Untrusted, "does not open with this run's ID");
    check(live(&log(old, old)), Untrusted, "old image");
    check(live(&log(ID, old)), Untrusted, "DONE carries run ID fedc");
    let unclosed = results(&format!("INFO  run={ID};{TESTS};{DONE}"));
    check(live(&unclosed), Untrusted, "lacks the run ID");
    let stale = format!("{}HYPERSTEP|BOOT\n{}", results(DONE), log(ID, ID));
    check(live(&stale), Untrusted, "old output");
    let unopened = results(&format!("{TESTS};{DONE} run={ID}"));
    check(saved(&unopened).verdict(), Untrusted, "first lines were lost");
    let silent_reboot = results(&format!("INFO  run={ID}")) + &log(ID, ID);
    check(live(&silent_reboot), Untrusted, "second boot");
}

#[test]
fn a_later_run_id_is_a_second_boot_unless_it_can_only_be_a_tests_note() {
    let after = |line, id| {
        saved(&clean().replace(line, &format!("{line}\nTEST | INFO  run={id}"))).verdict()
    };
    check(after("BEGIN a", ID), Untrusted, "second boot");
    check(after("PASS  a", "7"), Untrusted, "second boot");
    check(after("BEGIN a", "7"), Passed, "OK");
    check(after("BEGIN a", "sixteen-letters!"), Passed, "OK");
}

#[test]
fn failed_tests_are_named_with_their_reasons_and_seeds() {
    let seed = "5e".repeat(32);
    let boot = saved(&results(&format!(
        "LIST  a;LIST  b;BEGIN b;INFO  reproduce with PROPTEST_SEED={seed};FAIL  t.rs:1\x07x;\
         INFO  also failed: y;BEGIN a;PASS  a;DONE  matched=2 passed=1 failed=1 init=ok"
    )));
    check(boot.verdict(), Failed, "FAILED: 1 of 2 tests failed: b");
    let [b, a] = boot.tests() else { panic!("two tests began") };
    assert_eq!((&b.outcome, &b.seed), (&Outcome::Failed("t.rs:1 x".to_owned()), &Some(seed)));
    assert_eq!((&a.outcome, &a.seed), (&Outcome::Passed, &None));
}

#[test]
fn a_fault_in_initialization_names_the_thread() {
    let list: String = (0..7).map(|n| results(&format!("LIST  t{n}"))).collect();
    let runs: String =
        (0..7).map(|n| results(&format!("BEGIN t{n};FAIL  not run: pump panicked"))).collect();
    let log = list + &runs + &results("DONE  matched=7 passed=0 failed=7 init=failed");
    assert_eq!(
        saved(&log).verdict().to_string(),
        "FAILED: 7 of 7 tests failed: t0, t1, t2, t3, t4 and 2 more; \
         initialization failed (init=failed): pump panicked"
    );
    check(saved(&(log + "halting...")).verdict(), Untrusted, "halting");
}

#[test]
fn only_ignored_tests_is_a_failure_that_says_so() {
    let log = results(
        "LIST  a (not selected);INFO  ignored: a;DONE  matched=0 passed=0 failed=0 init=ok ignored=1",
    );
    check(saved(&log).verdict(), Failed, "1 ignored");
}

#[test]
fn a_listing_passes_only_as_a_whole_listing() {
    let listing = |lists, matched| {
        results(&format!("{lists};DONE  matched={matched} passed=0 failed=0 init=ok list=1"))
    };
    let whole = listing("LIST  a;LIST  b;LIST  c (not selected)", 2);
    check(saved(&whole).listing(), Passed, "OK: listed 2 tests");
    check(saved(&whole).verdict(), Failed, "listing");
    check(killed(&whole).listing(), Untrusted, "killed");
    check(saved(&listing("LIST  a", 2)).listing(), Untrusted, "matched=2");
    check(saved(&listing("LIST  a (not selected)", 0)).listing(), Failed, "matched no test");
    check(saved(&clean()).listing(), Untrusted, "list=1");
}

#[test]
fn a_target_lost_after_done_does_not_pass() {
    check(killed(&clean()).verdict(), Untrusted, "QEMU was killed, after DONE");
}

#[test]
fn tests_remain_only_after_a_loss_inside_a_test() {
    for (lines, remaining) in [
        ("LIST  a;LIST  b;LIST  c (not selected);BEGIN a", 1),
        ("LIST  a;LIST  b;LIST  c;BEGIN a", 2),
        ("LIST  a;LIST  b;BEGIN a;PA", 1),
        ("LIST  a;LIST  b", 0),
        ("LIST  a;LIST  b;BEGIN a;PASS  a", 0),
        ("LIST  a;LIS;LIST  c;BEGIN a", 0),
        ("LIST  a;LIST  b;LIST  c;BEGIN a;BEGIN b", 0),
    ] {
        assert_eq!(killed(&results(lines)).remaining(), remaining, "{lines}");
    }
}

#[test]
fn a_resumed_run_never_passes() {
    let first = killed(&results("LIST  z;LIST  y;LIST  a;LIST  b;BEGIN y;FAIL  x;BEGIN z"));
    assert_eq!(
        resumed(&[first, saved(&clean())]).to_string(),
        "FAILED: the run was resumed and took 2 boots; boot 1: QEMU was killed: the output ends \
         with no DONE line; z was running; of the other 3 tests, 2 passed, 1 failed (y)"
    );
    check(resumed(&[saved(&clean())]), Passed, "OK");
    check(resumed(&[saved(&clean()), saved(&clean())]), Untrusted, "2 boots");
    check(resumed(&[]), Untrusted, "never booted");
}

#[test]
fn a_resumed_run_forgets_no_failure_and_no_test() {
    let first = killed(&results("LIST  a;LIST  b;LIST  c;LIST  z;BEGIN a;FAIL  x;BEGIN z"));
    let counts = "of the other 3 tests, 1 passed, 1 failed (a), 1 never ran";
    check(resumed(&[first, saved(&clean())]), Untrusted, counts);
}

#[test]
fn the_judge_reports_progress() {
    let mut judge = Judge::new(None);
    for (line, expected) in [
        ("HYPERSTEP|BOOT", (false, None, false, false)),
        ("TEST | LIST  a", (true, None, false, false)),
        ("TEST | BEGIN a", (true, Some("a"), false, false)),
        ("TEST | PASS  a", (true, None, false, false)),
        ("TEST | DONE  matched=1 passed=1 failed=0 init=ok", (true, None, true, false)),
        ("MON|ERROR: x", (true, None, true, true)),
    ] {
        judge.see(&Event::parse(line));
        let state = (judge.has_started(), judge.running(), judge.is_done(), judge.has_crashed());
        assert_eq!(state, expected, "{line}");
    }
}

#[test]
fn a_cause_holds_no_control_characters() {
    let ending = Ending::Lost("gone\nOK: 1 of 1 tests passed".to_owned());
    let verdict = common::judge("MON|ERROR: \x1b]0;\x08\t\u{9b}", None, ending).verdict();
    assert!(!verdict.to_string().contains(char::is_control), "{verdict:?}");
}

#[test]
fn an_overlong_line_is_bounded_and_never_a_result() {
    let mut lines = Lines::default();
    assert!(lines.push(format!("TEST | {DONE}").as_bytes()).is_empty());
    assert!(lines.push(&vec![b' '; 20 * MAX_LINE]).is_empty());
    let line = lines.finish().unwrap();
    assert!(line.len() < 2 * MAX_LINE);
    assert!(matches!(Event::parse(&line), Event::Malformed(_)));
}

#[test]
fn a_fault_counts_anywhere_in_an_overlong_line() {
    let after = "é".repeat(MAX_LINE);
    for offset in (MAX_LINE - 10..MAX_LINE + 2).chain([3 * MAX_LINE]) {
        let line = format!("{}MON|ERROR: x{after}", "x".repeat(offset));
        check(saved(&(clean() + &line)).verdict(), Untrusted, "MON|ERROR");
    }
    let captured = format!("LOG  | pump: {after}MON|ERROR: x");
    check(saved(&(clean() + &captured)).verdict(), Passed, "OK");
}

#[test]
fn the_table_of_tests_is_capped() {
    let mut judge = Judge::new(None);
    let padding = "x".repeat(1000);
    for n in 0..70_000 {
        judge.see(&Event::List { name: format!("{padding}{n}"), selected: true });
    }
    let boot = judge.finish(Ending::EndOfLog);
    assert!(boot.listed().count() < 70_000);
    check(boot.verdict(), Untrusted, "table of tests");
}
