//! Expressions, as objects and as values. Their effects become statements that come first.

use lang_c::ast::{self, BinaryOperator, Expression, Initializer, MemberOperator, UnaryOperator};
use lang_c::span::Node;

use super::operands::Operands;
use super::pointer::{across_rows, unaligned};
use super::{Lowerer, Name, Result, literal};
use crate::program::{At, Call, Check, Expr, Stmt};
use crate::source::Place;
use crate::types::{INT, SIZE, Scalar, Type};
use crate::{arithmetic, library};

/// How deeply expressions may nest. The work of lowering one grows with the square of that.
const MAX_DEPTH: usize = 1024;

/// A scalar's value, or the address of an object. A struct's value is its address too.
#[derive(Clone)]
pub struct Value {
    pub expr: Expr,
    pub ty: Type,
}

impl Value {
    pub fn number(expr: Expr, scalar: Scalar) -> Self {
        Self { expr, ty: Type::Number(scalar) }
    }

    pub fn void() -> Self {
        Self { expr: Expr::Int(0), ty: Type::Void }
    }
}

impl Lowerer<'_> {
    pub(super) fn constant(&mut self, expr: &Node<Expression>) -> Result<i128> {
        let (value, effects) = self.unevaluated(|this| this.value(expr))?;
        let value = arithmetic::constant(&value.expr).filter(|_| effects.is_empty());
        value.map_or_else(|| self.place(expr.span).unsupported("this constant expression"), Ok)
    }

    /// Lowers an operand that C does not evaluate, such as that of `sizeof`.
    pub(super) fn unevaluated<T>(
        &mut self,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Vec<Stmt>)> {
        let counts = (self.locals.len(), self.temporaries.len(), self.linker.unsequenced.len());
        let result = self.capture(lower);
        self.locals.truncate(counts.0);
        self.temporaries.truncate(counts.1);
        self.linker.unsequenced.truncate(counts.2);
        result
    }

    /// Evaluates it for its effects and its checks.
    pub(super) fn discard(&mut self, expr: &Node<Expression>) -> Result<()> {
        // `(void)x` only quiets a warning.
        if !matches!(expr.node, Expression::Identifier(_)) {
            let value = self.value(expr)?;
            self.out.push(Stmt::Evaluate(value.expr));
        }
        Ok(())
    }

    /// A scalar, to be compared with 0.
    pub(super) fn test(&mut self, expr: &Node<Expression>) -> Result<Expr> {
        let value = self.value(expr)?;
        self.scalar(&value.ty, expr.span).map(|_| value.expr)
    }

    /// Refuses the address of a struct that is only a value. Such a struct cannot be written, and
    /// ends sooner than the temporary that holds it here.
    pub(super) fn require_lasting(&self, address: &Expr, place: &Place) -> Result<()> {
        match address.variable().is_some_and(|it| self.temporaries.contains(&it)) {
            true => place.unsupported("a pointer into a struct that is only a value"),
            false => Ok(()),
        }
    }

    /// An object's value.
    pub(super) fn load(&mut self, Value { expr, ty }: Value, at: &At) -> Result<Value> {
        if let Type::Array(element, _) = &ty {
            let array = self.row(expr, &ty, at);
            return self.pointer_to(array, element, at);
        }
        self.size(&ty, &at.place)?;
        Ok(match ty.scalar() {
            Some(scalar) => {
                Value { expr: Expr::Load(expr.into(), scalar, at.clone()), ty: ty.of_value() }
            }
            None => Value { expr, ty },
        })
    }

    /// The address and type of an expression that names an object.
    pub(super) fn object(&mut self, expr: &Node<Expression>) -> Result<Option<Value>> {
        let at = self.at(expr.span);
        Ok(Some(match &expr.node {
            Expression::Identifier(name) => match self.lookup(&name.node.name) {
                Some(&Name::Variable(id)) => {
                    Value { expr: Expr::Address(id), ty: self.program[id].ty.clone() }
                }
                None if let Some(current) = &self.current
                    && matches!(&*name.node.name, "__func__" | "__FUNCTION__") =>
                {
                    let text = format!("{}\0", self.program[current.id].name);
                    self.string_object(text.as_bytes(), &at)
                }
                _ => return Ok(None),
            },
            Expression::StringLiteral(parts) => {
                self.string_object(&literal::string(&parts.node, &at.place)?, &at)
            }
            Expression::CompoundLiteral(it) => self.compound(&it.node, &at)?,
            Expression::Member(it) => self.member(&it.node, &at)?,
            Expression::UnaryOperator(it)
                if it.node.operator.node == UnaryOperator::Indirection =>
            {
                let pointer = self.value(&it.node.operand)?;
                let Type::Pointer(ty) = pointer.ty else {
                    return at.place.unsupported("this use of `*`");
                };
                Value { expr: pointer.expr, ty: (*ty).clone() }
            }
            Expression::BinaryOperator(it) if it.node.operator.node == BinaryOperator::Index => {
                self.index(&it.node, false, &at)?
            }
            _ => return Ok(None),
        }))
    }

    fn compound(&mut self, literal: &ast::CompoundLiteral, at: &At) -> Result<Value> {
        let (ty, list) = (
            self.type_name(&literal.type_name)?,
            Initializer::List(literal.initializer_list.clone()),
        );
        let id = match self.current {
            Some(_) => self.variable(None, ty),
            None => return at.place.unsupported("a compound literal in a static's initializer"),
        };
        self.locals.push(id);
        self.out.push(Stmt::Declare(id));
        self.initialize(id, &list, at)?;
        self.size(&self.program[id].ty, &at.place)?;
        Ok(Value { expr: Expr::Address(id), ty: self.program[id].ty.clone() })
    }

    fn member(&mut self, member: &ast::MemberExpression, at: &At) -> Result<Value> {
        let whole = self.value(&member.expression)?;
        let ty = match (&member.operator.node, &whole.ty) {
            (MemberOperator::Indirect, Type::Pointer(ty)) => ty,
            (_, ty) => ty,
        };
        self.size(ty, &at.place)?;
        if let &Type::Struct(record) = ty
            && let members = self.program.records.members(record)
            && let Some(index) = members.iter().position(|it| it.0 == member.identifier.node.name)
        {
            let ty = members[index].1.clone();
            return Ok(Value { expr: Expr::Member(whole.expr.into(), record, index), ty });
        }
        at.place.unsupported("this member")
    }

    /// An element. If only its address is wanted, it may be the one past the end.
    pub(super) fn index(
        &mut self,
        it: &ast::BinaryOperatorExpression,
        is_address: bool,
        at: &At,
    ) -> Result<Value> {
        let mut operands = Operands::default();
        let mut side = |expr: &Node<Expression>| {
            self.operand(&mut operands, |this| match this.object(expr)? {
                Some(array @ Value { ty: Type::Array(_, Some(_)), .. }) => Ok(array),
                Some(object) => this.load(object, &this.at(expr.span)),
                None => this.value(expr),
            })
        };
        let (left, right) = (side(&it.lhs)?, side(&it.rhs)?);
        self.unsequenced(operands.effects, at);
        let (base, index) =
            if matches!(left.ty, Type::Number(_)) { (right, left) } else { (left, right) };
        let checked = |check| Expr::Checked(index.expr.clone().into(), check, at.clone());
        let (ty, start, index) = match &base.ty {
            Type::Array(ty, Some(length)) if is_address => {
                (ty, self.row(base.expr, &base.ty, at), checked(Check::UpTo(*length)))
            }
            Type::Array(ty, Some(length)) => (ty, base.expr, checked(Check::Below(*length))),
            Type::Pointer(ty) => (ty, base.expr, index.expr),
            _ => return at.place.unsupported("this use of `[]`"),
        };
        let (size, ty) = (self.size(ty, &at.place)?, (**ty).clone());
        Ok(Value { expr: Expr::Offset([start, index].into(), size, ty.clone()), ty })
    }

    pub(super) fn value(&mut self, expr: &Node<Expression>) -> Result<Value> {
        if self.depth == MAX_DEPTH {
            let what = format_args!("an expression that is more than {MAX_DEPTH} operators deep");
            return self.place(expr.span).unsupported(what);
        }
        self.depth += 1;
        let value = self.value_within_depth(expr);
        self.depth -= 1;
        value
    }

    fn value_within_depth(&mut self, expr: &Node<Expression>) -> Result<Value> {
        let at = self.at(expr.span);
        if let Some(object) = self.object(expr)? {
            return self.load(object, &at);
        }
        let size = |this: &Self, ty| {
            Ok(Value::number(Expr::Int(this.size(&ty, &at.place)? as i128), SIZE))
        };
        match &expr.node {
            Expression::Identifier(name) => match self.lookup(&name.node.name) {
                Some(&Name::Constant(value)) => Ok(Value::number(Expr::Int(value), INT)),
                Some(Name::Unsupported(what)) => at.place.unsupported(what),
                Some(Name::Function(_)) => at.place.unsupported("a pointer to a function"),
                _ => at.place.unsupported(format_args!("`{}`", name.node.name)),
            },
            Expression::Constant(it) => literal::constant(&it.node, &at),
            Expression::SizeOfTy(it) => self.type_name(&it.node.0).and_then(|ty| size(self, ty)),
            Expression::SizeOfVal(it) => {
                let lower = |this: &mut Self| {
                    this.object(&it.node.0)?.map_or_else(|| this.value(&it.node.0), Ok)
                };
                self.unevaluated(lower).and_then(|(value, _)| size(self, value.ty))
            }
            Expression::Cast(it) => match self.type_name(&it.node.type_name)? {
                Type::Void => self.discard(&it.node.expression).map(|()| Value::void()),
                ty => {
                    let value = self.value(&it.node.expression)?;
                    Ok(Value { expr: self.cast(value, &ty, &at)?, ty: ty.of_value() })
                }
            },
            Expression::Comma(all) => {
                let (last, others) = all.split_last().expect("the grammar asks for two");
                others.iter().try_for_each(|it| self.discard(it))?;
                self.value(last)
            }
            Expression::Call(it) => self.call(&it.node, at),
            Expression::UnaryOperator(it) => self.unary(&it.node, &at),
            Expression::BinaryOperator(it) => self.binary(&it.node, &at),
            Expression::Conditional(it) => self.conditional(&it.node, &at),
            Expression::GenericSelection(_) => at.place.unsupported("`_Generic`"),
            Expression::AlignOf(_) => at.place.unsupported("`_Alignof`"),
            Expression::OffsetOf(_) => at.place.unsupported("`offsetof`"),
            Expression::VaArg(_) => at.place.unsupported("a variadic function"),
            _ => at.place.unsupported("a statement inside an expression"),
        }
    }

    fn call(&mut self, call: &ast::CallExpression, at: At) -> Result<Value> {
        let function = match &call.callee.node {
            Expression::Identifier(name) => match self.lookup(&name.node.name) {
                Some(&Name::Function(id)) => id,
                None => return at.place.unsupported(format_args!("`{}`", name.node.name)),
                _ => return at.place.unsupported("a pointer to a function"),
            },
            _ => return at.place.unsupported("a pointer to a function"),
        };
        let (ty, parameters) =
            (self.program[function].result.clone(), self.program[function].parameters.clone());
        let name = &self.program[function].name;
        let is_on_bytes = library::is_on_bytes(name);
        match &parameters {
            Some(parameters) if parameters.len() != call.arguments.len() => {
                return at
                    .place
                    .wrong(format_args!("`{}` has the wrong number of arguments", at.text));
            }
            None if !call.arguments.is_empty() && !library::only_reads(name) => {
                return at.place.unsupported("a call that is variadic or has no prototype");
            }
            _ => {}
        }
        let (mut operands, mut arguments) = (Operands::default(), Vec::new());
        for (index, argument) in call.arguments.iter().enumerate() {
            let value = self.value_operand(&mut operands, argument)?;
            let to = parameters.as_ref().map_or(&value.ty, |it| &it[index]).clone();
            let shown = if to == Type::Void.pointer() { value.ty.clone() } else { to.of_value() };
            let converted = self.convert(value, &to, &at)?;
            let argument = match is_on_bytes {
                // `memset` and its like return their first argument, which may get its type back.
                true if index == 0 && ty == Type::Void.pointer() => across_rows(converted),
                true => unaligned(converted),
                false => converted,
            };
            arguments.push((argument, shown));
        }
        self.unsequenced(operands.effects, &at);
        let result = (ty != Type::Void).then(|| self.temporary(&ty, &at.place)).transpose()?;
        self.out.push(Stmt::Call(Call { function, arguments, result, at: at.clone() }));
        result.map_or(Ok(Value::void()), |it| self.load(Value { expr: Expr::Address(it), ty }, &at))
    }
}
