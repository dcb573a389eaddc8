//! Types for expressions.

mod access;
mod call;
mod literal;
mod operator;

use std::collections::HashMap;

pub(super) use access::{Access, Section};

use super::function::EnvId;
use super::lookup::Definition;
use super::{Checked, Checker, Reported};
use crate::gumbo::{self, ExprKind as Syntax};
use crate::names::{LookupError, Namespace};
use crate::source::{Name, NamePath, Span};
use crate::sysml::{Id, Kind};
use crate::{Clause, Expr, ExprKind, Field, PortId, Quantified, Shape, Type, TypeId, Variable};

/// Checks one clause or one function's body.
pub(super) struct Typer<'c, 'a> {
    checker: &'c mut Checker<'a>,
    /// Where the names of types are looked up.
    scope: Id,
    env: EnvId,
    section: Section,
    /// The declared parameters, and then one for each capture.
    parameters: Vec<Field>,
    declared: HashMap<String, usize>,
    captures: Vec<Access>,
    /// The variables of the open quantifiers, the outermost first.
    bound: Vec<&'a str>,
    /// The port that an integration clause has named.
    subject: Option<PortId>,
}

impl<'a> Checker<'a> {
    pub(super) fn typer(&mut self, scope: Id, env: EnvId, section: Section) -> Typer<'_, 'a> {
        Typer {
            checker: self,
            scope,
            env,
            section,
            parameters: Vec::new(),
            declared: HashMap::new(),
            captures: Vec::new(),
            bound: Vec::new(),
            subject: None,
        }
    }
}

