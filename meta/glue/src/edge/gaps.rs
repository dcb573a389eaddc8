//! Finds the ports that a search should drive as well, to exercise the clauses that it has not.
//!
//! A driven value must meet its producer's guarantees. So it is little use to drive an output that
//! those *tie* to the producer's inputs or state. The walk goes upstream from what a clause's
//! conditions read, through tied outputs, and stops at the first outputs that are not tied.

use std::collections::{BTreeMap, BTreeSet};

use hyperstep_model::{
    BinaryOp, Clause, Direction, Expr, ExprKind, FunctionId, PortId, System, ThreadId, Type,
    TypeId, Variable,
};

use crate::Glue;
use crate::catalog::Section;
use crate::clauses::{self, Reads};
use crate::layout::{self, is_event, payload};

impl Glue<'_> {
    /// The untied [origins](Self::origin) that some clauses depend on. `is_gap` says which, by their
    /// index in [`clauses`](Self::clauses).
    pub fn origins_behind(&self, is_gap: impl Fn(usize) -> bool) -> BTreeSet<PortId> {
        let (mut open, mut conditions) = (Vec::new(), Conditions::new(self.system));
        for section in BTreeSet::from_iter(self.catalog.clauses().map(|(section, _)| section)) {
            let gaps = self.catalog.section(section).enumerate();
            for (index, _) in gaps.filter(|(_, it)| it.entries.clone().any(&is_gap)) {
                open.extend(self.ports_behind(section, index, &mut conditions));
            }
        }
        let (mut seen, mut untied) = (BTreeSet::new(), BTreeSet::new());
        while let Some(port) = open.pop().map(|port| self.origin(port)) {
            if !seen.insert(port) {
                continue;
            }
            let is_read = !self.layout.connection(port).consumers.is_empty();
            if self.is_input(port) || (is_read && self.ties(Variable::Port(port)).is_empty()) {
                untied.insert(port);
            } else {
                open.extend(self.inputs_behind(Variable::Port(port)));
            }
        }
        untied
    }

    /// The ports whose values decide whether one clause of a section is exercised.
    fn ports_behind(
        &self,
        section: Section,
        index: usize,
        conditions: &mut Conditions<'_>,
    ) -> Vec<PortId> {
        let system = self.system;
        let mut of = |clause: &Clause| conditions.of(&clause.expr);
        let (thread, variables) = match section {
            Section::Initialize(_) => return Vec::new(),
            Section::Invariants(ty) => {
                let ports = self.layout.connections.iter().map(|it| it.port);
                return ports.filter(|&port| self.holds(payload(&system[port]), ty)).collect();
            }
            Section::Assertions(composition, property) => {
                let property = &system.compositions[composition].properties[property];
                let ports = |variable| match variable {
                    Variable::Port(port) => vec![port],
                    state => self.inputs_behind(state),
                };
                return of(&property.assertions[index].clause)
                    .into_iter()
                    .flat_map(ports)
                    .collect();
            }
            Section::Integration(thread) => {
                (thread, [Variable::Port(system[thread].contract.integration[index].port)].into())
            }
            Section::Assumes(thread) => {
                (thread, Reads::of(&clauses::assumes(system, thread)[index].expr).variables)
            }
            Section::Guarantees(thread) => {
                (thread, of(&clauses::guarantees(system, thread)[index]))
            }
        };
        // A guarantee with no condition is a gap only if its thread was never dispatched.
        if variables.is_empty() {
            return self.inputs(thread).filter(|&port| is_event(&system[port])).collect();
        }
        // A thread's clauses see its own outputs before the search replaces them.
        variables.into_iter().flat_map(|variable| self.inputs_behind(variable)).collect()
    }

    /// The inputs of its own thread that a variable depends on. If the guarantees name none, it may
    /// depend on all.
    fn inputs_behind(&self, variable: Variable) -> Vec<PortId> {
        let input = |variable| match variable {
            Variable::Port(port) if self.is_input(port) => Some(port),
            _ => None,
        };
        if let Some(port) = input(variable) {
            return vec![port];
        }
        let named = Vec::from_iter(self.ties(variable).into_iter().filter_map(input));
        if named.is_empty() { self.inputs(owner(variable)).collect() } else { named }
    }

    /// The inputs and state variables that share a guarantee with an output or a state variable,
    /// also by way of other outputs and state variables.
    fn ties(&self, variable: Variable) -> BTreeSet<Variable> {
        let timeless = |variable| match variable {
            Variable::PreState(state) => Variable::State(state),
            other => other,
        };
        let guarantees = clauses::guarantees(self.system, owner(variable));
        let groups = guarantees.iter().map(|it| Reads::of(&it.expr).variables);
        let groups = Vec::from_iter(groups.map(|it| Vec::from_iter(it.into_iter().map(timeless))));
        let (mut found, mut open) = (BTreeSet::new(), vec![timeless(variable)]);
        while let Some(next) = open.pop() {
            if found.insert(next) && !matches!(next, Variable::Port(port) if self.is_input(port)) {
                open.extend(groups.iter().filter(|group| group.contains(&next)).flatten());
            }
        }
        found.retain(|&it| !matches!(it, Variable::Port(port) if !self.is_input(port)));
        found
    }

    fn is_input(&self, port: PortId) -> bool {
        self.system[port].direction == Direction::In
    }

    fn inputs(&self, thread: ThreadId) -> impl Iterator<Item = PortId> {
        layout::ports(self.system, thread, Direction::In)
    }

    /// Whether a value of one type has a value of the other in it, or is one.
    fn holds(&self, whole: Type, part: TypeId) -> bool {
        let mut inner = Vec::from_iter(self.parts(whole).into_iter().map(|(_, ty)| ty));
        inner.dedup();
        whole == Type::Data(part) || inner.into_iter().any(|ty| self.holds(ty, part))
    }
}

