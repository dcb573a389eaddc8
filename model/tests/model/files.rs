//! Reading files, syntax errors, and the form of errors.

use std::fs;

use hyperstep_model::{Errors, Model, Options, System};
use miette::NarratableReportHandler;

use crate::support::*;

/// A system's contents and lines, without its byte offsets.
fn fingerprint(system: &System) -> Vec<String> {
    let dump = format!("{system:#?}");
    dump.lines()
        .filter(|line| !line.trim_start().starts_with("span: "))
        .map(str::to_owned)
        .collect()
}

#[test]
fn the_form_of_a_file_changes_nothing() {
    let expected = fingerprint(&accept(PUMP));
    for variant in [
        PUMP.replace('\n', "\r\n"),
        format!("\u{feff}{PUMP}"),
        PUMP.replace("    ", "\t"),
        PUMP.replace(";\n", "; // größer → 大\n"),
        PUMP.trim_end().to_owned(),
    ] {
        assert_eq!(fingerprint(&accept(&variant)), expected);
    }
}

#[test]
fn a_copy_of_the_library_changes_nothing() {
    let library = "
        library package HAMR { public import AADL::*; enum def Kinds { Fixed; } part def Thread; }
        package Base_Types { part def Boolean :> Data { :> value : ScalarValues::Boolean; } }
        package Data_Model { enum def Number_Representation_enum { Signed; } }";
    assert_eq!(fingerprint(&accept(&format!("{PUMP}{library}"))), fingerprint(&accept(PUMP)));

    let own = accept(&PUMP.replace("Units", "Data_Model"));
    assert_eq!(own.types[0].package, "Data_Model");
}

#[test]
fn files_are_loaded_together() {
    let folder = tempfile::tempdir().unwrap();
    let (units, plant) = PUMP.split_at(PUMP.find("package Plant").unwrap());
    let paths = ["the plant.sysml", "units.sysml"].map(|name| folder.path().join(name));
    fs::write(&paths[0], plant).unwrap();
    fs::write(&paths[1], units).unwrap();
    let system = Model::load(&paths, &Options::default()).unwrap().instantiate("Top").unwrap();
    assert_eq!(*system.threads[0].location.file, paths[0]);
    assert_eq!(*system.functions[0].location.file, paths[1]);
}

#[test]
fn every_bad_file_is_named_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["absent.sysml", "latin.sysml", "old.aadl", "cut.sysml"]
        .map(|name| folder.path().join(name));
    fs::write(&paths[1], b"// caf\xe9\n").unwrap();
    fs::write(&paths[2], "package P public end P;").unwrap();
    fs::write(&paths[3], "package P {").unwrap();
    let errors = Model::load(&paths, &Options::default()).unwrap_err();
    let report = format!("{errors:#}");
    assert_eq!(errors.as_slice().len(), 4, "{report}");
    for phrase in [
        "cannot read",
        "latin.sysml is not UTF-8",
        "old.aadl is AADL",
        "cut.sysml:1: syntax error: expected `}`, found the end of the file",
    ] {
        assert!(report.contains(phrase), "{report}");
    }
}

#[test]
fn a_missing_semicolon_never_loses_a_declaration() {
    for members in [
        "in port a : EventPort in «port b : EventPort»;",
        "attribute :>> Priority = 1 «attribute» :>> Stack_Size = 1 [byte];",
        "import HAMR::* in «port b : EventPort»;",
        "@Safety in «port b : EventPort»;",
        "attribute def Note «attribute» :>> Stack_Size = 1 [byte];",
    ] {
        refuse(&thread("", members), "starts inside another");
    }
    for (at, _) in PUMP.match_indices(";\n") {
        let text = format!("{}{}", &PUMP[..at], &PUMP[at + 1..]);
        assert!(check(&text).is_err(), "accepted with no `;` after {}", &PUMP[at - 30..at]);
    }
}

#[test]
fn syntax_errors() {
    refuse(&thread("", "in port a : EventPort «%»;"), "syntax error");
    refuse(&thread("part def «frame»;", ""), "reserved");
    refuse(&thread("", "// hidden:«\r»in port a : EventPort;"), "carriage return");
}

#[test]
fn errors_are_diagnostics() {
    fn is_shareable<T: Send + Sync + 'static>() {}
    is_shareable::<Errors>();
    is_shareable::<Model>();

    let errors = check(&PUMP.replace("part pump : Pump;", "part pump : Pmup;")).unwrap_err();
    let mut report = String::new();
    NarratableReportHandler::new().render_report(&mut report, &errors).unwrap();
    for phrase in [
        "1 error",
        "unknown type `Pmup`",
        "model.sysml",
        "part pump : Pmup;",
        "did you mean `Pump`?",
    ] {
        assert!(report.contains(phrase), "{report}");
    }
}

#[test]
fn a_report_stays_short() {
    let report = |clause: &str| {
        let errors = check(&contract(&format!("compute {}", clause.repeat(500)))).unwrap_err();
        let mut report = String::new();
        NarratableReportHandler::new().render_report(&mut report, &errors).unwrap();
        assert!(report.contains("500 errors") && report.contains("the first 100 follow"));
        assert_eq!(report.matches("expected an expression").count(), 100);
        report
    };
    assert!(report("guarantee g: +;\n").contains("guarantee g: +;"));
    let one_line = report("guarantee g: +; ");
    assert!(!one_line.contains("guarantee g") && one_line.contains("(at model.sysml:"));
}
