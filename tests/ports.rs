//! What a port means to threads and to checks: unread events, invalid values, invariants and size.

use crate::support::{Outcome, Project, emulated_target, targets};

const ADVICE: &str = "INFO  HAMR's checks leave out a type's invariants: to pass with a caveat \
                      instead, add `allow = [\"invariants\"]` to hyperstep.toml";

fn allow_invariants(project: &Project) {
    project.edit("hyperstep.toml", "version = 1", "version = 1\nallow = [\"invariants\"]");
}

#[test]
fn threads_and_checks_see_ports_as_hamrs_do() {
    let project = Project::fixture("ports");
    for target in targets() {
        (project.test(target, &["good::"]).ends(0, "OK: 5 of 5 tests passed"))
            .says("INFO  letter was put an invalid value, which a get drops")
            .says("does not hold, for bulk = 99")
            .says("does not hold, for bulk = -1");
    }
    (project.test("host", &["bad::"]).ends(1, "FAILED: 2 of 2 tests failed"))
        .says("does not hold, for weight = Weight { grams: 101 }")
        .says(ADVICE)
        .says("INFO  Sane read order = 13\nTEST | INFO  Sane read got = None\n");
}

#[test]
fn an_allowed_invariant_is_a_caveat_once_it_breaks() {
    let project = Project::fixture("ports");
    allow_invariants(&project);
    let place = project.place("post.sysml", "inv light");
    let caveat = format!("caveat: the invariant light ({place}) was broken");
    project
        .test("host", &["heavy"])
        .ends(0, "OK: 1 of 1 tests passed, with 1 caveat")
        .says(&caveat);
    project.test("host", &["heavy", "--strict"]).ends(1, "FAILED: ");
    project.test("host", &["good::", "--strict"]).ends(0, "OK: ");

    project.write("script", "put b_crab_weight { grams: 101 }\nhstep 1\n");
    let mut console = project.command(&["console", "--target", "host"]);
    console.stdin(std::fs::File::open(project.file("script")).unwrap());
    Outcome::of(&mut console).ends(0, "OK: ").says(&caveat);

    // The search may not keep to an invariant that nothing enforces.
    let mut args = vec!["fuzz", "--seed", "1", "--time", "1", "--no-confirm"];
    for port in ["a_source.order", "a_source.single", "a_source.notice"] {
        args.extend(["--leave", port]);
    }
    project.run(&args).ends(0, "OK: nothing found").says(&caveat);
}

/// A C thread that passes on the first of `count` inputs of the largest size, all of which one
/// clause reads.
fn copier(count: usize) -> Project {
    let ports = (0..count).map(|it| format!("port x{it} : DataPort {{ in :>> type : Box; }}"));
    let same = Vec::from_iter((0..count).map(|it| format!("y == pick(true, x{it}, x0)")));
    let model = format!(
        r#"package Big {{
             private import HAMR::*;
             part def Bits :> Array {{
               part :>> Base_Type : Base_Types::Boolean;
               attribute :>> Dimensions = 1048576;
             }}
             part def Box :> Struct {{
               part bits : Bits;
               language "GUMBO" /*{{ invariants inv clear: not bits#(0); }}*/
             }}
             part def Copier :> Thread {{
               attribute :>> Dispatch_Protocol = Periodic;
               {}
               port y : DataPort {{ out :>> type : Box; }}
               language "GUMBO" /*{{
                 functions def pick(first: Base_Types::Boolean, a: Box, b: Box): Box := if first ? a else b;
                 compute guarantee same: {};
               }}*/
             }}
             part def Site :> System {{
               part cpu : Processor;
               part p : Process {{ attribute :>> Domain = 2; part t : Copier; }}
             }}
           }}"#,
        String::from_iter(ports),
        same.join(" and "),
    );
    let project = Project::empty();
    project.write("big.sysml", model);
    project.write("hyperstep.toml", "version = 1\n[threads.p_t]\ncode = \"t.c\"\n");
    project.write(
        "t.c",
        "#include \"p_t.h\"
         static Big_Box box;
         void p_t_initialize(void) {}
         void p_t_timeTriggered(void) { get_x0(&box); put_y(&box); }",
    );
    project
}

#[test]
fn values_of_the_largest_size_are_compared_or_refused_at_a_limit() {
    let project = copier(2);
    project.write(
        "tests.rs",
        "use crate::system_tests::{api, inspect, observe};
         crate::system_tests! { fn compares() {
             let mut value = data::Big::Box::default();
             value.bits[1_048_575] = true;
             inspect::put_p_t_x0(value);
             let _ = api::hstep(1);
             crate::sys_assert_eq!(observe::take().count(), 1);
             inspect::put_p_t_x1(value);
             let _ = api::hstep(1);
             crate::sys_assert!(inspect::get_p_t_y() == Some(value));
         } }",
    );
    project.test(emulated_target(), &[]).ends(0, "OK: 1 of 1 tests passed");
    let project = copier(6);
    project.edit("big.sysml", "Type : Base_Types::Boolean", "Type : Base_Types::Unsigned_8");
    project.edit("big.sysml", "not bits#(0)", "bits#(0) == 0");
    (project.run(&["check"]).ends(2, "FAILED: "))
        .says("the stack that checks the clause same would take");
}
