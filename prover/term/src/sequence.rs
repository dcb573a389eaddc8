//! Lists and arrays.

use super::{Op, Sort, Term, UNBOUNDED};

impl Term {
    /// The empty list.
    pub fn nil() -> Self {
        Self::new(Op::Nil, Vec::new(), Sort::List, UNBOUNDED)
    }

    /// The list that has this integer in front of `tail`.
    pub fn cons(self, tail: Self) -> Self {
        Self::new(Op::Cons, vec![self, tail], Sort::List, UNBOUNDED)
    }

    /// The first element of a list.
    pub fn head(self) -> Self {
        match self.op() {
            Op::Cons => self.operands()[0],
            _ => Self::new(Op::Head, vec![self], Sort::Int, UNBOUNDED),
        }
    }

    /// A list without its first element.
    pub fn tail(self) -> Self {
        match self.op() {
            Op::Cons => self.operands()[1],
            _ => Self::new(Op::Tail, vec![self], Sort::List, UNBOUNDED),
        }
    }

    /// The array that has `element(k)` at each index `k`.
    pub fn array(element: impl FnOnce(Self) -> Self) -> Self {
        let index = Self::variable("k", Sort::Int);
        let body = element(index);
        match (body.op(), body.operands()) {
            (Op::Select, &[array, at]) if at == index && array.is_closed() => array,
            _ => Self::new(Op::Lambda, vec![index, body], Sort::Array, UNBOUNDED),
        }
    }

    /// Chooses one of `elements` by this index. There must be some, and they count from `first`.
    pub fn pick(self, elements: &[Self], first: usize) -> Self {
        if let [only] = elements {
            return *only;
        }
        let (low, high) = elements.split_at(elements.len() / 2);
        let middle = first + low.len();
        self.lt(Self::int(middle as i128)).choose(self.pick(low, first), self.pick(high, middle))
    }

    /// The element of an array at an index.
    pub fn select(self, index: Self) -> Self {
        match (self.op(), self.operands()) {
            (Op::Lambda, &[bound, body]) => body.substitute(&[(bound, index)]),
            (Op::Ite, &[test, a, b]) => test.choose(a.select(index), b.select(index)),
            _ => Self::new(Op::Select, vec![self, index], Sort::Int, UNBOUNDED),
        }
    }

    /// That `test(k)` holds for each `k` from 0 up to `self`, which is left out.
    pub fn each_below(self, test: impl FnOnce(Self) -> Self) -> Self {
        let index = Self::variable("k", Sort::Int);
        (Self::int(0).le(index) & index.lt(self)).implies(test(index)).for_all([index])
    }
}
