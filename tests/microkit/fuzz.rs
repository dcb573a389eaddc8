//! `hyperstep fuzz` on a Microkit system.

use super::turnstile;
use crate::reports::Reports;
use crate::support::{Outcome, Project, has_sdk};

fn fuzz(project: &Project, args: &[&str]) -> Outcome {
    project.run(&[&["fuzz", "--seed", "1"], args].concat())
}

#[test]
fn a_clean_search_says_what_it_drove() {
    if !has_sdk() {
        return;
    }
    let project = turnstile();
    // Only a device can reach this.
    project.edit("reader.c", "taps->added % QUEUE_LENGTH", "card");
    fuzz(&project, &["--time", "1", "--strict", "--leave", "timer"])
        .ends(0, "OK: nothing found: ")
        .says(", driving kiosk calls accounts; kiosk notifies gate\n")
        .says("Not driving timer notifies gate; timer answers gate; writes to reader_registers; reader's interrupt 0");
    let reports = Reports::of(&mut project.command(&["fuzz", "--seed", "1", "--interrupts"]));
    reports.ends(1, "failed", "domain reader crashed on a bad memory access");
    let finding = &reports.json["searches"][0]["finding"];
    assert_eq!([&finding["confirmed_on"], &finding["test"]["halted"]], ["sel4", "reader"]);
    reports.run.says("    pd::reader::interrupt(0);\n}").says("confirmed on sel4");
    fuzz(&project, &["--leave", "timer,kiosk"]).ends(2, "FAILED: there is nothing to drive");
    fuzz(&project, &["--leave", "kiosc"]).ends(2, "FAILED: ").says("did you mean `kiosk`?");
    fuzz(&project, &["--thread", "gate"]).ends(2, "FAILED: --thread, --drive and --coverage need");
}

#[test]
fn a_finding_is_shrunk_and_its_test_fails_until_the_bug_is_gone() {
    if !has_sdk() {
        return;
    }
    let project = turnstile();
    let bug = "    while (amount == 0x51c0de && *balance != 0) {\n        __asm__ volatile(\"\");\n    }\n    return DONE;";
    project.edit("accounts.c", "    return DONE;", bug);
    project.edit("hyperstep.toml", "[microkit]", "[microkit]\nwatchdog-ms = 300");
    let outcome = fuzz(&project, &["--time", "60"])
        .ends(1, "FAILED: the system never became idle: domain accounts was still running")
        .says(", 0x51c0de]);\n}")
        .says("in 2 steps (--seed 1, confirmed on sel4)");
    let file = outcome.stderr.split_once("for --tests ").unwrap().1.lines().next().unwrap();
    project.test("sel4", &["--tests", file]).ends(1, "FAILED: 1 of 1");
    project.edit("accounts.c", bug, "    return DONE;");
    project.test("sel4", &["--tests", file]).ends(0, "OK: 1 of 1");
}

#[test]
fn a_call_that_is_never_answered_is_a_finding() {
    if has_sdk() {
        let project = turnstile();
        let bug =
            "    if (card == 5) {\n        seL4_Wait(1, &card);\n    }\n    if (card >= CARDS)";
        project.edit("accounts.c", "    if (card >= CARDS)", bug);
        fuzz(&project, &[])
            .ends(1, "FAILED: the call of kiosk to accounts on channel 0 was never answered")
            .says("    pd::kiosk::call(0, 0, &[5]);\n}")
            .says("confirmed on sel4");
    }
}

#[test]
fn endless_calls_are_a_finding_unless_some_answer_ends_them() {
    if !has_sdk() {
        return;
    }
    let project = turnstile();
    let call = "microkit_ppcall(TIMER, microkit_msginfo_new(2, 0));";
    let polling = format!("    do {{ {call} }} while (microkit_mr_get(0) < 5000);\n    /* While");
    project.edit("gate.c", "    /* While", &polling);
    project.edit("hyperstep.toml", "[microkit]", "[microkit]\nwatchdog-ms = 300");
    let outcome = fuzz(&project, &["--time", "1", "--strict"]);
    assert!(!outcome.stdout.contains("OK: ") && !outcome.stdout.contains("fn found"), "{outcome}");
    outcome.says("runs were cut short, since a domain kept calling a stand-in");
    project.edit("gate.c", "microkit_mr_get(0) < 5000", "true");
    fuzz(&project, &[])
        .ends(1, "FAILED: the system never became idle: gate keeps calling timer")
        .says("    pd::timer::on_call(0, |_| pd::Message::new(0, &[0, 0, 0, 0]));\n}")
        .says("confirmed on sel4");
}
