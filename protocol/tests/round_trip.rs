//! Each line is read back as it was written, whatever its fields hold.

use hyperstep_protocol::console::{Kind, Message};
use hyperstep_protocol::timeline::{Fate, Role};
use hyperstep_protocol::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// An identifier, text with spaces, and text that may also have the separator of fields.
const WORD: &str = "[a-zA-Z_é][a-z0-9_:]{0,12}";
const FIELD: &str = "/?[a-zé(]([a-z0-9 :.|()=]{1,6}/?){0,4}[a-z0-9)]";
const TEXT: &str = "[a-z{]([a-z0-9 |:=]| //){0,20}[a-z}]";

fn all_data<'a>(
    n: [u32; 6],
    flag: bool,
    seed: Seed,
    [word, a, b, c, text]: [&'a str; 5],
) -> Vec<Data<'a>> {
    let [large, index] = [u64::from(n[0]) << 32, n[1].into()];
    let (index, other) = (index as usize, n[2] as usize);
    let [run, checked, rejected, peak_stack_bytes, longest, kept] = n.map(u64::from);
    let usage =
        Usage { run, checked, rejected, peak_stack_bytes, longest_nanos: flag.then_some(large) };
    let effort = fuzz::Effort {
        milliseconds: run,
        runs: checked,
        frames: rejected,
        longest,
        discarded: large,
        kept,
    };
    let clause = fuzz::Clause { name: a, place: text };
    let mut all = vec![
        Data::Checksum(large + run),
        Data::Shared(index),
        Data::Ignored(word),
        Data::Watchdog(flag),
        Data::Unchecked(UncheckedClause {
            check: a,
            name: b,
            place: c,
            obstacle: flag.then_some(text),
        }),
        Data::Timeout(n[0]),
        Data::Allowed { name: a, place: text },
        Data::Halted(word),
        Data::Property { has_passed: flag, seed },
        Data::Input { is_shrunk: flag, text },
        Data::Thread(index, usage),
        Data::Checks { gumbo: LayerUse::Checked, sysverif: LayerUse::OffForRun, between: large },
        Data::Checks { gumbo: LayerUse::OffInTests, sysverif: LayerUse::Unused, between: 0 },
        Data::Coverage(coverage::Line::Clause { checked, exercised: large, broken: checked / 2 }),
        Data::Coverage(coverage::Line::Test { first: index, marks: "..x.v" }),
        Data::RealTime,
        Data::Coverage(coverage::Line::End(index)),
        Data::Counters(counters::Line::Counter { index, count: large }),
        Data::Counters(counters::Line::End { all: index, sent: other }),
        Data::Timeline(timeline::Line::Later(large)),
        Data::Timeline(timeline::Line::Action { is_failure: flag, text }),
        Data::Console(Message::new(Kind::Step, &n[..3])),
        Data::Console(Message::part(index, seed.0)),
    ];
    for (undefined, subject) in [("", ""), (c, ""), ("", text), (c, text)] {
        all.push(Data::Broken(BrokenClause { name: a, place: b, undefined, subject }));
    }
    for fate in [Fate::Completed, Fate::Rejected, Fate::Idle, Fate::Unfinished] {
        all.push(Data::Timeline(timeline::Line::Step {
            hp: n[0],
            slot: n[1],
            fate,
            is_failure: flag,
            thread: word,
        }));
    }
    for role in [Role::Input, Role::Before, Role::After, Role::Output] {
        let text = if flag { text } else { "" };
        all.push(Data::Timeline(timeline::Line::Value { role, name: word, text }));
    }
    let search = [
        fuzz::Line::Progress(effort),
        fuzz::Line::Broke(large, clause),
        fuzz::Line::Failed(large, word),
        fuzz::Line::Spared(large),
        fuzz::Line::Unmet(index, flag.then_some(clause)),
        fuzz::Line::End,
        fuzz::Line::Shrinking(index),
        fuzz::Line::Put { frame: index, lane: other },
        fuzz::Line::Bytes(index, seed.0.into_iter().take(other % 33).collect()),
        fuzz::Line::Clear { frame: index, lane: other },
        fuzz::Line::Mute(index),
        fuzz::Line::Found { frames: index, slot: other },
    ];
    all.extend(search.map(Data::Fuzz));
    all
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(0x5e14),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn facts(n: [u32; 6], flag: bool, seed: [u8; 32], word in WORD, a in FIELD, b in FIELD, c in FIELD, text in TEXT) {
        for data in all_data(n, flag, Seed(seed), [&word, &a, &b, &c, &text]) {
            let line = data.to_string();
            for saved in [&*line, line.trim_end(), &format!("{line} ")] {
                assert_eq!(Data::parse(saved.strip_prefix(DATA).unwrap()).as_ref(), Ok(&data));
            }
            // A line that is cut anywhere must not make the parser panic.
            let text = &line[DATA.len()..];
            text.char_indices().for_each(|(end, _)| _ = Data::parse(&text[..end]));
        }
    }

    #[test]
    fn results(n: [u16; 4], flags: [bool; 3], seed: [u8; 32], word in WORD, text in TEXT) {
        let ([matched, passed, failed, ignored], [init_ok, list, has_id]) = (n.map(usize::from), flags);
        let done = Done { matched, passed, failed, init_ok, list, ignored, run: has_id.then_some(&*word) };
        for line in [
            TestLine::List { name: &word, selected: list },
            TestLine::Begin(&word),
            TestLine::Pass(&word),
            TestLine::Fail(&text),
            TestLine::Violation(&text),
            TestLine::Info(&text),
            TestLine::Done(done),
        ] {
            assert_eq!(TestLine::parse(&line.to_string()).as_ref(), Some(&line));
        }
        for note in [Note::Run(&word), Note::Ignored(&word), Note::AlsoFailed(&text), Note::Reproduce(Seed(seed))] {
            assert_eq!(Note::parse(&note.to_string()), Some(note));
        }
        let log = LogLine { source: "p_t", text: &text };
        assert_eq!(LogLine::parse(&log.to_string()), Some(log));
    }

    #[test]
    fn violations(slot: Option<(u32, u32)>, a in WORD, b in WORD, text in TEXT) {
        let at = slot.map_or(Position::Init, |(hp, slot)| Position::Slot { hp, slot });
        let checks = [ThreadCheck::IepPost, ThreadCheck::CepPre, ThreadCheck::CepPost];
        let mut all = Vec::from(checks.map(|check| Violation::Thread { check, thread: &a, at }));
        for point in ["at END", "after init", &b] {
            all.push(Violation::Assertion { composition: &a, property: &b, point, at });
        }
        all.push(Violation::Schedule { composition: "c", why: &text });
        for violation in all {
            assert_eq!(Violation::parse(&violation.to_string()), Some(violation));
        }
    }

    #[test]
    fn requests_and_answers(number: u64, limit: Option<usize>, is_cut: bool, run in WORD, a in TEXT, b in TEXT) {
        let request = relay::Request { run: &run, number, limit };
        assert_eq!(relay::Request::parse(&request.to_string()), Some(request));
        let header = relay::Header::new(number, &a, &b, is_cut);
        assert_eq!(relay::Header::parse(&format!("noise{header}")), Some(header));
        assert_ne!(relay::Header::new(number, &a, &format!("#{}", &b[1..]), is_cut), header);
    }

    #[test]
    fn traces(unit: usize, addresses: [u64; 12], depth in 0..=12usize, is_cut: bool, text in TEXT) {
        let trace = Trace { unit, addresses: addresses.into_iter().take(depth).collect(), is_cut };
        let line = format!("{text}{trace}");
        assert_eq!(Trace::split(&line), Some((&*text, trace)));
    }
}

#[test]
fn a_damaged_fact_is_not_read_and_names_its_topic() {
    for (text, topic) in [
        ("checksum 12", Topic::Checksum),
        ("checksum +123456789abcdef", Topic::Checksum),
        ("checksum 0123456789abcdef 1", Topic::Checksum),
        ("fuzz progress 1 2 3", Topic::Fuzz),
        ("fuzz putt 0 0", Topic::Fuzz),
        ("fuzz bytes 0 256", Topic::Fuzz),
        ("fuzz end 1", Topic::Fuzz),
        ("console 1,0,0,0,0: 0", Topic::Console),
        ("thread index=0 run=1", Topic::Other),
        ("", Topic::Other),
    ] {
        assert_eq!(Data::parse(text), Err(topic), "{text}");
    }
}

#[test]
fn a_cut_trace_drops_its_partial_address() {
    let (_, trace) = Trace::split("crashed [trace 2 4001a0 40").unwrap();
    assert_eq!((&trace.addresses[..], trace.is_cut), (&[0x4001a0][..], true));
}
