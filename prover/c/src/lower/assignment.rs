//! Assignments, increments and decrements.

use lang_c::ast::{self, BinaryOperator as Binary, Expression, UnaryOperator as Unary};
use lang_c::span::Node;

use super::expr::Value;
use super::operands::Operands;
use super::{Lowerer, Result};
use crate::effects::{Access, Effects};
use crate::program::{At, Expr};
use crate::types::{INT, Type};

impl Lowerer<'_> {
    fn target(&mut self, expr: &Node<Expression>, operands: &mut Operands) -> Result<Value> {
        let place = self.place(expr.span);
        let object = self.operand(operands, |this| {
            this.object(expr)?.map_or_else(|| place.unsupported("an assignment to this"), Ok)
        })?;
        self.size(&object.ty, &place)?;
        if self.require_lasting(&object.expr, &place).is_err() {
            return place.wrong("it writes into a struct that is only a value");
        }
        Ok(object)
    }

    /// Saves a scalar's current value, so that later stores do not change it.
    fn hold(&mut self, value: Value, at: &At) -> Result<Value> {
        let id = self.temporary(&value.ty, &at.place)?;
        self.store(Expr::Address(id), &value.ty, value.expr, at);
        self.load(Value { expr: Expr::Address(id), ty: value.ty }, at)
    }

    /// Stores a value, and gives what was stored.
    fn assign(
        &mut self,
        target: Value,
        value: Value,
        operands: Vec<Effects>,
        at: &At,
    ) -> Result<Value> {
        // The store comes after a call among the operands, but not after their own stores.
        let stored = Effects {
            writes: [target.expr.variable()].into(),
            accesses: vec![Access::new(&target.expr, target.ty.scalar(), true)],
            ..Effects::default()
        };
        for operand in &operands {
            let accesses = operand.accesses.iter().copied().filter(|it| it.is_write).collect();
            let own = Effects { writes: operand.writes.clone(), accesses, ..Effects::default() };
            if !own.writes.is_empty() {
                self.unsequenced(vec![stored.clone(), own], at);
            }
        }
        self.unsequenced(operands, at);
        let value = Value { expr: self.convert(value, &target.ty, at)?, ty: target.ty.clone() };
        let value = self.hold(value, at)?;
        self.store(target.expr, &target.ty, value.expr.clone(), at);
        Ok(value)
    }

    pub(super) fn assignment(
        &mut self,
        it: &ast::BinaryOperatorExpression,
        at: &At,
    ) -> Result<Option<Value>> {
        let operator = match it.operator.node {
            Binary::Assign => None,
            Binary::AssignPlus => Some(Binary::Plus),
            Binary::AssignMinus => Some(Binary::Minus),
            Binary::AssignMultiply => Some(Binary::Multiply),
            Binary::AssignDivide => Some(Binary::Divide),
            Binary::AssignModulo => Some(Binary::Modulo),
            Binary::AssignShiftLeft => Some(Binary::ShiftLeft),
            Binary::AssignShiftRight => Some(Binary::ShiftRight),
            Binary::AssignBitwiseAnd => Some(Binary::BitwiseAnd),
            Binary::AssignBitwiseOr => Some(Binary::BitwiseOr),
            Binary::AssignBitwiseXor => Some(Binary::BitwiseXor),
            _ => return Ok(None),
        };
        let mut operands = Operands::default();
        let target = self.target(&it.lhs, &mut operands)?;
        let value = match operator {
            None => self.value_operand(&mut operands, &it.rhs)?,
            Some(operator) => {
                let old = self.load(target.clone(), &self.at(it.lhs.span))?;
                operands.effects[0].expr(&old.expr);
                operands.pending.push(old.expr.clone());
                let value = self.value_operand(&mut operands, &it.rhs)?;
                self.operate(&operator, old, value, at)?
            }
        };
        self.assign(target, value, operands.effects, at).map(Some)
    }

    pub(super) fn step(&mut self, it: &ast::UnaryOperatorExpression, at: &At) -> Result<Value> {
        let is_up = matches!(it.operator.node, Unary::PreIncrement | Unary::PostIncrement);
        let is_post = matches!(it.operator.node, Unary::PostIncrement | Unary::PostDecrement);
        let mut operands = Operands::default();
        let target = self.target(&it.operand, &mut operands)?;
        let old = self.load(target.clone(), &self.at(it.operand.span))?;
        let (old, one) = (self.hold(old, at)?, Value { expr: Expr::Int(1), ty: Type::Number(INT) });
        let new =
            self.operate(if is_up { &Binary::Plus } else { &Binary::Minus }, old.clone(), one, at)?;
        let new = self.assign(target, new, operands.effects, at)?;
        Ok(if is_post { old } else { new })
    }
}
