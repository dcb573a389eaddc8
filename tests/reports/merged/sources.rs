//! Parts are merged only if they are about the same sources.

use super::refusals::{refuses, refuses_changed};
use super::*;

const DISPLAY: &str = "hamr/microkit_mcs/components/ui_display/src/ui_display_user.c";

fn inputs(report: &mut Value) -> &mut Vec<Value> {
    report["provenance"]["inputs"].as_array_mut().unwrap()
}

fn input(file: &str, role: &str) -> Value {
    json!({ "file": file, "role": role, "sha256": "0".repeat(64) })
}

#[test]
fn a_proof_from_another_checkout_fits_until_a_file_differs() {
    let (folder, project) = (parts(), Project::example());
    folder.write("proof.json", json_of(&project, "prove", 0));
    let merged = merge(&folder, &ALL);
    merged.ends(0, "passed", PASSED);
    for name in ["rustc", "cc", "z3"] {
        assert!(merged.xml.contains(&format!("name=\"tool.{name}\"")), "{}", merged.xml);
    }
    assert!(merged.xml.contains(&format!("name=\"input.{DISPLAY}\"")));

    for file in [DISPLAY, "sysml/Threads.sysml"] {
        let old = fs::read_to_string(project.file(file)).unwrap();
        project.write(file, old.clone() + "// A comment.\n");
        folder.write("proof.json", json_of(&project, "prove", 0));
        refuses(&folder, &ALL, &format!("proof.json are from other sources: {file:?} differs"));
        project.write(file, old);
    }
}

#[test]
fn a_file_that_only_one_part_has_read() {
    for (name, file, role) in [
        ("2.json", "more.rs", "tests"),
        ("search.json", "more.sysml", "model"),
        ("search.json", "other/meta.py", "settings"),
        ("proof.json", "more.c", "code"),
        ("proof.json", "other/meta.py", "settings"),
    ] {
        let add = |report: &mut Value| inputs(report).push(input(file, role));
        refuses_changed(name, add, &format!("only {name} has {file:?}"));
    }
    refuses_changed("proof.json", |report| inputs(report).clear(), "only 1.json has ");
    let rebuild = |report: &mut Value| report["provenance"]["tools"]["hyperstep"] = json!("other");
    refuses_changed("proof.json", rebuild, "different builds of Hyperstep");

    // The search ran on `host`, where code may include other files.
    let folder = parts();
    let mut search = read(&folder, "search.json");
    inputs(&mut search).push(input("host.h", "code"));
    folder.write("search.json", search.to_string());
    let merged = merge(&folder, &ALL);
    merged.ends(0, "passed", &PASSED.replace("6 caveats", "7 caveats"));
    merged.run.says("caveat: the tests and the search with --seed 7 may be about other code");
    refuses(&folder, &["search.json", "one-thread.json"], "only search.json has \"host.h\"");
}

#[test]
fn a_c_file_that_no_other_part_has_is_a_caveat() {
    let (folder, project) = (parts(), Project::empty());
    project.write("spec.h", "");
    project.write("one.c", "#ifdef HYPERSTEP_PROOF\n#include \"spec.h\"\n#endif\nint next(int n) { return n < 9 ? n + 1 : 0; }\n");
    folder.write("file.json", json_of(&project, "prove one.c", 0));
    let mut report = read(&folder, "file.json");
    let roles = Vec::from_iter(inputs(&mut report).iter().map(|it| [&it["file"], &it["role"]]));
    assert_eq!(roles, [["one.c", "code"], ["spec.h", "annotations"]]);
    let merged = merge(&folder, &[&ALL[..], &["file.json"]].concat());
    merged.ends(0, "passed", "15 of 15 tests passed, 1 search found nothing, 2 proofs passed");
    merged.run.says("caveat: one.c was proved by itself, and no other part was made from it");
}
