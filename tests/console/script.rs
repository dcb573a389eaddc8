//! One script on every target, and the tests that it saves.

use std::io::{Read, Write};

use super::{car_park, follow};
use crate::lab::rig::{Qemu, Rig, Wire};
use crate::support::{Project, emulated_target, targets};

const SCRIPT: &str = "\
# Nothing is wrong before the first reset.
put gate_counter_sv_cars 9
put gate_counter_arrival
state gate_counter
hstep
get street_sign_shown
get street_sign_shown
get gate_counter_sv_cars
put gate_counter_departure
clear gate_counter_departure
run_to_state 2 1
get gate_counter_vacancies
put gate_counter_ticket Ticket { paid: true, hours: 0.1, serial: -0x8000_0000_0000_0000, saw: Message::Full, photo: [1, 2, 200: 255, 7, ..] }
get gate_counter_ticket
put gate_counter_ticket { hours: NaN, .. }
get gate_counter_ticket
reset
get gate_counter_sv_cars
run_to_thread street_sign
put gate_counter_vacancies -1   # against its assumption
sstep
reset
run_to_slot 1
put gate_counter_vacancies 77
sstep 1
reset
run_to_hp 3
info_state
get street_sign_shown
stop
save saved.rs
";

#[test]
fn a_script_does_the_same_on_every_target_and_so_do_its_saved_tests() {
    let project = car_park(Project::empty());
    let outcomes = targets().into_iter().map(|target| {
        _ = std::fs::remove_file(project.root().join("saved.rs"));
        follow(&project, &["--target", target], SCRIPT)
            .ends(1, "FAILED: 1 violation and 1 failed command in 30 commands")
    });
    let outcomes = Vec::from_iter(outcomes);
    insta::assert_snapshot!("transcript", outcomes[0].stdout);
    outcomes.iter().for_each(|outcome| assert_eq!(outcome.stdout, outcomes[0].stdout));

    let saved = project.test(emulated_target(), &["--tests", "saved.rs"]);
    let saved = saved.ends(1, "FAILED: 2 of 4 tests failed");
    assert!(!saved.stderr.contains("warning"), "{saved}");
    for passes in ["console::session_1", "console::session_4"] {
        assert_eq!(saved.lines_of(passes), [format!("PASS  {passes}")]);
    }
    assert_eq!(saved.lines_of("console::session_2")[..4], outcomes[0].results()[..4]);
    assert_eq!(saved.lines_of("console::session_3")[0], outcomes[0].results()[4]);

    // The gets are assertions that can fail, even the one that holds a NaN.
    project.edit("saved.rs", "put_gate_counter_sv_cars(9)", "put_gate_counter_sv_cars(8)");
    let first = ["--tests", "saved.rs", "session_1"];
    project.test("host", &first).ends(1, "FAILED: 1 of 1").says("left: Some(Spaces)");
    project.edit("saved.rs", "put_gate_counter_sv_cars(8)", "put_gate_counter_sv_cars(9)");
    let text = std::fs::read_to_string(project.file("saved.rs")).unwrap();
    project.write("saved.rs", text.replacen("f32::NAN", "1.0", 1));
    project.test("host", &first).ends(1, "FAILED: 1 of 1").says("hours: 1.0");

    on_a_lab_board(&project);
}

fn board(wire: &mut Wire) {
    let loader = "loader,file=loaded.img,addr=0x70000000,cpu-num=0,force-raw=on";
    let mut qemu = Qemu::start(&wire.folder, &["-device", loader]);
    let (mut input, mut output) = (qemu.0.stdin.take().unwrap(), qemu.0.stdout.take().unwrap());
    let (mut end, mut chunk) = (wire.end().try_clone().unwrap(), [0; 4096]);
    std::thread::spawn(move || {
        while let Ok(len @ 1..) = output.read(&mut chunk)
            && end.write_all(&chunk[..len]).is_ok()
        {}
    });
    while let Some(mut bytes) = wire.hear() {
        // A line that is about to fail turns one digit into another.
        if wire.folder.join("noisy").exists() {
            bytes.iter_mut().filter(|byte| **byte == b'9').for_each(|byte| *byte = b'8');
        }
        input.write_all(&bytes).unwrap();
    }
}

fn on_a_lab_board(project: &Project) {
    let load =
        r#"load = { by = "command", run = ["cp", "{image}", "loaded.img"], before-power = true }"#;
    let table = crate::lab::table("virt", load);
    project.edit("hyperstep.toml", "version = 1\n", &format!("version = 1\n{table}"));
    let rig = Rig::new(project, "virt", board);
    let args = ["--target", "bare", "--board", "virt"];
    let script = "put gate_counter_sv_cars 9\nhstep\nget gate_counter_vacancies\n";
    follow(project, &args, script).ends(0, "OK: ").says("gate_counter_vacancies = 1\n");
    assert_eq!(rig.switched(), "off on off");

    project.write("noisy", "");
    follow(project, &args, script).ends(3, "FAILED: the target was lost: a request was damaged");
    assert!(rig.switched().ends_with("on off"));
}
