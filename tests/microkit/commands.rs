//! `init`, `check` and `--watch`.

use std::fs;

use super::{set_tests, turnstile};
use crate::support::{Live, Project, has_sdk};

#[test]
fn check_shows_the_system_and_all_that_a_test_changes() {
    let project = Project::fixture("domains");
    let schedule = r#"<system><domains><domain name="all" /><domain_schedule>
        <schedule_entry domain="all" duration="1000 us" /></domain_schedule></domains>"#;
    let text = fs::read_to_string(project.file("domains.system")).unwrap();
    let text = text
        .replace("<protection_domain ", "<protection_domain domain=\"all\" ")
        .replace("<system>", schedule);
    project
        .write("domains.system", text.replace("name=\"relay\"", "name=\"relay\" period=\"5000\""));
    // Whether the ELFs were read depends on there being an SDK.
    let shown =
        project.run(&["check"]).ends(0, "OK: checked domains.system, with 2 caveats").stdout;
    insta::assert_snapshot!(shown.replace("build/", ""));
    if has_sdk() {
        project.test("sel4", &["reset::"]).ends(0, "OK: 8 of 8 tests passed, with 2 caveats");
    }
}

#[test]
fn init_writes_a_manifest_and_a_first_test_that_passes() {
    if !has_sdk() {
        return;
    }
    let project = Project::fixture("domains");
    ["hyperstep.toml", "tests.rs"]
        .iter()
        .for_each(|file| fs::remove_file(project.file(file)).unwrap());
    let text = fs::read_to_string(project.file("domains.system")).unwrap();
    let text = text
        .replace("absent.elf", "actor.elf")
        .replace("\"tester\"", "\"1st \\LENGTH &quot;NAME\"");
    let map = r#"<program_image path="actor.elf" />"#;
    project
        .write("domains.system", format!("\u{feff}{}", text.replace(map, &format!("{map}\r\n"))));
    project.run(&["init"]).ends(0, "").says("Created hyperstep.toml").says("Created tests.rs");
    let manifest = fs::read_to_string(project.file("hyperstep.toml")).unwrap();
    for line in ["search-path = [\"build\"]", "build = [\"make\", \"-s\"]", "pl011 = [\"uart\"]"] {
        assert!(manifest.lines().any(|it| it == line), "{manifest}");
    }
    project.test("sel4", &["--strict"]).ends(0, "OK: 1 of 1 tests passed");
    fs::remove_file(project.file("tests.rs")).unwrap();
    project.test("sel4", &[]).ends(0, "OK: 1 of 1 tests passed, with 1 caveat");
}

#[test]
fn init_shows_a_failed_make_and_makes_no_stand_ins_of_what_it_left_unbuilt() {
    if !has_sdk() {
        return;
    }
    let project = turnstile();
    for file in ["hyperstep.toml", "tests.rs"] {
        fs::remove_file(project.file(file)).unwrap();
    }
    let gate = fs::read_to_string(project.file("src/gate.c")).unwrap();
    project.write("src/gate.c", format!("{gate}#error broken gate\n"));
    project.run(&["init"]).ends(2, "").says("broken gate").says("the `build` command failed");
    assert!(project.file("build/accounts.elf").exists(), "make got part of the way");
    let manifest = fs::read_to_string(project.file("hyperstep.toml")).unwrap();
    for line in ["build = [\"make\", \"-s\"]", "stand-ins = []"] {
        assert!(manifest.lines().any(|it| it == line), "{manifest}");
    }
}

#[test]
fn a_test_that_would_not_run_is_refused() {
    if has_sdk() {
        let project = turnstile();
        project.write("more.rs", "crate::system_tests! { fn lost() {} }");
        project.run(&["test"]).ends(2, "FAILED: the tests in more.rs would never run");
    }
}

#[test]
fn watch_builds_and_runs_again_after_each_save() {
    if !has_sdk() {
        return;
    }
    let project = turnstile();
    // This build writes every ELF each time, which must not count as a change.
    project.edit("hyperstep.toml", "\"-s\"", "\"-sB\"");
    set_tests(
        &project,
        "fn enabled() { sys_assert_eq!(region::reader_registers::read::<u32>(0), 1); }",
    );
    let watch = Live::start(&mut project.command(&["test", "--watch"]));
    assert!(watch.until("Watching").contains("OK: 1 of 1"));
    for (file, old, new, verdict) in [
        ("reader.c", "is_enabled = 1", "is_enabled = 2", "FAILED: 1 of 1"),
        ("tests.rs", "(0), 1", "(0), 2", "OK: 1 of 1"),
        ("turnstile.system", "\"200\"", "\"300\"", "must be at most 254"),
    ] {
        project.edit(file, old, new);
        let run = watch.until("Watching");
        let changed = Vec::from_iter(run.lines().filter(|line| line.contains(" Changed ")));
        assert!(
            matches!(changed[..], [only] if only.ends_with(file)) && run.contains(verdict),
            "{run}"
        );
    }
}
