//! ELFs that are missing, stale or of another model get status 2.

use super::{SYSTEM, mill, shipped};
use crate::support::has_sdk;

#[test]
fn elfs_that_are_not_of_this_project() {
    if !has_sdk() {
        return;
    }
    let project = mill();
    let manifest = std::fs::read(project.file("hyperstep.toml")).unwrap();
    let build = || {
        project.write("hyperstep.toml", &manifest);
        project.run(&["build", "--shipped"]);
        project.write("hyperstep.toml", "version = 1\n");
    };
    project.write("hyperstep.toml", "version = 1\n");
    shipped(&project, &[])
        .ends(2, "FAILED: --shipped runs the ELFs of HAMR's own build")
        .says("run `make` in hamr/microkit");
    project.write("hamr/microkit/crates/b_counter/src/table.in", "[1, 2]");
    build();
    shipped(&project, &["counted"]).ends(0, "OK: ");
    project
        .test("host", &["--shipped"])
        .ends(2, "FAILED: a Microkit system's own ELFs run only on");
    shipped(&project, &["--budgets"]).ends(2, "FAILED: `--budgets` measures");

    for source in ["logging.rs", "a_feeder_user.c", "c_sieve.c", "queue.h", "Makefile", "table.in"]
    {
        let file = std::fs::File::options().append(true).open(project.file(source)).unwrap();
        let before = file.metadata().unwrap().modified().unwrap();
        file.set_modified(std::time::SystemTime::now()).unwrap();
        shipped(&project, &[])
            .ends(2, "FAILED: hamr/microkit/build/")
            .says("is older than its source")
            .says(source);
        file.set_modified(before).unwrap();
    }

    // The description that the build has left is the one that counts.
    let system = std::fs::read_to_string(project.file(SYSTEM)).unwrap();
    let system = system.replace("<xi:include href=\"microkit.schedule.xml\" />", "");
    let merged = "hamr/microkit/build/microkit.system.merged";
    project.write(
        merged,
        system.replace(r#"mr="grain_1" vaddr="0x1000_0000""#, r#"mr="limit" vaddr="0x1000_0000""#),
    );
    shipped(&project, &[])
        .ends(2, &format!("FAILED: drift: {merged}:"))
        .says("the queue of b_counter.grain");
    let schedule =
        r#"<domain_schedule><domain name="domain_2" length="9" /></domain_schedule></system>"#;
    project.write(merged, system.replace("</system>", schedule));
    shipped(&project, &[]).ends(2, "FAILED: drift: ").says("the schedule is not the one");
    project.write(
        merged,
        system.replace(r#"pd="pacer" id="3""#, r#"pd="pacer" id="3" notify="false""#),
    );
    shipped(&project, &[]).ends(2, "FAILED: b_counter would never run");
    project.write(merged, &system);
    let monitor = "hamr/microkit/components/c_sieve/src/c_sieve_MON.c";
    project.write(monitor, "#define PORT_TO_CHILD 2\n");
    shipped(&project, &[])
        .ends(2, "FAILED: c_sieve would never run")
        .says("c_sieve_MON (as its channel 2)");
    std::fs::remove_file(project.root().join(monitor)).unwrap();
    project.write(project.file(SYSTEM), &system);
    shipped(&project, &[]).ends(2, &format!("FAILED: {merged} is older than its source"));
    std::fs::remove_file(project.root().join(merged)).unwrap();

    project.edit(
        "a_feeder.c",
        "struct reader order",
        "volatile struct ring *chaff_queue_1;\nstruct reader order",
    );
    build();
    shipped(&project, &[])
        .ends(2, "FAILED: hamr/microkit/build/a_feeder.elf does not match the model")
        .says("`chaff_queue_1`");
    project.edit("a_feeder.c", "volatile struct ring *chaff_queue_1;\n", "");
    project.edit(
        "lib.rs",
        "pub open: bool,\n        pub grains: i64,",
        "pub grains: i64,\n        pub open: bool,",
    );
    build();
    shipped(&project, &[]).ends(2, "FAILED: ").says("its thread has no field `sack` of the type");
}
