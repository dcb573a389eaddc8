//! Operands that C evaluates in no fixed order.
//!
//! They are refused if one may write what another touches. A call that only reads may still never
//! return, so each operand must also be defined without what the others' calls establish.

use lang_c::ast::Expression;
use lang_c::span::Node;

use super::expr::Value;
use super::{Lowerer, Result};
use crate::effects::Effects;
use crate::program::{At, Expr, Stmt};
use crate::types::Type;

#[derive(Default)]
pub struct Operands {
    pub effects: Vec<Effects>,
    /// What is left to evaluate of those that came since the last call.
    pub pending: Vec<Expr>,
    /// Where the statements of the first begin.
    start: Option<usize>,
}

impl Lowerer<'_> {
    /// Lowers the next operand.
    pub(super) fn operand(
        &mut self,
        all: &mut Operands,
        lower: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        let start = *all.start.get_or_insert(self.out.len());
        let (value, statements) = self.capture(lower)?;
        let mut effects = Effects::of(&statements);
        effects.expr(&value.expr);
        if !effects.calls.is_empty() {
            self.out.extend(all.pending.drain(..).map(Stmt::Evaluate));
        }
        if all.effects.iter().any(|it| !it.calls.is_empty()) {
            let alone = [&statements[..], &[Stmt::Evaluate(value.expr.clone())]].concat();
            self.out.insert(start, Stmt::CheckOnly(alone));
        }
        self.out.extend(statements);
        all.pending.push(value.expr.clone());
        all.effects.push(effects);
        Ok(value)
    }

    /// Like [`Self::operand`], where the value is used. For a struct, that is a read of it.
    pub(super) fn value_operand(
        &mut self,
        all: &mut Operands,
        expr: &Node<Expression>,
    ) -> Result<Value> {
        let value = self.operand(all, |this| this.value(expr))?;
        let reads = &mut all.effects.last_mut().expect("it was added").reads;
        reads.extend(matches!(value.ty, Type::Struct(_)).then(|| value.expr.variable()));
        Ok(value)
    }

    pub(super) fn unsequenced(&mut self, operands: Vec<Effects>, at: &At) {
        if let Some(current) = &self.current
            && operands.iter().any(|it| !it.writes.is_empty() || !it.calls.is_empty())
        {
            self.linker.unsequenced.push((current.id, operands, at.clone()));
        }
    }
}
