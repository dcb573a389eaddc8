//! What `hyperstep merge` refuses. Each refusal replaces an old report with one that fails.

use super::*;

#[track_caller]
pub fn refuses(folder: &Project, files: &[&str], cause: &str) {
    let reports = merge(folder, files);
    reports.ends(2, "refused", "");
    assert_eq!(cases(&reports.xml), ["hyperstep::(run) error"]);
    reports.run.says(cause);
}

/// Merges all the parts, with one of them changed.
#[track_caller]
pub fn refuses_changed(name: &str, change: impl FnOnce(&mut Value), cause: &str) {
    let folder = parts();
    let mut report = read(&folder, name);
    change(&mut report);
    folder.write(name, report.to_string());
    refuses(&folder, &ALL, cause);
}

#[track_caller]
fn refuses_with(name: &str, pointer: &str, value: Value, cause: &str) {
    refuses_changed(name, |report| *report.pointer_mut(pointer).unwrap() = value, cause);
}

#[test]
fn a_missing_part() {
    let folder = parts();
    refuses(&folder, &["1.json", "3.json", "proof.json"], "the partition 2/3 is missing\n");
    refuses(&folder, &["3.json"], "the partition 1/3 is missing, and 1 more");
    refuses(&folder, &["1.json", "2.json", "absent.json"], "cannot read absent.json");
    let drop = |report: &mut Value| _ = report["tests"].as_array_mut().unwrap().remove(0);
    refuses_changed(
        "1.json",
        drop,
        "no part holds the test \"stepping::commands_say_where_they_stopped\"",
    );
}

#[test]
fn a_doubled_part() {
    let folder = parts();
    for (name, what) in [
        ("2.json", "partition 2/3"),
        ("search.json", "search with --seed 7"),
        ("proof.json", "proof of InfusionPump"),
    ] {
        folder.write("twin.json", read(&folder, name).to_string());
        refuses(
            &folder,
            &[&ALL[..], &["twin.json"]].concat(),
            &format!("{name} and twin.json both hold the {what}"),
        );
    }
    let test = read(&folder, "1.json")["tests"][0].clone();
    let add = |report: &mut Value| report["tests"].as_array_mut().unwrap().push(test);
    refuses_changed("3.json", add, "1.json and 3.json both hold the test");

    let [a, b] = ["No_Dose_Is_Lost", "nominal/Occlusion_Stops_The_Pump"]
        .map(|name| json_of(&EXAMPLE, &format!("prove --property {name}"), 0));
    folder.write("a.json", a);
    folder.write("b.json", b);
    refuses(&folder, &["a.json", "proof.json"], "both hold the proof of");
    let words = |files| merge(&folder, files).words("nominal/Occlusion_Stops_The_Pump", "at END");
    assert_eq!([words(&["a.json"]), words(&["a.json", "b.json"])], ["", "proved"]);
}

#[test]
fn a_partition_of_another_run() {
    for (pointer, value, what) in [
        ("/subject/target", json!("host"), "their target"),
        ("/subject/image_sha256", json!("0".repeat(64)), "their image"),
        ("/subject/filters", json!(["::"]), "their filters"),
        ("/subject/partition", json!("2/4"), "their number of partitions"),
        ("/subject/partition", Value::Null, "their number of partitions"),
        ("/topology/name", json!("Other"), "their root system"),
    ] {
        refuses_with(
            "2.json",
            pointer,
            value,
            &format!("do not belong together: they differ in {what}"),
        );
    }
    refuses_with("proof.json", "/evidence/3/owner", json!("other"), "they differ in their clauses");
    refuses_with("2.json", "/subject/all_tests/0", json!("other"), "they list other tests");

    let folder = Project::empty();
    let args = |k| format!("test --image host.img --partition {k}/2 logging::passes dying::after");
    folder.write("1.json", json_of(&FAULTS, &args(1), 0));
    folder.write("2.json", json_of(&FAULTS, &(args(2) + " --no-reset"), 0));
    refuses(&folder, &["1.json", "2.json"], "they differ in --exact, --ignored, --no-reset");
}

#[test]
fn what_is_no_finished_run() {
    let folder = parts();
    folder.write("log", "TEST | LIST  a\nTEST | BEGIN a\nTEST | PASS  a\nTEST | DONE  matched=1 passed=1 failed=0 init=ok\n");
    for (project, args, status, cause) in [
        (&*FAULTS, "test --image host.img --list", 0, "is only a listing"),
        (&*EXAMPLE, "prove --list", 0, "is only a listing"),
        (&*EXAMPLE, "fuzz --thread absent", 2, "was refused: there is no thread absent"),
        (&folder, "verdict log", 0, "is of a saved log"),
        (&folder, "merge proof.json", 0, "is itself a merge"),
    ] {
        folder.write("odd.json", json_of(project, args, status));
        refuses(&folder, &[&ALL[..], &["odd.json"]].concat(), cause);
    }
    let stop = |report: &mut Value| {
        (report["command"], report["status"]) = (Value::Null, json!("untrusted"))
    };
    refuses_changed("search.json", stop, "search.json is unfinished");
    let age = |report: &mut Value| _ = report.as_object_mut().unwrap().remove("provenance");
    refuses_changed("1.json", age, "1.json has no provenance");
    refuses_with("1.json", "/version", json!(2), "1.json has version 2");
    refuses_with("1.json", "/hyperstep", json!("0.0.1"), "1.json is from Hyperstep 0.0.1");
}

#[test]
fn a_damaged_part() {
    let folder = parts();
    let whole = read(&folder, "2.json").to_string();
    for (text, cause) in [
        ("", "2.json is empty"),
        (&whole[..whole.len() - 1], "2.json is damaged"),
        (&whole.repeat(2), "2.json is damaged"),
        ("OK: 5 of 5 tests passed\n", "or is no report"),
    ] {
        folder.write("2.json", text);
        refuses(&folder, &ALL, cause);
    }
    let contradiction = "it says that it passed, and its results do not";
    for (name, pointer, value, cause) in [
        ("1.json", "/tests/0/outcome", json!("failed"), contradiction),
        ("1.json", "/tests", json!([]), contradiction),
        ("proof.json", "/proofs/0/conditions/5/outcome", json!("undecided"), contradiction),
        ("proof.json", "/proofs", json!([]), "it does not hold what its command reports"),
        ("proof.json", "/caveats", json!([]), "does not count the caveats"),
        ("search.json", "/searches/0/status", json!("failed"), "its search has another status"),
        ("search.json", "/evidence/0/tested", json!(true), "does not follow from its results"),
        ("search.json", "/coverage/clauses/0/checked", json!(0), "counts are impossible"),
        ("1.json", "/subject/partition", json!("4/3"), "its partition is not K/N"),
        ("1.json", "/tests/0/name", json!("other"), "its image has no test \"other\""),
        ("1.json", "/topology/links/0/to/port", json!(99), "names something that it lacks"),
        ("1.json", "/topology/clauses", json!([]), "has other clauses than its results"),
        ("1.json", "/tests/0/seconds", json!(-1), "a time is impossible"),
    ] {
        refuses_with(name, pointer, value, cause);
    }
}
