//! What some code may read, write and call.

use std::collections::BTreeSet;

use crate::library;
use crate::program::{Expr, FunctionId, Program, Stmt, VariableId};

/// A variable, or with `None` whatever a pointer leads to.
type Target = Option<VariableId>;

#[derive(Clone, Default)]
pub struct Effects {
    pub reads: BTreeSet<Target>,
    pub writes: BTreeSet<Target>,
    pub calls: BTreeSet<FunctionId>,
    /// The variables whose addresses it uses at all.
    pub names: BTreeSet<VariableId>,
    pub constants: BTreeSet<i128>,
}

impl Effects {
    pub fn of(statements: &[Stmt]) -> Self {
        let mut effects = Self::default();
        effects.statements(statements);
        effects
    }

    pub fn expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Load(address, ..) => _ = self.reads.insert(address.variable()),
            &Expr::Address(variable) => _ = self.names.insert(variable),
            &Expr::Int(number) => _ = self.constants.insert(number),
            _ => {}
        }
        expr.operands().iter().for_each(|it| self.expr(it));
    }

    pub fn statements(&mut self, statements: &[Stmt]) {
        for statement in statements {
            match statement {
                Stmt::Block(_, body, _) | Stmt::Rehearse(body) => self.statements(body),
                Stmt::Evaluate(expr) => self.expr(expr),
                Stmt::Store { address: to, value: from, .. } | Stmt::Copy { to, from, .. } => {
                    self.writes.insert(to.variable());
                    self.reads
                        .extend(matches!(statement, Stmt::Copy { .. }).then(|| from.variable()));
                    [to, from].into_iter().for_each(|it| self.expr(it));
                }
                &Stmt::Zero(variable, _) => _ = self.writes.insert(Some(variable)),
                Stmt::Call(call) => {
                    self.calls.insert(call.function);
                    self.writes.extend(call.result.map(Some));
                    for (argument, ty) in &call.arguments {
                        self.reads.extend(ty.scalar().is_none().then(|| argument.variable()));
                        self.expr(argument);
                    }
                }
                Stmt::If(test, then, otherwise) => {
                    self.expr(test);
                    [then, otherwise].into_iter().for_each(|it| self.statements(it));
                }
                Stmt::Switch(value, arms) => {
                    self.expr(value);
                    arms.iter().for_each(|arm| self.statements(&arm.1));
                }
                Stmt::Loop(it) => {
                    [&it.body, &it.step].into_iter().for_each(|it| self.statements(it))
                }
                Stmt::Line(..) | Stmt::Declare(_) | Stmt::Break | Stmt::Continue => {}
                Stmt::Return(_) | Stmt::Assert(_) | Stmt::Apply(..) => {}
            }
        }
    }

    /// With the effects of all that it calls, however indirectly, but not on their own locals.
    pub fn with_callees(mut self, program: &Program) -> Self {
        let mut pending = Vec::from_iter(self.calls.iter().copied());
        while let Some(id) = pending.pop() {
            let function = &program[id];
            let Some(Ok(body)) = &function.body else {
                self.reads.insert(None);
                self.writes.extend((!library::only_reads(&function.name)).then_some(None));
                continue;
            };
            let inner = Self::of(&body.statements);
            let is_outer = |it: &Target| it.is_none_or(|it| program[it].storage.is_some());
            self.reads.extend(inner.reads.into_iter().filter(is_outer));
            self.writes.extend(inner.writes.into_iter().filter(is_outer));
            self.names.extend(inner.names);
            self.constants.extend(inner.constants);
            pending.extend(inner.calls.into_iter().filter(|&it| self.calls.insert(it)));
        }
        self
    }

    /// Whether it may write something that the other touches.
    pub fn disturbs(&self, other: &Self, program: &Program) -> bool {
        let is_exposed = |id: VariableId| {
            let variable = &program[id];
            variable.storage.as_ref().map_or(variable.escapes, |it| !it.is_const)
        };
        self.writes.iter().any(|&written| {
            other.reads.iter().chain(&other.writes).any(|&touched| match (written, touched) {
                (Some(only), None) | (None, Some(only)) => is_exposed(only),
                _ => written == touched,
            })
        })
    }
}
