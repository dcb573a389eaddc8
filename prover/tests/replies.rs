//! Values as the solver prints them.

use hyperstep_prover::solver::Sexp;

fn parse(text: &str) -> Sexp {
    Sexp::parse(text).unwrap()
}

#[test]
fn numbers_keep_their_values() {
    let least = format!("(- {})", i128::MIN.unsigned_abs());
    assert_eq!(parse(&least).integer(), Some(i128::MIN));
    assert_eq!(parse(&i128::MIN.unsigned_abs().to_string()).integer(), None);
    assert_eq!(parse("(fp #b1 #x7f #b10000000000000000000000)").float(), Some(-1.5));
    assert_eq!(parse("(fp #b0 #b10000000000 #x4000000000000)").float(), Some(2.5));
    assert_eq!(parse("(_ -zero 8 24)").float().map(f64::to_bits), Some(1 << 63));
    assert!(parse("(_ NaN 11 53)").float().unwrap().is_nan());
}

#[test]
fn anything_but_one_whole_expression_is_refused() {
    for text in ["", "(", "(a))", ")", "a b", "(a) (b)", &"(".repeat(100_000)] {
        assert_eq!(Sexp::parse(text), None, "{text:.20}");
    }
}