impl<'a> Typer<'_, 'a> {
    pub fn with_parameters(self, parameters: Vec<Field>) -> Self {
        let declared = parameters.iter().map(|parameter| parameter.name.clone()).zip(0..).collect();
        Self { parameters, declared, ..self }
    }

    pub fn into_parameters(self) -> (Vec<Field>, Vec<Access>) {
        (self.parameters, self.captures)
    }

    pub fn subject(&self) -> Option<PortId> {
        self.subject
    }

    pub fn clause(&mut self, syntax: &'a gumbo::Clause) -> Checked<Clause> {
        Ok(Clause {
            name: self.checker.identifier(&syntax.name.text, syntax.name.span),
            description: syntax.description.clone(),
            expr: self.expect(&syntax.expr, Type::Bool)?,
            location: self.checker.locate(syntax.span),
        })
    }

    /// An expression that can stand where a `ty` is wanted.
    pub fn expect(&mut self, syntax: &'a gumbo::Expr, ty: Type) -> Checked<Expr> {
        let expr = self.infer(syntax, Some(ty))?;
        if expr.ty.mixes_with(ty) { Ok(expr) } else { Err(self.mismatch(syntax.span, ty, expr.ty)) }
    }

    /// `hint` is the type that numbers with no suffix should take, if it is a float.
    fn infer(&mut self, syntax: &'a gumbo::Expr, hint: Option<Type>) -> Checked<Expr> {
        let span = syntax.span;
        match &*syntax.kind {
            &Syntax::Bool(value) => Ok(typed(ExprKind::Bool(value), Type::Bool, span)),
            Syntax::Number(number) => self.number(number, hint, span),
            Syntax::Name(path) => self.name(path),
            Syntax::Select(base, name) => self.select(base, name, span),
            Syntax::Index(array, index) => self.index(array, index, span),
            Syntax::Call(path, arguments) => self.call(path, arguments, span),
            Syntax::Not(operand) => self.not(operand, span),
            Syntax::Negate(operand) => self.negate(operand, hint, span),
            Syntax::Binary(op, left, right) => self.binary(*op, left, right, hint, span),
            Syntax::If(condition, then, otherwise) => {
                self.conditional(condition, then, otherwise, hint, span)
            }
            Syntax::Quantified { universal, range, variable, body } => {
                self.quantified(*universal, range, variable, body, span)
            }
            Syntax::Range(..) => Err(self.checker.error(
                span,
                "a range is not a value",
                "follow it with `-> forAll` or `-> exists`, in parentheses",
            )),
        }
    }

    fn mismatch(&mut self, span: Span, expected: Type, found: Type) -> Reported {
        let help = if expected.is_number() && found.is_number() {
            "convert it with a cast, such as `.toF64` or `.toS32`"
        } else {
            "check the operands, and the precedence of the operators"
        };
        let [expected, found] = [expected, found].map(|ty| self.checker.type_name(ty));
        self.checker.error(span, format!("expected `{expected}`, found `{found}`"), help)
    }

    fn wrong_type(&mut self, span: Span, expected: &str, found: Type, help: &str) -> Reported {
        let message = format!("expected {expected}, found `{}`", self.checker.type_name(found));
        self.checker.error(span, message, help)
    }

    /// A quantifier's variable or a parameter.
    fn local(&self, name: &Name) -> Option<Expr> {
        let (variable, ty) = match self.bound.iter().rposition(|bound| *bound == name.text) {
            Some(depth) => (Variable::Bound(depth), Type::Integer),
            None => self
                .declared
                .get(&name.text)
                .map(|&index| (Variable::Parameter(index), self.parameters[index].ty))?,
        };
        Some(typed(ExprKind::Read(variable), ty, name.span))
    }

    fn is_variable(&self, path: &NamePath) -> bool {
        let variables = &self.checker.functions.envs[self.env].variables;
        path.simple()
            .is_some_and(|name| self.local(name).is_some() || variables.contains_key(&name.text))
    }

    fn name(&mut self, path: &'a NamePath) -> Checked<Expr> {
        let Some((enumeration, packages)) = path.qualifiers.split_last() else {
            return match path.last.text.as_str() {
                // Slang's spellings, which HAMR lets through.
                word @ ("T" | "F") if !self.is_variable(path) => {
                    Ok(typed(ExprKind::Bool(word == "T"), Type::Bool, path.span()))
                }
                _ => self.local(&path.last).map_or_else(|| self.variable(&path.last), Ok),
            };
        };
        let found = self.checker.resolver.walk(self.scope, packages, enumeration, Namespace::Types);
        match found {
            Ok(id) if self.checker.tree[id].kind == Kind::Enumeration => {
                let ty = self.checker.named_type(Some(id), path.span())?;
                self.member(Type::Data(ty), &path.last, path.span())
            }
            Ok(_) => Err(self.checker.error(
                path.span(),
                format!("`{}` is not a value that a contract can read", path.last),
                "write `Enum.Member` for a member, and make a constant a function of a library",
            )),
            Err(miss) => Err(self.checker.missed(self.scope, path, miss, Namespace::Types)),
        }
    }

    fn select(&mut self, base: &'a gumbo::Expr, name: &Name, span: Span) -> Checked<Expr> {
        if let Syntax::Name(path) = &*base.kind
            && !self.is_variable(path)
            && (path.simple().is_none() || self.is_type(path))
        {
            let ty = self.checker.any_type(self.scope, path)?;
            return self.member(ty, name, span);
        }
        let base = self.infer(base, None)?;
        self.field(base, name, span)
    }

    /// Whether a path names a definition of the model, or more than one.
    fn is_type(&self, path: &'a NamePath) -> bool {
        matches!(
            self.checker.find_definition(self.scope, path),
            Ok(Definition::Model(_)) | Err(LookupError::Ambiguous(..))
        )
    }

    fn shape(&self, ty: Type) -> Option<(TypeId, &Shape)> {
        match ty {
            Type::Data(id) => Some((id, &self.checker.system[id].shape)),
            _ => None,
        }
    }

    fn member(&mut self, ty: Type, name: &Name, span: Span) -> Checked<Expr> {
        let Some((id, Shape::Enum(members))) = self.shape(ty) else {
            return Err(self.wrong_type(
                span,
                "an enumeration",
                ty,
                "only an enumeration has members that are values",
            ));
        };
        if let Some(index) = self.checker.index_in(id, &name.text) {
            return Ok(typed(ExprKind::Member(id, index), ty, span));
        }
        let help =
            self.checker.suggest(name, members.iter().map(String::as_str), "see the `enum def`");
        Err(self.checker.error(
            name.span,
            format!("`{}` has no member `{name}`", self.checker.type_name(ty)),
            help,
        ))
    }

    fn field(&mut self, base: Expr, name: &Name, span: Span) -> Checked<Expr> {
        let help = match self.shape(base.ty) {
            Some((id, Shape::Struct(fields))) => match self.checker.index_in(id, &name.text) {
                Some(index) => {
                    return Ok(typed(
                        ExprKind::Field(Box::new(base), index),
                        fields[index].ty,
                        span,
                    ));
                }
                None => self.checker.suggest(
                    name,
                    fields.iter().map(|field| field.name.as_str()),
                    "see the type's definition",
                ),
            },
            _ if base.ty.is_number() => {
                match name.text.strip_prefix("to").and_then(literal::suffix_type) {
                    Some(ty) => return Ok(typed(ExprKind::Cast(Box::new(base)), ty, span)),
                    None => "a number has only casts, such as `.toU16`, `.toS32` and `.toF64`"
                        .to_owned(),
                }
            }
            _ => "only a struct has fields; for an array, write `size(a)` or `a#(i)`".to_owned(),
        };
        Err(self.checker.error(
            name.span,
            format!("`{}` has no field `{name}`", self.checker.type_name(base.ty)),
            help,
        ))
    }

    /// An array, with its element type and length.
    fn array(&mut self, syntax: &'a gumbo::Expr) -> Checked<(Expr, Type, usize)> {
        let array = self.infer(syntax, None)?;
        match self.shape(array.ty) {
            Some((_, &Shape::Array { element, length })) => Ok((array, element, length)),
            _ => Err(self.wrong_type(
                syntax.span,
                "an array",
                array.ty,
                "only an array has a size and elements",
            )),
        }
    }

    fn index(
        &mut self,
        array: &'a gumbo::Expr,
        index: &'a gumbo::Expr,
        span: Span,
    ) -> Checked<Expr> {
        let (array, index) = (self.array(array), self.expect(index, Type::Integer));
        let (array, element, _) = array?;
        Ok(typed(ExprKind::Index(Box::new(array), Box::new(index?)), element, span))
    }

    fn quantified(
        &mut self,
        universal: bool,
        range: &'a gumbo::Expr,
        variable: &'a Name,
        body: &'a gumbo::Expr,
        span: Span,
    ) -> Checked<Expr> {
        let Syntax::Range(low, high) = &*range.kind else {
            let message = "a quantifier over anything but a range is not supported";
            return Err(self.checker.error(
                range.span,
                message,
                "write `(0 .. size(a) - 1) -> forAll { in i; … }`",
            ));
        };
        let (low, high) = (self.expect(low, Type::Integer), self.expect(high, Type::Integer));
        self.bound.push(&variable.text);
        let body = self.expect(body, Type::Bool);
        self.bound.pop();
        let name = self.checker.identifier(&variable.text, variable.span);
        let quantified = Quantified { universal, name, low: low?, high: high?, body: body? };
        Ok(typed(ExprKind::Quantified(Box::new(quantified)), Type::Bool, span))
    }
}

fn typed(kind: ExprKind, ty: Type, span: Span) -> Expr {
    Expr { kind, ty, span: span.range() }
}
