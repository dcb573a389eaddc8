//! The tables that describe boards, and the names that choose them.

use super::{hyperstep, lab, table};
use crate::support::Outcome;

#[test]
fn the_projects_boards_join_the_users() {
    let project = lab(&table("a", "kind = 'odroidc4'"));
    let users =
        table("a", "") + &table("b", "kind = 'odroidc4'\nload.by = 'ymodem'") + &table("c", "");
    project.write("config/hyperstep/boards.toml", format!("\u{feff}version = 1\r\n{users}"));
    project.write("image", "not Hyperstep's");
    let run = |args: &[&str]| Outcome::of(&mut hyperstep(&project, args));

    let listing = run(&["boards"]).ends(0, "No physical board has been tried.");
    for row in
        [r"(?m)^a +odroidc4 .*/a.tty +TFTP$", r"(?m)^b +odroidc4 .*/hyperstep/b.tty +YMODEM$"]
    {
        assert!(regex::Regex::new(row).unwrap().is_match(&listing.stdout), "{listing}");
    }
    for (boards, jobs, refusal) in [
        ("odroidc4", "3", "-j 3 needs as many boards, and the pool has 2"),
        ("a,c", "2", "a and c are of different kinds"),
        ("a,a", "2", "a and a have the same port"),
        ("a,odroidc4", "2", "only a lab's boards can be named together"),
        ("rock3b", "1", "QEMU does not model rock3b, and the lab has no such board"),
    ] {
        run(&["test", "--image", "image", "--board", boards, "-j", jobs])
            .ends(2, "FAILED: ")
            .says(refusal);
    }
    project.write("config/hyperstep/boards.toml", "version = 2");
    run(&["boards"]).ends(2, "FAILED: ").says("boards.toml has version 2");
}

#[test]
fn a_wrong_table_is_refused() {
    for (setting, refusal) in [
        ("kind = 'odroid4'", "the SDK has no board odroid4"),
        ("usb = '0403:6001'", "exactly one of `serial`, `usb` and `tcp`"),
        ("usb = 'ftdi'", "VENDOR:PRODUCT"),
        ("tcp = 'console'", "HOST:PORT"),
        ("reset = 'pdu cycle 3'", "a command is a list"),
        ("reset = []", "a command is a list"),
        ("load.by = 'tftp'", "exactly one of `listen` and `folder`"),
        ("load = { by = 'ymodem', folder = '.' }", "unknown field `folder`"),
        ("load-address = 0x123", "multiple of 0x1000"),
        (r#"u-boot.setup = ["a\nb"]"#, "one line of ASCII"),
    ] {
        let project = lab(&table("a", setting));
        Outcome::of(&mut hyperstep(&project, &["boards"])).ends(2, "FAILED: ").says(refusal);
    }
}
