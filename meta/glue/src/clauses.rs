//! A thread's contract as flat lists of clauses, and what each clause depends on.

use std::collections::BTreeSet;

use hyperstep_model::{
    BinaryOp, Clause, Compute, Expr, ExprKind, FunctionId, PortId, PortKind, Quantified, Shape,
    StateId, System, ThreadId, Type, Variable,
};

use crate::layout;

/// What an expression depends on directly.
#[derive(Default)]
pub struct Reads {
    /// The ports and state variables.
    pub variables: BTreeSet<Variable>,
    /// The functions that it calls.
    pub functions: BTreeSet<FunctionId>,
}

impl Reads {
    /// What `expr` depends on.
    pub fn of(expr: &Expr) -> Self {
        let mut reads = Self::default();
        reads.visit(expr);
        reads
    }

    fn visit(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Read(
                variable @ (Variable::Port(_) | Variable::State(_) | Variable::PreState(_)),
            ) => {
                self.variables.insert(*variable);
            }
            &ExprKind::HasEvent(port) => _ = self.variables.insert(Variable::Port(port)),
            &ExprKind::Call(function, _) => _ = self.functions.insert(function),
            _ => {}
        }
        expr.operands().into_iter().for_each(|operand| self.visit(operand));
    }

    /// The functions that it calls, however indirectly.
    pub fn all_functions(&self, system: &System) -> BTreeSet<FunctionId> {
        let (mut found, mut open) =
            (BTreeSet::new(), Vec::from_iter(self.functions.iter().copied()));
        while let Some(function) = open.pop() {
            if let (true, Some(body)) = (found.insert(function), &system[function].body) {
                open.extend(Self::of(body).functions);
            }
        }
        found
    }
}

fn boolean(kind: ExprKind) -> Expr {
    Expr { kind, ty: Type::Bool, span: 0..0 }
}

fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    boolean(ExprKind::Binary(op, Box::new(left), Box::new(right)))
}

fn guarded(guard: Option<Expr>, clause: &Clause) -> Clause {
    let mut clause = clause.clone();
    if let Some(guard) = guard {
        clause.expr = binary(BinaryOp::Implies, guard, clause.expr);
    }
    clause
}

/// The `compute` section, and each handler with its port.
pub fn sections(
    system: &System,
    thread: ThreadId,
) -> impl Iterator<Item = (Option<PortId>, &Compute)> {
    let contract = &system[thread].contract;
    let handlers = contract.handlers.iter().map(|handler| (Some(handler.port), &handler.clauses));
    [(None, &contract.compute)].into_iter().chain(handlers)
}

/// The condition under which a handler's clauses apply: an event on its port at the dispatch.
fn trigger(port: Option<PortId>) -> Option<Expr> {
    port.map(|port| boolean(ExprKind::HasEvent(port)))
}

/// Whether a port is an input that queues several values, or an output that feeds one.
pub fn is_deep(system: &System, port: PortId) -> bool {
    let mut ports = system.threads.iter().flat_map(|thread| &thread.ports);
    matches!(system[port].kind, PortKind::EventData(_))
        && (system[port].queue_size > 1
            || ports.any(|it| it.source == Some(port) && it.queue_size > 1))
}

/// The [deep](is_deep) port that a clause reads, if it reads nothing else but its handler's
/// trigger. Such a clause must hold for every value in the queue.
pub fn queue_of(system: &System, clause: &Clause) -> Option<PortId> {
    let written = match &clause.expr.kind {
        // A guard with an empty span is a handler's trigger, which `guarded` added.
        ExprKind::Binary(BinaryOp::Implies, guard, rest)
            if guard.span.is_empty() && matches!(guard.kind, ExprKind::HasEvent(_)) =>
        {
            rest
        }
        _ => &clause.expr,
    };
    match Vec::from_iter(Reads::of(written).variables)[..] {
        [Variable::Port(port)] if is_deep(system, port) => Some(port),
        _ => None,
    }
}

/// What must hold before a dispatch, apart from integration clauses and invariants.
pub fn assumes(system: &System, thread: ThreadId) -> Vec<Clause> {
    sections(system, thread)
        .flat_map(|(port, section)| section.assumes.iter().map(move |c| guarded(trigger(port), c)))
        .collect()
}

