//! Calls: of functions, of constructors and of what GUMBO builds in.

use super::operator::operation;
use super::{Access, Typer, typed};
use crate::check::function::Named;
use crate::check::{Checked, Reported, all};
use crate::gumbo::{self, ExprKind as Syntax};
use crate::library;
use crate::source::{NamePath, Span};
use crate::{BinaryOp, Direction, Expr, ExprKind, PortId, PortKind, Shape, Type};

/// Each built-in, with its arguments as its error shows them.
const BUILT_IN: [(&str, &str); 10] = [
    ("In", "`In(state_variable)`"),
    ("HasEvent", "`HasEvent(port)`"),
    ("NoSend", "`NoSend(port)`"),
    ("MustSend", "`MustSend(port)` or `MustSend(port, value)`"),
    ("MaySend", "`MaySend(port)` or `MaySend(port, value)`"),
    ("size", "`size(array)`"),
    ("->:", "`'->:'(condition, consequence)`"),
    ("__>:", "`'__>:'(condition, consequence)`"),
    ("-->:", "`'-->:'(condition, consequence)`"),
    ("___>:", "`'___>:'(condition, consequence)`"),
];

impl<'a> Typer<'_, 'a> {
    pub(super) fn call(
        &mut self,
        path: &'a NamePath,
        arguments: &'a [gumbo::Expr],
        span: Span,
    ) -> Checked<Expr> {
        if let Some(index) = self.checker.find_function(self.scope, self.env, path)? {
            return self.function(index, path, arguments, span);
        }
        if path.qualifiers.iter().all(|name| library::is_package(&name.text))
            && let Some(&(name, usage)) = BUILT_IN.iter().find(|(name, _)| *name == path.last.text)
        {
            return match (name, arguments) {
                ("->:" | "__>:", [left, right]) => {
                    self.binary(BinaryOp::EagerImplies, left, right, None, span)
                }
                ("-->:" | "___>:", [left, right]) => {
                    self.binary(BinaryOp::Implies, left, right, None, span)
                }
                ("size", [array]) => self.size(array, span),
                ("In", [variable]) => self.before(variable, span),
                ("HasEvent" | "NoSend" | "MustSend" | "MaySend", [port]) => {
                    self.event(name, port, None, span)
                }
                ("MustSend" | "MaySend", [port, value]) => {
                    self.event(name, port, Some(value), span)
                }
                _ => Err(self.wrong_arguments(name, usage, span)),
            };
        }
        if self.is_type(path) {
            return self.construct(path, arguments, span);
        }
        Err(self.checker.unknown_function(
            self.scope,
            self.env,
            path,
            &BUILT_IN.map(|(name, _)| name),
        ))
    }

    fn wrong_arguments(&mut self, name: &str, usage: &str, span: Span) -> Reported {
        self.checker.error(
            span,
            format!("`{name}` has the wrong number of arguments"),
            format!("write {usage}"),
        )
    }

    fn function(
        &mut self,
        index: usize,
        path: &NamePath,
        arguments: &'a [gumbo::Expr],
        span: Span,
    ) -> Checked<Expr> {
        let callee = self.checker.callee(index, path.span())?;
        let function = &self.checker.system[callee.id];
        let result = function.result;
        let declared = &function.parameters[..function.parameters.len() - callee.captures.len()];
        let types = declared.iter().map(|parameter| parameter.ty).collect();
        let mut arguments = self.arguments(path, arguments, types, span)?;
        for &capture in &*callee.captures {
            arguments.push(self.access(capture, span)?);
        }
        Ok(typed(ExprKind::Call(callee.id, arguments), result, span))
    }

    fn construct(
        &mut self,
        path: &'a NamePath,
        arguments: &'a [gumbo::Expr],
        span: Span,
    ) -> Checked<Expr> {
        let ty = self.checker.any_type(self.scope, path)?;
        let (id, types) = match self.shape(ty) {
            Some((id, Shape::Struct(fields))) => {
                (id, fields.iter().map(|field| field.ty).collect())
            }
            Some((id, &Shape::Array { element, length })) => (id, vec![element; length]),
            _ => {
                return Err(self.wrong_type(
                    path.span(),
                    "a struct or an array",
                    ty,
                    "write `Enum.Member` for a member",
                ));
            }
        };
        Ok(typed(ExprKind::Construct(id, self.arguments(path, arguments, types, span)?), ty, span))
    }

    fn arguments(
        &mut self,
        path: &NamePath,
        arguments: &'a [gumbo::Expr],
        types: Vec<Type>,
        span: Span,
    ) -> Checked<Vec<Expr>> {
        if arguments.len() != types.len() {
            let message =
                format!("`{}` takes {}, not {}", path.last, count(types.len()), arguments.len());
            return Err(self.checker.error(
                span,
                message,
                "give one for each parameter, field or element",
            ));
        }
        // A loop, since iterator adapters would add several frames to each level of nested calls.
        let mut checked = Vec::new();
        for (argument, ty) in arguments.iter().zip(types) {
            checked.push(self.expect(argument, ty));
        }
        all(checked)
    }

    fn size(&mut self, array: &'a gumbo::Expr, span: Span) -> Checked<Expr> {
        let (_, _, length) = self.array(array)?;
        Ok(typed(ExprKind::Int(length as i128), Type::Integer, span))
    }

    /// What an argument names, if it is a plain name of a port, a state variable or a field.
    fn argument_name(&mut self, argument: &gumbo::Expr) -> Checked<Option<Named>> {
        match &*argument.kind {
            Syntax::Name(path) if path.simple().is_some_and(|name| self.local(name).is_none()) => {
                self.named(&path.last).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn before(&mut self, variable: &gumbo::Expr, span: Span) -> Checked<Expr> {
        match self.argument_name(variable)? {
            Some(Named::State(state)) => self.access(Access::Before(state), span),
            _ => Err(self.checker.error(
                variable.span,
                "`In` takes a state variable",
                "for a part of one, write `In(x).field` or `In(x)#(i)`",
            )),
        }
    }

    fn event(
        &mut self,
        predicate: &str,
        port: &gumbo::Expr,
        value: Option<&'a gumbo::Expr>,
        span: Span,
    ) -> Checked<Expr> {
        let id = self.event_port(predicate, port)?;
        let has_event = self.access(Access::HasEvent(id), span)?;
        let Some(value) = value else {
            return Ok(match predicate {
                "NoSend" => typed(ExprKind::Not(Box::new(has_event)), Type::Bool, span),
                "MaySend" => typed(ExprKind::Bool(true), Type::Bool, span),
                _ => has_event,
            });
        };
        let sent = self.port_value(id, port.span)?;
        let value = self.expect(value, sent.ty)?;
        let equal = operation(BinaryOp::Equal, sent, value, Type::Bool, span);
        let op = if predicate == "MustSend" { BinaryOp::And } else { BinaryOp::Implies };
        Ok(operation(op, has_event, equal, Type::Bool, span))
    }

    fn event_port(&mut self, predicate: &str, argument: &gumbo::Expr) -> Checked<PortId> {
        let (expected, help) = match self.argument_name(argument)? {
            Some(Named::Port(id)) => match &self.checker.system[id] {
                port if matches!(port.kind, PortKind::Data(_)) => {
                    ("an event or event data port", "a data port always has a value")
                }
                port if port.direction == Direction::In && predicate != "HasEvent" => {
                    ("an output", "for an input, write `HasEvent`")
                }
                _ => return Ok(id),
            },
            _ => ("a port", "give the name of an event or event data port"),
        };
        Err(self.checker.error(argument.span, format!("`{predicate}` takes {expected}"), help))
    }
}

fn count(arguments: usize) -> String {
    format!("{arguments} argument{}", if arguments == 1 { "" } else { "s" })
}
