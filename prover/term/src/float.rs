//! IEEE 754 floats. Nothing is simplified here, so only the solver's theory gives them meaning.

use super::{Op, Sort, Term, UNBOUNDED};

/// The width of a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Precision {
    /// 32 bits.
    Single,
    /// 64 bits.
    Double,
}

/// An operation on floats. A result that is a float is rounded to nearest, ties to even.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    /// The float with these bits.
    Constant(Precision, u64),
    /// `-a`.
    Negate,
    /// `a + b`.
    Add,
    /// `a - b`.
    Subtract,
    /// `a * b`.
    Multiply,
    /// `a / b`.
    Divide,
    /// 1, multiplied by `a` as many times as the integer `b` says.
    Power,
    /// `a` without its fraction, still as a float.
    Truncate,
    /// `a < b`.
    Less,
    /// `a <= b`.
    LessOrEqual,
    /// `a == b`. Unlike [`Term::equals`], it is false of a NaN and true of the two zeros.
    Equal,
    /// Whether `a` is either zero.
    IsZero,
    /// Whether `a` is either infinity.
    IsInfinite,
    /// A float, or an integer that fits 128 signed bits, as a float of this precision.
    Convert(Precision),
    /// `a` truncated to an integer. The result is arbitrary unless it fits so many signed bits.
    ToInt(u32),
}

impl FloatOp {
    /// The term that applies this operation to its operands.
    pub fn of<const N: usize>(self, operands: [Term; N]) -> Term {
        use FloatOp::*;
        let sort = match self {
            Constant(precision, _) | Convert(precision) => Sort::Float(precision),
            Negate | Add | Subtract | Multiply | Divide | Power | Truncate => operands[0].sort(),
            Less | LessOrEqual | Equal | IsZero | IsInfinite => Sort::Bool,
            ToInt(_) => Sort::Int,
        };
        Term::new(Op::Float(self), operands.to_vec(), sort, UNBOUNDED)
    }
}

impl Term {
    /// The float of this precision that is nearest to a number.
    pub fn float(number: f64, precision: Precision) -> Self {
        let bits = match precision {
            Precision::Single => (number as f32).to_bits().into(),
            Precision::Double => number.to_bits(),
        };
        FloatOp::Constant(precision, bits).of([])
    }
}
