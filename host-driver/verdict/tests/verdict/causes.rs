//! Which cause a verdict gives, where a log has several or says little.

use hyperstep_verdict::Status::{Failed, Untrusted};
use hyperstep_verdict::{Ending, Event, Judge};

use crate::common::{self, ID, check, clean, results, saved};

#[test]
fn a_fault_is_a_better_cause_than_any_flaw_but_old_output() {
    let doubled = format!("{}{}halting...", clean(), clean());
    check(saved(&doubled).verdict(), Untrusted, "the kernel reported a fault: halting...");
    check(common::judge(doubled, Some(ID), Ending::EndOfLog).verdict(), Untrusted, "old output");
}

#[test]
fn the_first_fault_gives_way_only_to_the_monitors_naming_of_a_domain() {
    let [vague, named] = ["MON|ERROR: received", "MON|ERROR: faulting PD: pump"];
    for (first, second, cause) in [
        (vague, named, named),
        (vague, "halting...", vague),
        (named, "MON|ERROR: faulting PD: valve", named),
        ("halting...", named, "halting..."),
    ] {
        check(saved(&format!("{first}\n{second}")).verdict(), Untrusted, cause);
    }
}

#[test]
fn silence_says_how_far_the_boot_got() {
    check(saved("U-Boot 2025.01").verdict(), Untrusted, "no boot banner");
    check(saved("Bootstrapping kernel").verdict(), Untrusted, "the target booted");
}

#[test]
fn another_runs_tests_are_not_reported() {
    let mut judge = Judge::new(Some(ID));
    assert!(!judge.is_stale());
    results("LIST  a;BEGIN a;FAIL  x").lines().for_each(|line| judge.see(&Event::parse(line)));
    assert!(judge.is_stale());
    assert_eq!(judge.finish(Ending::EndOfLog).tests(), []);
}

#[test]
fn results_that_never_start_a_line_are_blamed_on_the_terminal() {
    let stamped = clean().replace("TEST", "[0.1] TEST");
    check(saved(&stamped).verdict(), Untrusted, "seen only mid-line");
}

#[test]
fn a_violation_at_boot_explains_a_failed_initialization() {
    let log = clean().replace("init=ok", "init=failed");
    let verdict = saved(&(results("VIOLATION IEP_Post pump init") + &log)).verdict();
    check(verdict, Failed, "(init=failed): IEP_Post pump init");
}
