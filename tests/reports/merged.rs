//! `hyperstep merge`, on three partitions, a search and a proof of the example.

mod refusals;
mod sources;

use std::collections::BTreeSet;

use serde_json::json;

use super::*;
use crate::support::{checkout, emulated_target};

const ALL: [&str; 5] = ["1.json", "2.json", "3.json", "search.json", "proof.json"];
const PASSED: &str =
    "15 of 15 tests passed, 1 search found nothing, 1 proof passed, with 6 caveats";

static EXAMPLE: LazyLock<Project> = LazyLock::new(|| {
    let project = Project::shared("merged").filled_from(&checkout().join("examples/infusion"));
    for k in 1..=3 {
        let args = format!("test --target {} --partition {k}/3", emulated_target());
        project.write(format!("{k}.json"), json_of(&project, &args, 0));
    }
    if project.has_booted_sel4() {
        hyperstep_test_record::sel4_booted();
    }
    let search = "fuzz --time 1 --seed 7 --no-confirm --thread drv_motor";
    project.write("one-thread.json", json_of(&project, search, 0));
    project.write("search.json", json_of(&project, "fuzz --time 1 --seed 7 --no-confirm", 0));
    project.write("proof.json", json_of(&project, "prove", 0));
    project
});

#[track_caller]
fn json_of(project: &Project, args: &str, status: i32) -> String {
    let reports = Reports::of(project.command(&[]).args(args.split(' ')));
    assert_eq!(reports.run.status, Some(status), "{}", reports.run);
    reports.run.stdout
}

/// A folder with the example's reports, and no project.
fn parts() -> Project {
    let folder = Project::empty();
    for name in ALL.into_iter().chain(["one-thread.json"]) {
        folder.write(name, fs::read(EXAMPLE.root().join(name)).unwrap());
    }
    folder
}

fn read(folder: &Project, name: &str) -> Value {
    serde_json::from_slice(&fs::read(folder.root().join(name)).unwrap()).unwrap()
}

#[track_caller]
fn merge(folder: &Project, args: &[&str]) -> Reports {
    Reports::of(folder.command(&["merge"]).args(args))
}

fn counts(report: &Value, key: &str) -> Vec<u64> {
    let clauses = report["coverage"]["clauses"].as_array().unwrap();
    clauses.iter().map(|clause| clause[key].as_u64().unwrap()).collect()
}

#[test]
fn partitions_a_search_and_a_proof_give_one_verdict_and_one_page() {
    let folder = parts();
    let merged = merge(&folder, &[&ALL[..], &["--report", "page.html"]].concat());
    merged.ends(0, "passed", PASSED);
    let names = Vec::from_iter(merged.tests().iter().map(|test| test["name"].clone()));
    assert_eq!(json!(names), merged.json["subject"]["all_tests"]);
    assert_eq!(merged.json["caveats"], read(&folder, "proof.json")["caveats"]);

    // The tests, the search, the conditions of the model, the schedule and those of the C thread.
    let cases = cases(&merged.xml);
    assert_eq!(cases.iter().filter(|case| case.ends_with(" passed")).count(), 15 + 1 + 42 + 1 + 12);
    for key in ["checked", "exercised"] {
        let each = Vec::from_iter(ALL[..4].iter().map(|name| counts(&read(&folder, name), key)));
        let sums = (0..each[0].len()).map(|index| each.iter().map(|it| it[index]).sum::<u64>());
        assert_eq!(counts(&merged.json, key), Vec::from_iter(sums));
    }
    let tests_of = |report: &Value| {
        let clauses = report["coverage"]["clauses"].as_array().unwrap().iter();
        let names = clauses.flat_map(|clause| clause["tests"].as_array().unwrap());
        BTreeSet::from_iter(names.map(Value::to_string))
    };
    assert_eq!(
        tests_of(&merged.json),
        BTreeSet::from_iter(ALL[..3].iter().flat_map(|name| tests_of(&read(&folder, name))))
    );
    assert_eq!(merged.words("ui_display", "redWhenBlocked"), "tested fuzzed proved");
    assert_eq!(merged.words("ctl_dosing", "keepsRate"), "tested fuzzed assumed");
    let page = fs::read_to_string(folder.root().join("page.html")).unwrap();
    for text in [PASSED, "<svg", "guarantee keepsRate", "a_clear_spares_what_is_sent_later"] {
        assert!(page.contains(text), "no {text} in the page");
    }

    let backwards = Vec::from_iter(ALL.into_iter().rev());
    assert_eq!(merge(&folder, &backwards).json["parts"], merged.json["parts"]);
    let strict = merge(&folder, &[&ALL[..], &["--strict"]].concat());
    strict.ends(1, "failed", &format!("{PASSED}, and --strict allows none"));
}

