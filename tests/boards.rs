//! Release kernels, the SDK's other boards, and budgets.

use regex::Regex;

use crate::support::{Project, emulated_target, has_sdk, skip};

/// The boards of which the SDK has this configuration.
fn boards(project: &Project, config: &str) -> Vec<String> {
    let listing = project.run(&["boards"]).says("No physical board has been tried").stdout;
    let rows = listing.lines().filter(|row| row.contains(config));
    rows.map(|row| row.split(' ').next().unwrap().to_owned()).collect()
}

/// Whether there is an SDK with this configuration of a board. If not, records a skip.
fn has(project: &Project, board: &str, config: &str) -> bool {
    if !has_sdk() {
        return false;
    }
    let found = boards(project, config).iter().any(|name| name == board);
    if !found {
        let reason = format!("the SDK has no {config} configuration of {board}");
        assert!(
            board != "qemu_virt_aarch64",
            "{reason}, and that board's tests may not be skipped"
        );
        skip(&reason);
    }
    found
}

#[test]
fn the_example_gives_the_same_lines_on_every_kernel_and_builds_for_five_boards() {
    let project = Project::example();
    let run = |args| project.test("sel4", args).ends(0, "OK: 15 of 15 tests passed");
    if !has(&project, "qemu_virt_aarch64", "release") {
        return;
    }
    let (debug, release) = (run(&[]), run(&["--config", "release"]).says("release kernel"));
    assert_eq!(release.results(), debug.results());

    if has(&project, "zcu102", "debug") {
        let other = run(&["--board", "zcu102"]);
        assert_eq!(other.results(), debug.results());
        let is_unguarded = other.stderr.contains("only the driver's deadline guards");
        if is_unguarded {
            skip("QEMU's zcu102 has no watchdog for a thread to overrun");
        } else {
            project.edit("iv_sensor_app.rs", "let stroke =", "loop {} let stroke =");
            project.test("sel4", &["--board", "zcu102", "an_order_travels"]).says("overran");
        }
    }

    let others = boards(&project, "release").into_iter().filter(|name| !name.starts_with("qemu"));
    let others = Vec::from_iter(others.take(5));
    if others.len() < 5 {
        skip("the SDK has fewer than five other boards");
    }
    for board in &others {
        let args = ["build", "--board", board, "--config", "release", "-o", "other.img"];
        project.run(&args).ends(0, "other.img");
        let args = ["test", "--image", "other.img", "--board", "qemu_virt_aarch64"];
        project.run(&args).ends(2, "FAILED: other.img is for sel4 (Microkit 2.3").says(board);
    }
}

#[test]
fn a_release_kernel_contains_and_locates_faults() {
    let project = Project::fixture("faults");
    if !has(&project, "qemu_virt_aarch64", "release") {
        return;
    }
    let suites = [
        "fault_rust_write",
        "fault_c_stack",
        "fault_c_trap",
        "fault_rust_loop",
        "fault_body_panic",
    ];
    let [debug, release] = ["debug", "release"].map(|config| {
        project
            .test("sel4", &[&["--config", config], &suites[..]].concat())
            .ends(1, "FAILED: 5 of 10")
    });
    assert_eq!(release.results(), debug.results());
    let place = project.place("rust_worker_app.rs", "write_volatile(level)");
    release.says(&format!("rust_worker crashed on a bad memory access at 0x0 in obey ({place})"));
}

#[test]
fn a_board_or_kernel_that_cannot_be_had_is_refused() {
    let project = Project::example();
    for (args, verdict) in [
        ("--board zcu120", "there is no board zcu120"),
        ("--target host --board zcu102", "the target host does not run on that board"),
        ("--target bare --board zcu102", "the target bare does not run on that board"),
        ("--target bare --config release", "the target bare has no kernel"),
    ] {
        let args = Vec::from_iter(["test"].into_iter().chain(args.split(' ')));
        project.run(&args).ends(2, &format!("FAILED: {verdict}"));
    }
}

#[test]
fn a_threads_time_and_stack_are_set_against_its_budgets() {
    let project = Project::example();
    let budgets = "attribute :>> Stack_Size = 8192 [byte];
        attribute :>> Compute_Execution_Time = 1 [ns] .. 2 [ns];";
    let sensor = "part def Sensor :> RustThread {";
    project.edit("Threads.sysml", sensor, &format!("{sensor} {budgets}"));
    // Zeros would not show on a stack that had not been painted.
    let hungry = "core::hint::black_box(&mut [0u8; 20_000]); let stroke =";
    project.edit("iv_sensor_app.rs", "let stroke =", hungry);

    let run = project.test(emulated_target(), &["--budgets", "twenty_strained"]);
    let run = run.ends(1, "FAILED: iv_sensor used 2");
    let row = Regex::new(r"iv_sensor +[\d.]+[µm]?s \(over\) +2.0ns +(2\d{4}) B \(over\) +8192 B")
        .unwrap();
    let peak = row.captures(&run.stderr).unwrap_or_else(|| panic!("{run}"))[1].to_owned();
    assert!(
        Regex::new(r"drv_motor +\S+s +- +\d{1,4} B +8192 B").unwrap().is_match(&run.stderr),
        "{run}"
    );
    run.says(&format!("iv_sensor used {peak} bytes of stack, and ships with 8192"))
        .says("taken under emulation");
}
