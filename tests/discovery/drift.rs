//! Differences between a model and its tree, in both kinds of tree.

use std::fs;

use crate::support::{Outcome, Project};

const MODEL: &str = "package Lock { private import HAMR::*;
    enum def Side { Up; Down; }
    part def Chart :> Array { part :>> Base_Type : Side; attribute :>> Dimensions = 255; }
    part def Gauge :> Thread {
        attribute :>> Dispatch_Protocol = Periodic;
        attribute :>> Stack_Size = 10000 [byte];
        port chart : EventDataPort { out :>> type : Chart; }
        out port rise : EventPort;
        out port fall : EventPort;
    }
    part def Gate :> Thread {
        attribute :>> Dispatch_Protocol = Sporadic;
        port chart : EventDataPort { in :>> type : Chart; attribute :>> Queue_Size = 3; }
        in port open : EventPort;
        in port shut : EventPort;
    }
    part def Lock :> System {
        part cpu : Processor;
        part a : Process { attribute :>> Domain = 2; part t : Gauge; }
        part b : Process { attribute :>> Domain = 3; part t : Gate; }
        connect a.t.chart to b.t.chart;
        connect a.t.rise to b.t.open;
        connect a.t.fall to b.t.shut;
    }
}";

const SYSTEM: &str = r#"<system xmlns:xi="http://www.w3.org/2001/XInclude">
<xi:include href="frame.xml"/>
<protection_domain name="a_t_MON" domain="domain_2">
<protection_domain name="a_t" domain="domain_2" stack_size="0x3_000">
  <program_image path="a_t.elf"/>
  <map mr="Chart" vaddr="0x1000" perms="rw" setvar_vaddr="chart_queue_3"/>
  <map mr="Rise" vaddr="0x2000" perms="rw" setvar_vaddr="rise_queue_1"/>
  <map mr="Fall" vaddr="0x3000" perms="rw" setvar_vaddr="fall_queue_1"/>
</protection_domain></protection_domain>
<protection_domain name="b_t_MON" domain="domain_3">
<protection_domain name="b_t" domain="domain_3">
  <map mr="Chart" vaddr="0x1000" perms="r" setvar_vaddr="chart_queue_3"/>
  <map mr="Rise" vaddr="0x2000" perms="r" setvar_vaddr="open_queue_1"/>
  <map mr="Fall" vaddr="0x3000" perms="r" setvar_vaddr="shut_queue_1"/>
</protection_domain></protection_domain>
<protection_domain name="logger"><map mr="Rise" perms="r"/></protection_domain>
<memory_region name="Chart" size="4088"/>
<memory_region name="Rise" size="0x1_000"/>
<memory_region name="Fall" size="0x1_000"/>
</system>"#;

const FRAME: &str = r#"<domains><domain name="domain_2" id="2"/><domain name="domain_3" id="3"/>
<domain_schedule>
<schedule_entry domain="domain_3" duration="7000 us"/>
<schedule_entry domain="domain_2" duration="9000 us"/>
</domain_schedule></domains>"#;

/// The gate's maps name no variable, as in older trees, so its glue's addresses count.
const META: &str = r#"def generate():
    scheduler = ProtectionDomain("scheduler", "scheduler.elf")
    a_t_MON = ProtectionDomain(name="a_t_MON")
    a_t = ProtectionDomain(name="a_t", stack_size=0x3_000,
        program_image="a_t.elf")
    b_t_MON = ProtectionDomain(name="b_t_MON")
    b_t = ProtectionDomain(name="b_t")
    chart = MemoryRegion(sdf, "Chart", 4088)
    rise = MemoryRegion("Rise", 0x1_000)
    fall = MemoryRegion(sdf, "Fall", size=0x1_000)
    a_t.add_map(Map(chart, 0x1000, perms="rw", setvar_vaddr="chart_queue_3"))
    a_t.add_map(Map(rise, 0x2000, perms="rw", setvar_vaddr="rise_queue_1"))
    a_t.add_map(Map(fall, 0x3000, perms="rw", setvar_vaddr="fall_queue_1"))
    # a_t.add_map(Map(fall, 0x4000, perms="rw", setvar_vaddr="old_queue_1"))
    b_t.add_map(Map(chart, 0x1000, perms="r"))
    b_t.add_map(Map(rise, 0x2000, perms="r"))
    b_t.add_map(Map(fall, 0x3000, perms="r"))
    sdf.add_channel(Channel(a=scheduler, a_id=2, b=a_t_MON, b_id=0))
    sdf.add_channel(Channel(a=scheduler, a_id=3, b=b_t_MON, b_id=0))
    user_schedule = schedule((3, 7000000, True), (2, 9000000, True))
"#;

