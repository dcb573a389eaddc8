//! Whether a clause holds, and which of its parts were really tested.

use crate::eval::Eval;

/// The result of evaluating a clause, or a condition within one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// Whether it is true. For a condition, whether it is met.
    pub holds: bool,
    /// One bit for each part, with the leftmost part in bit 0. A demand's bit is set if its
    /// antecedents were true, and that of a side of an `or` if the side also decided the `or`.
    pub exercised: u64,
}

impl Outcome {
    /// The outcome of an implication whose antecedent is false.
    pub const VACUOUS: Self = Self { holds: true, exercised: 0 };
    /// The most parts that are told apart. Any more count with the last.
    pub const MAX_PARTS: u32 = u64::BITS;

    /// The same condition, with no side exercised unless it is met.
    #[inline]
    pub fn if_met(self) -> Self {
        if self.holds { self } else { partless(false) }
    }

    /// Its bits, for where this many parts come before its own.
    #[inline]
    fn after(self, parts: u32) -> u64 {
        let beyond = u64::from(self.exercised.leading_zeros() < parts) << (Self::MAX_PARTS - 1);
        self.exercised.unbounded_shl(parts) | beyond
    }
}

/// The outcome of what is one part: a clause with no antecedent, or a side of an `or`.
#[inline]
pub fn plainly(holds: bool) -> Outcome {
    Outcome { holds, exercised: 1 }
}

/// The outcome of a condition with no `or`.
#[inline]
pub fn partless(holds: bool) -> Outcome {
    Outcome { holds, exercised: 0 }
}

/// `'->:'(condition, consequence)`, with both sides evaluated already.
#[inline]
pub fn when(condition: bool, consequence: Outcome) -> Outcome {
    if condition { consequence } else { Outcome::VACUOUS }
}

/// As [`when`], for a condition with sides. The consequence's parts follow this many of those, or
/// with 0 are left out.
#[inline]
pub fn given(condition: Outcome, sides: u32, consequence: Outcome) -> Outcome {
    let deciding = if consequence.exercised == 0 { 0 } else { condition.exercised };
    let rest = if sides == 0 { 0 } else { consequence.after(sides) };
    when(condition.holds, Outcome { exercised: deciding | rest, ..consequence })
}

/// `left and right`, where `left` has this many parts.
#[inline]
pub fn both(left: Outcome, parts: u32, right: impl FnOnce() -> Eval<Outcome>) -> Eval<Outcome> {
    if !left.holds {
        return Ok(left);
    }
    let right = right()?;
    Ok(Outcome { exercised: left.exercised | right.after(parts), ..right })
}

/// `left or right`, where `left` has this many parts. If both are true, neither decides.
///
/// To find that out, it evaluates `right` even where `left` guards it. The whole is then true,
/// whether or not `right` is defined.
#[inline]
pub fn either(left: Outcome, parts: u32, right: impl FnOnce() -> Eval<Outcome>) -> Eval<Outcome> {
    if !left.holds {
        return first(left, parts, right);
    }
    Ok(match right() {
        Ok(Outcome { holds: true, .. }) => partless(true),
        Err(why) if why.is_excused() => partless(true),
        _ => left,
    })
}

/// As [`either`], for a `right` that must not run where `left` guards it. The first side that is
/// true decides.
#[inline]
pub fn first(left: Outcome, parts: u32, right: impl FnOnce() -> Eval<Outcome>) -> Eval<Outcome> {
    if left.holds {
        return Ok(left);
    }
    let right = right()?.if_met();
    Ok(Outcome { exercised: right.after(parts), ..right })
}

/// An outcome whose parts follow this many others.
#[inline]
pub fn after(parts: u32, outcome: Outcome) -> Outcome {
    Outcome { exercised: outcome.after(parts), ..outcome }
}

/// A call with this many parts, to which those of an `argument` are added. A side of that counts
/// only if the call was exercised, or, unless it `is_demand`, was met.
#[inline]
pub fn passed(
    call: Outcome,
    is_demand: bool,
    parts: u32,
    argument: impl FnOnce() -> Eval<Outcome>,
) -> Eval<Outcome> {
    let counts = if is_demand { call.exercised != 0 } else { call.holds };
    let sides = if counts { argument()?.if_met().after(parts) } else { 0 };
    Ok(Outcome { exercised: call.exercised | sides, ..call })
}

/// `(low .. high) -> forAll`, over a body with parts.
#[inline]
pub fn each(low: i128, high: i128, body: impl Fn(i128) -> Eval<Outcome>) -> Eval<Outcome> {
    let mut outcome = Outcome::VACUOUS;
    for value in low..=high {
        outcome = both(outcome, 0, || body(value))?;
        if !outcome.holds {
            break;
        }
    }
    Ok(outcome)
}

/// `(low .. high) -> exists`, over a body with sides. The first value that meets it decides.
#[inline]
pub fn some(low: i128, high: i128, body: impl Fn(i128) -> Eval<Outcome>) -> Eval<Outcome> {
    for value in low..=high {
        let outcome = body(value)?;
        if outcome.holds {
            return Ok(outcome);
        }
    }
    Ok(partless(false))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::{Undefined, at};

    #[test]
    fn a_conjunction_keeps_its_parts_apart_and_stops_once_broken() {
        let terms = [Outcome::VACUOUS, plainly(true), Outcome::VACUOUS, plainly(false)];
        let term = |index| at(&terms, index).copied();
        assert_eq!([0, 2, 9].map(|high| each(0, high, term)), [0, 1, 3].map(term));
        let pair = |left: usize, parts, right| {
            both(terms[left], parts, || term(right)).map(|it| (it.holds, it.exercised))
        };
        assert_eq!([pair(0, 2, 1), pair(1, 1, 3)], [Ok((true, 0b100)), Ok((false, 0b11))]);
        assert_eq!([pair(3, 1, 9), pair(1, 1, 9)], [Ok((false, 1)), Err(Undefined::Index)]);
        assert_eq!([pair(0, 64, 1), pair(0, 64, 0)], [Ok((true, 1 << 63)), Ok((true, 0))]);
    }

    #[test]
    fn a_side_is_exercised_only_if_it_alone_is_true() {
        let or = |left, right: Eval<bool>| {
            either(plainly(left), 1, || right.map(plainly)).map(|it| (it.holds, it.exercised))
        };
        assert_eq!([or(true, Ok(false)), or(false, Ok(true))], [Ok((true, 1)), Ok((true, 0b10))]);
        assert_eq!([or(true, Ok(true)), or(false, Ok(false))], [Ok((true, 0)), Ok((false, 0))]);
        let [undefined, unknown] = [Undefined::Index, Undefined::NeverWritten];
        assert_eq!(
            [or(true, Err(undefined)), or(true, Err(unknown))],
            [Ok((true, 1)), Ok((true, 0))]
        );
        assert_eq!(or(false, Err(undefined)), Err(undefined));
    }

    #[test]
    fn a_side_is_not_exercised_by_a_vacuous_consequence() {
        let (second, broken) = (Outcome { holds: true, exercised: 0b10 }, plainly(false));
        assert_eq!(given(second, 0, Outcome::VACUOUS), Outcome::VACUOUS);
        assert_eq!(given(second, 0, broken), Outcome { holds: false, exercised: 0b10 });
        assert_eq!(given(second, 2, second), Outcome { holds: true, exercised: 0b1010 });
        assert_eq!(given(partless(false), 2, broken), Outcome::VACUOUS);
    }
}
