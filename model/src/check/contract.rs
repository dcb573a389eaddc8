//! A thread's state and contract.

use std::collections::{BTreeMap, HashSet};

use super::expr::Section;
use super::function::{EnvId, Named, Variables};
use super::members::Members;
use super::{Checked, Checker, Reported};
use crate::gumbo::{self, Block, Clauses};
use crate::source::Name;
use crate::sysml::Id;
use crate::{
    Case, Compute, Contract, Direction, Dispatch, Expr, ExprKind, Field, Handler, Integration,
    Modifies, Owner, PortId, PortKind, StateId, ThreadId, Type,
};

const SECTIONS: [&str; 5] = ["state", "functions", "integration", "initialize", "compute"];

impl<'a> Checker<'a> {
    /// Gives a thread its state and contract. `variables` holds its ports.
    pub(super) fn contract(
        &mut self,
        thread: ThreadId,
        members: &Members<'a>,
        mut variables: Variables,
        dispatch: Checked<Dispatch>,
    ) -> EnvId {
        let blocks = &members.blocks;
        self.admit_sections(blocks, "a thread", &SECTIONS);
        self.state(thread, blocks, &mut variables);
        let env = self.new_env(Owner::Thread(thread), blocks, variables, members.incomplete);
        self.check_functions(env);

        let mut contract = Contract::default();
        self.require_distinct(
            "clause",
            blocks.iter().flat_map(|(_, block)| &block.integration).map(|it| &it.name),
        );
        self.require_distinct(
            "clause",
            blocks.iter().flat_map(|(_, block)| &block.initialize.general).map(|it| &it.name),
        );
        for &(scope, block) in blocks {
            for clause in &block.integration {
                contract.integration.extend(self.integration(scope, env, clause));
            }
            self.modifies(env, block.initialize.modifies.iter().flatten());
            for clause in &block.initialize.general {
                if clause.is_assumption {
                    self.error(
                        clause.span,
                        "`initialize` cannot assume anything",
                        "nothing runs before it: state a `guarantee`",
                    );
                } else {
                    contract
                        .initialize
                        .extend(self.typer(scope, env, Section::Initialize).clause(clause));
                }
            }
        }
        let general: Vec<_> =
            blocks.iter().map(|&(scope, block)| (scope, &block.compute)).collect();
        contract.compute = self.compute(env, &general);
        contract.handlers = self.handlers(env, blocks, dispatch);
        self.system.threads[thread.0].contract = contract;
        env
    }

