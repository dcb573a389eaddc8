//! Two's complement, on exact integers. The solver gets bit vectors only where arithmetic will not do.

use super::{Bounds, Op, Sort, Term};

/// A bitwise operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bitwise {
    /// `&`.
    And,
    /// `|`.
    Or,
    /// `^`.
    Xor,
}

fn power(exponent: u32) -> Term {
    Term::int(1 << exponent)
}

impl Term {
    /// The number in a range that equals it, modulo the range's size.
    pub fn wrapped(self, (low, high): Bounds) -> Self {
        let (least, size) = (Self::int(low), Self::int(high - low + 1));
        (self - least).modulo(size) + least
    }

    /// A bitwise operation on two values of the integer type that has this range.
    pub fn bitwise(self, op: Bitwise, other: Self, range: Bounds) -> Self {
        let unsigned = (0, range.1 - range.0);
        let [left, right] = [self, other].map(|it| it.wrapped(unsigned));
        left.on_unsigned(op, right, 64).wrapped(range)
    }

    pub(super) fn on_unsigned(self, op: Bitwise, other: Self, bits: u32) -> Self {
        let bits = bits.min(128 - self.bounds().1.max(other.bounds().1).leading_zeros());
        let Some(common) = self.common_bits(other).or_else(|| other.common_bits(self)) else {
            let operands = vec![self.min(other), self.max(other)];
            let greatest = match op {
                Bitwise::And => self.bounds().1.min(other.bounds().1),
                _ => i128::MAX,
            };
            let bounds = (0, greatest.min((1 << bits) - 1));
            return Self::new(Op::Bits(op, bits), operands, Sort::Int, bounds);
        };
        let exact = match op {
            Bitwise::And => return common,
            Bitwise::Or => self + other - common,
            Bitwise::Xor => self + other - common - common,
        };
        // This changes no value, and keeps the bounds that the subtraction lost.
        exact.modulo(power(bits))
    }

    /// `self & other`, if it can be written without bit vectors.
    fn common_bits(self, other: Self) -> Option<Self> {
        let linear = self.linear();
        let zeros = linear.divisor().trailing_zeros().min(linear.constant.trailing_zeros());
        if other.bounds().0 >= 0 && other.bounds().1 >> zeros.min(126) == 0 {
            return Some(Self::int(0));
        }
        let (mut mask, mut sum) = (other.as_int()?, Self::int(0));
        while mask != 0 {
            let first = mask.trailing_zeros();
            let count = (mask >> first).trailing_ones();
            sum = sum + self.floor_div(power(first)).modulo(power(count)) * power(first);
            mask &= -1 << (first + count);
        }
        Some(sum)
    }

    /// `apply(2^self)`, as a choice among the exponents below `bits`. `self` must be one of them.
    pub fn by_power(self, bits: u32, apply: impl Fn(Self) -> Self) -> Self {
        (0..bits - 1).rev().fold(apply(power(bits - 1)), |rest, count| {
            match self.equals(Self::int(count.into())) {
                test if test.as_bool() == Some(false) => rest,
                test => test.choose(apply(power(count)), rest),
            }
        })
    }
}
