//! What is kept of a line, and which event it becomes.

use hyperstep_verdict::{Event, Lines, MAX_LINE};

fn cleaned(bytes: &[u8]) -> String {
    let mut lines = Lines::default();
    assert!(lines.push(bytes).is_empty());
    lines.finish().unwrap()
}

#[test]
fn text_that_is_no_colour_code_is_kept() {
    let endless = format!("\x1b[{}m", "1".repeat(63));
    for text in
        ["\x1bhalting...", "\x1b(halting...", "\x1bKERNEL", "\x1b1m", "\x1b[1\x1b[", &endless]
    {
        assert_eq!(cleaned(text.as_bytes()), text);
    }
}

#[test]
fn a_colour_code_cannot_split_a_fault() {
    for code in ["\x1b[0m", "\x1b(B", "\x1b[?25l"] {
        assert_eq!(cleaned(format!("MON|{code}ERROR").as_bytes()), "MON|ERROR");
    }
}

#[test]
fn a_broken_character_takes_no_other_with_it() {
    assert_eq!(cleaned(b"\xe2\x82\xc3\xa9 \x80\xc3\xa9 \xc3x\xa9"), "é é x");
    assert_eq!(Lines::default().push(b"a\xc3\n\xa9b\x1b[\nm\n"), ["a", "b\x1b[", "m"]);
}

#[test]
fn a_line_is_whole_up_to_the_limit() {
    let pass = "TEST | PASS  a";
    let line = pass.to_owned() + &" ".repeat(MAX_LINE - pass.len());
    assert_eq!(Event::parse(&cleaned(line.as_bytes())), Event::Pass("a".to_owned()));
    assert!(matches!(Event::parse(&cleaned((line + " ").as_bytes())), Event::Malformed(_)));
}

#[test]
fn other_output_in_a_name_breaks_its_line() {
    for name in ["a b", "a\x07b", "a|b", &"a".repeat(1025)] {
        for keyword in ["LIST ", "BEGIN", "PASS "] {
            let line = format!("TEST | {keyword} {name}");
            assert_eq!(Event::parse(&line), Event::Malformed(line));
        }
    }
}

#[test]
fn only_a_line_with_the_prefix_is_a_result() {
    let lines = ["TEST | FAIL  x", "TEST | ?", "LOG  | a: b", "DATA | x", "halting...", " TEST | "];
    let results = lines.map(|line| Event::parse(line).is_result());
    assert_eq!(results, [true, true, false, false, false, false]);
}
