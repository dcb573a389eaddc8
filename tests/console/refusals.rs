//! Scripts that are wrong, or untidy.

use super::{follow, shared};

const HOST: [&str; 2] = ["--target", "host"];

#[test]
fn a_bad_line_stops_a_script() {
    for (line, why) in [
        ("hstpe", "did you mean `hstep`?"),
        ("hstep -1", "\"-1\" is no number"),
        ("run_to_state 1", "usage: run_to_state HP SLOT"),
        ("run_to_slot 2", "the schedule has no such place"),
        ("get gate_counter_vacancy", "did you mean `gate_counter_vacancies`?"),
        ("put street_sign_vacancies 1", "goes by its source, `gate_counter_vacancies`"),
        ("clear gate_counter_vacancies", "is no event input"),
        ("put gate_counter_vacancies", "needs a value, such as 0"),
        ("put gate_counter_vacancies 2147483648", "from -2147483648 to 2147483647"),
        ("put gate_counter_vacancies 1 2", "expected the end of the line"),
        ("put street_sign_shown Ticket::Full", "one of Spaces, Full"),
        ("put gate_counter_ticket { paid: true }", "the field `hours` is missing"),
        ("put gate_counter_ticket { hours: 1e39, .. }", "a float that fits"),
        ("put gate_counter_ticket { photo: [299: 1, 2], .. }", "only 300 elements"),
        ("put gate_counter_ticket { photo: [1, 0: 2, ..], .. }", "element 0 is given twice"),
        ("save tests.rs", "cannot save to tests.rs: File exists"),
    ] {
        let outcome = follow(shared(), &HOST, format!("sstep\n\n{line}\nschedule\n"));
        let outcome = outcome.ends(2, "FAILED: line 3: ").says(why);
        assert!(!outcome.stdout.contains("> schedule"), "{outcome}");
    }
}

#[test]
fn a_script_from_another_editor_does_the_same() {
    let clean = follow(shared(), &HOST, "hstep 2\nget street_sign_shown\n").ends(0, "OK: ");
    let untidy = b"\xef\xbb\xbfhstep 2\r\n# caf\xe9\r\n\r\n\tget street_sign_shown ";
    assert_eq!(follow(shared(), &HOST, untidy).stdout, clean.stdout);
    let mac = "# A comment hides nothing.\rhstep 2\rget street_sign_shown\r";
    assert_eq!(follow(shared(), &HOST, mac).stdout, clean.stdout);
}

#[test]
fn a_script_with_no_command_is_no_pass() {
    follow(shared(), &HOST, "# later\nquit\n").ends(1, "FAILED: the script has no command");
}

#[test]
fn a_command_that_outlasts_its_limit_ends_a_script() {
    follow(shared(), &["--target", "host", "--timeout", "1"], "hstep 4000000000\nhelp\n")
        .ends(1, "FAILED: the test ran past its time limit of 1 s");
}
