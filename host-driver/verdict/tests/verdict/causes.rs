//! Which cause a verdict gives, where a log has several or says little.

use hyperstep_verdict::Status::{Failed, Passed, Untrusted};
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
fn any_sign_of_another_boot_or_of_a_firmware_crash_spoils_a_log() {
    let boot = "NOTICE:  BL31: v2.8\nU-Boot 2025.01\n## Starting application at 0x70000000 ...\n\
        LDR|INFO: PSCI version is 1.1\nLDR|INFO: loader for seL4 starting\nLDR|INFO: flags:\n\
        Bootstrapping kernel\npump: resetting ...\n";
    check(saved(&format!("{boot}{}", clean())).verdict(), Passed, "OK");
    for (line, cause) in [
        ("LDR|INFO: relocating from 0x0", "second boot"),
        ("NOTICE:  BL2: v2.10(release)", "second boot"),
        ("Xilinx Zynq MP First Stage Boot Loader", "second boot"),
        ("Hit any key to stop autoboot:  2", "second boot"),
        ("## Starting application at 0x70000000 ...", "second boot"),
        ("resetting ...", "second boot"),
        ("DRAM:  4 GiB", "second boot"),
        ("INFO:    BL31: Initializing runtime services", "second boot"),
        ("ERROR:   BL2: Failed to load image id 3 (-2)", "second boot"),
        ("BACKTRACE: START: assert", "the firmware reported a fault"),
        ("Unhandled exception: Store/AMO access fault", "the firmware reported a fault"),
        ("\"Synchronous Abort\" handler, esr 0x96000010", "the firmware reported a fault"),
        ("\"Error\" handler, esr 0xbf000002", "the firmware reported a fault"),
        ("PANIC at PC : 0x00000000fffea7c4", "the firmware reported a fault"),
        ("Unhandled Exception in EL3.", "the firmware reported a fault"),
    ] {
        for log in [format!("{boot}{}{line}", clean()), format!("{boot}{line}\n{}", clean())] {
            check(saved(&log).verdict(), Untrusted, cause);
        }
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
