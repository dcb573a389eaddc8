//! Operators and `if`.

use super::{Typer, typed};
use crate::check::{Checked, Reported};
use crate::gumbo;
use crate::source::Span;
use crate::{BinaryOp, Expr, ExprKind, Type};

pub(super) fn operation(op: BinaryOp, left: Expr, right: Expr, ty: Type, span: Span) -> Expr {
    typed(ExprKind::Binary(op, Box::new(left), Box::new(right)), ty, span)
}

/// The type of arithmetic on `ty`. It does not wrap, so it can leave a machine integer's range.
fn arithmetic(ty: Type) -> Type {
    if ty.is_integer() { Type::Integer } else { ty }
}

impl<'a> Typer<'_, 'a> {
    pub(super) fn not(&mut self, operand: &'a gumbo::Expr, span: Span) -> Checked<Expr> {
        Ok(typed(ExprKind::Not(Box::new(self.expect(operand, Type::Bool)?)), Type::Bool, span))
    }

    pub(super) fn negate(
        &mut self,
        operand: &'a gumbo::Expr,
        hint: Option<Type>,
        span: Span,
    ) -> Checked<Expr> {
        let value = self.infer(operand, hint)?;
        let ty = self.numeric(value.ty, operand.span)?;
        Ok(typed(ExprKind::Negate(Box::new(value)), ty, span))
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: &'a gumbo::Expr,
        right: &'a gumbo::Expr,
        hint: Option<Type>,
        span: Span,
    ) -> Checked<Expr> {
        use BinaryOp::*;
        let operands = match op {
            And | Or | Implies | EagerImplies | Xor => self.both(left, right, Type::Bool),
            Remainder => self.both(left, right, Type::Integer),
            Power => self.power(left, right, hint),
            Add | Subtract | Multiply | Divide => self.same_typed(left, right, hint),
            Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual => {
                self.same_typed(left, right, None)
            }
        };
        let [first, second] = operands?;
        let ty = match op {
            And | Or | Implies | EagerImplies | Xor | Equal | NotEqual => Type::Bool,
            Less | LessOrEqual | Greater | GreaterOrEqual => {
                self.numeric(first.ty, left.span).and(Ok(Type::Bool))?
            }
            Add | Subtract | Multiply | Divide | Remainder | Power => {
                self.numeric(first.ty, left.span)?
            }
        };
        Ok(operation(op, first, second, ty, span))
    }

    pub(super) fn conditional(
        &mut self,
        condition: &'a gumbo::Expr,
        then: &'a gumbo::Expr,
        otherwise: &'a gumbo::Expr,
        hint: Option<Type>,
        span: Span,
    ) -> Checked<Expr> {
        let condition = self.expect(condition, Type::Bool);
        let [then, otherwise] = self.same_typed(then, otherwise, hint)?;
        let ty = if then.ty == otherwise.ty { then.ty } else { Type::Integer };
        Ok(typed(ExprKind::If(Box::new(condition?), Box::new(then), Box::new(otherwise)), ty, span))
    }

    fn numeric(&mut self, ty: Type, span: Span) -> Checked<Type> {
        if ty.is_number() {
            return Ok(arithmetic(ty));
        }
        Err(self.wrong_type(
            span,
            "a number",
            ty,
            "other types can only be compared with `==` and `!=`",
        ))
    }

    fn both(
        &mut self,
        left: &'a gumbo::Expr,
        right: &'a gumbo::Expr,
        ty: Type,
    ) -> Checked<[Expr; 2]> {
        let (left, right) = (self.expect(left, ty), self.expect(right, ty));
        Ok([left?, right?])
    }

    fn power(
        &mut self,
        base: &'a gumbo::Expr,
        exponent: &'a gumbo::Expr,
        hint: Option<Type>,
    ) -> Checked<[Expr; 2]> {
        let (base, exponent) = (self.infer(base, hint), self.expect(exponent, Type::Integer));
        Ok([base?, exponent?])
    }

    /// Two operands of one type. The more rigid one is checked first, and the other adapts.
    fn same_typed(
        &mut self,
        left: &'a gumbo::Expr,
        right: &'a gumbo::Expr,
        hint: Option<Type>,
    ) -> Checked<[Expr; 2]> {
        let swapped = right.rigidity > left.rigidity;
        let (leader, follower) = if swapped { (right, left) } else { (left, right) };
        let Ok(first) = self.infer(leader, hint) else {
            return self.infer(follower, hint).and(Err(Reported));
        };
        let second = self.expect(follower, first.ty)?;
        Ok(if swapped { [second, first] } else { [first, second] })
    }
}
