//! Code coverage, on the starter project with the threads and tests of `projects/counted`.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::support::{Outcome, Project, checkout, emulated_target};

/// Each line's count, if it has code, and its branches' counts.
type Counts = BTreeMap<u64, (Option<u64>, Vec<u64>)>;

const CRASHES: &str = "FAILED: 2 of 5 tests failed";

/// What the sign's header gives it, for a native program.
const HEADER: &str = "#include <stdint.h>
typedef enum { Spaces, Full } CarPark_Message;
void put_shown(CarPark_Message *message);
void get_vacancies(int32_t *vacancies);
";

/// The sign's two boots, and those of its dispatches that end.
const MAIN: &str = r#"#include "street_sign.h"
void street_sign_initialize(void), street_sign_timeTriggered(void);
static const int32_t inputs[] = {9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 10, 10, 0, 1}, *next = inputs;
void put_shown(CarPark_Message *message) {}
void get_vacancies(int32_t *vacancies) { *vacancies = *next++; }
int main(void) {
    for (int i = 0; i < 2; i++) street_sign_initialize();
    for (int i = 0; i < 16; i++) street_sign_timeTriggered();
}
"#;

fn project() -> Project {
    Project::starter().filled_from(&checkout().join("tests/projects/counted"))
}

/// The counts in `lcov.info`, by each file's path in the project.
fn tracefile(project: &Project) -> BTreeMap<String, Counts> {
    let text = fs::read_to_string(project.root().join("lcov.info")).unwrap();
    let (mut files, mut path) = (BTreeMap::<_, Counts>::new(), "");
    let root = format!("{}/", project.root().canonicalize().unwrap().display());
    for (key, value) in text.lines().filter_map(|line| line.split_once(':')) {
        if key == "SF" {
            path = value.strip_prefix(&root).unwrap();
        } else if let "DA" | "BRDA" = key {
            let numbers = Vec::from_iter(value.split(',').map(|it| it.parse::<u64>().unwrap()));
            let line = files.entry(path.to_owned()).or_default().entry(numbers[0]).or_default();
            if key == "DA" { line.0 = Some(numbers[1]) } else { line.1.push(numbers[3]) }
        }
    }
    files
}

#[track_caller]
fn succeed(command: &mut Command) -> String {
    let outcome = Outcome::of(command);
    assert_eq!(outcome.status, Some(0), "{outcome}");
    outcome.stdout
}

/// What `gcov` counts when a native program calls the sign as the tests do.
fn by_gcov(project: &Project) -> BTreeMap<String, Counts> {
    let native = Project::empty();
    native.write("street_sign.h", HEADER);
    native.write("main.c", MAIN);
    let run = |program: &str, args: &[&str]| {
        succeed(Command::new(program).args(args).current_dir(native.root()))
    };
    let sign = project.file("sign.c");
    run("gcc", &["--coverage", "-fkeep-inline-functions", "-I.", "-c", sign.to_str().unwrap()]);
    run("gcc", &["--coverage", "main.c", "sign.o"]);
    run("./a.out", &[]);
    let report: Value = serde_json::from_str(&run("gcov", &["-bjt", "sign.o"])).unwrap();

    let all = |list: &Value| list.as_array().unwrap().clone();
    let line = |line: Value| {
        let branches = all(&line["branches"]).into_iter().map(|it| it["count"].as_u64().unwrap());
        (line["line_number"].as_u64().unwrap(), (line["count"].as_u64(), branches.collect()))
    };
    let file = |file: Value| {
        let name = file["file"].as_str().unwrap().rsplit('/').next().unwrap();
        (format!("src/{name}"), all(&file["lines"]).into_iter().map(line).collect())
    };
    all(&report["files"]).into_iter().map(file).collect()
}

/// The counts that the counter's comments give.
fn by_comments(project: &Project) -> Counts {
    let text = fs::read_to_string(project.file("counter.rs")).unwrap();
    let counts = (1..).zip(text.lines()).filter_map(|(number, line)| {
        let comment = line.split_once("//=")?.1;
        let (count, branches) = comment.split_at(comment.find('[').unwrap_or(comment.len()));
        Some((
            number,
            (count.trim().parse().ok(), serde_json::from_str(branches).unwrap_or_default()),
        ))
    });
    counts.collect()
}

