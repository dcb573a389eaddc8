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

#[test]
fn a_broken_guarantee_is_caught() {
    let project = Project::example();
    project.edit("iv_sensor_app.rs", "pressure <= PRESSURE_LIMIT", "pressure < PRESSURE_LIMIT");
    let run = project.test(emulated_target(), &[]).ends(1, "FAILED: ").says("sysml/Threads.sysml:");
    let lines = run.lines_of("dosing::twenty_strained_strokes_stop_the_pump");
    assert!(lines[0].starts_with("VIOLATION CEP_Post iv_sensor "), "{run}");
}
