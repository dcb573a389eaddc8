//! Damaged models give a system or well-formed errors, and never a panic.
//!
//! The seed is fixed. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer search of it.

use miette::NarratableReportHandler;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::support::*;

const SPLINTERS: &[&str] = &[
    "{",
    "}",
    "(",
    ")",
    "[",
    "]",
    ";",
    ":",
    ",",
    ".",
    "..",
    "::",
    ":>",
    ":>>",
    "->",
    "#",
    "-",
    "'",
    "\"",
    "\\",
    "/*",
    "*/",
    "//",
    "é",
    "\0",
    "\r",
    "0",
    "1e999",
    "99999999999999999999999999999999999999999",
];

#[derive(Clone, Debug)]
enum Edit {
    Delete(usize),
    Insert(&'static str),
    /// Takes the place of another word, so that most results still parse.
    Replace(Index),
    Copy(Index, usize),
}

fn edit() -> impl Strategy<Value = Edit> {
    prop_oneof![
        1 => (1..8_usize).prop_map(Edit::Delete),
        1 => select(SPLINTERS).prop_map(Edit::Insert),
        4 => any::<Index>().prop_map(Edit::Replace),
        1 => (any::<Index>(), 1..30_usize).prop_map(|(from, length)| Edit::Copy(from, length)),
    ]
}

fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

fn mutate(edits: &[(Index, Edit)]) -> String {
    let pieces = PUMP.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b) || a == b);
    let mut pieces: Vec<_> = pieces.map(|piece| str::from_utf8(piece).unwrap()).collect();
    for (at, edit) in edits {
        let start = at.index(pieces.len());
        let run = |start: usize, length: usize| start..pieces.len().min(start + length);
        match edit {
            Edit::Delete(length) => drop(pieces.drain(run(start, *length))),
            Edit::Insert(splinter) => pieces.insert(start, splinter),
            Edit::Replace(with) => {
                let words: Vec<_> =
                    (0..pieces.len()).filter(|&n| is_word(&pieces[n].as_bytes()[0])).collect();
                pieces[*at.get(&words)] = pieces[*with.get(&words)];
            }
            Edit::Copy(from, length) => {
                let copy = pieces[run(from.index(pieces.len()), *length)].to_vec();
                pieces.splice(start..start, copy);
            }
        }
    }
    pieces.concat()
}

fn config() -> ProptestConfig {
    let default = ProptestConfig::default();
    let rng_seed = match default.rng_seed {
        RngSeed::Random => RngSeed::Fixed(1),
        chosen => chosen,
    };
    ProptestConfig { rng_seed, failure_persistence: None, ..default }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_damaged_model_is_judged(edits in prop::collection::vec((any::<Index>(), edit()), 1..4)) {
        let text = mutate(&edits);
        match check(&text) {
            Ok(system) => prop_assert!(!system.threads.is_empty()),
            Err(errors) => {
                prop_assert!(!errors.as_slice().is_empty());
                for location in errors.as_slice().iter().filter_map(|error| error.location()) {
                    prop_assert!(text.get(location.span.clone()).is_some());
                }
                let handler = NarratableReportHandler::new();
                prop_assert!(handler.render_report(&mut String::new(), &errors).is_ok());
            }
        }
    }

    #[test]
    fn an_accepted_block_keeps_all_its_clauses(words in prop::collection::vec(select(WORDS), 0..12)) {
        let sections = format!("compute guarantee first: b; {}", words.join(" "));
        if let Ok(system) = check(&contract(&sections)) {
            let contract = &system.threads[0].contract;
            let computes = contract.handlers.iter().map(|it| &it.clauses).chain([&contract.compute]);
            let kept: usize = computes.map(|it| it.guarantees.len() + it.cases.len()).sum();
            prop_assert_eq!(kept + contract.initialize.len(), sections.matches("guarantee").count());
        }
    }
}

const WORDS: &[&str] = &[
    "compute",
    "initialize",
    "compute_cases",
    "handle tick:",
    "handle msg:",
    "modifies n;",
    "guarantee one: n > 0;",
    "guarantee two: true;",
    "assume three: b;",
    "case four: guarantee b;",
];