#[test]
fn counts_agree_with_gcov_and_with_the_source_across_resets_crashes_and_shards() {
    let project = project();
    let mut expected = by_gcov(&project);
    expected.insert("src/counter.rs".to_owned(), by_comments(&project));
    assert_eq!(expected.len(), 3);

    let gap = |file, text, what| format!("{}: {what}", project.place(file, text));
    (project.test("host", &["-j", "2", "--coverage", "--lcov", "lcov.info"]).ends(1, CRASHES))
        .says(&gap("counter.rs", "3 => 7", "this line never ran"))
        .says(&gap("counter.rs", "same(true) {", "the false side of `same(true)` was never taken"))
        .says(&gap("digits.h", "int uncalled_inline", "lines 6 to 8 never ran"))
        .says(&gap("sign.c", "while (vacancies", "branch 1 of 2 in street_sign_timeTriggered"));
    assert_eq!(tracefile(&project), expected);

    let genhtml = ["--branch-coverage", "--output-directory", "html", "lcov.info"];
    let summary = succeed(Command::new("genhtml").args(genhtml).current_dir(project.root()));
    let lines = || expected.values().flat_map(Counts::values).filter_map(|line| line.0);
    let tally = format!("({} of {} lines)", lines().filter(|&it| it > 0).count(), lines().count());
    assert!(summary.contains(&tally), "no {tally} in {summary}");

    let build = ["build", "--target", emulated_target(), "--coverage", "-o", "saved.img"];
    succeed(&mut project.command(&build));
    let saved = ["--image", "saved.img", "-j", "2", "--lcov", "lcov.info"];
    project.test(emulated_target(), &saved).ends(1, CRASHES);
    assert_eq!(tracefile(&project), expected);
}

#[test]
fn a_run_that_has_no_counts_says_so_and_leaves_no_tracefile() {
    let project = project();
    let fails = |args: &[&str], status, verdict: &str| {
        project.write("lcov.info", "TN:\n");
        let run = project.test("host", &[&["--lcov", "lcov.info"], args].concat());
        assert!(!project.root().join("lcov.info").exists(), "{run}");
        run.ends(status, verdict)
    };
    fails(&["--jobs", "0"], 2, "").says("invalid value");
    fails(&["--shipped"], 2, "FAILED: `--lcov` compiles counters into");
    project.test("host", &["--lcov", "tests.rs"]).ends(2, "FAILED: tests.rs is not an LCOV");

    let build = |more: &[&str]| {
        succeed(project.command(&["build", "--target", "host", "-o", "a.img"]).args(more));
    };
    build(&[]);
    fails(&["--image", "a.img"], 2, "FAILED: `--lcov` needs a.img.coverage");
    (project.test("host", &["--image", "a.img", "--coverage", "--strict", "fill"]))
        .ends(0, "OK: 1 of 1 tests passed")
        .says("Code not counted");
    build(&["--coverage"]);

    // A release of Rust may refuse what stands in for its profiler on aarch64.
    let refusal = r#"case "$*" in *-Cinstrument-coverage*) echo panicked >&2; exit 101 ;; esac"#;
    project.script("rustc", &format!("{refusal}\nPATH=${{PATH#*:}} exec rustc \"$@\""));
    let mut refused = project.command(&["build", "--target", "bare", "--coverage"]);
    let refused = Outcome::of(refused.env("PATH", project.path())).says("so use `--target host`");
    assert!(refused.status == Some(2) && !refused.stderr.contains("panicked"), "{refused}");

    // Only the counting image is compiled with no optimization.
    project.edit("sign.c", "show:;", "show:;\n#ifndef __OPTIMIZE__\n__builtin_trap();\n#endif");
    let why = "there is no code coverage: cars::fill_it_and_leave passes, but not with counters";
    fails(&["fill"], 1, &format!("FAILED: {why}"));
    (project.test("host", &["fill", "--coverage"]))
        .ends(0, "OK: 1 of 1 tests passed, with 1 caveat")
        .says(&format!("caveat: {why}"));

    build(&[]);
    fails(&["--image", "a.img"], 2, "FAILED: a.img.coverage is from another build than a.img");
    project.write("a.img.coverage", "{}\n");
    fails(&["--image", "a.img"], 2, "FAILED: a.img.coverage is damaged");
}