    fn state(&mut self, thread: ThreadId, blocks: &[(Id, &'a Block)], variables: &mut Variables) {
        for &(scope, block) in blocks {
            for variable in &block.state {
                let name = self.identifier(&variable.name.text, variable.name.span);
                if variables.contains_key(&name) {
                    let message =
                        format!("the thread already has a port or a state variable `{name}`");
                    self.error(variable.name.span, message, "rename one of them");
                    continue;
                }
                let named = self.stored_type(scope, &variable.ty).map(|ty| {
                    let state = &mut self.system.threads[thread.0].state;
                    state.push(Field { name: name.clone(), ty });
                    Named::State(StateId { thread, index: state.len() - 1 })
                });
                variables.insert(name, named);
            }
        }
    }

    fn integration(
        &mut self,
        scope: Id,
        env: EnvId,
        syntax: &'a gumbo::Clause,
    ) -> Checked<Integration> {
        let mut typer = self.typer(scope, env, Section::Integration);
        let clause = typer.clause(syntax)?;
        let Some(port) = typer.subject() else {
            return Err(self.error(
                syntax.span,
                "the integration clause names no port",
                "state it over one port's value",
            ));
        };
        let name = &self.system[port].name;
        let (message, help) = match (syntax.is_assumption, self.system[port].direction) {
            (true, Direction::In) | (false, Direction::Out) => {
                return Ok(Integration { port, clause });
            }
            (true, Direction::Out) => (
                format!("a thread cannot assume anything of its output `{name}`"),
                "write `guarantee`",
            ),
            (false, Direction::In) => (
                format!("a thread cannot guarantee anything of its input `{name}`"),
                "write `assume`",
            ),
        };
        Err(self.error(syntax.span, message, help))
    }

    /// Joins the clauses that a thread states and inherits for one entry point.
    fn compute(&mut self, env: EnvId, parts: &[(Id, &'a Clauses)]) -> Compute {
        self.require_distinct(
            "clause",
            parts.iter().flat_map(|(_, part)| &part.general).map(|clause| &clause.name),
        );
        self.require_distinct(
            "case",
            parts.iter().flat_map(|(_, part)| &part.cases).map(|(_, clause)| &clause.name),
        );
        let mut compute = Compute::default();
        let mut lists = parts.iter().filter_map(|(_, part)| part.modifies.as_ref());
        if let Some(names) = lists.next() {
            let location = names.first().map(|name| self.locate(name.span));
            compute.modifies = Some(Modifies { state: self.modifies(env, names.iter()), location });
        }
        if let Some(name) = lists.flatten().next() {
            let message = "a second `modifies` would weaken the one that is inherited";
            self.error(name.span, message, "list every variable in the first");
        }
        for &(scope, part) in parts {
            for clause in &part.general {
                let (section, list) = match clause.is_assumption {
                    true => (Section::Assume, &mut compute.assumes),
                    false => (Section::Guarantee, &mut compute.guarantees),
                };
                list.extend(self.typer(scope, env, section).clause(clause));
            }
            for (assume, clause) in &part.cases {
                let assume = match assume {
                    Some(assume) => {
                        self.typer(scope, env, Section::Assume).expect(assume, Type::Bool)
                    }
                    None => Ok(Expr {
                        kind: ExprKind::Bool(true),
                        ty: Type::Bool,
                        span: clause.name.span.range(),
                    }),
                };
                let guarantee = self.typer(scope, env, Section::Guarantee).clause(clause);
                if let (Ok(assume), Ok(guarantee)) = (assume, guarantee) {
                    compute.cases.push(Case { assume, guarantee });
                }
            }
        }
        compute
    }

    /// The state variables among `names`, each once. Outputs may be listed too.
    fn modifies(&mut self, env: EnvId, names: impl Iterator<Item = &'a Name>) -> Vec<StateId> {
        let mut seen = HashSet::new();
        let state = names.filter_map(|name| match self.variable(env, name, "state variable") {
            Ok(Named::State(id)) => seen.insert(id).then_some(id),
            Ok(Named::Port(id)) if self.system[id].direction == Direction::In => {
                self.error(
                    name.span,
                    format!("a thread cannot modify its input `{name}`"),
                    "list state variables and outputs",
                );
                None
            }
            _ => None,
        });
        state.collect()
    }

    fn handlers(
        &mut self,
        env: EnvId,
        blocks: &[(Id, &'a Block)],
        dispatch: Checked<Dispatch>,
    ) -> Vec<Handler> {
        let mut by_port = BTreeMap::<PortId, Vec<_>>::new();
        for &(scope, block) in blocks {
            for (name, clauses) in &block.handlers {
                if let Ok(port) = self.handled_port(env, name, dispatch) {
                    by_port.entry(port).or_default().push((scope, clauses));
                }
            }
        }
        by_port
            .into_iter()
            .map(|(port, parts)| Handler { port, clauses: self.compute(env, &parts) })
            .collect()
    }

    fn handled_port(
        &mut self,
        env: EnvId,
        name: &Name,
        dispatch: Checked<Dispatch>,
    ) -> Checked<PortId> {
        if matches!(dispatch, Ok(Dispatch::Periodic)) {
            let help = format!(
                "make the thread `Sporadic`, or guard a general clause with `HasEvent({name})`"
            );
            return Err(self.error(name.span, "a periodic thread has no handlers", help));
        }
        match self.variable(env, name, "port")? {
            Named::Port(id)
                if self.system[id].direction == Direction::In
                    && !matches!(self.system[id].kind, PortKind::Data(_)) =>
            {
                Ok(id)
            }
            _ => Err(self.error(
                name.span,
                format!("`{name}` has no handler"),
                "name an event or event data input",
            )),
        }
    }

    pub(super) fn variable(&mut self, env: EnvId, name: &Name, what: &str) -> Checked<Named> {
        let env = self.functions.envs[env].clone();
        match env.variables.get(&name.text) {
            Some(&named) => named,
            None if env.incomplete => Err(Reported),
            None => Err(self.unknown(
                what,
                name,
                env.variables.keys().map(String::as_str),
                "declare it in the thread",
            )),
        }
    }
}
