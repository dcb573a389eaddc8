//! Truth values, and the facts of a path.

use std::ops::{BitAnd, BitOr, Not};

use rustc_hash::FxHashSet;

use super::{Op, Sort, Term, UNBOUNDED};

impl Term {
    pub(super) fn formula(op: Op, operands: Vec<Self>) -> Self {
        Self::new(op, operands, Sort::Bool, UNBOUNDED)
    }

    /// `true` or `false`.
    pub fn bool(truth: bool) -> Self {
        // These two are asked for far more often than any other term.
        thread_local! {
            static TRUTHS: [Term; 2] = [false, true].map(|it| Term::formula(Op::Bool(it), vec![]));
        }
        TRUTHS.with(|truths| truths[usize::from(truth)])
    }

    /// Its value, if it is the constant `true` or `false`.
    pub fn as_bool(self) -> Option<bool> {
        if let Op::Bool(truth) = self.op() { Some(truth) } else { None }
    }

    /// Whether it is the constant `true`.
    pub fn is_true(self) -> bool {
        self.as_bool() == Some(true)
    }

    /// Whether it is the constant `false`.
    pub fn is_false(self) -> bool {
        self.as_bool() == Some(false)
    }

    /// The term as a C condition: an integer is true unless it is 0.
    pub fn truth(self) -> Self {
        if self.sort() == Sort::Int { !self.is_zero() } else { self }
    }

    /// The term as a C value: a Boolean is 0 or 1.
    pub fn number(self) -> Self {
        if self.sort() == Sort::Bool { self.choose(Self::int(1), Self::int(0)) } else { self }
    }

    /// The operands of a conjunction. `true` has none, and any other term is its own only one.
    pub fn conjuncts(self) -> Vec<Self> {
        match self.op() {
            Op::And => self.operands().to_vec(),
            Op::Bool(true) => Vec::new(),
            _ => vec![self],
        }
    }

    /// The conjunction of some terms.
    pub fn all(terms: impl IntoIterator<Item = Self>) -> Self {
        let mut terms = Vec::from_iter(terms.into_iter().flat_map(Self::conjuncts));
        terms.sort();
        terms.dedup();
        let is_denied = |it: &Self| it.op() == Op::Not && terms.binary_search(&!*it).is_ok();
        match terms[..] {
            _ if terms.iter().any(|it| it.is_false() || is_denied(it)) => Self::bool(false),
            [] => Self::bool(true),
            [only] => only,
            _ => Self::formula(Op::And, terms),
        }
    }

    /// The disjunction of some terms.
    pub fn any(terms: impl IntoIterator<Item = Self>) -> Self {
        !Self::all(terms.into_iter().map(Not::not))
    }

    /// `!self || other`.
    pub fn implies(self, other: Self) -> Self {
        !self | other
    }

    /// `self ? then : otherwise`.
    pub fn choose(self, then: Self, otherwise: Self) -> Self {
        match (self.op(), then.as_bool(), otherwise.as_bool()) {
            (Op::Bool(false), ..) => otherwise,
            _ if self.is_true() || then == otherwise => then,
            (Op::Not, ..) => (!self).choose(otherwise, then),
            (_, Some(true), _) => self | otherwise,
            (_, Some(false), _) => !self & otherwise,
            (_, _, Some(true)) => !self | then,
            (_, _, Some(false)) => self & then,
            _ => {
                let (a, b) = (then.bounds(), otherwise.bounds());
                let bounds = (a.0.min(b.0), a.1.max(b.1));
                Self::new(Op::Ite, vec![self, then, otherwise], then.sort(), bounds)
            }
        }
    }

    /// Whether two terms of one sort are identical. A NaN is identical to itself.
    pub fn equals(self, other: Self) -> Self {
        match (self.sort(), self.op(), other.op()) {
            _ if self == other => Self::bool(true),
            (Sort::Int, ..) => (self - other).is_zero(),
            (Sort::Bool, ..) => self.choose(other, !other),
            (_, Op::Nil, Op::Cons) | (_, Op::Cons, Op::Nil) => Self::bool(false),
            (_, Op::Cons, Op::Cons) => {
                self.head().equals(other.head()) & self.tail().equals(other.tail())
            }
            (_, Op::Nil, _) => other.equals(self),
            _ => Self::formula(Op::Equal, vec![self, other]),
        }
    }

    /// That this holds for all values of the variables. The first of them is bound innermost.
    pub fn for_all(self, variables: impl IntoIterator<Item = Self>) -> Self {
        let is_free = |it: &Self| *it == self || self.0.free.binary_search(it).is_ok();
        let mut seen = FxHashSet::default();
        let variables = variables.into_iter().filter(|it| is_free(it) && seen.insert(*it));
        let mut operands = Vec::from_iter(variables);
        if operands.is_empty() {
            return self;
        }
        operands.reverse();
        operands.push(self);
        Self::formula(Op::ForAll, operands)
    }

    /// That this holds for some values of the variables.
    pub fn exists(self, variables: impl IntoIterator<Item = Self>) -> Self {
        !(!self).for_all(variables)
    }

    /// Adds a fact to the facts of a path, and keeps their order.
    pub fn then(self, fact: Self) -> Self {
        match fact.as_bool() {
            _ if self.is_false() => self,
            Some(truth) => {
                if truth {
                    self
                } else {
                    fact
                }
            }
            None => Self::formula(Op::Then, vec![self, fact]),
        }
    }

    /// Marks a fact as one that messages leave out.
    pub fn implied(self) -> Self {
        if self.as_bool().is_some() { self } else { Self::formula(Op::Implied, vec![self]) }
    }

    /// The facts of a path that came after those of `earlier`, in their order.
    pub fn facts_since(mut self, earlier: Self) -> Vec<Self> {
        let mut facts = Vec::new();
        while let (Op::Then, &[rest, fact], true) = (self.op(), self.operands(), self != earlier) {
            facts.push(fact);
            self = rest;
        }
        facts.extend(self.is_false().then_some(self));
        facts.reverse();
        facts
    }

    /// The facts of a path, in their order.
    pub fn facts(self) -> Vec<Self> {
        self.facts_since(Self::bool(true))
    }

    /// The facts with which two paths both begin.
    pub fn common_facts(mut self, mut other: Self) -> Self {
        while self != other {
            let later = if self > other { &mut self } else { &mut other };
            match later.op() {
                Op::Then => *later = later.operands()[0],
                _ => return Self::bool(true),
            }
        }
        self
    }
}

impl Not for Term {
    type Output = Self;

    fn not(self) -> Self {
        match self.op() {
            Op::Bool(truth) => Self::bool(!truth),
            Op::Not => self.operands()[0],
            _ => Self::formula(Op::Not, vec![self]),
        }
    }
}

impl BitAnd for Term {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::all([self, other])
    }
}

impl BitOr for Term {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::any([self, other])
    }
}