const FILES: &[(&str, &str)] = &[
    (
        "types/include/sb_aadl_types.h",
        "typedef
           enum {Up, Down} Lock_Side;
         #define Lock_Chart_BYTE_SIZE 1020
         #define Lock_Chart_DIM_0 255
         typedef Lock_Side Lock_Chart [Lock_Chart_DIM_0];",
    ),
    (
        "components/a_t/include/a_t.h",
        "bool put_chart(const Lock_Chart *data);\nbool put_rise();\nbool put_fall();\nbool put_sv_n();",
    ),
    ("components/a_t/src/a_t.c", "void notified() {\n  a_t_timeTriggered();\n}"),
    ("components/a_t/src/a_t_user.c", ""),
    (
        "components/b_t/include/b_t.h",
        "bool chart_is_empty(void);\nbool get_chart(Lock_Chart *data);\n\
         bool open_is_empty(void);\nbool get_open();\nbool shut_is_empty(void);\nbool get_shut();",
    ),
    (
        "components/b_t/src/b_t.c",
        "volatile q_t *chart_queue_3 = (volatile q_t *) 0x1000;
         volatile q_t *open_queue_1 = (volatile q_t *) 0x2000;
         volatile q_t *shut_queue_1 = (volatile q_t *) 0x3000;
         void notified() {
           handle_chart();
           handle_open();
           handle_shut();
         }",
    ),
    ("components/b_t/src/b_t_user.c", ""),
];

/// A project whose tree is built from this description, and agrees with its model.
fn generated(name: &str, text: &str) -> Project {
    let project = Project::empty();
    project.write("sysml/Lock.sysml", MODEL);
    let makefile = format!("MSD ?= $(TOP_DIR)/{name}\n");
    for (file, text) in
        FILES.iter().chain(&[(name, text), ("frame.xml", FRAME), ("system.mk", &makefile)])
    {
        project.write(format!("hamr/microkit/{file}"), text);
    }
    let run = check(&project).ends(0, "OK: checked Lock").says("0  b_t  7ms\n  1  a_t  9ms");
    assert!(!run.stdout.contains("caveat") && !run.stderr.contains("warning"), "{run}");
    project
}

fn check(project: &Project) -> Outcome {
    project.run(&["check"])
}

/// Asserts that each edit of a file, on its own, is drift that is reported with this line and text.
#[track_caller]
fn drifts(project: &Project, file: &str, edits: &[(&str, &str, &str)]) {
    let original = fs::read(project.file(file)).unwrap();
    for (old, new, report) in edits {
        project.edit(file, old, new);
        check(project).ends(2, "FAILED: drift: ").says(&format!("{file}:{report}"));
        fs::write(project.file(file), &original).unwrap();
    }
}

