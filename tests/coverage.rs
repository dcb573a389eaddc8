//! Contract coverage, on the starter project.

use serde_json::Value;

use crate::support::{Outcome, Project, checkout, emulated_target};

const TESTS: &str = r#"
use crate::system_tests::{api, harness::run_property, inspect};

crate::system_tests! {
    suite cars {
        fn arrive_and_wait() {
            assert!(run_property(5, || 0..9, |_: i32| {
                inspect::put_gate_counter_arrival(0);
                api::hstep(2);
                Ok(())
            }));
        }

        #[should_panic]
        fn restart_the_controller() {
            api::sstep(1);
            panic!();
        }

        fn leave() {
            inspect::put_gate_counter_departure(0);
            api::hstep(1);
        }
    }

    suite unchecked(gumbo = off) {
        fn stop_before_the_sign() {
            api::sstep(1);
        }

        fn fill_it() {
            inspect::put_gate_counter_sv_cars(10);
            inspect::put_gate_counter_departure(0);
            inspect::put_gate_counter_arrival(0);
            api::hstep(1);
            inspect::put_gate_counter_departure(0);
            api::hstep(1);
        }
    }
}
"#;

const SIGN: &str = "
      state
        hidden: Base_Types::Integer_32;
      functions
        def warns(free: Base_Types::Integer_32, at: Base_Types::Integer_32): Base_Types::Boolean :=
          '->:'(free == at, free < 10 [i32]);
      compute
        assume neverNegative:
          vacancies >= 0 [i32];
        guarantee called: warns(vacancies, 1 [i32]) and warns(vacancies, 9 [i32]);
        guarantee nested: vacancies >= 0 [i32] implies warns(vacancies, 0 [i32]);
        guarantee excused: hidden == In(hidden);";

/// Each clause as `<name> <exercised>/<checked>`.
fn counts(run: &Outcome) -> Vec<String> {
    let report: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run}"));
    let clauses = report["coverage"]["clauses"].as_array().unwrap_or_else(|| panic!("{run}"));
    let name = |clause: &Value| clause["name"].as_str().unwrap().to_owned();
    clauses.iter().map(|it| format!("{} {}/{}", name(it), it["exercised"], it["checked"])).collect()
}

#[test]
fn checks_are_counted_and_removing_a_test_uncovers_its_case() {
    let project = Project::copy(&checkout().join("examples/starter"));
    let assumption =
        "\n      compute\n        assume neverNegative:\n          vacancies >= 0 [i32];";
    project.edit("CarPark.sysml", assumption, SIGN);
    project.write("tests.rs", TESTS);
    let json = |target, more: &[&str]| {
        counts(&project.test(target, &[&["--message-format", "json"], more].concat()))
    };

    let mut expected = [
        "startsEmpty 1/1",
        "carsFit 12/12",
        "reportsVacancies 12/12",
        "entering 5/12",
        "leaving 1/12",
        "steady 6/12",
        "neverNegative 11/11",
        "called (part 1 of 2) 0/11",
        "called (part 2 of 2) 10/11",
        "nested 0/11",
        "excused 0/0",
        "saysWhenFull 11/11",
    ];
    assert_eq!(json(emulated_target(), &[]), expected);
    expected[0] = "startsEmpty 2/2";
    assert_eq!(json("host", &["-j", "2"]), expected, "each shard initializes");
    assert_eq!(json("host", &["--no-reset"])[6], expected[6], "a slot between tests is no check");

    let gap = |clause: &str, text| {
        format!("{}: {clause} of {text}", project.place("CarPark.sysml", clause))
    };
    let whole = project.test("host", &["--coverage", "--fail-under", "75"]).ends(0, "OK: ");
    let whole = (whole.says("Coverage 9 of 12 clauses exercised (75%)"))
        .says(&gap("guarantee nested", "street_sign: vacuous in 11 checks"))
        .says(&gap("guarantee excused", "street_sign: never checked"));
    assert!(!whole.stderr.contains("leaving"), "{whole}");

    project.edit("tests.rs", "fn leave()", "#[ignore] fn leave()");
    assert_eq!(project.run(&["build", "--target", "host", "-o", "host.img"]).status, Some(0));
    let gate = ["test", "--image", "host.img", "--fail-under", "75"];
    (project.run(&gate).ends(1, "FAILED: contract coverage is under 75%: 8 of 12 clauses"))
        .says(&gap("case leaving", "gate_counter: vacuous in 11 checks"));
    Outcome::of(project.command(&gate).env("GUMBO_CHECKS", "off"))
        .ends(1, "FAILED: contract coverage is under 75%: 0 of 12 clauses");
}

