//! Every way in which a run does not pass gives a report that fails.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::*;

#[track_caller]
fn check(reports: &Reports, code: i32, status: &str, expected: &[&str]) {
    let Reports { run, json, xml } = reports;
    assert_eq!((run.status, &json["status"]), (Some(code), &status.into()), "{run}");
    assert_eq!(cases(xml), expected);
}

const ERROR: &str = "hyperstep::(run) error";
const FAILURE: &str = "hyperstep::(run) failure";

fn of_log(results: &str) -> Reports {
    let project = Project::empty();
    project.write("log", String::from_iter(results.split(';').flat_map(|l| ["TEST | ", l, "\n"])));
    Reports::of(&mut project.command(&["verdict", "log"]))
}

#[test]
fn an_untrusted_run_or_a_failed_initialization() {
    let (start, passed) = ("LIST  s::a;BEGIN s::a;PASS  s::a", "s::a passed");
    check(&of_log(start), 3, "untrusted", &[passed, ERROR]);
    let log = format!("{start};DONE  matched=1 passed=1 failed=0 init=failed");
    check(&of_log(&log), 1, "failed", &[passed, FAILURE]);

    let cut = of_log("LIST  s::a;LIST  s::b;BEGIN s::a");
    check(&cut, 3, "untrusted", &["s::a error", "s::b error", ERROR]);
    assert_eq!(["s::a", "s::b"].map(|name| &cut.test(name)["outcome"]), ["lost", "never_began"]);
}

#[test]
fn a_filter_that_matches_nothing() {
    check(&Reports::on_host("absent"), 1, "failed", &[FAILURE]);
    let beside = Reports::on_host("absent logging::passes");
    check(&beside, 1, "failed", &["logging::passes passed", FAILURE]);
}

#[test]
fn a_listing() {
    let reports = Reports::on_host("--list logging::passes");
    check(&reports, 0, "listed", &[ERROR]);
    assert_eq!(reports.test("logging::passes")["outcome"], "listed");
}

#[test]
fn a_refusal_or_bad_usage() {
    let project = Project::empty();
    for args in ["test", "test --bogus", "test --partition 3/2", "-C absent test", "verdict absent"]
    {
        let reports = Reports::of(project.command(&[]).args(args.split(' ')));
        check(&reports, 2, "refused", &[ERROR]);
        assert!(reports.run.stderr.contains(reports.json["message"].as_str().unwrap()));
    }
}

#[test]
fn a_compile_error() {
    let project = Project::fixture("relay");
    project.write("broken.rs", "const BROKEN: u8 = ();");
    let mut command = project.command(&["test", "--target", "host", "--tests", "broken.rs"]);
    let reports = Reports::of(&mut command);
    check(&reports, 2, "refused", &[ERROR]);
    reports.run.says("mismatched types");
}

#[test]
fn a_driver_that_is_killed() {
    FAULTS.write("killed.xml", STALE);
    let args = ["test", "--image", "host.img", "--junit", "killed.xml", "lost::killed"];
    let mut driver =
        FAULTS.command(&args).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(driver.stdout.take().unwrap()).lines();
    let began = lines.any(|line| line.unwrap() == "TEST | BEGIN lost::killed");
    driver.kill().unwrap();
    assert_eq!((began, driver.wait().unwrap().code()), (true, None));
    assert_eq!(cases(&read_junit(&FAULTS.root().join("killed.xml"))), [ERROR]);
}

#[test]
fn a_target_that_dies_in_a_test() {
    let reports = Reports::on_host("dying::");
    check(&reports, 3, "untrusted", &["dying::aborts error", "dying::after passed", ERROR]);
    assert_eq!(reports.json["boots"].as_array().unwrap().len(), 2);
    assert!(reports.test("dying::aborts")["seconds"].is_null());
}

#[test]
fn a_file_that_is_no_report_is_kept() {
    let project = Project::empty();
    project.write("serial.log", "precious");
    assert_eq!(project.run(&["verdict", "--junit", "serial.log"]).status, Some(2));
    project.run(&["test", "--junit", "serial.log"]).ends(2, "FAILED: serial.log is not a JUnit");
    assert_eq!(fs::read_to_string(project.root().join("serial.log")).unwrap(), "precious");
}
