//! What reports say of a run that is whole.

use sha2::{Digest, Sha256};

use super::*;
use crate::support::{SEED, emulated_target};

const MIXED: &str = "logging::passes logging::fails shrink::violation ignored_and_passing";

fn check_mixed(reports: &Reports) {
    let Reports { run, json, xml } = reports;
    assert_eq!((run.status, &json["status"]), (Some(1), &"failed".into()), "{run}");
    let last = format!("FAILED: {}", json["message"].as_str().unwrap());
    assert!(run.stderr.contains("TEST | PASS  logging::passes\n") && run.stderr.contains(&last));
    let expected = [
        "attribute::ignored_and_passing skipped",
        "logging::passes passed",
        "logging::fails failure",
        "shrink::violation failure",
    ];
    assert_eq!(cases(xml), expected);

    let violation = reports.test("shrink::violation");
    let what = violation["violations"][0].as_str().unwrap();
    assert!(what.contains("rust_worker") && run.stderr.contains(&format!("VIOLATION {what}")));
    assert!(violation["seconds"].as_f64().unwrap() > 0.0);
    assert_eq!([&violation["seed"], &json["subject"]["seed"]], [SEED; 2]);
    assert!(xml.contains(&format!("PROPTEST_SEED={SEED}</failure>")), "{xml}");

    let document = roxmltree::Document::parse(xml).unwrap();
    let named = |name| document.descendants().find(|node| node.attribute("name") == Some(name));
    let in_xml = named("fails").unwrap().last_element_child().unwrap().text().unwrap();
    for output in [in_xml, &reports.test("logging::fails")["output"].to_string()] {
        let (_, rest) = output.split_once("level 802 ]]> <a b='&'> ").expect(output);
        assert!(rest.contains(" end"), "{output}");
    }

    let property = |name| named(name).and_then(|node| node.attribute("value"));
    for key in ["target", "board", "config", "sdk", "image_sha256", "place"] {
        assert_eq!(property(key), json["subject"][key].as_str(), "{key}");
    }
    let mut threads = json["threads"].as_array().unwrap().iter();
    let thread = threads.find(|thread| thread["name"] == "rust_worker").unwrap();
    for key in ["dispatches", "longest_nanos", "peak_stack_bytes"] {
        assert!(thread[key].as_u64().is_some_and(|figure| figure > 0), "{thread}");
    }
    let stack = thread["peak_stack_bytes"].to_string();
    assert_eq!(property("thread.rust_worker.peak_stack_bytes"), Some(&*stack));
}

#[test]
fn reports_carry_each_test_and_the_image() {
    let reports = Reports::on_host(MIXED);
    check_mixed(&reports);
    let hash = Sha256::digest(fs::read(FAULTS.root().join("host.img")).unwrap());
    assert_eq!(reports.json["subject"]["image_sha256"], format!("{hash:x}"));

    let log = reports.json["boots"][0]["log"].as_str().unwrap();
    let again = Reports::of(&mut FAULTS.command(&["verdict", log]));
    assert_eq!(cases(&again.xml), cases(&reports.xml));
}

#[test]
fn reports_name_the_kernel_and_the_emulator() {
    let target = emulated_target();
    let mut command = FAULTS.command(&["test", "-j", "2", "--target", target]);
    let reports = Reports::of(command.args(MIXED.split(' ')));
    check_mixed(&reports);
    let subject = &reports.json["subject"];
    let place = ["target", "board", "place"].map(|key| &subject[key]);
    assert_eq!(place, [target, "qemu_virt_aarch64", "under QEMU"]);
    if target == "sel4" {
        assert!(subject["config"] == "debug" && subject["sdk"].is_string(), "{subject}");
    }
}

#[test]
fn a_run_that_passes_is_green() {
    let Reports { run, json, xml } = Reports::on_host("logging::passes");
    assert_eq!((run.status, &json["status"]), (Some(0), &"passed".into()), "{run}");
    assert_eq!(cases(&xml), ["logging::passes passed"]);
}

#[test]
fn any_bytes_in_a_log_stay_text_and_crowd_out_no_violation() {
    let project = Project::empty();
    let controls = String::from_iter(('\u{1}'..' ').filter(|c| !"\n\r\u{1b}".contains(*c)));
    let flood = "LOG  | pump: talk\n".repeat(5000);
    project.write(
        "serial.log",
        format!(
            "TEST | LIST  a<&>\nTEST | BEGIN a<&>\nLOG  | pump: {controls}\u{fffe}\u{ffff}]]>\n\
             {flood}TEST | VIOLATION of a rule that is longer than talk\nTEST | FAIL  \"]]>\u{ffff}\n\
             TEST | DONE  matched=1 passed=0 failed=1 init=ok\n"
        ),
    );
    let reports = Reports::of(&mut project.command(&["verdict", "serial.log"]));
    assert_eq!(cases(&reports.xml), ["hyperstep::a<&> failure"]);
    assert!(reports.xml.contains(r"\u{1f}\u{fffe}\u{ffff}]]&gt;"), "{}", reports.xml);
    let test = reports.test("a<&>");
    assert_eq!(test["violations"][0], "of a rule that is longer than talk");
    assert_eq!(
        test["output"].as_array().unwrap().len() as u64 + test["omitted_lines"].as_u64().unwrap(),
        5003
    );
}
