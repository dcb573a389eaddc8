//! Exact arithmetic. Sums are kept in one form, so that equal addresses are mostly one term.

use std::collections::BTreeMap;
use std::ops::{Add, Mul, Neg, Sub};

use super::{Bounds, Op, Role, Sort, Term, UNBOUNDED};

/// Constants and bounds stay below this, so that adding or negating them cannot overflow.
const LARGE: i128 = 1 << 100;

/// An integer term as a sum of multiples of other terms, and a constant.
#[derive(Clone, Default)]
pub struct Linear {
    /// Each term with its factor, which is not 0.
    pub multiples: BTreeMap<Term, i128>,
    /// The constant.
    pub constant: i128,
}

fn small(number: Option<i128>) -> Option<i128> {
    number.filter(|it| (-LARGE..LARGE).contains(it))
}

fn sum_bounds(a: Bounds, b: Bounds) -> Bounds {
    let end = |a, b| small(Some(a)).zip(small(Some(b))).and_then(|(a, b)| small(Some(a + b)));
    (end(a.0, b.0).unwrap_or(i128::MIN), end(a.1, b.1).unwrap_or(i128::MAX))
}

fn product_bounds(a: Bounds, b: Bounds) -> Bounds {
    let corners =
        [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)].map(|(a, b)| a.saturating_mul(b));
    let end = |corner: Option<i128>, none| small(corner).unwrap_or(none);
    (end(corners.into_iter().min(), i128::MIN), end(corners.into_iter().max(), i128::MAX))
}

impl Linear {
    /// `self + factor * other`, unless a number would grow too large.
    fn plus(mut self, other: &Self, factor: i128) -> Option<Self> {
        let add = |old: i128, more: i128| small(old.checked_add(more.checked_mul(factor)?));
        self.constant = add(self.constant, other.constant)?;
        for (&term, &count) in &other.multiples {
            let old = self.multiples.entry(term).or_default();
            *old = add(*old, count)?;
        }
        self.multiples.retain(|_, count| *count != 0);
        Some(self)
    }

    /// The greatest common divisor of the multiples' factors, or 0 if there are none.
    pub fn divisor(&self) -> i128 {
        self.multiples.values().fold(0, |mut a, &b| {
            let mut b = b.abs();
            while b != 0 {
                (a, b) = (b, a % b);
            }
            a
        })
    }

    /// The multiples alone, each divided by a common divisor.
    fn over(&self, divisor: i128) -> Term {
        let multiples = self.multiples.iter().map(|(&term, count)| (term, count / divisor));
        Self { multiples: multiples.collect(), constant: 0 }.term()
    }

    /// The sum as a term.
    pub fn term(&self) -> Term {
        let scaled = self.multiples.iter().map(|(&term, &count)| match count {
            1 => term,
            _ => {
                let bounds = product_bounds(term.bounds(), (count, count));
                Term::new(Op::Scale(count), vec![term], Sort::Int, bounds)
            }
        });
        let mut terms = Vec::from_iter(scaled);
        if self.constant != 0 || terms.is_empty() {
            terms.push(Term::int(self.constant));
        }
        if let [only] = terms[..] {
            return only;
        }
        let bounds = terms.iter().map(|it| it.bounds()).fold((0, 0), sum_bounds);
        Term::new(Op::Sum, terms, Sort::Int, bounds)
    }
}

impl Term {
    /// An integer constant.
    pub fn int(number: i128) -> Self {
        let bounds = small(Some(number)).map_or(UNBOUNDED, |it| (it, it));
        Self::new(Op::Int(number), Vec::new(), Sort::Int, bounds)
    }

    /// Its value, if it is a constant that is small enough to compute with.
    pub fn as_int(self) -> Option<i128> {
        if let Op::Int(number) = self.op() { small(Some(number)) } else { None }
    }

    /// Takes an integer term apart into multiples and a constant.
    pub fn linear(self) -> Linear {
        let mut linear = Linear::default();
        let parts = if self.op() == Op::Sum { self.operands() } else { &[self] };
        for &part in parts {
            match (part.as_int(), part.op()) {
                (Some(number), _) => linear.constant = number,
                (_, Op::Scale(count)) => _ = linear.multiples.insert(part.operands()[0], count),
                _ => _ = linear.multiples.insert(part, 1),
            }
        }
        linear
    }

    fn product(self, other: Self) -> Self {
        let bounds = product_bounds(self.bounds(), other.bounds());
        Self::new(Op::Product, vec![self.min(other), self.max(other)], Sort::Int, bounds)
    }

    /// The same number, as a term that no sum takes apart.
    fn opaque(self) -> Self {
        Self::new(Op::Div, vec![self, Self::int(1)], Sort::Int, self.bounds())
    }

    /// SMT-LIB's division. It rounds down if the divisor is positive.
    pub fn floor_div(self, other: Self) -> Self {
        let ((low, high), linear) = (self.bounds(), self.linear());
        let bounds = match other.as_int() {
            Some(by) if by > 0 && linear.divisor() % by == 0 => {
                return linear.over(by) + Self::int(linear.constant.div_euclid(by));
            }
            Some(by) if by > 0 => {
                let end = |end: i128| small(Some(end)).map_or(end, |it| it.div_euclid(by));
                (end(low), end(high))
            }
            _ if low >= 0 && other.bounds().0 > 0 => (0, high),
            _ => UNBOUNDED,
        };
        if bounds.0 == bounds.1 {
            return Self::int(bounds.0);
        }
        Self::new(Op::Div, vec![self, other], Sort::Int, bounds)
    }

