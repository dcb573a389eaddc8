//! Bad input gets status 2 with its file and line, before anything boots.

use std::fs;

use super::{set_tests, turnstile};
use crate::support::{Outcome, Project, has_sdk};

const SYSTEM: &str = "turnstile.system";
const MANIFEST: &str = "hyperstep.toml";
const GATE: &str = r#"name="gate" priority="100""#;
const GATE_ELF: &str = r#"<program_image path="gate.elf" />"#;

/// Asserts that a command is refused for a `reason`, at the line of a `file` that has this `text`.
#[track_caller]
fn refuses(project: &Project, args: &[&str], (file, text): (&str, &str), reason: &str) {
    let outcome = project.run(args).ends(2, "FAILED: ").says(reason);
    outcome.says(&format!("{}:", project.place(file, text)));
    assert!(!project.root().join("target/hyperstep/logs").exists());
}

#[test]
fn a_wrong_description_or_manifest() {
    let machine =
        format!(r#"{GATE_ELF}<virtual_machine name="linux"><vcpu id="0" /></virtual_machine>"#);
    for (file, right, wrong, reason) in [
        (SYSTEM, GATE, r#"name="gate priority="100""#, "this is not well-formed XML"),
        (SYSTEM, "</system>", "<!-- cut -->", "this is not well-formed XML"),
        (SYSTEM, GATE, r#"name="gate" priorty="100""#, "did you mean `priority`?"),
        (SYSTEM, GATE, r#"name="gate" priority="255""#, "`priority` must be at most 254"),
        (SYSTEM, GATE, r#"name="gate" priority="high""#, "`priority` must be a number"),
        (
            SYSTEM,
            GATE,
            r#"name="gate" budget="99" period="88""#,
            "`budget` must be at most `period`",
        ),
        (SYSTEM, GATE, r#"name="gate" budget="0""#, "a `period` from 20 µs"),
        (SYSTEM, GATE, r#"name="gate" priority="100" cpu="1""#, "several cores are not supported"),
        (
            SYSTEM,
            GATE,
            r#"name="gate" priority="100" domain="a""#,
            "the system has no domain schedule",
        ),
        (SYSTEM, GATE, r#"name="reader" priority="100""#, "there is another domain `reader`"),
        (SYSTEM, GATE_ELF, &machine, "virtual machines are not supported"),
        (
            SYSTEM,
            GATE_ELF,
            r#"<ioport id="0" addr="0x3f8" size="8" />"#,
            "only aarch64 is supported",
        ),
        (SYSTEM, r#"irq="40" id="0""#, r#"irq="40" pin="4""#, "only aarch64 is supported"),
        (SYSTEM, r#"mr="reader_registers""#, r#"mr="registers""#, "there is no region `registers`"),
        (
            SYSTEM,
            r#"pd="gate" id="3""#,
            r#"id="2" pd="gate""#,
            "gate has another channel or interrupt 2",
        ),
        (
            SYSTEM,
            r#"pd="gate" id="3""#,
            r#"pd="gate" id="3" pp="true""#,
            "gate can call kiosk only if",
        ),
        (SYSTEM, r#"name="taps" size="0x1000""#, r#"name="taps" size="0x1001""#, "whole pages"),
        (MANIFEST, r#""kiosk""#, r#""kiosc""#, "did you mean `kiosk`?"),
        (
            MANIFEST,
            r#""kiosk""#,
            r#""kiosk", "gate", "reader", "accounts""#,
            "every domain is a stand-in",
        ),
        (MANIFEST, "reader_registers", "uart", "the system has no region `uart`"),
        (MANIFEST, SYSTEM, "other.system", "the system description other.system does not exist"),
    ] {
        let project = turnstile();
        project.edit(MANIFEST, "build = [\"make\", \"-s\"]\n", "");
        project.edit(file, right, wrong);
        refuses(&project, &["check"], (file, wrong), reason);
    }
}

#[test]
fn too_many_domains() {
    for (count, reason) in
        [(70, "too many domains: Microkit allows 63"), (58, "too many domains, with 61 real ones")]
    {
        let project = turnstile();
        let domain =
            |it| format!(r#"<protection_domain name="d{it}">{GATE_ELF}</protection_domain>"#);
        project.edit(MANIFEST, "build = [\"make\", \"-s\"]\n", "");
        project.edit(
            SYSTEM,
            "</system>",
            &(String::from_iter((0..count).map(domain)) + "</system>"),
        );
        refuses(&project, &["check"], (SYSTEM, "</system>"), reason);
    }
}

#[test]
fn a_wrong_elf_or_build() {
    if !has_sdk() {
        return;
    }
    let project = turnstile();
    project.edit("gate.c", "bool is_unlocked;", "bool is_unlocked");
    refuses(&project, &["test"], (MANIFEST, "build = "), "src/gate.c:");
    project.edit("gate.c", "bool is_unlocked", "bool is_unlocked;");
    project.run(&["check"]).ends(0, "OK: checked turnstile.system");
    project.edit(MANIFEST, r#""make", "-s""#, r#""no-such-make""#);
    refuses(&project, &["test"], (MANIFEST, "build = "), "cannot run no-such-make");

    project.edit(MANIFEST, "no-such-make", "true");
    let (gate, reader) = ((SYSTEM, GATE_ELF), (SYSTEM, r#"<program_image path="accounts.elf""#));
    refuses(&project, &["test", "--config", "release"], reader, "was built for the debug kernel");
    let (file, original) = (project.file("gate.elf"), fs::read(project.file("gate.elf")).unwrap());
    let mut x86 = original.clone();
    x86[18] = 62;
    for (bytes, reason) in [
        (&x86[..], "build/gate.elf is for X86_64, and only aarch64 is supported"),
        (&original[..200], "build/gate.elf is no ELF, or is damaged"),
        (b"#!/bin/sh\n", "build/gate.elf is no ELF, or is damaged"),
    ] {
        fs::write(&file, bytes).unwrap();
        refuses(&project, &["test"], gate, reason);
    }
    fs::remove_file(&file).unwrap();
    refuses(&project, &["test"], gate, "gate.elf is in none of these folders: build, .");
    fs::write(&file, original).unwrap();

    // Only Microkit's tool sees this one.
    project.edit(SYSTEM, "0x2000_0000", "0x2000_0001");
    project
        .run(&["test"])
        .ends(2, "FAILED: Microkit refuses")
        .says(&project.place(SYSTEM, "0x2000_0001"));
    project.edit(SYSTEM, r#"setvar_vaddr="registers""#, r#"setvar_vaddr="device""#);
    refuses(&project, &["test"], (SYSTEM, "\"device\""), "has no variable `device`");
}

#[test]
fn a_system_that_could_not_ship_even_where_a_test_leaves_out_the_mistake() {
    if !has_sdk() {
        return;
    }
    let project = turnstile();
    let original = fs::read_to_string(project.file(SYSTEM)).unwrap();
    let kiosk = r#"<program_image path="kiosk.elf" />"#;
    let unaligned = format!(r#"{kiosk}<map mr="taps" vaddr="0x3000_0001" />"#);
    let beyond =
        r#"<memory_region name="far" size="0x1000" phys_addr="0x8000_0000_0000" /></system>"#;
    for (right, wrong, reason) in [
        (r#"irq="40""#, r#"irq="9999""#, "the interrupts of qemu_virt_aarch64 are below 160"),
        (kiosk, &unaligned, "Microkit refuses the system of turnstile.system"),
        ("</system>", beyond, "Microkit refuses the system of turnstile.system"),
    ] {
        project.edit(SYSTEM, right, wrong);
        project.run(&["test"]).ends(2, "FAILED: ").says(reason);
        project.write(SYSTEM, &original);
    }
}

#[test]
fn a_wrong_name_in_a_test_is_a_compile_error_there() {
    if has_sdk() {
        let project = turnstile();
        set_tests(
            &project,
            "fn a() { pd::gait::interrupt(0); }\nfn b() { region::tap::write(0, 1u8); }\nfn c() { pd::gate::notify(0); }",
        );
        let outcome = project.run(&["test"]).ends(2, "FAILED: the tests do not compile");
        let places = ["gait", "tap::", "notify"].map(|word| project.place("tests.rs", word));
        places.iter().fold(outcome, |outcome, place| outcome.says(place));
    }
}

#[test]
fn only_sel4_runs_the_elfs() {
    let project = turnstile();
    project
        .run(&["test", "--target", "host"])
        .ends(2, "FAILED: a Microkit system's own ELFs run only on");
    project.run(&["prove"]).ends(2, "FAILED: this command needs a HAMR model");
    project.run(&["test", "--coverage"]).ends(2, "FAILED: `--coverage` and `--budgets` need");
    let without_sdk = |args: &[&str]| {
        let mut command = project.command(args);
        Outcome::of(
            command.env_remove("MICROKIT_SDK").env("XDG_CACHE_HOME", project.root().join("cache")),
        )
    };
    without_sdk(&["test"])
        .ends(2, "FAILED: the target sel4 needs a Microkit SDK")
        .says("hyperstep setup");
    without_sdk(&["check"]).ends(0, "OK: checked").says("`build` did not run");
}
