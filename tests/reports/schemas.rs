//! Holds reports to their schemas.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::{Outcome, checkout};

/// JUnit has no official schema. This package ships an independent one, and none of it is run.
const PACKAGE: &str = "pyEDAA.Reports==0.19.1";

static XSD: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(PACKAGE);
    let schema = folder.join("files/pyEDAA/Reports/Resources/Any-JUnit.xsd");
    if !schema.exists() {
        succeeds(Command::new("python3").args(["-m", "venv", "--clear"]).arg(&folder));
        let mut pip = Command::new(folder.join("bin/pip"));
        pip.args(["install", "--no-deps", "--only-binary=:all:", "--ignore-requires-python"]);
        succeeds(pip.args([PACKAGE, "--target"]).arg(folder.join("files")));
    }
    schema
});

#[track_caller]
fn succeeds(command: &mut Command) {
    let outcome = Outcome::of(command);
    assert_eq!(outcome.status, Some(0), "{outcome}");
}

fn xmllint(file: &Path) -> Command {
    let mut command = Command::new("xmllint");
    command.args(["--noout", "--nonet", "--schema"]).arg(&*XSD).arg(file);
    command
}

#[track_caller]
pub fn check_junit(file: &Path) {
    succeeds(&mut xmllint(file));
}

/// Users' readers must allow new fields. Here each must be in the schema.
fn close(schema: &mut Value) {
    let Some(object) = schema.as_object_mut() else { return };
    object.values_mut().for_each(close);
    // A field may be named `properties` too, but no field is named `type`.
    if object.contains_key("properties") && object.contains_key("type") {
        object.insert("additionalProperties".to_owned(), json!(false));
    }
}

fn validate(report: &Value) -> Result<(), String> {
    let text = fs::read_to_string(checkout().join("docs/report.schema.json")).unwrap();
    let mut schema = serde_json::from_str(&text).unwrap();
    close(&mut schema);
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:report", schema).unwrap();
    let index = compiler.compile("urn:report", &mut schemas).unwrap();
    schemas.validate(report, index).map_err(|why| format!("{why:#}"))
}

#[track_caller]
pub fn check_json(report: &Value) {
    validate(report).unwrap_or_else(|why| panic!("{why}\n{report}"));
}

#[test]
fn the_schemas_refuse_what_is_no_report() {
    assert!(validate(&json!({ "version": 1 })).is_err());
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "<testsuites><testcase/></testsuites>").unwrap();
    assert_eq!(Outcome::of(&mut xmllint(file.path())).status, Some(3));
}