    /// The remainder of [`Self::floor_div`], which is never negative.
    pub fn modulo(self, other: Self) -> Self {
        if let Some(by) = other.as_int().filter(|&by| by > 0) {
            let linear = self.linear();
            if linear.divisor() % by == 0 {
                return Self::int(linear.constant.rem_euclid(by));
            } else if let Some(times) = self.floor_div(other).as_int() {
                return self - Self::int(times * by);
            }
        }
        let (low, high) = other.bounds();
        let bounds = if low > 0 && high < LARGE { (0, high - 1) } else { UNBOUNDED };
        Self::new(Op::Mod, vec![self, other], Sort::Int, bounds)
    }

    /// C's division, which rounds toward zero.
    pub fn quotient(self, other: Self) -> Self {
        let [left, right] = [self, other].map(Self::is_negative);
        let size = self.magnitude().floor_div(other.magnitude());
        left.equals(right).choose(size, -size)
    }

    /// C's remainder, which has the dividend's sign.
    pub fn remainder(self, other: Self) -> Self {
        let size = self.magnitude().modulo(other.magnitude());
        self.is_negative().choose(-size, size)
    }

    /// The absolute value.
    pub fn magnitude(self) -> Self {
        self.is_negative().choose(-self, self)
    }

    /// `self < 0`.
    pub fn is_negative(self) -> Self {
        self.lt(Self::int(0))
    }

    /// `self <= other`.
    pub fn le(self, other: Self) -> Self {
        let difference = self - other;
        let (linear, (low, high)) = (difference.linear(), difference.bounds());
        let divisor = linear.divisor();
        if high <= 0 || low > 0 {
            Self::bool(high <= 0)
        } else if linear.multiples.values().next().is_some_and(|&first| first < 0) {
            // So that a comparison and its opposite are one term and its negation.
            let limit = (linear.constant - 1).div_euclid(divisor);
            !Self::formula(Op::AtMost(limit), vec![linear.over(-divisor)])
        } else {
            let limit = (-linear.constant).div_euclid(divisor);
            Self::formula(Op::AtMost(limit), vec![linear.over(divisor)])
        }
    }

    /// `self < other`.
    pub fn lt(self, other: Self) -> Self {
        !other.le(self)
    }

    /// Whether it is in a range, which includes both its ends.
    pub fn within(self, (low, high): Bounds) -> Self {
        Self::int(low).le(self) & self.le(Self::int(high))
    }

    pub(super) fn is_zero(self) -> Self {
        let (linear, (low, high)) = (self.linear(), self.bounds());
        let Some(first) = linear.multiples.values().next() else {
            return Self::bool(linear.constant == 0);
        };
        let divisor = linear.divisor() * first.signum();
        if high < 0 || low > 0 || linear.constant % divisor != 0 {
            return Self::bool(false);
        }
        let (term, value) = (linear.over(divisor), -linear.constant / divisor);
        match (term.op(), term.operands()) {
            (Op::Ite, &[test, a, b]) if let Some((a, b)) = a.as_int().zip(b.as_int()) => {
                test.choose(Self::bool(a == value), Self::bool(b == value))
            }
            _ => Self::formula(Op::Is(value), vec![term]),
        }
    }

    /// The address of a member of the struct at this address. See [`Op::Field`].
    pub fn field(self, owner: &'static str, member: &'static str, record: usize) -> Self {
        Self::new(Op::Field(owner, member, record), vec![self], Sort::Int, (1, u64::MAX.into()))
    }

    /// Splits an address into that of a member or a variable, and an offset from it.
    pub fn base(self) -> Option<(Self, Self)> {
        let is_address = |term: Self| {
            matches!(term.op(), Op::Field(..) | Op::Symbol(_, Role::Address | Role::Anonymous, _))
        };
        let mut linear = self.linear();
        let base = *linear.multiples.iter().find(|&(&it, &n)| n == 1 && is_address(it))?.0;
        linear.multiples.remove(&base);
        Some((base, linear.term()))
    }

    /// The address of the whole object that this address points into, if the term shows it.
    pub fn root(self) -> Option<Self> {
        let parts = if self.op() == Op::Sum { self.operands() } else { &[self] };
        parts.iter().find_map(|part| match part.op() {
            Op::Field(..) => part.operands()[0].root(),
            Op::Symbol(_, Role::Address | Role::Anonymous, _) => Some(*part),
            _ => None,
        })
    }
}

impl Add for Term {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        match self.linear().plus(&other.linear(), 1) {
            Some(sum) => sum.term(),
            None => self.opaque() + other.opaque(),
        }
    }
}

impl Neg for Term {
    type Output = Self;

    fn neg(self) -> Self {
        self * Self::int(-1)
    }
}

impl Sub for Term {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(-other)
    }
}

impl Mul for Term {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let scaled = |term: Self, by: Self| Linear::default().plus(&term.linear(), by.as_int()?);
        let linear = scaled(self, other).or_else(|| scaled(other, self));
        linear.map_or_else(|| self.product(other), |it| it.term())
    }
}
