//! What expressions mean.

use hyperstep_model::{Expr, ExprKind, IntType, Split, Type};

use crate::support::*;

fn guarantee(expr: &str) -> String {
    contract(&format!("compute guarantee g: {expr};"))
}

#[track_caller]
fn assert_means(cases: &[(&str, &str)]) {
    for (expr, expected) in cases {
        let system = accept(&guarantee(expr));
        let clause = &system.threads[0].contract.compute.guarantees[0];
        assert_eq!(show(&system, &clause.expr), *expected, "{expr}");
    }
}

#[test]
fn precedence() {
    assert_means(&[
        ("b implies T implies F", "(Implies b (Implies true false))"),
        ("b implies b or b xor b and b", "(Implies b (Or b (Xor b (And b b))))"),
        ("b & b xor b | b implies b", "(Implies (Or (Xor (And b b) b) b) b)"),
        ("a < 1 & b == a >= 2", "(And (Less a 1) (Equal b (GreaterOrEqual a 2)))"),
        (
            "a - 1 - 2 <= a + 3 * 4",
            "(LessOrEqual (Subtract (Subtract a 1) 2) (Add a (Multiply 3 4)))",
        ),
        ("a / 2 % 3 != 2 ** 3 ^ 4", "(NotEqual (Remainder (Divide a 2) 3) (Power 2 (Power 3 4)))"),
        ("-a ** 2 > - -1", "(Greater (Power (Negate a) 2) (Negate -1))"),
        ("not b == b", "(Equal (Not b) b)"),
        ("if b ? b else b implies b", "(If b b (Implies b b))"),
        ("'->:'(b, b | b)", "(EagerImplies b (Or b b))"),
        ("'__>:'(b, b)", "(EagerImplies b b)"),
        ("'-->:'(b, '___>:'(b, b))", "(Implies b (Implies b b))"),
    ]);
}

#[test]
fn events() {
    assert_means(&[
        ("HasEvent(tick) and HasEvent(cmd)", "(And has:tick has:cmd)"),
        ("NoSend(done)", "(Not has:done)"),
        ("MustSend(done)", "has:done"),
        ("MustSend(cmd, m)", "(And has:cmd (Equal cmd m))"),
        ("MaySend(cmd)", "true"),
        ("MaySend(cmd, Mode.On)", "(Implies has:cmd (Equal cmd Mode.1))"),
    ]);
}

#[test]
fn data() {
    assert_means(&[
        ("m == M::Mode.Off or In(m) == Mode::On", "(Or (Equal m Mode.0) (Equal old:m Mode.1))"),
        ("row#(size(row) - 1) == pair.low", "(Equal (Index row (Subtract 3 1)) pair.0)"),
        ("row == M::Row(1, 2 [u8], msg)", "(Equal row (Row 1 2 msg))"),
        ("pair == Pair(1, 2)", "(Equal pair (Pair 1 2.0:F32))"),
        ("Lib::GUMBO__Library::twice(msg) == y", "(Equal (twice msg) y)"),
        ("a.toF32 < 1.toF32", "(Less (Cast a) (Cast 1))"),
        (
            "(0..2) -> forAll { in a; (a .. 2) -> exists { j; a < j } }",
            "(All 0 2 (Any #0 2 (Less #0 #1)))",
        ),
    ]);
}

#[test]
fn numbers_with_no_suffix_adapt() {
    assert_means(&[
        ("pair.high < 0.1", "(Less pair.1 0.10000000149011612:F32)"),
        ("-1 + 2 < pair.high", "(Less (Add -1.0:F32 2.0:F32) pair.1)"),
        ("1 < 2.5e1", "(Less 1.0:F64 25.0:F64)"),
        ("pair.high == (if b ? 1 else 2)", "(Equal pair.1 (If b 1.0:F32 2.0:F32))"),
        ("-128 [i8] < 18446744073709551615 [u64]", "(Less -128 18446744073709551615)"),
        ("msg < 1000", "(Less msg 1000)"),
    ]);
}

