//! Arithmetic, comparisons and conversions.

use hyperstep_model::{BinaryOp, Type};
use hyperstep_term::{FloatOp, Op, Term};

use super::{Encoded, Encoder, precision, range};

/// A term's value, if it is an integer constant. Unlike [`Term::as_int`], it covers all 128 bits.
pub(super) fn constant(term: Term) -> Option<i128> {
    if let Op::Int(number) = term.op() { Some(number) } else { None }
}

/// `left <= right`. Every result is compared with the limits of 128 bits, which are too large for
/// [`Term::le`] to simplify, so that is done here.
pub(super) fn at_most(left: Term, right: Term) -> Term {
    match (constant(left), constant(right)) {
        (Some(left), Some(right)) => Term::bool(left <= right),
        (Some(i128::MIN), _) if right.bounds().0 > i128::MIN => Term::bool(true),
        (_, Some(i128::MAX)) if left.bounds().1 < i128::MAX => Term::bool(true),
        // `le` would find this too, but only after building the difference of the two.
        _ if left.bounds().1 <= right.bounds().0 => Term::bool(true),
        _ => left.le(right),
    }
}

/// Whether an integer is in a range, which includes both its ends.
pub(super) fn within(term: Term, low: i128, high: i128) -> Term {
    at_most(Term::int(low), term) & at_most(term, Term::int(high))
}

fn is_exponent(term: Term) -> Term {
    within(term, 0, u32::MAX.into())
}

impl Encoder<'_> {
    pub(super) fn on_integers(&self, op: BinaryOp, l: Term, r: Term) -> Encoded {
        let total = |term| Encoded::scalar(term, Term::bool(true));
        let (fold, value): (fn(i128, i128) -> Option<i128>, _) = match op {
            BinaryOp::Less => return total(!at_most(r, l)),
            BinaryOp::LessOrEqual => return total(at_most(l, r)),
            BinaryOp::Greater => return total(!at_most(l, r)),
            BinaryOp::GreaterOrEqual => return total(at_most(r, l)),
            BinaryOp::Power => return self.power(l, r),
            BinaryOp::Add => (i128::checked_add, l + r),
            BinaryOp::Subtract => (i128::checked_sub, l - r),
            BinaryOp::Multiply => (i128::checked_mul, l * r),
            BinaryOp::Divide => (i128::checked_div, l.quotient(r)),
            BinaryOp::Remainder => (|l, r| (r != 0).then(|| l.wrapping_rem(r)), l.remainder(r)),
            _ => unreachable!("{op:?} is not on numbers"),
        };
        if let Some((l, r)) = constant(l).zip(constant(r)) {
            let result = fold(l, r);
            return Encoded::scalar(Term::int(result.unwrap_or(0)), Term::bool(result.is_some()));
        }
        let has_divisor = || !r.equals(Term::int(0));
        let defined = match op {
            BinaryOp::Divide => {
                let is_least = !at_most(Term::int(i128::MIN), l - Term::int(1));
                has_divisor() & !(is_least & r.equals(Term::int(-1)))
            }
            BinaryOp::Remainder => has_divisor(),
            _ => self.fits(value, Type::Integer),
        };
        Encoded::scalar(value, defined)
    }

    fn power(&self, base: Term, exponent: Term) -> Encoded {
        // Past 127, only the powers of -1, 0 and 1 fit.
        let is_even = exponent.modulo(Term::int(2)).equals(Term::int(0));
        let mut value = is_even.choose(base.magnitude(), base);
        let mut fits = within(base, -1, 1);
        let mut product = Encoded::scalar(Term::int(1), Term::bool(true));
        for count in 0..=constant(exponent).filter(|&it| it < 128).unwrap_or(127) {
            if count > 0 {
                let next = self.on_integers(BinaryOp::Multiply, product.value.term(), base);
                // A constant that has overflowed goes on as 0, and must stay undefined.
                let defined =
                    if product.defined.is_false() { product.defined } else { next.defined };
                product = Encoded { value: next.value, defined };
            }
            let is_count = exponent.equals(Term::int(count));
            value = is_count.choose(product.value.term(), value);
            fits = is_count.choose(product.defined, fits);
        }
        Encoded::scalar(value, is_exponent(exponent) & fits)
    }

    pub(super) fn cast(&self, operand: Term, from: Type, to: Type) -> Encoded {
        let converted = || FloatOp::Convert(precision(to)).of([operand]);
        match (from.is_float(), to.is_float()) {
            (false, false) => Encoded::scalar(operand, self.fits(operand, to)),
            (true, true) => {
                let [after, before] = [converted(), operand].map(|it| FloatOp::IsInfinite.of([it]));
                Encoded::scalar(converted(), after.equals(before))
            }
            (false, true) => {
                let float = |number| Term::float(number, precision(to));
                let value = match constant(operand) {
                    // Going through `f64` would round twice.
                    Some(number) if to == Type::F32 => float((number as f32).into()),
                    Some(number) => float(number as f64),
                    None => converted(),
                };
                Encoded::scalar(value, Term::bool(true))
            }
            (true, false) => {
                let (low, high) = range(self.system, to).expect("it is an integer type");
                // One past the greatest is a power of two, which both float types hold exactly.
                let [low, past] =
                    [low as f64, high as f64 + 1.0].map(|end| Term::float(end, precision(from)));
                let whole = FloatOp::Truncate.of([operand]);
                let defined =
                    FloatOp::LessOrEqual.of([low, whole]) & FloatOp::Less.of([whole, past]);
                let width = 128 - high.leading_zeros() + 1;
                Encoded::scalar(FloatOp::ToInt(width).of([operand]), defined)
            }
        }
    }
}

/// An operator whose left operand is a float of type `ty`.
pub(super) fn on_floats(op: BinaryOp, l: Term, r: Term, ty: Type) -> Encoded {
    let total = |term| Encoded::scalar(term, Term::bool(true));
    match op {
        BinaryOp::Less => total(FloatOp::Less.of([l, r])),
        BinaryOp::LessOrEqual => total(FloatOp::LessOrEqual.of([l, r])),
        BinaryOp::Greater => total(FloatOp::Less.of([r, l])),
        BinaryOp::GreaterOrEqual => total(FloatOp::LessOrEqual.of([r, l])),
        BinaryOp::Add => total(FloatOp::Add.of([l, r])),
        BinaryOp::Subtract => total(FloatOp::Subtract.of([l, r])),
        BinaryOp::Multiply => total(FloatOp::Multiply.of([l, r])),
        BinaryOp::Divide => Encoded::scalar(FloatOp::Divide.of([l, r]), !FloatOp::IsZero.of([r])),
        BinaryOp::Power => {
            let one = Term::float(1.0, precision(ty));
            let value = match constant(r).filter(|&count| count <= 64) {
                Some(count) => (0..count).fold(one, |it, _| FloatOp::Multiply.of([it, l])),
                None => FloatOp::Power.of([l, r]),
            };
            Encoded::scalar(value, is_exponent(r))
        }
        _ => unreachable!("{op:?} is not on floats"),
    }
}
