//! C's operators on integers, and when they are defined.

use hyperstep_term::Term;

use crate::condition::Kind;
use crate::program::{Check, Expr, Operator};
use crate::types::Scalar;

/// The result of an operator, if each of the checks holds.
pub fn operate(op: Operator, a: Term, b: Term, scalar: Scalar) -> (Term, Vec<(Kind, Term)>) {
    let (range, bits, zero) = (scalar.range(), scalar.bits(), Term::int(0));
    let mut checks = Vec::new();
    match op {
        Operator::Divide | Operator::Remainder => {
            checks.push((Kind::Division, b.truth()));
            let overflows = a.equals(Term::int(range.0)) & b.equals(Term::int(-1));
            checks.extend(scalar.is_signed().then_some((Kind::Overflow, !overflows)));
        }
        Operator::Left | Operator::Right => {
            checks.push((Kind::Shift, b.within((0, i128::from(bits) - 1))));
            let is_signed_left = op == Operator::Left && scalar.is_signed();
            checks.extend(is_signed_left.then_some((Kind::Shift, zero.le(a))));
        }
        _ => {}
    }
    let exact = match op {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Left => b.by_power(bits, |power| a * power),
        Operator::Right => return (b.by_power(bits, |power| a.floor_div(power)), checks),
        Operator::Divide if scalar.is_signed() => return (a.quotient(b), checks),
        Operator::Divide => return (a.floor_div(b), checks),
        Operator::Remainder if scalar.is_signed() => return (a.remainder(b), checks),
        Operator::Remainder => return (a.modulo(b), checks),
        Operator::Bits(op) => return (a.bitwise(op, b, range), checks),
        Operator::Less => return (a.lt(b).number(), checks),
        Operator::Equal => return (a.equals(b).number(), checks),
        Operator::Distance(size) => return ((a - b).floor_div(Term::int(size as i128)), checks),
    };
    if !scalar.is_signed() {
        return (exact.wrapped(range), checks);
    }
    checks.push((Kind::Overflow, exact.within(range)));
    (exact, checks)
}

/// A value that does not fit a signed type wraps, as GCC and Clang define.
pub fn convert(value: Term, to: Scalar) -> Term {
    if to == Scalar::Bool { value.truth().number() } else { value.wrapped(to.range()) }
}

/// The value of a constant expression that is defined.
pub fn constant(expr: &Expr) -> Option<i128> {
    let operand = |index: usize| constant(&expr.operands()[index]).map(Term::int);
    match *expr {
        Expr::Int(number) => Some(number),
        Expr::Convert(_, to) => convert(operand(0)?, to).as_int(),
        Expr::Checked(_, Check::Retyped(_) | Check::Untyped(_), _) => operand(0)?.as_int(),
        Expr::Binary(op, _, scalar, _) => {
            let (value, checks) = operate(op, operand(0)?, operand(1)?, scalar);
            value.as_int().filter(|_| checks.iter().all(|check| check.1.is_true()))
        }
        _ => None,
    }
}