/// What must hold after a dispatch: the guarantees, the cases and the `modifies` lists.
pub fn guarantees(system: &System, thread: ThreadId) -> Vec<Clause> {
    let mut clauses = Vec::new();
    for (port, section) in sections(system, thread) {
        let cases =
            section.cases.iter().map(|case| guarded(Some(case.assume.clone()), &case.guarantee));
        let all = section.guarantees.iter().cloned().chain(cases);
        clauses.extend(all.map(|clause| guarded(trigger(port), &clause)));
    }
    clauses.extend(layout::state(system, thread).filter_map(|state| frame_clause(system, state)));
    clauses
}

/// The clause that a state variable changes only in a section whose `modifies` lists it. `None` if
/// the contract has no `modifies`, or if `compute` lists the variable.
fn frame_clause(system: &System, state: StateId) -> Option<Clause> {
    let sections = || sections(system, state.thread);
    let first = sections().find_map(|(_, section)| section.modifies.as_ref())?;
    let location = first.location.as_ref().unwrap_or(&system[state.thread].location).clone();
    let read = |variable| Expr { kind: ExprKind::Read(variable), ty: system[state].ty, span: 0..0 };
    let values = [Variable::PreState(state), Variable::State(state)].map(read);
    let mut expr = unchanged(system, values, 0);
    for (port, section) in sections() {
        if section.modifies.as_ref().is_some_and(|modifies| modifies.state.contains(&state)) {
            expr = binary(BinaryOp::Or, trigger(port)?, expr);
        }
    }
    let name = format!("modifies, which leaves out {}", system[state].name);
    Some(Clause { name, description: None, expr, location })
}

fn has_floats(system: &System, ty: Type) -> bool {
    let Type::Data(id) = ty else { return ty.is_float() };
    match &system[id].shape {
        Shape::Enum(_) => false,
        Shape::Struct(fields) => fields.iter().any(|field| has_floats(system, field.ty)),
        &Shape::Array { element, .. } => has_floats(system, element),
    }
}

/// An expression that compares two values as `==` does, except that two NaNs are equal. `depth` is
/// the number of quantifiers around it.
fn unchanged(system: &System, values: [Expr; 2], depth: usize) -> Expr {
    let ty = values[0].ty;
    let typed = |kind, ty| Expr { kind, ty, span: 0..0 };
    let shape = match ty {
        Type::Data(id) if has_floats(system, ty) => Some(&system[id].shape),
        _ => None,
    };
    match shape {
        Some(Shape::Struct(fields)) => {
            let fields = fields.iter().enumerate().map(|(index, field)| {
                let part = |whole| typed(ExprKind::Field(Box::new(whole), index), field.ty);
                unchanged(system, values.clone().map(part), depth)
            });
            all(fields.collect())
        }
        Some(&Shape::Array { element, length }) => {
            let index = Box::new(typed(ExprKind::Read(Variable::Bound(depth)), Type::Integer));
            let part = |whole| typed(ExprKind::Index(Box::new(whole), index.clone()), element);
            let body = unchanged(system, values.map(part), depth + 1);
            let [low, high] =
                [0, length as i128 - 1].map(|end| typed(ExprKind::Int(end), Type::Integer));
            let each = Quantified { universal: true, name: "i".to_owned(), low, high, body };
            boolean(ExprKind::Quantified(Box::new(each)))
        }
        _ if ty.is_float() => {
            let nans = values.clone().map(|it| binary(BinaryOp::NotEqual, it.clone(), it));
            let [before, after] = values;
            binary(BinaryOp::Or, binary(BinaryOp::Equal, before, after), all(nans.into()))
        }
        _ => {
            let [before, after] = values;
            binary(BinaryOp::Equal, before, after)
        }
    }
}

/// The conjunction of one or more terms, balanced so that a wide struct does not make it deep.
fn all(mut terms: Vec<Expr>) -> Expr {
    if terms.len() == 1 {
        return terms.remove(0);
    }
    let rest = terms.split_off(terms.len() / 2);
    binary(BinaryOp::And, all(terms), all(rest))
}
