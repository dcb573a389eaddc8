//! A model and a manifest as editors save them, and a manifest past a limit.

use std::fs;

use crate::support::Project;

const FILES: [&str; 5] =
    ["hyperstep.toml", "Kinds.sysml", "Systems.sysml", "Threads.sysml", "Words.sysml"];

/// What `check` prints when each file is rewritten from its text and its comment mark.
fn check(form: impl Fn(&str, &str) -> String) -> (String, String) {
    let project = Project::fixture("language");
    for file in FILES.map(|name| project.file(name)) {
        let mark = if file.ends_with(FILES[0]) { "#" } else { "//" };
        fs::write(&file, form(&fs::read_to_string(&file).unwrap(), mark)).unwrap();
    }
    let run = project.run(&["check"]).ends(0, "OK: checked Top");
    (run.stdout, run.stderr)
}

#[test]
fn the_form_of_a_file_changes_nothing() {
    let forms: [fn(&str, &str) -> String; 5] = [
        |text, _| text.replace("  ", "\t").replace(" = ", "\t=\t"),
        |text, mark| {
            text.replace("\"\n", &format!("\" {mark} größer → 大\n")).replace(";\n", "; // é\n")
        },
        |text, _| text.replace('\n', "\r\n"),
        |text, _| format!("\u{feff}{text}"),
        |text, _| text.trim_end().to_owned(),
    ];
    let expected = check(|text, _| text.to_owned());
    for form in forms {
        assert_eq!(check(form), expected);
    }
    let all =
        check(|text, mark| forms.iter().fold(text.to_owned(), |text, form| form(&text, mark)));
    assert_eq!(all, expected);
}

#[test]
fn a_schedule_has_128_slots_at_most() {
    let threads = r#""judge_t", "gate_t", "limits_r_t", "limits_c_t", "source_t",
        "outer_inner_deep_t", "outer_shallow_t", "words_r_t", "words_c_t""#;
    let check = |slots: usize| {
        let project = Project::fixture("language");
        let padding = ", { ms = 1 }".repeat(slots - threads.split(',').count());
        project.edit(FILES[0], "[threads]", &format!("schedule = [{threads}{padding}]\n[threads]"));
        project.run(&["check"])
    };
    check(128).ends(0, "OK: ");
    check(129).ends(2, "FAILED: ").says("129 slots, and the limit is 128");
}
