//! `fuzz` and `console` on the shipped ELFs.

use super::mill;
use crate::support::{Outcome, has_sdk};

#[test]
fn a_search_finds_what_only_the_shipped_elfs_do() {
    if !has_sdk() {
        return;
    }
    let project = mill();
    let fuzz = |args: &[&str]| project.run(&[&["fuzz", "--shipped", "--seed", "1"], args].concat());
    fuzz(&["--time", "1", "--strict"])
        .ends(0, "OK: nothing found")
        .says("with the shipped binaries");
    project.edit("logging.rs", "    if total", "    assert!(total < 3);\n    if total");
    fuzz(&[])
        .ends(1, "FAILED: thread b_counter panicked at")
        .says("in 3 frames (--seed 1, confirmed on the shipped ELFs)");

    let on_host = ["--target", "host", "--time", "1"];
    fuzz(&on_host).ends(0, "OK: nothing found").says("caveat: the search ran on `host`");
    project.edit("a_feeder_user.c", "order < 10", "order < 9");
    fuzz(&on_host).ends(1, "FAILED: CEP_Post a_feeder").says("confirmed on the shipped ELFs");
}

#[test]
fn a_console_steps_them() {
    if !has_sdk() {
        return;
    }
    let project = mill();
    let script = "put b_counter_sv_total 6\nput a_feeder_order 3\nhstep\nstate\nreset\nget b_counter_sv_total\n";
    project.write("script", script.repeat(20));
    let input = std::fs::File::open(project.file("script")).unwrap();
    Outcome::of(project.command(&["console", "--shipped"]).stdin(input))
        .ends(0, "OK: no violation or fault in 120 commands")
        .says("LOG  | console: seven grains")
        .says("in    b_counter_grain = (nothing pending)")
        .says("in    c_sieve_grain = 2, then 3")
        .says("state b_counter_sv_total = 7")
        .says("\nb_counter_sv_total = 0");
}
