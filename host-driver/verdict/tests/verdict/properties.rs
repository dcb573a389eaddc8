//! Noise changes no verdict, and damage to a passing log always does.

use hyperstep_verdict::{Ending, Lines, Status};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::common;

const ID: &str = "0123456789abcdef";
const NOISE: &[&[u8]] = &[
    b"\0",
    b"\r",
    b"\xff",
    b"\xc3",
    b"\xe2\x82",
    b"\xef\xbb\xbf",
    b"\x1b[0m",
    b"\x1b[1;38;5;208m",
    b"\x1b(B\x1b[m",
    b"\x1b[2K",
];

/// A passing log.
#[derive(Clone, Debug)]
struct Log {
    lines: Vec<String>,
    /// The ID that the judge is told to expect.
    expected: Option<&'static str>,
}

impl Log {
    fn status(&self, lines: &[String]) -> Status {
        let boot = common::judge(lines.join("\n"), self.expected, Ending::EndOfLog);
        boot.verdict().status()
    }

    /// The lines on which the pass rests, with their positions.
    fn vital(&self) -> impl Iterator<Item = (usize, &String)> {
        self.lines.iter().enumerate().filter(|(_, line)| {
            let forms = ["LIST", "BEGIN", "PASS", "DONE", "INFO  run="];
            forms.iter().any(|form| line.starts_with(&format!("TEST | {form}")))
                && !line.ends_with("(not selected)")
        })
    }
}

prop_compose! {
    /// Each name is a prefix of the next, so that a cut name is another test's name.
    fn passing_log()(
        order in (1..6usize).prop_flat_map(|n| Just(Vec::from_iter(1..=n)).prop_shuffle()),
        unselected in 0..3usize,
        (has_id, expects_id) in any::<(bool, bool)>(),
        chatter in select(&[
            "",
            "TEST | INFO  température=3",
            "TEST | VIOLATION CEP_Post pump hp=1 slot=0",
            "LOG  | pump: TEST | PASS  s::t",
            "pump: TEST | DONE  matched=1 passed=1 failed=0 init=ok",
        ][..]),
    ) -> Log {
        let name = |n| format!("s::{}", "t".repeat(n));
        let n = order.len();
        let mut lines = vec!["HYPERSTEP|BOOT".to_owned()];
        lines.extend(has_id.then(|| format!("TEST | INFO  run={ID}")));
        lines.extend((1..=n).map(|i| format!("TEST | LIST  {}", name(i))));
        lines.extend((1..=unselected).map(|i| format!("TEST | LIST  {} (not selected)", name(n + i))));
        for test in order.into_iter().map(name) {
            lines.extend([format!("TEST | BEGIN {test}"), chatter.to_owned(), format!("TEST | PASS  {test}")]);
        }
        let run = if has_id { format!(" run={ID}") } else { String::new() };
        lines.push(format!("TEST | DONE  matched={n} passed={n} failed=0 init=ok{run}"));
        Log { lines, expected: (has_id && expects_id).then_some(ID) }
    }
}

fn lines_of<'a>(chunks: impl IntoIterator<Item = &'a [u8]>) -> Vec<String> {
    let mut lines = Lines::default();
    let mut all: Vec<String> = chunks.into_iter().flat_map(|chunk| lines.push(chunk)).collect();
    all.extend(lines.finish());
    all
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(0x5e14),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config(48))]

    #[test]
    fn chunking_changes_nothing(
        pieces in vec(prop_oneof![
            vec(any::<u8>(), 0..8),
            select(NOISE).prop_map(<[u8]>::to_vec),
            Just("é€\n".as_bytes().to_vec()),
        ], 0..64),
        size in 1..16usize,
    ) {
        let bytes = pieces.concat();
        prop_assert_eq!(lines_of(bytes.chunks(size)), lines_of([bytes.as_slice()]));
    }

    #[test]
    fn noise_changes_nothing(
        log in passing_log(),
        noise in vec((any::<Index>(), select(NOISE)), 0..64),
        size in 1..16usize,
    ) {
        let text = log.lines.join("\n");
        let mut pieces: Vec<Vec<u8>> = text.chars().map(|c| c.to_string().into_bytes()).collect();
        for (at, bytes) in noise {
            pieces.insert(at.index(pieces.len() + 1), bytes.to_vec());
        }
        let lines = lines_of(pieces.concat().chunks(size));
        prop_assert_eq!(&lines, &log.lines);
        prop_assert_eq!(log.status(&lines), Status::Passed);
    }

    #[test]
    fn a_dropped_line_is_noticed(log in passing_log()) {
        for (at, line) in log.vital() {
            let mut lines = log.lines.clone();
            lines.remove(at);
            prop_assert_eq!(log.status(&lines), Status::Untrusted, "{}", line);
        }
    }

    #[test]
    fn a_doubled_line_is_noticed_wherever_the_copy_lands(log in passing_log()) {
        for (_, line) in log.vital() {
            for to in 0..=log.lines.len() {
                let mut lines = log.lines.clone();
                lines.insert(to, line.clone());
                prop_assert_eq!(log.status(&lines), Status::Untrusted, "{} at {}", line, to);
            }
        }
    }

    #[test]
    fn a_cut_line_is_noticed(log in passing_log()) {
        for (at, line) in log.vital() {
            for length in 0..line.len() {
                let mut lines = log.lines.clone();
                lines[at].truncate(length);
                prop_assert_eq!(log.status(&lines), Status::Untrusted, "{}", &lines[at]);
                prop_assert_eq!(log.status(&lines[..=at]), Status::Untrusted, "{}", &lines[at]);
            }
        }
    }
}
