//! The operations of a contract that can be undefined. None of them panics.

use core::fmt;

use hyperstep_board::Bytes;
use hyperstep_ports::Wire;

/// A value, or why there is none.
pub type Eval<T> = Result<T, Undefined>;

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undefined {
    /// It reads the payload of an absent event.
    NoEvent,
    /// It indexes outside an array.
    Index,
    /// It divides by zero.
    ZeroDivisor,
    /// It raises to a negative power.
    NegativeExponent,
    /// It converts a number to a type that cannot hold it.
    Range,
    /// An integer needs more than 128 bits.
    Overflow,
    /// It reads bytes that are no value of their type.
    Invalid,
    /// It reads state that a C thread has not exposed. The clause goes unchecked.
    NeverWritten,
    /// It calls a `@spec` function that has no executable form. The clause goes unchecked.
    NotExecutable,
}

impl Undefined {
    /// Whether the clause goes unchecked, rather than being violated.
    #[inline]
    pub fn is_excused(self) -> bool {
        matches!(self, Self::NeverWritten | Self::NotExecutable)
    }
}

impl fmt::Display for Undefined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoEvent => "it reads the payload of an absent event",
            Self::Index => "an index is out of range",
            Self::ZeroDivisor => "it divides by zero",
            Self::NegativeExponent => "an exponent is negative",
            Self::Range => "a number does not fit the type that it is converted to",
            Self::Overflow => "an integer needs more than 128 bits",
            Self::Invalid => "it reads bytes that are no value of their type",
            Self::NeverWritten => "a value it reads was never written",
            Self::NotExecutable => "a @spec function that it calls has no executable form",
        })
    }
}

/// Decodes the value in `bytes`, such as the *subject* of an invariant or an integration clause:
/// the one value that the clause is about.
#[inline]
pub fn subject<T: Wire>(bytes: &Bytes) -> Eval<T> {
    T::decode(bytes).ok_or(Undefined::Invalid)
}

/// Uses a value that was read at the start of a clause. A failed read makes the clause undefined
/// only here, so a branch that is not taken cannot do so.
#[inline]
pub fn defined<T>(value: &Eval<T>) -> Eval<&T> {
    value.as_ref().map_err(|&why| why)
}

/// Whether a port that was read at the start of a clause has an event.
#[inline]
pub fn has_event<T>(port: &Eval<T>) -> bool {
    !matches!(port, Err(Undefined::NoEvent))
}

/// `array#(index)`.
#[inline]
pub fn at<T>(array: &[T], index: i128) -> Eval<&T> {
    let index = usize::try_from(index).map_err(|_| Undefined::Index)?;
    array.get(index).ok_or(Undefined::Index)
}

/// Converts an integer to a fixed-width type, if it fits.
#[inline]
pub fn narrow<T: TryFrom<i128>>(value: i128) -> Eval<T> {
    T::try_from(value).map_err(|_| Undefined::Range)
}

/// A float without its fraction.
pub fn truncate(value: f64) -> Eval<i128> {
    let fits = value >= i128::MIN as f64 && value < i128::MAX as f64;
    fits.then_some(value as i128).ok_or(Undefined::Range)
}

/// Rounds a float to 32 bits. A finite value that would become infinite is out of range.
pub fn shorten(value: f64) -> Eval<f32> {
    let short = value as f32;
    (short.is_finite() == value.is_finite()).then_some(short).ok_or(Undefined::Range)
}

/// `left + right`.
#[inline]
pub fn add(left: i128, right: i128) -> Eval<i128> {
    left.checked_add(right).ok_or(Undefined::Overflow)
}

/// `left - right`.
#[inline]
pub fn subtract(left: i128, right: i128) -> Eval<i128> {
    left.checked_sub(right).ok_or(Undefined::Overflow)
}

/// `left * right`.
#[inline]
pub fn multiply(left: i128, right: i128) -> Eval<i128> {
    left.checked_mul(right).ok_or(Undefined::Overflow)
}

