//! `hyperstep fuzz`. A search that should find something ends as soon as it does.

use crate::support::{Outcome, Project, has_sdk};

const NO_BUG: &str = "code = 0;";

fn fuzz(project: &Project, args: &[&str]) -> Outcome {
    project.run(&[&["fuzz", "--seed", "1"], args].concat())
}

/// The printed test, and nothing else.
#[track_caller]
fn printed(found: &Outcome) -> &str {
    let ends = found.stdout.find("fn found_by").zip(found.stdout.rfind("\n}\n"));
    let (start, end) = ends.unwrap_or_else(|| panic!("no test in {found}"));
    &found.stdout[start..end + "\n}\n".len()]
}

/// Pastes the printed test into a tests file, and runs it.
fn paste(project: &Project, found: &Outcome) -> Outcome {
    project.write("pasted.rs", format!("crate::system_tests! {{\n{}}}\n", printed(found)));
    project.test("host", &["--tests", "pasted.rs"])
}

#[test]
fn a_bug_behind_twenty_frames_becomes_a_test_that_passes_once_it_is_fixed() {
    let project = Project::example();
    let (file, right, wrong) = ("iv_sensor_app.rs", "LIMIT: i32 = 20", "LIMIT: i32 = 21");
    project.edit(file, right, wrong);
    let place = if has_sdk() { "sel4" } else { "host" };
    let violation = "FAILED: CEP_Post iv_sensor hp=20 slot=4, in 21 frames (--seed 1, ";
    let found = fuzz(&project, &[])
        .ends(1, &format!("{violation}confirmed on {place})"))
        .says("Driving op_keypad.order")
        .says("inspect::put_iv_sensor_pressure(301);");
    assert_eq!(printed(&fuzz(&project, &["--no-confirm"]).ends(1, violation)), printed(&found));

    paste(&project, &found).ends(1, "FAILED: 1 of 1").says("clause occludedAtTheLimit");
    project.edit(file, wrong, right);
    paste(&project, &found).ends(0, "OK: 1 of 1");
    fuzz(&project, &["--time", "1"]).ends(0, "OK: nothing found: ");
    fuzz(&project, &["--time", "1", "--thread", "drv_motor"])
        .ends(0, "OK: nothing found: ")
        .says("caveat: system assertions were not checked")
        .says("Driving ctl_dosing.command");
}

#[test]
fn driven_values_meet_every_contract_and_still_reach_each_kind_of_bug() {
    let project = Project::fixture("edge");
    let idle = format!("{}: guarantee idle", project.place("Edge.sysml", "guarantee idle"));
    for way in [&[][..], &["--random"]] {
        fuzz(&project, &[&["--time", "1"], way].concat()).ends(0, "OK: nothing found").says(&idle);
    }

    let finds = |condition: &str, args: &[&str], verdict: &str| {
        let bug = format!("code = {condition};");
        project.edit("sink.c", NO_BUG, &bug);
        let found = fuzz(&project, &[&["--no-confirm"], args].concat()).ends(1, verdict);
        project.edit("sink.c", &bug, NO_BUG);
        found
    };
    // `sink` is not driven, so the assumption that it breaks is a finding.
    let rejected = "FAILED: CEP_Pre last_t hp=0 slot=3, in 1 frame ";
    finds("low == 1000", &[], rejected).says("put_source_t_high(1000)");
    finds("reading.isValid && reading.level == 36.5f", &[], rejected).says("level: 36.5,");
    finds("packets == 2 && packet[150] * 256 + packet[151] == 0xbeef", &[], rejected)
        .says("array[150] = 190;")
        .says("array[151] = 239;");
    finds("1 / (key - 42) * (key == 42)", &["--thread", "sink_t"], "FAILED: thread sink_t ")
        .says("put_guest_t_key(42)");

    // The composition sees the event that is withheld, so the test must not be judged by it.
    let withheld = finds("!tick", &[], rejected).says("clear_sink_t_tick()");
    paste(&project, &withheld).ends(0, "OK: 1 of 1");
}

#[test]
fn a_search_that_could_not_search_does_not_pass() {
    let project = Project::fixture("edge");
    let refuses = |args: &[&str], why| fuzz(&project, args).ends(2, why);
    refuses(&["--thread", "source_t"], "FAILED: there is no port to drive");
    refuses(&["--thread", "last_t", "--leave", "last_t.code"], "FAILED: there is no port to");
    refuses(&["--thread", "snk_t"], "FAILED: there is no thread").says("did you mean `sink_t`?");
    refuses(&["--drive", "sink_t.cod"], "FAILED: there is no port").says("`sink_t.code`");
    refuses(&["--leave", "sink_t_code"], "FAILED: --leave names sink_t.code, which is not driven");

    project.edit("Edge.sysml", "low != key", "key < 0");
    let place = project.place("Edge.sysml", "assume apart");
    fuzz(&project, &["--time", "1"])
        .ends(3, &format!("FAILED: the clause apart ({place}) was never"));

    project.edit(
        "source.c",
        "initialize(void)\n{",
        "initialize(void)\n{ put_high(&(int32_t){1001});",
    );
    fuzz(&project, &["--no-confirm"]).ends(1, "FAILED: IEP_Post source_t init, at boot");
}

#[test]
fn a_failure_is_laid_on_whoever_caused_it() {
    let project = Project::fixture("blame");
    let search = |args: &[&str]| fuzz(&project, &[&["--time", "1", "--no-confirm"], args].concat());
    // A stand-in's initial and later values, and all events of a burst, meet their contracts.
    search(&[]).ends(0, "OK: nothing found").says(" because the driving broke ");

    let with = |file: &str, old: &str, new: &str, args: &[&str]| {
        project.edit(file, old, new);
        let outcome = search(args);
        project.edit(file, new, old);
        outcome
    };
    with("sink.c", "pings > 4", "pings > 3", &[]).ends(1, "FAILED: CEP_Post sink_t hp=1 ");
    // The clause also reads `limit`, but not in the conjunct that fails.
    with("counter.c", "frames % 3", "frames % 4", &[]).ends(1, "FAILED: CEP_Pre sink_t hp=3 ");
    // `sink` fails in the second frame of every run.
    with("sink.c", "value >= 0 || pings > 4", "pings > 0", &["--thread", "counter_t"])
        .ends(3, "FAILED: thread sink_t failed in nearly every run");

    // No consumer sees a ping until the frame after its put.
    project.edit("source.c", "put_ping(&(int32_t){1});", "");
    let place = project.place("Blame.sysml", "assume anyPing");
    with("Blame.sysml", "[i32] or ping", "[i32] and ping >= 11 [i32] and ping", &[])
        .ends(3, "FAILED: the clause ")
        .says(&format!("anyPing ({place}) was never met while source_t.ping was driven"));
}

#[test]
fn a_header_on_one_lane_of_four_is_found_and_gaps_name_the_ports_to_drive() {
    let project = Project::fixture("header");
    fuzz(&project, &["--no-confirm"])
        .ends(1, "FAILED: thread sieve_t panicked")
        .says("put_sieve_t_south(")
        .says("array[305] = 55;");

    // `level` is tied to `dial`, and `lamp` is in no antecedent.
    let search = |args: &[&str]| {
        fuzz(&project, &[&["--time", "2", "--leave", "sieve_t.south"], args].concat())
    };
    search(&[]).ends(0, "OK: ").says("Try adding:\n--drive panel_t.dial\n");
    search(&["--drive", "panel_t.dial", "--fail-under", "100"]).ends(0, "OK: ");
}
