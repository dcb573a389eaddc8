//! What an image holds, and what the reports say of it.

use std::fs;

use object::{Object, ObjectSection};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::containment::{DOMAINS, VERDICT, check_results};
use super::turnstile;
use crate::reports::schemas::{check_json, check_junit};
use crate::support::has_sdk;

#[test]
fn the_users_elfs_are_packed_unchanged_and_their_hashes_are_reported() {
    if !has_sdk() {
        return;
    }
    let project = turnstile();
    project.run(&["build", "-o", "test.img"]).ends(0, "");
    let args = [
        "test",
        "--image",
        "test.img",
        "--message-format=json",
        "--junit=junit.xml",
        "--report=page.html",
    ];
    let report: Value = serde_json::from_str(&project.run(&args).stdout).unwrap();
    check_json(&report);
    check_junit(&project.file("junit.xml"));
    let [image, junit, page] =
        ["test.img", "junit.xml", "page.html"].map(|it| fs::read(project.file(it)).unwrap());
    let has = |whole: &[u8], part: &[u8]| memchr::memmem::find(whole, part).is_some();
    let folder = project.root().join("target/hyperstep/sel4-qemu_virt_aarch64-debug");
    let rewritten = fs::read_to_string(folder.join("test.system")).unwrap();
    let rewritten = roxmltree::Document::parse(&rewritten).unwrap();

    let programs = report["subject"]["programs"].as_array().unwrap();
    assert_eq!((&report["status"], programs.len()), (&"passed".into(), 3));
    for (program, domain) in programs.iter().zip(["accounts", "gate", "reader"]) {
        let elf = fs::read(project.root().join(format!("build/{domain}.elf"))).unwrap();
        let hash = format!("{:x}", Sha256::digest(&elf));
        assert_eq!(
            (&program["domain"], &program["sha256"]),
            (&domain.into(), &hash.as_str().into())
        );
        assert!(has(&junit, hash.as_bytes()) && has(&page, hash.as_bytes()));

        let element =
            rewritten.descendants().find(|it| it.attribute("name") == Some(domain)).unwrap();
        let packed = element.children().find_map(|it| it.attribute("path")).unwrap();
        assert!(
            fs::read(folder.join(packed)).unwrap() == elf,
            "Microkit's tool got another {domain}"
        );
        // The tool stores pages in any order.
        let code =
            object::File::parse(&*elf).unwrap().section_by_name(".text").unwrap().data().unwrap();
        assert!(
            code.chunks(4096).all(|page| has(&image, page)),
            "the image lacks the code of {domain}"
        );
    }
}

#[test]
fn the_page_draws_the_system_and_a_failures_last_steps() {
    if !has_sdk() {
        return;
    }
    let project = turnstile();
    project.edit("accounts.c", "        *balance -= amount;", "        __builtin_trap();");
    let outcome =
        project.run(&["test", "five_seconds", "--report=page.html", "--message-format=json"]);
    check_json(&serde_json::from_str(&outcome.stdout).unwrap());
    let page = fs::read_to_string(project.file("page.html")).unwrap();
    let failed = page.split("<g class=\"node bad\">").nth(1).unwrap();
    assert!(failed[..failed.find("</g>").unwrap()].contains(">accounts<"), "{page}");
    for text in [
        "stand-in, priority 50",
        "<title>reader.taps → gate.taps</title>",
        "<tr><td>kiosk calls channel 0 with label 2 and [5, 260]</td></tr>",
        "<tr class=\"bad\"><td>reader gets interrupt 0</td></tr>",
    ] {
        assert!(page.contains(text), "no {text} in {page}");
    }
}

#[test]
fn jobs_and_partitions_share_the_tests() {
    if has_sdk() {
        let test =
            |args: &[&str]| DOMAINS.test("sel4", &[&["--image", "debug.img"], args].concat());
        check_results(&DOMAINS, &test(&["-j", "2"]).ends(1, VERDICT));
        test(&["reset::", "--partition", "2/3"]).ends(0, "OK: 3 of 3 tests passed");
        test(&["--no-capture", "a_parent_handles"])
            .ends(0, "OK: 1 of 1")
            .says("LOG  | console: child says 0");
        test(&["--no-reset", "reset::first", "reset::last"])
            .ends(1, "FAILED: 1 of 2 tests failed: reset::last");
    }
}