fn owner(variable: Variable) -> ThreadId {
    match variable {
        Variable::Port(port) => port.thread,
        Variable::State(state) | Variable::PreState(state) => state.thread,
        _ => unreachable!("a whole clause reads only ports and state variables"),
    }
}

/// Finds what the antecedents in an expression read.
struct Conditions<'a> {
    system: &'a System,
    /// The same for each function's body.
    functions: BTreeMap<FunctionId, BTreeSet<Variable>>,
}

impl<'a> Conditions<'a> {
    fn new(system: &'a System) -> Self {
        Self { system, functions: BTreeMap::new() }
    }

    fn of(&mut self, expr: &Expr) -> BTreeSet<Variable> {
        match &expr.kind {
            ExprKind::Binary(BinaryOp::Implies | BinaryOp::EagerImplies, left, right) => {
                &variables(left) | &self.of(right)
            }
            ExprKind::Call(id, arguments) => {
                if !self.functions.contains_key(id) {
                    let read = self.system[*id].body.as_ref().map(|body| self.of(body));
                    self.functions.insert(*id, read.unwrap_or_default());
                }
                let is_read = |index| self.functions[id].contains(&Variable::Parameter(index));
                let read = arguments.iter().enumerate().filter(|&(index, _)| is_read(index));
                read.flat_map(|(_, argument)| variables(argument)).collect()
            }
            _ => expr.operands().into_iter().flat_map(|operand| self.of(operand)).collect(),
        }
    }
}

/// The ports, state variables and parameters that an expression reads.
fn variables(expr: &Expr) -> BTreeSet<Variable> {
    match expr.kind {
        ExprKind::Read(Variable::Bound(_)) => BTreeSet::new(),
        ExprKind::Read(variable) => [variable].into(),
        ExprKind::HasEvent(port) => [Variable::Port(port)].into(),
        _ => expr.operands().into_iter().flat_map(variables).collect(),
    }
}
