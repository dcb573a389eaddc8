//! Operators, with their promotions and conversions.

use hyperstep_term::Bitwise;
use lang_c::ast::{self, BinaryOperator as Binary, Expression, UnaryOperator as Unary};

use super::expr::Value;
use super::operands::Operands;
use super::pointer::{checked_address, unaligned};
use super::{Lowerer, Result};
use crate::arithmetic::constant;
use crate::program::{At, Expr, Operator, Stmt};
use crate::types::{INT, LONG, Scalar, Type};

fn is_zero(expr: Expr, at: &At) -> Expr {
    Expr::Binary(Operator::Equal, [expr, Expr::Int(0)].into(), INT, at.clone())
}

fn truth(expr: Expr) -> Expr {
    Expr::Convert(expr.into(), Scalar::Bool)
}

impl Lowerer<'_> {
    pub(super) fn convert(
        &mut self,
        Value { expr, ty }: Value,
        to: &Type,
        at: &At,
    ) -> Result<Expr> {
        self.size(to, &at.place)?;
        let to = &to.of_value();
        match (&ty, to) {
            _ if ty == *to => Ok(expr),
            (Type::Number(_) | Type::Pointer(_), Type::Number(Scalar::Bool)) => Ok(truth(expr)),
            (&Type::Number(from), &Type::Number(to)) => {
                let fits = to.range().0 <= from.range().0 && from.range().1 <= to.range().1;
                Ok(if fits { expr } else { Expr::Convert(expr.into(), to) })
            }
            (_, Type::Pointer(_)) if constant(&expr) == Some(0) => Ok(Expr::Int(0)),
            (Type::Pointer(from), Type::Pointer(to)) => self.convert_pointer(expr, from, to, at),
            _ => at.place.unsupported("a conversion between a pointer and an integer"),
        }
    }

    pub(super) fn unary(&mut self, it: &ast::UnaryOperatorExpression, at: &At) -> Result<Value> {
        let operator = &it.operator.node;
        match operator {
            Unary::PreIncrement
            | Unary::PostIncrement
            | Unary::PreDecrement
            | Unary::PostDecrement => {
                return self.step(it, at);
            }
            Unary::Negate => return Ok(Value::number(is_zero(self.test(&it.operand)?, at), INT)),
            Unary::Address => {
                let object = match &it.operand.node {
                    Expression::BinaryOperator(index)
                        if index.node.operator.node == Binary::Index =>
                    {
                        Some(self.index(&index.node, true, at)?)
                    }
                    _ => self.object(&it.operand)?,
                };
                let Some(Value { expr, ty }) = object else {
                    return at.place.unsupported("a pointer to a function");
                };
                return self.pointer_to(expr, &ty, at);
            }
            _ => {}
        }
        let value = self.value(&it.operand)?;
        let scalar = self.scalar(&value.ty, it.operand.span)?.promoted();
        let from = match operator {
            Unary::Minus => 0,
            Unary::Complement if scalar.is_signed() => -1,
            Unary::Complement => scalar.range().1,
            _ => return Ok(Value::number(value.expr, scalar)),
        };
        let operands = [Expr::Int(from), value.expr].into();
        Ok(Value::number(Expr::Binary(Operator::Subtract, operands, scalar, at.clone()), scalar))
    }

    pub(super) fn binary(&mut self, it: &ast::BinaryOperatorExpression, at: &At) -> Result<Value> {
        let operator = &it.operator.node;
        if let Binary::LogicalAnd | Binary::LogicalOr = operator {
            let is_or = *operator == Binary::LogicalOr;
            let test = self.test(&it.lhs)?;
            let right = self.capture(|this| Ok(Value::number(truth(this.test(&it.rhs)?), INT)))?;
            let decided = (Value::number(Expr::Int(is_or.into()), INT), Vec::new());
            return self.select(test, if is_or { [decided, right] } else { [right, decided] }, at);
        } else if let Some(value) = self.assignment(it, at)? {
            return Ok(value);
        }
        let mut operands = Operands::default();
        let left = self.value_operand(&mut operands, &it.lhs)?;
        let right = self.value_operand(&mut operands, &it.rhs)?;
        self.unsequenced(operands.effects, at);
        self.operate(operator, left, right, at)
    }

    pub(super) fn operate(
        &mut self,
        operator: &Binary,
        left: Value,
        right: Value,
        at: &At,
    ) -> Result<Value> {
        let (op, is_swapped, is_negated) = match operator {
            Binary::Plus => (Operator::Add, matches!(right.ty, Type::Pointer(_)), false),
            Binary::Minus => (Operator::Subtract, false, false),
            Binary::Multiply => (Operator::Multiply, false, false),
            Binary::Divide => (Operator::Divide, false, false),
            Binary::Modulo => (Operator::Remainder, false, false),
            Binary::ShiftLeft => (Operator::Left, false, false),
            Binary::ShiftRight => (Operator::Right, false, false),
            Binary::BitwiseAnd => (Operator::Bits(Bitwise::And), false, false),
            Binary::BitwiseOr => (Operator::Bits(Bitwise::Or), false, false),
            Binary::BitwiseXor => (Operator::Bits(Bitwise::Xor), false, false),
            Binary::Less => (Operator::Less, false, false),
            Binary::Greater => (Operator::Less, true, false),
            Binary::LessOrEqual => (Operator::Less, true, true),
            Binary::GreaterOrEqual => (Operator::Less, false, true),
            Binary::Equals => (Operator::Equal, false, false),
            Binary::NotEquals => (Operator::Equal, false, true),
            _ => unreachable!("{operator:?} is lowered elsewhere"),
        };
        let (left, right) = if is_swapped { (right, left) } else { (left, right) };
        let is_comparison = matches!(op, Operator::Less | Operator::Equal);
        let binary =
            |op, pair: [Expr; 2], scalar| Expr::Binary(op, pair.into(), scalar, at.clone());
        let (types, scalar) = match (&left.ty, &right.ty) {
            (&Type::Number(a), &Type::Number(b)) => {
                let is_shift = matches!(op, Operator::Left | Operator::Right);
                let both = if is_shift { [a.promoted(), b.promoted()] } else { [a.common(b); 2] };
                (both.map(Type::Number), both[0])
            }
            _ if is_comparison => ([Type::Void.pointer(), Type::Void.pointer()], Scalar::Pointer),
            (Type::Pointer(ty), Type::Pointer(_)) => {
                let op = Operator::Distance(self.size(ty, &at.place)?);
                return Ok(Value::number(
                    binary(op, [left.expr, right.expr], Scalar::Pointer),
                    LONG,
                ));
            }
            (Type::Pointer(ty), _) => {
                // No count that is checked to lead to an object can overflow this.
                let exact = Scalar::Int { signed: true, bits: 96 };
                let count = binary(op, [Expr::Int(0), right.expr], exact);
                let sum = Expr::Offset(
                    [left.expr, count].into(),
                    self.size(ty, &at.place)?,
                    (**ty).clone(),
                );
                return Ok(Value { expr: checked_address(sum, at), ty: left.ty });
            }
            _ => return at.place.unsupported("an operator on these types"),
        };
        let expr = binary(
            op,
            [self.convert(left, &types[0], at)?, self.convert(right, &types[1], at)?]
                .map(unaligned),
            scalar,
        );
        let expr = if is_negated { is_zero(expr, at) } else { expr };
        Ok(Value::number(expr, if is_comparison { INT } else { scalar }))
    }

    pub(super) fn conditional(
        &mut self,
        it: &ast::ConditionalExpression,
        at: &At,
    ) -> Result<Value> {
        let test = self.test(&it.condition)?;
        let then = self.capture(|this| this.value(&it.then_expression))?;
        let otherwise = self.capture(|this| this.value(&it.else_expression))?;
        self.select(test, [then, otherwise], at)
    }

    /// One of two values, each after its statements.
    fn select(&mut self, test: Expr, sides: [(Value, Vec<Stmt>); 2], at: &At) -> Result<Value> {
        let ty = match [&sides[0].0, &sides[1].0] {
            [Value { ty: Type::Number(a), .. }, Value { ty: Type::Number(b), .. }] => {
                Type::Number(a.common(*b))
            }
            [a, b] if a.ty == Type::Void || b.ty == Type::Void => Type::Void,
            [null, other]
                if matches!(other.ty, Type::Pointer(_)) && constant(&null.expr) == Some(0) =>
            {
                other.ty.clone()
            }
            [other, untyped]
                if untyped.ty == Type::Void.pointer() && constant(&untyped.expr).is_none() =>
            {
                self.convert(other.clone(), &untyped.ty, at).map(|_| untyped.ty.clone())?
            }
            [first, _] => first.ty.clone(),
        };
        if let (Some(test), Some(_)) = (constant(&test), ty.scalar()) {
            let (value, statements) = sides[usize::from(test == 0)].clone();
            self.out.extend(statements);
            return Ok(Value { expr: self.convert(value, &ty, at)?, ty });
        }
        let result = (ty != Type::Void).then(|| self.temporary(&ty, &at.place)).transpose()?;
        let [then, otherwise] = sides.map(|(value, statements)| {
            self.capture(|this| {
                this.out = statements;
                match result {
                    Some(id) => {
                        let value = this.convert(value, &ty, at)?;
                        this.store(Expr::Address(id), &ty, value, at);
                    }
                    None => this.out.push(Stmt::Evaluate(value.expr)),
                }
                Ok(())
            })
        });
        self.out.push(Stmt::If(test, then?.1, otherwise?.1));
        result.map_or(Ok(Value::void()), |id| self.load(Value { expr: Expr::Address(id), ty }, at))
    }
}
