//! JUnit and JSON reports, on one build of `projects/faults`.

mod caveats;
mod contents;
mod merged;
mod never_green;
mod others;
pub mod schemas;
mod shares;
mod wording;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::support::{Outcome, Project};

static FAULTS: LazyLock<Project> = LazyLock::new(|| {
    let project = Project::shared_fixture("faults");
    let hostile = r#""level {level} ]]> <a b='&'> \u{1}\u{8}\u{ffff} end""#;
    project.edit("rust_worker_app.rs", r#""level {level}\nTEST | PASS  forged""#, hostile);
    project.edit("logs.rs", "system_tests! {", DYING);
    let built = project.run(&["build", "--target", "host", "-o", "host.img"]);
    assert_eq!(built.status, Some(0), "{built}");
    project
});

const DYING: &str = r#"system_tests! {
    suite dying {
        #[cfg(target_os = "linux")]
        fn aborts() {
            extern "C" {
                fn _exit(status: i32) -> !;
            }
            unsafe { _exit(9) }
        }

        fn after() {}
    }"#;

/// What a run that passed might have left.
const STALE: &str = r#"<testsuites><testsuite name="old"/></testsuites>"#;

/// Both reports of one command, each valid by its schema.
pub struct Reports {
    pub run: Outcome,
    pub json: Value,
    xml: String,
}

impl Reports {
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("junit.xml");
        fs::write(&file, STALE).unwrap();
        let run = Outcome::of(command.args(["--message-format", "json", "--junit"]).arg(&file));
        let json = serde_json::from_str(&run.stdout).unwrap_or_else(|why| panic!("{why}: {run}"));
        schemas::check_json(&json);
        Self { xml: read_junit(&file), json, run }
    }

    #[track_caller]
    fn on_host(args: &str) -> Self {
        Self::of(FAULTS.command(&["test", "--image", "host.img"]).args(args.split(' ')))
    }

    /// Asserts the exit status, the report's status, and the start of its message.
    #[track_caller]
    pub fn ends(&self, code: i32, status: &str, start: &str) {
        let Self { run, json, .. } = self;
        assert_eq!((run.status, json["status"].as_str()), (Some(code), Some(status)), "{run}");
        assert!(json["message"].as_str().unwrap().starts_with(start), "{run}");
    }

    /// What is known of a clause, or of its first part, such as `tested proved`.
    #[track_caller]
    fn words(&self, owner: &str, name: &str) -> String {
        let is_named = |it: &Value| it["name"].as_str().unwrap().split(" (").next() == Some(name);
        let mut all = self.json["evidence"].as_array().unwrap().iter();
        let clause = all.find(|it| it["owner"] == owner && is_named(it)).unwrap();
        let run = ["tested", "fuzzed"].into_iter().filter(|word| clause[word] == true);
        Vec::from_iter(run.chain(clause["proof"].as_str())).join(" ")
    }

    fn tests(&self) -> &[Value] {
        self.json["tests"].as_array().unwrap()
    }

    #[track_caller]
    fn test(&self, name: &str) -> &Value {
        let found = self.tests().iter().find(|test| test["name"] == name);
        found.unwrap_or_else(|| panic!("no {name} in {}", self.run))
    }
}

#[track_caller]
fn read_junit(file: &Path) -> String {
    schemas::check_junit(file);
    fs::read_to_string(file).unwrap()
}

/// Each case as `<class>::<name> <passed, failure, error or skipped>`.
fn cases(xml: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(xml).unwrap();
    let cases = document.descendants().filter(|node| node.has_tag_name("testcase"));
    Vec::from_iter(cases.map(|case| {
        let mut tags = case.children().map(|child| child.tag_name().name());
        let mark = tags.find(|tag| ["failure", "error", "skipped"].contains(tag));
        let [class, name, _] =
            ["classname", "name", "time"].map(|key| case.attribute(key).unwrap());
        format!("{class}::{name} {}", mark.unwrap_or("passed"))
    }))
}
