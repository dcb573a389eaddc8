//! `hyperstep console` on a Microkit system.

use super::turnstile;
use crate::support::{Outcome, Project, has_sdk};

fn console(project: &Project, script: &str) -> Outcome {
    project.write("script", script);
    let input = std::fs::File::open(project.file("script")).unwrap();
    Outcome::of(project.command(&["console"]).stdin(input))
}

#[test]
fn a_session_is_saved_as_tests_that_assert_what_it_saw() {
    if !has_sdk() {
        return;
    }
    let project = turnstile();
    let tap = "write reader_registers 4 u32 1 3\ninterrupt reader 0\n";
    let script = format!(
        "printed\ncall kiosk 0 2 3 1000\n{tap}called timer 0\nanswer timer 0 0\nread accounts balances+12 u32\n\
         reset\n{tap}notified kiosk 1\nacknowledged reader 0\nread taps 0 u32 3\nsave saved.rs\n"
    );
    console(&project, &script)
        .ends(0, "OK: no violation or fault in 14 commands")
        .says("> called timer 0\nlabel 1, words [5000]\n")
        .says("> read accounts balances+12 u32\n750\n")
        .says("LOG  | console: gate: refused card 3")
        .says("> read taps 0 u32 3\n1 1 3\n");
    let saved = || project.test("sel4", &["--tests", "saved.rs"]);
    saved().ends(0, "OK: 2 of 2 tests passed");
    project.edit("turnstile.h", "FARE 250", "FARE 200");
    saved().ends(1, "FAILED: 1 of 2 tests failed: session_1");

    let unanswered = format!("call kiosk 0 2 3 1000\n{tap}");
    console(&project, &unanswered)
        .ends(1, "FAILED: 1 failed command")
        .says("the test never answered timer's channel 0");
    console(&project, &(unanswered + "abandon timer 0\n")).ends(0, "OK: ");
    console(&project, "read gate is_unlokced u8\n")
        .ends(2, "FAILED: line 1: gate has no variable `is_unlokced`");
}

#[test]
fn a_fault_fails_the_session_and_a_reset_ends_it() {
    if has_sdk() {
        let script =
            "call tester 0 1 0x1234\nnotify tester 2\nreset\ntype_in uart ab\nprinted uart\n";
        console(&Project::fixture("domains"), script)
            .ends(1, "FAILED: 2 failed commands in 5 commands")
            .says("FAIL  domain server crashed on a bad memory access at 0x1234 in obey")
            .says("FAIL  the system is halted")
            .says("\">AB\"");
    }
}
