//! How findings are worded, and which of them an expectation takes.

use hyperstep_observers::eval::Undefined;
use hyperstep_observers::table::{
    Clause, Composition, Doubtful, Point, Property, Source, System, Thread,
};
use hyperstep_observers::{Expect, Kind, Name, Violation};

use crate::rig::{GUMBO, Rig, SYSVERIF};
use crate::tables::Carries::{Data, Events};
use crate::tables::*;

const BROKEN: &str = "clause false (m:1) does not hold";

#[test]
fn an_expectation_takes_only_its_own_kind_and_subject() {
    let blank = Violation {
        kind: Kind::Schedule,
        thread: None,
        composition: "",
        property: "",
        point: "",
        hp: 0,
        slot: 0,
    };
    let of_thread = |kind, thread| Violation { kind, thread: Some(thread), ..blank };
    let of_system =
        |kind, composition, property| Violation { kind, composition, property, ..blank };
    let violations = [
        of_thread(Kind::CepPre, 1),
        of_thread(Kind::CepPost, 1),
        of_system(Kind::SysAssert, "c", "p"),
        of_thread(Kind::CepPre, 2),
        of_thread(Kind::CepPost, 2),
        of_thread(Kind::IepPost, 1),
        of_system(Kind::SysAssert, "c", "q"),
        of_system(Kind::SysAssert, "d", "p"),
        of_system(Kind::Schedule, "c", "p"),
    ];
    let expectations = [Expect::CepPre(1), Expect::CepPost(1), Expect::SysAssert("c", "p")];
    for (own, expect) in expectations.into_iter().enumerate() {
        for (index, violation) in violations.into_iter().enumerate() {
            assert_eq!(expect.matches(&violation), index == own, "{expect:?}, {violation:?}");
            let rename = |thread| thread + 10;
            assert_eq!(expect.map(rename).matches(&violation.map(rename)), index == own);
        }
    }
}

#[test]
fn a_name_prints_as_a_variant() {
    assert_eq!(format!("{:?}", Expect::CepPre(Name("pump"))), "CepPre(pump)");
}

#[test]
fn an_unexpected_violation_shows_the_values_that_its_check_could_read() {
    let pre = "a pre: PreState_a { In_s: 3, api_x: 0, api_x: None }";
    let post = "a post: PostState_a { s: 3, api_y: Some(2) }";
    let rejected = "channel 7 not dispatched at hp=0 slot=0: its inputs did not meet its CEP_Pre";
    let guarantor = || Thread { guarantees: &[FALSE], ..thread("a") };
    for (contract, is_expected, notes) in [
        (Thread { initialize: &[FALSE], ..thread("a") }, false, &[post, BROKEN][..]),
        (Thread { assumes: &[FALSE], ..thread("a") }, false, &[pre, BROKEN, rejected]),
        (guarantor(), false, &[pre, post, BROKEN]),
        (guarantor(), true, &[BROKEN]),
    ] {
        let a = Thread {
            inputs: leak([Data, Events].map(|carries| input(carries, &NUMBER, &[]))),
            outputs: leak([output(Events, &NUMBER, &[])]),
            state: leak([state(&NUMBER)]),
            ..contract
        };
        let compute = |a: &Thread| {
            a.outputs[0].end.put(&2_i8);
            a.state[0].variable.publish(&3_i8);
        };
        compute(&a);
        let mut rig = Rig::new(system([a]), GUMBO);
        rig.log.expects_violations = is_expected;
        rig.boot();
        rig.dispatch(0, compute);
        assert_eq!(rig.notes(), notes);
    }
}

#[test]
fn an_unexpected_assertion_shows_what_its_broken_clauses_read() {
    for (is_expected, notes) in
        [(false, &["p read seen = Some(2)", "p read seen = 3", BROKEN][..]), (true, &[BROKEN])]
    {
        let a = Thread {
            inputs: leak([input(Data, &NUMBER, &[])]),
            outputs: leak([output(Events, &NUMBER, &[])]),
            state: leak([state(&NUMBER)]),
            ..thread("a")
        };
        let aliases = [Source::Input(0), Source::Output(0), Source::State(0)].map(alias);
        let reads: &[&[_]] = &[&[(0, 0), (0, 1)], &[(0, 2), (0, 1)]];
        let point = leak([Point { name: "after a", clauses: &[TRUE, FALSE], reads }]);
        let compositions = leak([Composition {
            aliases: leak([leak(aliases), &[]]),
            properties: leak([Property { name: "p", points: leak([&[], &[], point]) }]),
            ..composition(SEQUENCE, &[])
        }]);
        let mut rig = Rig::booted(System { compositions, ..system([a, thread("b")]) }, SYSVERIF);
        rig.log.expects_violations = is_expected;
        rig.dispatch(0, |a| {
            a.outputs[0].end.put(&2_i8);
            a.state[0].variable.publish(&3_i8);
        });
        assert_eq!(rig.notes(), notes);
    }
}

#[test]
fn each_reason_is_given_once() {
    const UNDEFINED: Clause = clause("quotient", |_| Err(Undefined::ZeroDivisor));
    let outputs = leak([output(Events, &COUNT, &[]), output(Events, &FLAG, &[])]);
    let a = Thread { outputs, guarantees: &[UNDEFINED], ..thread("a") };
    let mut rig = Rig::booted(system([a]), GUMBO);
    rig.log.expects_violations = true;
    rig.dispatch(0, |_| {
        for (port, value) in [(0, -1_i8), (0, -2), (1, 2)] {
            outputs[port].end.put(&value);
        }
    });
    assert_eq!(
        rig.notes(),
        [
            "clause natural (m:1) does not hold, for y = -1",
            "HAMR's checks leave out a type's invariants: allow them",
            "y was put an invalid value, which a get drops (an enum out of range, a Boolean other \
             than 0 or 1, or a string with no NUL): [2]",
            "clause quotient (m:1) is undefined: it divides by zero",
        ]
    );
}

#[test]
fn the_boot_names_each_clause_that_goes_unchecked() {
    let [written, unwritten] = [(); 2].map(|()| state(&NUMBER).variable);
    written.publish(&1_i8);
    let doubt =
        |name, state, obstacle| Doubtful { check: "a", name, place: "m:1", state, obstacle };
    let doubtful = leak([
        doubt("fine", leak([written]), None),
        doubt("blind", leak([written, unwritten]), None),
        doubt("spec", &[], Some("it has no body")),
    ]);
    let mut rig = Rig::new(System { doubtful, ..system([]) }, GUMBO);
    rig.boot();
    assert_eq!(
        rig.notes(),
        [
            "a not checked: a value it reads was never written",
            "clause blind (m:1) is unchecked until its C thread exposes its state",
            "clause spec (m:1) of a is unchecked: it has no body",
        ]
    );
}