/// Passes a divisor through, unless it is zero.
#[inline]
pub fn divisor<T: Default + PartialEq>(value: T) -> Eval<T> {
    if value == T::default() { Err(Undefined::ZeroDivisor) } else { Ok(value) }
}

/// `left / right`, toward zero.
#[inline]
pub fn divide(left: i128, right: i128) -> Eval<i128> {
    left.checked_div(divisor(right)?).ok_or(Undefined::Overflow)
}

/// `left % right`, with the sign of `left`.
#[inline]
pub fn remainder(left: i128, right: i128) -> Eval<i128> {
    Ok(left.wrapping_rem(divisor(right)?))
}

fn exponent(value: i128) -> Eval<u32> {
    if value < 0 {
        return Err(Undefined::NegativeExponent);
    }
    u32::try_from(value).map_err(|_| Undefined::Overflow)
}

/// `base ** power`, on integers.
pub fn power(base: i128, power: i128) -> Eval<i128> {
    base.checked_pow(exponent(power)?).ok_or(Undefined::Overflow)
}

/// `base ** power` on floats, as repeated multiplication from the left.
pub fn float_power<T: Copy + From<u8> + core::ops::Mul<Output = T>>(
    base: T,
    power: i128,
) -> Eval<T> {
    Ok((0..exponent(power)?).fold(T::from(1), |product, _| product * base))
}

/// `(low .. high) -> exists`.
#[inline]
pub fn exists(low: i128, high: i128, body: impl Fn(i128) -> Eval<bool>) -> Eval<bool> {
    for value in low..=high {
        if body(value)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `(low .. high) -> forAll`.
#[inline]
pub fn for_all(low: i128, high: i128, body: impl Fn(i128) -> Eval<bool>) -> Eval<bool> {
    Ok(!exists(low, high, |value| Ok(!body(value)?))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_is_exact_or_undefined() {
        assert_eq!(add(i64::MAX.into(), 1), Ok(1 << 63));
        assert_eq!(add(i128::MAX, 1), Err(Undefined::Overflow));
        assert_eq!(subtract(0, 1), Ok(-1));
        assert_eq!(multiply(1 << 64, 1 << 63), Err(Undefined::Overflow));
        assert_eq!((divide(-7, 2), remainder(-7, 2)), (Ok(-3), Ok(-1)));
        assert_eq!(divide(1, 0), Err(Undefined::ZeroDivisor));
        assert_eq!(remainder(1, 0), Err(Undefined::ZeroDivisor));
        assert_eq!(divisor(-0.0), Err(Undefined::ZeroDivisor));
        assert_eq!((power(-2, 3), float_power(0.5, 2)), (Ok(-8), Ok(0.25)));
        assert_eq!(power(2, -1), Err(Undefined::NegativeExponent));
    }

    #[test]
    fn conversions_keep_the_value_or_are_undefined() {
        assert_eq!((narrow::<u8>(255), narrow::<u8>(256)), (Ok(255), Err(Undefined::Range)));
        assert_eq!((truncate(-1.9), truncate(f64::NAN)), (Ok(-1), Err(Undefined::Range)));
        assert_eq!((shorten(0.1), shorten(1e300)), (Ok(0.1), Err(Undefined::Range)));
        assert_eq!(at(&[4, 5], 1), Ok(&5));
        assert_eq!([at(&[4, 5], -1), at(&[4, 5], 2)], [Err(Undefined::Index); 2]);
    }

    #[test]
    fn a_quantifier_includes_both_ends_and_stops_once_decided() {
        let is_five = |index| Ok(*at(&[4, 5], index)? == 5);
        assert_eq!(exists(0, 9, is_five), Ok(true));
        assert_eq!(exists(0, 0, is_five), Ok(false));
        assert_eq!(for_all(0, 9, is_five), Ok(false));
        assert_eq!(for_all(1, 1, is_five), Ok(true));
        assert_eq!(for_all(1, 2, is_five), Err(Undefined::Index));
        assert_eq!(for_all(1, 0, is_five), Ok(true));
    }
}
