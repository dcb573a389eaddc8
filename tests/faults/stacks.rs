//! A thread's own use of its stack, against the 8,192 bytes that it ships with.

use super::*;
use crate::support::emulated_target;

/// The starter, whose sign has `code` in a function that each dispatch calls.
fn sign_that_runs(code: &str) -> Project {
    let project = Project::starter();
    let helpers = "
        #define USE(bytes) volatile char room[bytes]; room[0] = 0; (void)room[0]
        static volatile int depth = 1000, sink;
        int sum(int n) { return n == 0 ? 0 : n + sum(n - 1); }";
    let work = format!("{helpers}\nstatic void work(void) {{ {code}; }}\nvoid street_sign_init");
    project.edit("sign.c", "void street_sign_init", &work);
    project.edit("sign.c", "int32_t vacancies = 0;", "work(); int32_t vacancies = 0;");
    project
}

const FAULT: &str = "FAILED: street_sign used ";

#[test]
fn too_much_fails_every_command_unless_it_is_allowed() {
    let (project, target) = (sign_that_runs("USE(8200)"), emulated_target());
    let advice = "to pass with a caveat instead, add `allow = [\"stack\"]` to hyperstep.toml\n";
    project.test(target, &[]).ends(1, FAULT).says("and ships with 8192").says(advice);
    project.write("script", "hstep 1\n");
    let script = fs::File::open(project.file("script")).unwrap();
    Outcome::of(project.command(&["console", "--target", target]).stdin(script)).ends(1, FAULT);

    // The host's frames are of other sizes, so only a large excess is certain there.
    let with_caveat = "OK: 4 of 4 tests passed, with 1 caveat";
    project.test("host", &[]).ends(0, with_caveat).says("so a run on sel4 must decide");
    project.edit("sign.c", "8200", "17000");
    project.run(&["fuzz", "--time", "1"]).ends(1, FAULT);

    project.edit("hyperstep.toml", "version = 1", "version = 1\nallow = ['stack']");
    project.test(target, &[]).ends(0, with_caveat).says("caveat: street_sign used 17");
}

#[test]
fn neither_the_glue_nor_the_checks_count() {
    let target = emulated_target();
    let project = sign_that_runs("USE(7600); printf(\"%.60f\\n\", 1e-300); room[1] = 0");
    let run = project.test(target, &["--strict"]).ends(0, "OK: 4 of 4");
    assert!(!run.stderr.contains("Measuring"), "{run}");

    // Rust takes a large value from a port, and has a larger one as a state variable.
    let photos = "part def Photo :> Array { part :>> Base_Type : Base_Types::Boolean;
            attribute :>> Dimensions = 5000; }
        part def Album :> Data { part photo : Photo; part kind : Base_Types::Integer_32; }
        part def Counter :> Thread { port album : EventDataPort { in :>> type : Album; }
            port cover : DataPort { in :>> type : Photo; }";
    project.edit("CarPark.sysml", "part def Counter :> Thread {", photos);
    let cars = "cars: Base_Types::Integer_32;";
    project.edit("CarPark.sysml", cars, &format!("{cars} last: CarPark::Photo;"));
    project.edit("counter.rs", "pub cars: i32,", "pub cars: i32, pub last: [bool; 5000],");
    project.edit("counter.rs", "{ cars: 0 }", "{ cars: 0, last: [false; 5000] }");
    let gets = "{ core::hint::black_box(&api.get_album()); }
        { core::hint::black_box(&api.get_cover()); } let change";
    project.edit("counter.rs", "let change", gets);
    let puts = "fn an_arrival_takes_a_space() {
        inspect::put_gate_counter_album(Default::default());
        inspect::put_gate_counter_sv_last([true; 5000]);";
    project.edit("tests.rs", "fn an_arrival_takes_a_space() {", puts);
    let run = project.test(target, &["--strict", "--budgets"]).ends(0, "OK: 4 of 4");
    assert!(!run.stderr.contains("Measuring"), "{run}");

    // The optimizer makes a loop of this, unless each addition is checked.
    project.edit("sign.c", "USE(7600);", "sink = sum(depth); USE(16);");
    project.test(target, &["--strict"]).ends(0, "OK: 4 of 4").says("Measuring");
}
