//! Faults that only the shipped build has. Hyperstep's own glue passes with each of them.

use super::{PASSED, SYSTEM, mill, shipped};
use crate::support::has_sdk;

const LOGGED: &str = "    if total == 7 {";

#[test]
fn each_is_caught() {
    if !has_sdk() {
        return;
    }
    let project = mill();
    project.edit("hyperstep.toml", "[microkit]", "allow = ['drift']\n[microkit]");
    let panic = format!("    assert!(total < 9, \"no room for {{total}}\");\n{LOGGED}");
    for (file, right, wrong, reasons) in [
        (
            "b_counter.c",
            "        b_counter_timeTriggered();\n",
            "",
            &["VIOLATION CEP_Post b_counter hp=0 slot=1"][..],
        ),
        (
            SYSTEM,
            r#"mr="grain_1" vaddr="0x1000_0000""#,
            r#"mr="limit" vaddr="0x1000_0000""#,
            &["clause counts ("],
        ),
        (
            SYSTEM,
            r#""a_feeder" domain"#,
            r#""a_feeder" stack_size="0x1000" domain"#,
            &["thread a_feeder overflowed its stack in use_stack ("],
        ),
        (
            "b_counter_app.rs",
            "api.put_sum(self.total);",
            "debug_assert!(api.put_sum(self.total) == ());",
            &["clause tells ("],
        ),
        (
            "logging.rs",
            LOGGED,
            &panic,
            &[
                "FAIL  thread b_counter panicked at b_counter/src/logging.rs:21: no room for 9",
                "minimal failing input: 7",
            ],
        ),
        (
            "a_feeder.c",
            " && send(grain_queue_3, 3, *data)",
            "",
            &["thread a_feeder has sent to only some of the readers of its port grain"],
        ),
        (
            "c_sieve.c",
            "        handle_grain();",
            "        handle_grain();\n        while (grain_queue_3->sent == 5) {}",
            &["thread c_sieve overran its slot's watchdog in notified ("],
        ),
    ] {
        let (path, original) = (project.file(file), std::fs::read(project.file(file)).unwrap());
        project.edit(file, right, wrong);
        project.test("host", &[]).ends(0, PASSED);
        reasons
            .iter()
            .fold(shipped(&project, &[]).ends(1, "FAILED: "), |outcome, it| outcome.says(it));
        std::fs::write(path, original).unwrap();
    }
}

#[test]
fn a_dispatch_that_is_lost_with_its_state_is_no_caveat() {
    if has_sdk() {
        let project = mill();
        project.edit("lib.rs", "thread.timeTriggered(&mut b_counter_Application_Api(()));", "");
        shipped(&project, &[])
            .ends(2, "FAILED: ")
            .says("it has none of the thread's `timeTriggered`");
    }
}

#[test]
fn a_panic_in_initialization_fails_every_test() {
    if has_sdk() {
        let project = mill();
        project.edit(
            "lib.rs",
            "    let mut thread =",
            "    assert!(core::hint::black_box(false), \"too soon\");\n    let mut thread =",
        );
        let reason = "not run: during initialization, thread b_counter panicked at b_counter/src/lib.rs:25: too soon";
        shipped(&project, &[]).ends(1, "FAILED: ").says(reason);
    }
}
