//! Notes are for people: no verdict or report depends on their words.

use std::fs;

use hyperstep_protocol::{DATA, Data, Note, TestLine, checksum};
use serde_json::{Value, json};

use super::{FAULTS, Reports};
use crate::support::Project;

/// A log with other words in each note but the boot's ID, and the checksum that they give.
fn reworded(log: &str) -> String {
    let mut sum = 0;
    String::from_iter(log.lines().map(|line| {
        let line = match (TestLine::parse(line), line.strip_prefix(DATA).map(Data::parse)) {
            (Some(TestLine::Info(note)), _) if !matches!(Note::parse(note), Some(Note::Run(_))) => {
                TestLine::Info("other words").to_string()
            }
            (_, Some(Ok(Data::Checksum(_)))) => Data::Checksum(sum).to_string(),
            _ => line.to_owned(),
        };
        sum = checksum::add(sum, &line);
        line + "\n"
    }))
}

/// The JSON report of a log without the lines that it quotes, and each message of its JUnit report.
fn reports(project: &Project, log: &str) -> (Value, Vec<String>) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, log).unwrap();
    let Reports { mut json, xml, .. } = Reports::of(project.command(&["verdict"]).arg(file.path()));
    json["output"] = json!([]);
    json["tests"].as_array_mut().unwrap().iter_mut().for_each(|test| test["output"] = json!([]));
    let document = roxmltree::Document::parse(&xml).unwrap();
    let messages = document.descendants().filter_map(|node| node.attribute("message"));
    (json, messages.map(str::to_owned).collect())
}

/// Returns the reports as text, once it has seen that rewording the run's notes changes neither.
fn same_when_reworded(project: &Project, run: &Reports) -> String {
    let log = fs::read_to_string(run.json["boots"][0]["log"].as_str().unwrap()).unwrap();
    let original = reports(project, &log);
    assert_ne!(reworded(&log), log);
    assert_eq!(reports(project, &reworded(&log)), original);
    format!("{} {:?}", original.0, original.1)
}

#[test]
fn seeds_inputs_broken_clauses_and_ignored_tests_do_not_come_from_notes() {
    let all = same_when_reworded(&FAULTS, &Reports::on_host("attribute:: logging::"));
    for fact in
        [r#""seed":"0123"#, "minimal failing input: ", "does not hold", r#""outcome":"ignored""#]
    {
        assert!(all.contains(fact), "no {fact} in {all}");
    }
}

#[test]
fn caveats_do_not_come_from_notes() {
    let project = Project::starter();
    project.edit("hyperstep.toml", r#"code = "src/sign.c""#, "stand-in = true");
    let run = Reports::of(&mut project.command(&["test", "--target", "host"]));
    let all = same_when_reworded(&project, &run);
    assert!(all.contains("is unchecked: its thread is a stand-in"), "{all}");
}