const CHOICES: &str = "
      functions
        def isEdge(free: Base_Types::Integer_32): Base_Types::Boolean :=
          free == 0 [i32] or free == 10 [i32];
        def unless(known: Base_Types::Boolean, then: Base_Types::Boolean): Base_Types::Boolean :=
          known implies then;
      compute
        assume neverNegative:
          vacancies == 9 [i32] or 90 [i32] / (vacancies - 9 [i32]) != 0 [i32];
        guarantee called \"At either <end>.\": isEdge(vacancies) implies vacancies != 5 [i32];
        guarantee overlapping: (vacancies > 8 [i32] or vacancies > 7 [i32]) implies vacancies > 0 [i32];
        guarantee negated: not (vacancies > 0 [i32] and vacancies < 10 [i32]) implies vacancies != 5 [i32];
        guarantee passed: unless(vacancies == 9 [i32] or vacancies == 3 [i32], vacancies > 0 [i32] or false);
        guarantee compared: ((vacancies == 9 [i32] or vacancies == 4 [i32]) == true) implies true;
        guarantee chosen: (if vacancies < 10 [i32] ? (vacancies == 9 [i32] or vacancies == 5 [i32]) else (vacancies == 6 [i32] or vacancies == 10 [i32])) implies true;
        guarantee implied: (vacancies == 9 [i32] implies vacancies == 7 [i32]) implies true;
        guarantee wrong: vacancies != 8 [i32] or false;
        guarantee masked: (vacancies == 9 [i32] or vacancies == 10 [i32]) and vacancies < 10 [i32] implies true;";

const CLAIMS: &str = r#"
use crate::system_tests::{api, inspect, observe};

crate::system_tests! {
    #[verifies("called", "gate_counter.startsEmpty")]
    fn empty() {
        api::hstep(1);
    }

    #[verifies("entering")]
    #[should_panic]
    #[verifies("street_sign.masked")]
    fn one_car() {
        inspect::put_gate_counter_arrival(0);
        api::hstep(1);
        panic!();
    }

    #[ignore]
    #[verifies("entering")]
    fn rides_on_an_earlier_test() {
        api::hstep(1);
    }

    #[ignore]
    #[verifies("wrong")]
    fn expects_it_to_break() {
        observe::expect(observe::Expect::CepPost(observe::Thread::street_sign));
        inspect::put_gate_counter_sv_cars(2);
        api::hstep(1);
    }
}
"#;

#[test]
fn each_side_of_an_or_must_decide_and_each_claim_must_be_exercised() {
    let project = Project::copy(&checkout().join("examples/starter"));
    let assumption =
        "\n      compute\n        assume neverNegative:\n          vacancies >= 0 [i32];";
    project.edit("CarPark.sysml", assumption, CHOICES);
    project.write("tests.rs", CLAIMS);

    let run = project.test(emulated_target(), &["--message-format", "json", "--coverage", "-j2"]);
    let report: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run}"));
    let clauses = report["coverage"]["clauses"].as_array().unwrap();
    let row = |it: &Value| {
        let name = it["name"].as_str().unwrap().split(' ').next().unwrap();
        let side = it["side"].as_str().unwrap_or("-").replace(" [i32]", "");
        format!("{name} {side} {} {}", it["tests"], it["claimed_by"]).replace('"', "")
    };
    let rows = Vec::from_iter(clauses.iter().map(row));
    for expected in [
        "startsEmpty - [empty] [empty]",
        "entering - [one_car] [one_car]",
        "neverNegative vacancies == 9 [one_car] []",
        "neverNegative 90 / (vacancies - 9) != 0 [empty] []",
        "called free == 0 [] []",
        "called free == 10 [empty] [empty]",
        "overlapping vacancies > 8 [] []",
        "overlapping vacancies > 7 [] []",
        "negated vacancies > 0 [] []",
        "negated vacancies < 10 [empty] []",
        "passed vacancies == 9 [one_car] []",
        "passed vacancies == 3 [] []",
        "compared vacancies == 9 [one_car] []",
        "compared vacancies == 4 [] []",
        "chosen vacancies == 9 [one_car] []",
        "chosen vacancies == 6 [] []",
        "chosen vacancies == 10 [empty] []",
        "implied vacancies == 9 [empty] []",
        "implied vacancies == 7 [] []",
        "masked vacancies == 9 [one_car] [one_car]",
        "masked vacancies == 10 [] []",
    ] {
        assert!(rows.iter().any(|row| row == expected), "no {expected} in {rows:#?}");
    }
    assert!(clauses.iter().any(|it| it["description"] == "At either <end>."));
    assert_eq!(run.status, Some(0), "{run}");
    run.says("called (part 1 of 2) of street_sign: `free == 0 [i32]` decided none of 2 checks");

    project.write("tests.rs", CLAIMS.replace("#[ignore]", ""));
    let place = project.place("CarPark.sysml", "case entering");
    (project.test("host", &[]).ends(1, "FAILED: 2 of 4").says("), and only broke it")).says(
        &format!("claims to verify entering of gate_counter ({place}), and never exercised it"),
    );
    project.edit("tests.rs", "street_sign.masked", "gate_counter.masked");
    let run =
        project.test("host", &["empty"]).says("names `gate_counter.masked`, and the model has no");
    assert_eq!(run.status, Some(2), "{run}");
}
