//! The example, on every target.

use crate::support::{Project, emulated_target, targets};

#[test]
fn it_passes_on_every_target_with_the_same_lines() {
    let project = Project::example();
    let run = |target| project.test(target, &[]).ends(0, "OK: 15 of 15 tests passed").results();
    let on_host = run("host");
    for target in &targets()[1..] {
        assert_eq!(run(target), on_host, "{target} against host");
    }
}

/// Seeds a bug, runs two tests, and asserts the first violation and the clause that it names.
#[track_caller]
fn catches(
    project: &Project,
    (file, old, new): (&str, &str, &str),
    violation: &str,
    (model, clause, text): (&str, &str, &str),
) {
    project.edit(file, old, new);
    let tests = ["twenty_strained_strokes", "a_clear_discards"];
    let run = project.test(emulated_target(), &tests).ends(1, "FAILED: ");
    project.edit(file, new, old);

    let mut lines = run.results().into_iter().skip_while(|line| !line.starts_with("VIOLATION "));
    assert_eq!(lines.next(), Some(format!("VIOLATION {violation}")), "{run}");
    let named = format!("INFO  clause {clause} ({}) does not hold", project.place(model, text));
    assert_eq!(lines.find(|line| line.starts_with("INFO  clause ")), Some(named), "{run}");
}

#[test]
fn each_kind_of_check_catches_a_seeded_bug() {
    const IDLE: &str = "api.put_status(Status::Idle);";
    let project = Project::example();
    let command =
        |motion| format!("{IDLE} api.put_command(Command {{ motion: {motion}, amount: 1 }});");
    let (push, load) = (command("Motion::Push"), command("Motion::Load"));

    catches(
        &project,
        ("ctl_dosing_app.rs", IDLE, "api.put_status(Status::Blocked);"),
        "IEP_Post ctl_dosing init",
        ("Threads.sysml", "startsIdle", "guarantee startsIdle"),
    );
    catches(
        &project,
        ("iv_sensor_app.rs", "pressure <= PRESSURE_LIMIT", "pressure < PRESSURE_LIMIT"),
        "CEP_Post iv_sensor hp=22 slot=4",
        ("Threads.sysml", "relieved", "case relieved"),
    );

    // No contract limits what initialization sends. It reaches the motor unless an order replaces it.
    catches(
        &project,
        ("ctl_dosing_app.rs", IDLE, &push),
        "CEP_Pre drv_motor hp=0 slot=2",
        ("Threads.sysml", "withinTravel", "assume withinTravel"),
    );
    catches(
        &project,
        ("ctl_dosing_app.rs", IDLE, &load),
        "SysAssert nominal/No_Dose_Is_Lost at after motor hp=0 slot=2",
        ("Infusion.sysml", "No_Dose_Is_Lost", "after motor:\n            plunger == remaining"),
    );
}
