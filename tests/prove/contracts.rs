//! A proof does not rest on a contract that no code can meet.

use crate::support::{Outcome, Project};

const UNMET: &str = "no code can meet the compute contract of p_t";

/// Proves a claim that needs nothing of a Rust thread with this contract.
fn prove_with(protocol: &str, contract: &str, options: &[&str]) -> Outcome {
    let model = include_str!("meter.sysml").replace("PROTOCOL", protocol);
    let project = Project::empty();
    project.write("meter.sysml", model.replace("CONTRACT", contract));
    project.run(&[&["prove"], options].concat())
}

fn prove(contract: &str) -> Outcome {
    prove_with("Periodic", contract, &[])
}

#[track_caller]
fn is_met(run: Outcome) {
    let run = run.ends(0, "OK: ");
    assert!(!run.stdout.contains("code can meet"), "{run}");
}

#[test]
fn the_input_for_which_nothing_meets_a_contract_is_shown() {
    // Each has a part that makes it unmeetable, and what replaces that part to mend it.
    let cases = [
        (
            "compute compute_cases case low: assume x <= 7; guarantee y == 0;
             case high: assume x >= 7; guarantee y == 1;",
            ["x >= 7", "x > 7"],
            "p_t.x = 7\n",
        ),
        ("compute guarantee next: y == x + 1;", ["compute", "integration assume a: x < 9; compute"], "2147483647"),
        ("compute guarantee wish: x != 41;", ["compute", "integration assume a: x < 9; compute"], "x = 41\n"),
        ("compute guarantee share: y == 60 / x;", ["compute", "integration assume a: x > 0; compute"], "x = 0\n"),
        ("compute guarantee copies: y == bump;", ["y ==", "HasEvent(bump) implies y =="], "no event"),
        (
            "integration assume a: x >= 0; guarantee positive: y > 0; compute guarantee same: y == x;",
            ["x >= 0", "x > 0"],
            "integration clause positive",
        ),
        ("integration assume a: x <= 101; compute guarantee same: level.n == x;", ["101", "100"], "x = 101\n"),
        (
            "state s: Base_Types::Integer_32; t: Base_Types::Integer_32;
             compute modifies t; guarantee g: In(s) == 3 implies s == 4;",
            ["modifies t", "modifies s"],
            "p_t.s = 3\n",
        ),
        (
            "integration assume a: 0 <= x and x <= 4; compute
             guarantee cleared: (0 .. x) -> forAll { in i; row#(i) + row#(i) + row#(i) == x + x + x };",
            ["x <= 4", "x <= 3"],
            "x = 4\n",
        ),
        ("compute guarantee same: scaled == ratio;", ["compute", "integration assume a: ratio == ratio; compute"], "NaN"),
    ];
    for (contract, [flaw, mended], input) in cases {
        prove(contract).ends(1, &format!("FAILED: {UNMET}")).says(input);
        is_met(prove(&contract.replacen(flaw, mended, 1)));
    }
}

#[test]
fn only_the_guarantees_that_clash_are_shown() {
    let run = prove("compute guarantee a: y <= x; guarantee spare: y != 99; guarantee b: y >= -5;")
        .says("p_t's guarantee a: y <= x\n")
        .says("p_t's guarantee b: y >= -5\n");
    assert!(!run.stdout.contains("spare"), "{run}");
}

#[test]
fn initialization_must_meet_the_integration_guarantees_too() {
    (prove("integration guarantee positive: y > 0; initialize guarantee zero: y == 0;"))
        .ends(1, "FAILED: ")
        .says("no code can meet the initialize contract of p_t");
}

#[test]
fn a_sporadic_thread_has_an_event() {
    is_met(prove_with("Sporadic", "compute guarantee copies: y == bump;", &[]));
}

#[test]
fn what_the_solver_cannot_tell_is_a_caveat() {
    let caveat = "caveat: the solver cannot tell whether any code can meet the compute contract";
    let spec = "functions @spec def fine(n: Base_Types::Integer_32): Base_Types::Boolean;";
    (prove(&format!("{spec} compute guarantee g: fine(y);")).ends(0, "OK: "))
        .says(&format!("{caveat} of p_t: it depends on a `@spec` function"));
    is_met(prove(&format!("{spec} compute guarantee g: fine(x) == (y > 0);")));

    let squares = "compute guarantee g: x >= 0 implies
        row#(0) * row#(0) + row#(1) * row#(1) + row#(2) * row#(2) + row#(3) * row#(3) == x;";
    prove_with("Periodic", squares, &["--resource-limit", "100000"]).ends(0, "OK: ").says(caveat);
}
