//! `prove --emit verus`. Plain Rust erases proof functions, so a build shows only that they parse.

use std::fs;
use std::process::Command;

use crate::support::{Outcome, Project, checkout};

fn read(project: &Project, end: &str) -> String {
    fs::read_to_string(project.file(end)).unwrap()
}

#[test]
fn a_condition_has_its_premises_and_its_conclusion() {
    let project = Project::fixture("replay");
    project.run(&["prove", "--emit", "verus", "out"]).ends(0, "OK: wrote ");
    let step = "\
pub proof fn vc_next_assert_task_doubler(pre: SystemState, post: SystemState)
    requires
        sys_assert_weak_START(pre),
        doubler_local_write_frame(pre, post),
        doubler_global_write_frame(pre, post),
        doubler::compute_spec_natural_guarantee(post.twice),
    ensures
        sys_assert_weak_after_doubler(post),
{}";
    for (file, text) in [
        ("weak/vc_sequential.rs", step),
        ("weak/assertions.rs", "(st.given.is_some() && ((st.given.unwrap() as int) == 21int))"),
        ("write_frames.rs", "{\n    pre.given == post.given\n    && pre.total == post.total\n}"),
        ("actions.rs", "post.total == tally_action_total(pre.twice, pre.total)"),
    ] {
        assert!(read(&project, file).contains(text), "no {text} in {}", read(&project, file));
    }
}

#[test]
fn only_an_earlier_output_is_replaced() {
    let project = Project::fixture("replay");
    let emit = |folder, more: &[&str]| {
        project.run(&[&["prove", "--emit", "verus", folder], more].concat())
    };
    emit("src", &[]).ends(2, "FAILED: src has files that --emit did not write");
    assert_eq!(fs::read_dir(project.root().join("src")).unwrap().count(), 2);

    emit("out", &[]).ends(0, "OK");
    project.write("out/notes.txt", "mine");
    emit("out", &["--property", "Weak"]).ends(0, "OK");
    assert!(!project.root().join("out/sys_proof_main/src/wrong").exists());
    project.write("out/sys_proof_main/src/wrong/mod.rs", "mine");
    emit("out", &[]).ends(2, "FAILED: --emit did not write ");
    assert_eq!([read(&project, "notes.txt"), read(&project, "wrong/mod.rs")], ["mine"; 2]);
}

/// The random model has every form of expression, and the others have the forms of schema.
#[test]
fn the_crates_parse() {
    let expressions = crate::agreement::generate::expressions(&mut fastrand::Rng::with_seed(1), 0);
    let composition = r#"language "GUMBO" /*{ composition dice { components match = court.judge;
        schema { match } property Type { after match: true; } } }*/ part cpu"#;
    let dice = Project::empty();
    let model = crate::agreement::generate::model(&expressions);
    dice.write("sysml/Dice.sysml", model.replace("part cpu", composition));
    dice.write("hyperstep.toml", "version = 1");
    for project in [dice, Project::example(), Project::fixture("relay")] {
        project.run(&["prove", "--emit", "verus", "out"]).ends(0, "OK");
        let folders =
            fs::read_dir(project.root().join("out")).unwrap().map(|it| it.unwrap().path());
        let folders = Vec::from_iter(folders.filter(|path| path.is_dir()));
        assert!(!folders.is_empty());
        for folder in folders {
            fs::copy(checkout().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
            let mut cargo = Command::new(env!("CARGO"));
            cargo.args(["check", "--target-dir", concat!(env!("CARGO_TARGET_TMPDIR"), "/verus")]);
            let check = Outcome::of(cargo.current_dir(folder));
            assert!(check.status == Some(0) && !check.stderr.contains("warning"), "{check}");
        }
    }
}