#[test]
fn the_gate_is_on_the_sum_of_what_was_exercised() {
    let folder = parts();
    let share = |report: &Value| {
        let all = counts(report, "exercised");
        100.0 * all.iter().filter(|&&count| count > 0).count() as f64 / all.len() as f64
    };
    let sum = share(&merge(&folder, &ALL[..3]).json);
    assert!(ALL[..3].iter().all(|name| share(&read(&folder, name)) < sum));
    let gate = |files: &[&str], least: f64| {
        merge(&folder, &[files, &["--fail-under", &least.to_string()]].concat())
    };
    gate(&ALL[..3], sum).ends(0, "passed", "15 of 15 tests passed");
    // A proof exercises nothing.
    gate(&["proof.json"], 0.0).ends(1, "failed", "--fail-under cannot be met");

    // A search of one thread would not have reported another's violation.
    let alone = gate(&["one-thread.json", "proof.json"], 50.0);
    alone.ends(1, "failed", "contract coverage is under 50%");
    assert!(share(&read(&folder, "one-thread.json")) > share(&alone.json));
    assert_eq!(alone.words("drv_motor", "pushing"), "fuzzed assumed");
    assert_eq!(alone.words("ui_display", "darkWhenIdle"), "proved");
    alone.run.says("caveat: no part is a run of tests");
}

#[test]
fn a_part_that_did_not_pass_decides_the_verdict() {
    let folder = Project::empty();
    let run = |filters: &str, statuses: [i32; 2]| {
        for (k, status) in (1..).zip(statuses) {
            let args = format!("test --image host.img --partition {k}/2 {filters}");
            folder.write(format!("{k}.json"), json_of(&FAULTS, &args, status));
        }
        merge(&folder, &["1.json", "2.json"])
    };
    let passed = run("logging::passes dying::after", [0, 0]);
    passed.ends(0, "passed", "2 of 2 tests passed, with ");
    assert_eq!(passed.run.stderr.matches("caveat: filters or --ignored left out ").count(), 1);
    let caveats = |report: &Value| report["caveats"].as_array().unwrap().len();
    assert_eq!(caveats(&passed.json), caveats(&read(&folder, "1.json")) + 1);

    let empty = run("logging::passes", [0, 1]);
    empty.ends(1, "failed", "2.json (partition 2/2): the partition 2/2 has none");
    assert_eq!(cases(&empty.xml), ["logging::passes passed", "hyperstep::(run) failure"]);

    let lost = run("dying::", [3, 0]);
    lost.ends(3, "untrusted", "1.json (partition 1/2): ");
    let expected = ["dying::aborts error", "dying::after passed", "hyperstep::(run) error"];
    assert_eq!(cases(&lost.xml), expected);

    let folder = parts();
    folder.write("proof.json", json_of(&EXAMPLE, "prove --strict", 1));
    merge(&folder, &ALL).ends(1, "failed", "proof.json (proof of InfusionPump): 42 of 42");
}

#[test]
fn a_part_may_be_saved_as_windows_saves_it() {
    let folder = parts();
    let pretty = format!("\u{feff}{:#}\n", read(&folder, "1.json")).replace('\n', "\r\n");
    folder.write("1.json", pretty);
    let wide = format!("\u{feff}{}", read(&folder, "2.json"));
    folder.write("2.json", Vec::from_iter(wide.encode_utf16().flat_map(u16::to_le_bytes)));
    merge(&folder, &ALL).ends(0, "passed", PASSED);
}

#[test]
fn code_coverage_is_summed_only_if_every_partition_has_it() {
    let folder = parts();
    let count = |name: &str, counts: [u64; 2]| {
        let mut report = read(&folder, name);
        let lines = [1, 2].map(|line| json!({ "line": line, "count": counts[line - 1] }));
        report["code"] = json!({ "files": [{ "path": "a.c", "text": "a;\nb;\n", "lines": lines, "branches": [] }] });
        folder.write(name, report.to_string());
    };
    let (args, file) = (
        [&ALL[..], &["--lcov", "sum.info", "--coverage"]].concat(),
        folder.root().join("sum.info"),
    );
    count("1.json", [1, 0]);
    count("2.json", [2, 0]);
    folder.write(&file, "TN:\n");
    merge(&folder, &args).ends(2, "refused", "--lcov needs the code coverage of every partition");
    assert!(!file.exists() && merge(&folder, &ALL).json["code"].is_null());
    count("3.json", [4, 0]);
    let merged = merge(&folder, &args);
    merged.ends(0, "passed", PASSED);
    merged.run.says("a.c:2: this line never ran");
    let text = fs::read_to_string(file).unwrap();
    assert!(text.contains("/a.c\n") && text.contains("DA:1,7\nDA:2,0\n"), "{text}");
}
