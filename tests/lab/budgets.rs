//! Dispatches that are over their budget. QEMU plays the hardware.

use super::rig::{Qemu, Rig};
use super::table;
use crate::support::{Project, emulated_target};

const SLOW: &str = "get_vacancies(&vacancies);
    for (volatile int i = 0; vacancies == 9 && i < 1000000; i++) {}";
const TESTS: &str = "
use crate::system_tests::{api, inspect};
crate::system_tests! {
    fn slow() { inspect::put_gate_counter_arrival(0); api::hstep(1); }
    fn only_the_counter() { api::sstep(1); }
}";

#[test]
fn a_long_dispatch_fails_its_test_only_on_hardware() {
    let project = Project::starter();
    project.edit("sign.c", "get_vacancies(&vacancies);", SLOW);
    let budget = "attribute :>> Compute_Execution_Time = 1 [us] .. 1 [us];";
    let sign = "part def Sign :> Thread {";
    project.edit("CarPark.sysml", sign, &format!("{sign} {budget}"));
    project.write("tests.rs", TESTS);
    let load =
        r#"load = { by = "command", run = ["cp", "{image}", "loader.img"], before-power = true }"#;
    let board = table("virt", &format!("emulated = true\n{load}"));
    project.edit("hyperstep.toml", "version = 1\n", &format!("version = 1\n{board}"));
    let _rig = Rig::new(&project, "virt", |wire| {
        let loader = "loader,file=loader.img,addr=0x70000000,cpu-num=0,force-raw=on";
        Qemu::start(&wire.folder, &["-device", loader]).connect(wire);
    });
    let test = || project.test(emulated_target(), &["--board", "virt", "--budgets"]);

    test().ends(0, "OK: 2 of 2").says("(over)").says("so they mean nothing");
    project.edit("hyperstep.toml", "emulated = true", "emulated = false");
    (test().ends(1, "FAILED: 1 of 2 tests failed").says("PASS  only_the_counter"))
        .says("at hp=0 slot=1, and its Compute_Execution_Time is 1µs");
    project.edit("hyperstep.toml", "version = 1\n", "version = 1\nallow = [\"budgets\"]\n");
    test().ends(0, "OK: 2 of 2 tests passed, with 1 caveat").says("caveat: street_sign took ");
}
