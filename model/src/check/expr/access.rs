//! What each section may read, and what a name means there.

use super::{Typer, typed};
use crate::check::function::Named;
use crate::check::{Checked, Reported};
use crate::names::Namespace;
use crate::source::{Name, Span};
use crate::{Direction, Expr, ExprKind, Field, PortId, PortKind, StateId, Type, TypeId, Variable};

/// Where an expression stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::check) enum Section {
    Function,
    Invariant,
    Integration,
    Initialize,
    /// An assumption of `compute`, of a handler or of a case.
    Assume,
    Guarantee,
    /// An assertion at a place of a composition.
    Assertion,
}

/// A read as it is written, before its section gives it a meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::check) enum Access {
    /// A port's value, and its type.
    Port(PortId, Type),
    HasEvent(PortId),
    State(StateId),
    /// `In(x)`.
    Before(StateId),
    /// The value of this type that an invariant is about.
    Subject(TypeId),
}

impl Typer<'_, '_> {
    /// What a name that is not local stands for.
    pub(super) fn named(&mut self, name: &Name) -> Checked<Named> {
        let env = self.checker.functions.envs[self.env].clone();
        if let Some(&named) = env.variables.get(&name.text) {
            return named;
        }
        if env.incomplete {
            return Err(Reported);
        }
        let resolver = self.checker.resolver;
        let types = resolver
            .visible(self.scope)
            .flat_map(|scope| resolver.members(scope, Namespace::Types));
        let variables = env.variables.keys().chain(self.declared.keys()).map(String::as_str);
        let otherwise = match self.section {
            Section::Assertion => "give it an alias under the composition's `ports` or `state`",
            Section::Function => "make it a parameter; a member of an enumeration is `Enum.Member`",
            Section::Invariant => {
                "an invariant reads its type's fields; a member of an enumeration is `Enum.Member`"
            }
            _ => {
                "declare it as a port or under `state`; a member of an enumeration is `Enum.Member`"
            }
        };
        let known =
            variables.chain(self.bound.iter().copied()).chain(types.map(|name| -> &str { name }));
        Err(self.checker.unknown("name", name, known, otherwise))
    }

    pub(super) fn variable(&mut self, name: &Name) -> Checked<Expr> {
        match self.named(name)? {
            Named::Port(port) => self.port_value(port, name.span),
            Named::State(state) => self.access(Access::State(state), name.span),
            Named::Field(owner, index, ty) => {
                let subject = self.access(Access::Subject(owner), name.span)?;
                Ok(typed(ExprKind::Field(Box::new(subject), index), ty, name.span))
            }
        }
    }

    pub(super) fn port_value(&mut self, port: PortId, span: Span) -> Checked<Expr> {
        let name = &self.checker.system[port].name;
        let (message, help) = match self.checker.system[port].kind {
            PortKind::Event => (
                format!("the event port `{name}` has no value"),
                format!("write `HasEvent({name})`"),
            ),
            // Every argument is evaluated, so the body could not guard against an absent event.
            PortKind::EventData(_) if self.section == Section::Function => (
                format!("reading the event data port `{name}` in a function is not supported"),
                format!("pass it as an argument, from a clause that tests `HasEvent({name})`"),
            ),
            PortKind::Data(ty) | PortKind::EventData(ty) => {
                return self.access(Access::Port(port, ty), span);
            }
        };
        Err(self.checker.error(span, message, help))
    }

    pub(super) fn access(&mut self, access: Access, span: Span) -> Checked<Expr> {
        let system = &self.checker.system;
        let (name, ty) = match access {
            Access::Port(port, ty) => (system[port].name.clone(), ty),
            Access::HasEvent(port) => (system[port].name.clone(), Type::Bool),
            Access::State(state) | Access::Before(state) => {
                (system[state].name.clone(), system[state].ty)
            }
            Access::Subject(id) => ("subject".to_owned(), Type::Data(id)),
        };
        if let Some((message, help)) = self.forbidden(access, &name) {
            return Err(self.checker.error(span, message, help));
        }
        let variable = match (self.section, access) {
            (Section::Function, _) => Variable::Parameter(self.capture(access, &name, ty)),
            (_, Access::HasEvent(port)) => return Ok(typed(ExprKind::HasEvent(port), ty, span)),
            (Section::Integration, Access::Port(port, _)) => {
                self.subject = Some(port);
                Variable::Subject
            }
            (_, Access::Subject(_)) => Variable::Subject,
            (_, Access::Port(port, _)) => Variable::Port(port),
            (Section::Assume, Access::State(state)) | (_, Access::Before(state)) => {
                Variable::PreState(state)
            }
            (_, Access::State(state)) => Variable::State(state),
        };
        Ok(typed(ExprKind::Read(variable), ty, span))
    }

    /// The error and its help, if this section may not make a read.
    fn forbidden(&self, access: Access, name: &str) -> Option<(String, &'static str)> {
        let direction = match access {
            Access::Port(port, _) | Access::HasEvent(port) => {
                Some(self.checker.system[port].direction)
            }
            _ => None,
        };
        Some(match (self.section, access) {
            (Section::Integration, Access::Port(port, _)) => {
                let first = &self.checker.system[self.subject.filter(|&first| first != port)?].name;
                (
                    format!("the integration clause names two ports, `{first}` and `{name}`"),
                    "relate ports under `compute`",
                )
            }
            (Section::Integration, Access::HasEvent(_)) => (
                format!("an integration clause cannot test for an event on `{name}`"),
                "remove the test: the clause applies only when an event is there",
            ),
            (Section::Integration, _) => (
                format!("an integration clause cannot read the state variable `{name}`"),
                "state this under `compute`",
            ),
            (Section::Initialize, Access::Before(_)) => {
                (format!("`initialize` cannot read `In({name})`"), "there is no state before it")
            }
            (Section::Initialize, _) if direction == Some(Direction::In) => (
                format!("`initialize` cannot read the input `{name}`"),
                "it can read outputs and state",
            ),
            (Section::Assume, _) if direction == Some(Direction::Out) => (
                format!("an assumption cannot read the output `{name}`"),
                "it can read inputs and the state before the dispatch",
            ),
            (Section::Assertion, Access::Before(_)) => (
                format!("an assertion cannot read `In({name})`"),
                "it reads the state at its own place",
            ),
            _ => return None,
        })
    }

    /// The index of the parameter through which a function gets something of its owner.
    fn capture(&mut self, access: Access, name: &str, ty: Type) -> usize {
        let first = self.parameters.len() - self.captures.len();
        if let Some(index) = self.captures.iter().position(|&known| known == access) {
            return first + index;
        }
        let mut name = match access {
            Access::HasEvent(_) => format!("has_{name}"),
            Access::Before(_) => format!("In_{name}"),
            _ => name.to_owned(),
        };
        while self.parameters.iter().any(|parameter| parameter.name == name) {
            name.push('_');
        }
        self.captures.push(access);
        self.parameters.push(Field { name, ty });
        self.parameters.len() - 1
    }
}
