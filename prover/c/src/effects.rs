//! What some code may read, write and call.

use std::collections::BTreeSet;

use crate::library;
use crate::program::{Expr, FunctionId, Program, Stmt, VariableId};
use crate::types::Scalar;

/// A variable, or with `None` whatever a pointer leads to.
type Target = Option<VariableId>;

/// One read or write, with what tells its cell from others.
#[derive(Clone, Copy, PartialEq)]
pub struct Access {
    target: Target,
    /// The struct and the index of the innermost member that it lies in, if its address shows one.
    member: Option<(usize, usize)>,
    /// The type of the cell, or `None` for an access to a whole struct.
    scalar: Option<Scalar>,
    pub is_write: bool,
}

impl Access {
    pub fn new(address: &Expr, scalar: Option<Scalar>, is_write: bool) -> Self {
        let member = address.member().filter(|_| scalar.is_some());
        Self { target: address.variable(), member, scalar, is_write }
    }

    /// Whether one of the two may write the cell that the other touches.
    fn may_clash(&self, other: &Self, program: &Program) -> bool {
        (self.is_write || other.is_write)
            && may_meet(self.target, other.target, program)
            && self.member.zip(other.member).is_none_or(|(a, b)| a == b)
            && self.scalar.zip(other.scalar).is_none_or(|(a, b)| a == b)
    }
}

fn may_meet(one: Target, other: Target, program: &Program) -> bool {
    match (one, other) {
        (Some(only), None) | (None, Some(only)) => {
            program[only].storage.as_ref().map_or(program[only].escapes, |it| !it.is_const)
        }
        _ => one == other,
    }
}

#[derive(Clone, Default)]
pub struct Effects {
    /// The code's own reads and writes, without those of its callees.
    pub accesses: Vec<Access>,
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
            Expr::Load(address, scalar, _) => {
                self.reads.insert(address.variable());
                self.accesses.push(Access::new(address, Some(*scalar), false));
            }
            &Expr::Address(variable) => _ = self.names.insert(variable),
            &Expr::Int(number) => _ = self.constants.insert(number),
            _ => {}
        }
        expr.operands().iter().for_each(|it| self.expr(it));
    }

    pub fn statements(&mut self, statements: &[Stmt]) {
        for statement in statements {
            match statement {
                Stmt::Block(_, body, _) | Stmt::CheckOnly(body) => self.statements(body),
                Stmt::Evaluate(expr) => self.expr(expr),
                Stmt::Store { address: to, value: from, .. } | Stmt::Copy { to, from, .. } => {
                    self.writes.insert(to.variable());
                    match *statement {
                        Stmt::Store { scalar, .. } => {
                            self.accesses.push(Access::new(to, Some(scalar), true));
                        }
                        _ => self
                            .accesses
                            .extend([Access::new(to, None, true), Access::new(from, None, false)]),
                    }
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
                Stmt::MakeConst(_) | Stmt::Return(_) | Stmt::Assert(_) | Stmt::Apply(..) => {}
            }
        }
    }

    /// Adds the effects of all that the code calls, however indirectly, except those on the
    /// callees' own locals.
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
    pub fn may_interfere(&self, other: &Self, program: &Program) -> bool {
        self.writes.iter().any(|&written| {
            other.reads.iter().chain(&other.writes).any(|&it| may_meet(written, it, program))
        })
    }

    /// Whether it may write, with no call between, a cell that the other touches in the same way.
    /// That is undefined, where a call only leaves the order open.
    pub fn may_race(&self, other: &Self, program: &Program) -> bool {
        let mut writes = self.accesses.iter().filter(|it| it.is_write);
        writes.any(|write| other.accesses.iter().any(|it| write.may_clash(it, program)))
    }
}