#[test]
#[rustfmt::skip]
fn a_domain_trees_wiring_stacks_and_regions_are_compared() {
    let project = generated("microkit.system", SYSTEM);
    drifts(&project, "microkit.system", &[
        (r#""Rise" vaddr="0x2000" perms="r""#, r#""Fall" perms="r""#,
            "13: the queue of b_t.open is written by a_t.rise in the model, but written by a_t.fall in"),
        (r#""Fall" vaddr="0x3000" perms="rw""#, r#""Rise""#,
            "14: the queue of b_t.shut is written by a_t.fall in the model, but written by nothing in"),
        (r#""Rise" perms="r"/>"#, r#""Rise" perms="rw"/>"#,
            "7: the queue of a_t.rise is written by a_t.rise in the model, but written by a_t.rise and logger"),
        (r#""r" setvar_vaddr="shut"#, r#""rw" setvar_vaddr="shut"#, "14: the input b_t.shut is mapped writable"),
        (r#""rw" setvar_vaddr="fall"#, r#""r" setvar_vaddr="fall"#, "8: the output a_t.fall is mapped read-only"),
        ("rise_queue_1", "rise_queue_2", "4: the tree maps no queue of 1 for the port a_t.rise"),
        ("rise_queue_1", "rise_queue_2", "7: a queue of 2 for a_t.rise is in the tree, but not in the model"),
        ("4088", "4087", "17: the region of a_t.chart has 4087 bytes, and its queue needs 4088 bytes"),
        (r#"name="Fall""#, r#"name="Fell""#, "8: the region of a_t.fall is not declared"),
        (r#" stack_size="0x3_000""#, "", "4: the stack of a_t is 12288 bytes in the model, but 8192 bytes in"),
        ("a_t.elf", "b_t.elf", r#"4: the thread a_t runs "b_t.elf""#),
        (r#"b_t_MON" domain="domain_3"#, r#"b_t_MON" domain="domain_2"#,
            "10: the thread b_t is in domain 3 in the model, but in domain 2 in the tree"),
        (r#"name="b_t" "#, r#"name="c_t" "#, "1: the thread b_t is in the model, but not in the tree"),
        ("</system>", r#"<protection_domain name="logger_MON"/></system>"#,
            "16: the thread logger is in the tree, but not in the model"),
    ]);
}

#[test]
#[rustfmt::skip]
fn an_mcs_trees_wiring_stacks_and_regions_are_compared() {
    let project = generated("meta.py", META);
    let last = "    user_schedule";
    drifts(&project, "meta.py", &[
        (r#"rise, 0x2000, perms="r")"#, r#"fall, 0x2000, perms="r")"#,
            "16: the queue of b_t.open is written by a_t.rise in the model, but written by a_t.fall in"),
        (r#"0x3000, perms="r")"#, r#"0x4000, perms="r")"#, "7: the tree maps no queue of 1 for the port b_t.shut"),
        ("# a_t.add_map", "a_t.add_map", "14: a queue of 1 for a_t.old is in the tree"),
        ("4088", "0xff0", "8: the region of a_t.chart has 4080 bytes, and its queue needs 4088 bytes"),
        ("4088", "pages(1)", "8: the size of the region of a_t.chart is not a plain number"),
        ("0x3_000", "0x2_000", "4: the stack of a_t is 12288 bytes in the model, but 8192 bytes in"),
        (r#"name="b_t")"#, r#"name="b_t", **more)"#, "7: the stack of b_t is 8192 bytes in the model, but not a plain"),
        ("a_id=3", "a_id=4", "19: the thread b_t is in domain 3 in the model, but in domain 4 in the tree"),
        ("a_t.add_map(Map(rise", "if x: a_t.add_map(Map(rise", "12: this mapping is conditional or computed"),
        (last, "    for pd in all: pd.add_map(Map(rise, 0, 'rw'))\n    user_schedule", "20: this mapping is"),
        (last, "    rise = fall\n    user_schedule", "12: this mapping is"),
        (last, "    for rise in all: pass\n    user_schedule", "12: this mapping is"),
        (last, "    if b_t.add_map(Map(rise, 0, 'rw')): pass\n    user_schedule", "20: this mapping is"),
        (last, "    add = b_t.add_map\n    user_schedule", "20: this mapping is"),
    ]);
}

#[test]
fn a_meta_py_that_does_not_parse_is_refused_at_its_line() {
    let project = generated("meta.py", META);
    project.write("hyperstep.toml", "version = 1\nallow = ['drift']");
    project.edit("meta.py", r#"(name="b_t")"#, r#"(name="b_t"))"#);
    check(&project).ends(2, "FAILED: ").says("meta.py:7: this is not valid Python: ");
    project.edit("meta.py", r#""b_t"))"#, &"(".repeat(1_000_000));
    check(&project).ends(2, "FAILED: ").says("meta.py:7: a statement has more than 10000 tokens");
}

#[test]
#[rustfmt::skip]
fn the_glues_ports_dispatch_and_types_are_compared() {
    let project = generated("microkit.system", SYSTEM);
    drifts(&project, "b_t.h", &[
        ("Lock_Chart", "int8_t", "2: the port b_t.chart is an event input of Lock_Chart with a queue of 3 in"),
        ("bool get_open", "// bool get_open", "1: the port b_t.open is in the model, but not in the tree"),
        ("get_shut", "get_slam", "6: the port b_t.slam is in the tree, but not in the model"),
    ]);
    drifts(&project, "b_t.c", &[("handle_chart();", "handle_shut();",
        "5: the thread b_t is sporadic with the handlers (chart, open, shut) in the model, but")]);
    drifts(&project, "a_t.c", &[("a_t_timeTriggered", "handle_x", "2: the thread a_t is periodic in")]);
    drifts(&project, "sb_aadl_types.h", &[
        ("Up, Down", "Down, Up", "1: the type Lock_Side is enum {Up, Down} in the model, but enum {Down, Up}"),
        ("1020", "255", "5: the type Lock_Chart is Lock_Side[255] of 1020 bytes in the model, but"),
        ("} Lock_Side", "} Lock_Way", "1: the type Lock_Side is in the model, but not in the tree"),
    ]);
}

#[test]
fn nothing_that_a_generated_tree_lacks_goes_uncompared() {
    for (file, report) in [
        ("microkit.system", "microkit.system:1: the thread a_t is in the model, but not in"),
        ("a_t.h", "microkit.system:4: the glue of a_t is missing"),
        ("sb_aadl_types.h", "sb_aadl_types.h:1: the type Lock_Chart is in the model, but not in"),
    ] {
        let project = generated("microkit.system", SYSTEM);
        fs::remove_file(project.file(file)).unwrap();
        check(&project).ends(2, "FAILED: drift: ").says(report);
    }
}

#[test]
fn drift_stops_every_command_unless_it_is_allowed() {
    let project = Project::example();
    let add = |n| project.write(format!("{}/components/old{n}/src/old{n}_user.c", super::TREE), "");
    add(0);
    let report =
        "hamr/microkit_mcs/components/old0/src/old0_user.c:1: the thread old0 is in the tree";
    for command in ["check", "test", "fuzz", "prove", "console", "build"] {
        let run = project
            .run(&[command])
            .says(report)
            .says("add `allow = [\"drift\"]` to hyperstep.toml");
        assert_eq!(run.status, Some(2), "{run}");
    }
    (1..1000).for_each(add);
    project.write("hyperstep.toml", "version = 1\nallow = ['drift']");
    let run = project.test("host", &[]).ends(0, "OK: ").says(", with 21 caveats");
    run.says(&format!("caveat: {report}")).says("980 more differences (\"drift\" is allowed)");
}