#[test]
fn arithmetic_leaves_the_machine_types_and_casts_return_to_them() {
    let text = guarantee("msg + 1 [u8] == a.toU16");
    let system = accept(&text);
    let expr = &system.threads[0].contract.compute.guarantees[0].expr;
    let ExprKind::Binary(_, sum, cast) = &expr.kind else { panic!("a comparison") };
    assert_eq!(sum.ty, Type::Integer);
    assert_eq!(cast.ty, Type::Int(IntType { signed: false, bits: 16 }));
    assert_eq!(&text[sum.span.clone()], "msg + 1 [u8]");
}

#[test]
fn faults() {
    for (expr, phrase) in [
        ("«a + 1»", "expected `Boolean`, found `Integer`"),
        ("«a» & b", "expected `Boolean`"),
        ("a == «pair.high»", "cast"),
        ("a < «1.5»", "found `Float_64`"),
        ("m == «1»", "expected `M::Mode`"),
        ("«m» < m", "expected a number"),
        ("«pair.high» % 2 == 0", "expected `Integer`"),
        ("(if b ? a else «m») == a", "found `M::Mode`"),
        ("a == «256 [u8]»", "not a value of `Unsigned_8`"),
        ("pair.high == «1e39»", "not a value of `Float_32`"),
        ("a == 1 [«i33»]", "unknown suffix"),
        ("«tik»", "did you mean `tick`?"),
        ("«tick»", "has no value"),
        ("pair.«hihg» > 0", "did you mean `high`?"),
        ("m == «Mod».On", "did you mean `Mode`?"),
        ("a.«toU7» == 0", "only casts"),
        ("«a»#(0) == 0", "expected an array"),
        ("«HasEvnt»(tick)", "did you mean `HasEvent`?"),
        ("HasEvent(«a»)", "an event or event data port"),
        ("MustSend(«msg»)", "takes an output"),
        ("MustSend(«done», 1)", "has no value"),
        ("«NoSend(cmd, m)»", "wrong number"),
        ("In(«a») == 0", "takes a state variable"),
        ("row == «Row(1, 2)»", "takes 3 arguments, not 2"),
        ("Lib::GUMBO__Library::«twise»(a) == 0", "did you mean `twice`?"),
        ("«(0 .. 1)» == a", "not a value"),
        ("«row» -> forAll { x; true }", "anything but a range"),
        ("(0 .. 1) -> «select» { x; true }", "`forAll` or `exists`"),
        ("a «=» 1", "equality is `==`"),
        ("b &«&» b", "conjunction"),
        ("a == «é»", "expected an expression"),
    ] {
        refuse(&guarantee(expr), phrase);
    }
}

#[test]
fn conjuncts_keep_their_guards() {
    let split = |expr: &str, split| {
        let text = guarantee(expr);
        let system = accept(&text);
        let parts = system.threads[0].contract.compute.guarantees[0].expr.conjuncts(split);
        let shown = |it: &Expr| format!("{} at {}", show(&system, it), &text[it.span.clone()]);
        Vec::from_iter(parts.iter().map(shown))
    };
    for how in [Split::Exact, Split::Finest] {
        assert_eq!(
            split("b implies a > 0 and y > 1", how),
            ["(Implies b (Greater a 0)) at a > 0", "(Implies b (Greater y 1)) at y > 1"]
        );
        assert_eq!(split("b implies a > 0", how), ["(Implies b (Greater a 0)) at b implies a > 0"]);
        assert_eq!(split("b and b or b", how).len(), 1);
        assert_eq!(split("(0..2) -> exists { i; i > 0 and b }", how).len(), 1);
    }
    for expr in ["'->:'(b, HasEvent(msg) and msg > 0)", "(0..2) -> forAll { i; i > 0 and b }"] {
        assert_eq!([Split::Exact, Split::Finest].map(|it| split(expr, it).len()), [1, 2], "{expr}");
    }
}
