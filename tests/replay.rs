//! `prove --replay` tells wrong code from a weak contract.

use crate::support::{Fixture, Outcome, Project, emulated_target};

static RUN: Fixture<(Project, Outcome)> = Fixture::new(|| {
    let project = Project::shared_fixture("replay");
    let run = project.run(&["prove", "--replay", "--target", emulated_target()]);
    (project, run.ends(1, "FAILED: "))
});

/// Asserts how the replay of a condition ends, and returns all of it.
#[track_caller]
fn ends<'a>(run: &'a Outcome, condition: &str, words: &str) -> &'a str {
    let heading = format!("REPLAY main/{condition}");
    let block = run.stdout.split("\n\n").find(|block| block.starts_with(&heading));
    let block = block.unwrap_or_else(|| panic!("no {heading} in {run}"));
    assert!(block.lines().last().unwrap().contains(words), "no {words:?} in {block}");
    block
}

#[test]
fn a_wrong_thread_and_a_weak_contract_are_told_apart() {
    let (run, on) = (&RUN.1, format!("on {}, the", emulated_target()));
    let weak = ends(run, "Weak: Next-Assert", &format!("{on} code is fine from this state"));
    assert!(weak.contains("put_a_doubler_given(21)") && !weak.contains("VIOLATION"), "{weak}");
    let wrong = ends(run, "Wrong: Next-Assert", &format!("{on} real code breaks the property"));
    assert!(wrong.contains("VIOLATION SysAssert main/Wrong at after doubler"), "{wrong}");
    ends(run, "Negative: Next-Assert", "the real code breaks its own contract");
    assert!(ends(run, "Panics: Next-Assert", "the real code faults").contains("no such mode"));
}

#[test]
fn initialization_is_replayed_by_booting() {
    ends(&RUN.1, "Starts: Init-State", "the code is fine at boot");
    ends(&RUN.1, "Wrong: Init-State", "the real initialization breaks the property");
}

#[test]
fn a_state_that_cannot_be_set_up_is_not_judged() {
    let run = &RUN.1;
    ends(run, "Rejected: Pre-Assert", "not replayed: the state breaks an assumption");
    ends(
        run,
        "Rejected: Next-Assert",
        "decides nothing: the state breaks the thread's assumptions",
    );
    ends(run, "Hidden: Next-Assert (component) at tally", "no test can set b_tally.total (a C ");
    ends(run, "Weak: Post-Pre", "not replayed: it leads from one assertion to another");
    ends(
        run,
        "Uncarried: Next-Assert",
        "not replayed: a part of the assertion that b_tally cannot",
    );
    ends(run, "Mixed: Next-Assert", "not replayed: a part of the assertion that a_doubler cannot");
}

#[test]
fn the_saved_tests_say_the_same() {
    let (project, run) = &*RUN;
    let file = run.stderr.lines().find_map(|line| line.split_once("for --tests ")).unwrap().1;
    let again = project.test(emulated_target(), &["--tests", file]);
    for (property, result) in [("Weak", "PASS"), ("Wrong", "FAIL")] {
        let block = ends(run, &format!("{property}: Next-Assert"), "");
        let name = block.split_once("fn ").unwrap().1.split_once('(').unwrap().0;
        let lines = again.lines_of(&format!("replay::{name}"));
        assert!(lines.iter().any(|line| line.starts_with(result)), "{again}");
    }
}

#[test]
fn a_thread_that_runs_twice_is_replayed_in_the_right_slot() {
    let project = Project::fixture("replay");
    let schedule = "version = 1\nschedule = [\"a_doubler\", \"b_tally\", \"a_doubler\"]";
    project.edit("hyperstep.toml", "version = 1", schedule);
    let model = std::fs::read_to_string(project.file("Replay.sysml")).unwrap();
    let rest = "schema { doubler; tally; label again; doubler; label done }
        property Late { at again: mode == 1 and HasEvent(given) and given == 21; at done: twice == 42; }
        } }*/ } }";
    project.write("sysml/Replay.sysml", model.split_once("schema {").unwrap().0.to_owned() + rest);
    let run = project.run(&["prove", "--replay", "--target", "host"]);
    let late = ends(&run, "Late: Next-Assert (component) at doubler", "code breaks the property");
    assert!(late.contains("main/Late at at done hp=0 slot=2"), "{late}");
}

#[test]
fn neither_a_second_clause_nor_an_odd_file_name_hides_a_violation() {
    let project = Project::fixture("replay");
    let file = project.file("Replay.sysml");
    let model = std::fs::read_to_string(&file).unwrap();
    std::fs::remove_file(file).unwrap();
    let rest = "abstract property Zero { at START: mode == 0; }
        property Both :> Zero { at START: mode == 1; }
        } }*/ } }";
    let start = model.split_once("property Starts").unwrap().0;
    project.write("sysml/Replay | v2.sysml", start.to_owned() + rest);
    let run = project.run(&["prove", "--replay", "--target", "host"]);
    ends(&run, "Both: Init-State", "the real initialization breaks the property");
    ends(&run, "Wrong: Next-Assert", "real code breaks the property");
    ends(&run, "Weak: Next-Assert", "code is fine from this state");
}
