//! Splits a Boolean expression into the parts that must all hold.

use super::{BinaryOp, Expr, ExprKind, Quantified};

/// Which `and`s [`Expr::conjuncts`] splits at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    /// Those under nothing but `and` and the right side of `implies`. The whole is defined and true
    /// exactly when every part is, so a proof may take the parts for the whole.
    Exact,
    /// Also those under `forAll` and on the right side of an eager implication. If the whole is
    /// false or undefined then so is some part, but a part can be undefined when the whole holds:
    /// `g ->: b` evaluates `b` where `g ->: (a and b)` may not.
    Finest,
}

impl Expr {
    /// The conjuncts of a Boolean expression, in the order in which they are written.
    ///
    /// Each keeps the guards and quantifiers around it, so `g implies (a and b)` gives
    /// `g implies a` and `g implies b`. Their spans are those of `a` and `b`.
    pub fn conjuncts(&self, split: Split) -> Vec<Self> {
        let is_finest = split == Split::Finest;
        let around = |inner: &Self, wrap: &dyn Fn(Self) -> ExprKind| {
            let parts = inner.conjuncts(split);
            // An expression with no span is not in the text, so a message needs that of its part.
            if parts.len() == 1 && !self.span.is_empty() {
                return vec![self.clone()];
            }
            let wrapped = |it: Self| Self { span: it.span.clone(), ty: self.ty, kind: wrap(it) };
            parts.into_iter().map(wrapped).collect()
        };
        match &self.kind {
            ExprKind::Binary(BinaryOp::And, left, right) => {
                [left.conjuncts(split), right.conjuncts(split)].concat()
            }
            ExprKind::Binary(op, guard, right)
                if *op == BinaryOp::Implies || is_finest && *op == BinaryOp::EagerImplies =>
            {
                around(right, &|part| ExprKind::Binary(*op, guard.clone(), Box::new(part)))
            }
            ExprKind::Quantified(each) if is_finest && each.universal => {
                around(&each.body, &|body| {
                    ExprKind::Quantified(Box::new(Quantified { body, ..*each.clone() }))
                })
            }
            _ => vec![self.clone()],
        }
    }
}
