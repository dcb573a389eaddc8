//! Contract expressions as Rust.
//!
//! Every integer is an `i128`. An undefined operation returns an error through `?`.

use hyperstep_model::{
    BinaryOp, Expr, ExprKind, Field, FunctionId, Quantified, Shape, Type, Variable,
};
use proc_macro2::{Delimiter, Ident, Literal, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};

use super::{ident, number};
use crate::clauses::Reads;
use crate::{Glue, layout};

/// Gives the expression for the cell of a port or a state variable.
pub type Cells<'a> = &'a dyn Fn(Variable) -> TokenStream;

/// The names that are in scope. Each ends in a number of its own, so that none hides another.
#[derive(Default)]
pub struct Scope<'a> {
    variables: Vec<(Variable, Ident)>,
    parameters: &'a [Field],
    bound: Vec<Ident>,
}

fn parameter(fields: &[Field], index: usize) -> Ident {
    format_ident!("{}_p{index}", fields[index].name)
}

/// Wraps an operand in parentheses, unless it is a path, a call or a field, with or without `?`.
pub fn parenthesize(tokens: TokenStream) -> TokenStream {
    let is_tight = tokens.clone().into_iter().all(|token| match token {
        TokenTree::Punct(mark) => ":.?".contains(mark.as_char()),
        TokenTree::Ident(word) => word != "if" && word != "as",
        TokenTree::Literal(literal) => !literal.to_string().starts_with('-'),
        TokenTree::Group(group) => group.delimiter() != Delimiter::Brace,
    });
    if is_tight { tokens } else { quote!((#tokens)) }
}

/// Converts a stored value to an operand, which makes an integer an `i128`.
fn widen(stored: TokenStream, ty: Type) -> TokenStream {
    if ty.is_integer() { quote!(i128::from(#stored)) } else { stored }
}

impl Glue<'_> {
    fn is_aggregate(&self, ty: Type) -> bool {
        matches!(ty, Type::Data(id) if !matches!(self.system[id].shape, Shape::Enum(_)))
    }

    fn operand_type(&self, ty: Type) -> TokenStream {
        self.rust_type(if ty.is_integer() { Type::Integer } else { ty })
    }

    /// Converts an operand to its stored type. An integer that does not fit is undefined.
    fn narrow(&self, operand: TokenStream, ty: Type) -> TokenStream {
        let stored = self.rust_type(ty);
        if ty.is_integer() { quote!(eval::narrow::<#stored>(#operand)?) } else { operand }
    }

    pub(super) fn function_name(&self, id: FunctionId) -> Ident {
        format_ident!("{}_f{}", self.system[id].name, id.0)
    }

    /// A closure that evaluates a clause. An invariant or an integration clause has a subject.
    /// `outcome` writes the code of the clause itself.
    pub(super) fn predicate(
        &self,
        expr: &Expr,
        subject: Option<Type>,
        cells: Cells<'_>,
        outcome: impl FnOnce(&mut Scope<'_>) -> TokenStream,
    ) -> TokenStream {
        let mut scope = Scope::default();
        let mut bindings = TokenStream::new();
        for (index, variable) in Reads::of(expr).variables.into_iter().enumerate() {
            let (name, read) = match variable {
                Variable::Port(port) => {
                    (format_ident!("{}_{index}", self.system[port].name), quote!(port))
                }
                Variable::State(id) => {
                    (format_ident!("{}_{index}", self.system[id].name), quote!(state))
                }
                Variable::PreState(id) => {
                    (format_ident!("In_{}_{index}", self.system[id].name), quote!(state))
                }
                _ => unreachable!("{variable:?} has no cell"),
            };
            let (cell, ty) =
                (cells(variable), self.rust_type(layout::stored_type(self.system, variable)));
            bindings.extend(quote!(let #name = #cell.#read::<#ty>();));
            scope.variables.push((variable, name));
        }
        let body = outcome(&mut scope);
        match subject.map(|ty| self.rust_type(ty)) {
            Some(ty) => {
                quote!(|bytes| { let subject = eval::subject::<#ty>(bytes)?; #bindings Ok(#body) })
            }
            None => quote!(|_| { #bindings Ok(#body) }),
        }
    }

    /// A function's list of parameters, and the scope of its body.
    pub(super) fn parameters(&self, id: FunctionId) -> (TokenStream, Scope<'_>) {
        let fields = &self.system[id].parameters;
        let parameters = fields.iter().enumerate().map(|(index, field)| {
            let (name, ty) = (parameter(fields, index), self.operand_type(field.ty));
            if self.is_aggregate(field.ty) { quote!(#name: &#ty) } else { quote!(#name: #ty) }
        });
        (quote!(#(#parameters),*), Scope { parameters: fields, ..Scope::default() })
    }

    pub(super) fn function(&self, id: FunctionId) -> TokenStream {
        let (function, (parameters, mut scope)) = (&self.system[id], self.parameters(id));
        let fields = &function.parameters;
        let body = match (&function.body, self.sources.executable.get(&id)) {
            (Some(body), _) => {
                let body = self.expr(body, &mut scope);
                quote!(Ok(#body))
            }
            (None, Some(path)) => {
                let path = path.iter().map(|segment| ident(segment));
                let arguments = (0..fields.len()).map(|index| {
                    self.narrow(
                        self.read(Variable::Parameter(index), fields[index].ty, &scope),
                        fields[index].ty,
                    )
                });
                let result = widen(quote!(#(::#path)*(#(#arguments),*)), function.result);
                quote!(Ok(#result))
            }
            (None, None) => quote!(Err(eval::Undefined::NotExecutable)),
        };
        let (name, result) = (self.function_name(id), self.operand_type(function.result));
        quote!(fn #name(#parameters) -> eval::Eval<#result> { #body })
    }

    pub(super) fn call(
        &self,
        name: Ident,
        arguments: &[Expr],
        scope: &mut Scope<'_>,
    ) -> TokenStream {
        let arguments = arguments.iter().map(|argument| {
            let operand = parenthesize(self.expr(argument, scope));
            if self.is_aggregate(argument.ty) { quote!(&#operand) } else { operand }
        });
        quote!(#name(#(#arguments),*)?)
    }

    pub(super) fn quantify(
        &self,
        quantifier: TokenStream,
        quantified: &Quantified,
        scope: &mut Scope<'_>,
        body: impl FnOnce(&mut Scope<'_>) -> TokenStream,
    ) -> TokenStream {
        let [low, high] = [&quantified.low, &quantified.high].map(|end| self.expr(end, scope));
        let name = format_ident!("{}_q{}", quantified.name, scope.bound.len());
        scope.bound.push(name.clone());
        let body = body(scope);
        scope.bound.pop();
        quote!(#quantifier(#low, #high, |#name| Ok(#body))?)
    }

    fn read(&self, variable: Variable, ty: Type, scope: &Scope<'_>) -> TokenStream {
        match variable {
            Variable::Subject => widen(quote!(subject), ty),
            Variable::Bound(depth) => scope.bound[depth].to_token_stream(),
            Variable::Parameter(index) => {
                let name = parameter(scope.parameters, index);
                if self.is_aggregate(ty) { quote!(*#name) } else { quote!(#name) }
            }
            _ => {
                let name = Self::binding(variable, scope);
                widen(quote!(*eval::defined(&#name)?), ty)
            }
        }
    }

    fn binding<'s>(variable: Variable, scope: &'s Scope<'_>) -> &'s Ident {
        let binding = scope.variables.iter().find(|(known, _)| *known == variable);
        &binding.expect("`predicate` binds all that a clause reads").1
    }

    pub(super) fn expr(&self, expr: &Expr, scope: &mut Scope<'_>) -> TokenStream {
        let ty = expr.ty;
        let mut operands = || -> Vec<_> {
            expr.operands()
                .into_iter()
                .map(|operand| parenthesize(self.expr(operand, scope)))
                .collect()
        };
        match &expr.kind {
            ExprKind::Bool(value) => quote!(#value),
            &ExprKind::Int(value) => Literal::i128_suffixed(value).into_token_stream(),
            &ExprKind::Float(value) if ty == Type::F32 => {
                Literal::f32_suffixed(value as f32).into_token_stream()
            }
            &ExprKind::Float(value) => Literal::f64_suffixed(value).into_token_stream(),
            &ExprKind::Member(id, index) => {
                let Shape::Enum(members) = &self.system[id].shape else {
                    unreachable!("a member is an enum's")
                };
                let (ty, member) = (self.rust_type(ty), ident(&members[index]));
                quote!(#ty::#member)
            }
            &ExprKind::Read(variable) => self.read(variable, ty, scope),
            &ExprKind::HasEvent(port) => {
                let name = Self::binding(Variable::Port(port), scope);
                quote!(eval::has_event(&#name))
            }
            ExprKind::Field(base, index) => {
                let (field, base) = (ident(&self.fields(base.ty)[*index].name), &operands()[0]);
                widen(quote!(#base.#field), ty)
            }
            ExprKind::Index(..) => {
                let [array, index] = &operands()[..] else { unreachable!() };
                widen(quote!(*eval::at(&#array, #index)?), ty)
            }
            ExprKind::Construct(..) => self.construct(ty, operands()),
            ExprKind::Cast(operand) => self.cast(operands().remove(0), operand.ty, ty),
            ExprKind::Not(_) => {
                let operand = &operands()[0];
                quote!(!#operand)
            }
            ExprKind::Negate(_) => {
                let operand = &operands()[0];
                if ty.is_float() { quote!(-#operand) } else { quote!(eval::subtract(0, #operand)?) }
            }
            ExprKind::Binary(op, left, _) => {
                let [l, r] = &operands()[..] else { unreachable!() };
                binary(*op, left.ty.is_float(), l, r)
            }
            ExprKind::If(..) => {
                let [condition, then, otherwise] = &operands()[..] else { unreachable!() };
                quote!(if #condition { #then } else { #otherwise })
            }
            ExprKind::Call(id, arguments) => self.call(self.function_name(*id), arguments, scope),
            ExprKind::Quantified(quantified) => {
                let quantifier =
                    if quantified.universal { quote!(eval::for_all) } else { quote!(eval::exists) };
                self.quantify(quantifier, quantified, scope, |scope| {
                    self.expr(&quantified.body, scope)
                })
            }
        }
    }

    /// A struct's fields. Other types have none.
    pub(super) fn fields(&self, ty: Type) -> &[Field] {
        match ty {
            Type::Data(id) if let Shape::Struct(fields) = &self.system[id].shape => fields,
            _ => &[],
        }
    }

    fn construct(&self, ty: Type, operands: Vec<TokenStream>) -> TokenStream {
        if let Type::Data(id) = ty
            && let Shape::Array { element, .. } = self.system[id].shape
        {
            let elements = operands.into_iter().map(|operand| self.narrow(operand, element));
            return quote!([#(#elements),*]);
        }
        let fields = self.fields(ty).iter().zip(operands).map(|(field, operand)| {
            let (name, value) = (ident(&field.name), self.narrow(operand, field.ty));
            quote!(#name: #value)
        });
        let ty = self.rust_type(ty);
        quote!(#ty { #(#fields),* })
    }

    fn cast(&self, operand: TokenStream, from: Type, to: Type) -> TokenStream {
        if (from, to) == (Type::F64, Type::F32) {
            return quote!(eval::shorten(#operand)?);
        } else if to.is_float() {
            let to = self.rust_type(to);
            return quote!(#operand as #to);
        }
        let integer =
            if from.is_float() { quote!(eval::truncate(f64::from(#operand))?) } else { operand };
        widen(self.narrow(integer, to), to)
    }

    pub(super) fn cell(&self, offset: usize, ty: Type) -> TokenStream {
        let [offset, size] = [offset, self.layout.size(ty)].map(number);
        quote!(cell(#offset, #size))
    }
}

fn binary(op: BinaryOp, is_float: bool, l: &TokenStream, r: &TokenStream) -> TokenStream {
    match (op, is_float) {
        (BinaryOp::And, _) => quote!(#l && #r),
        (BinaryOp::Or, _) => quote!(#l || #r),
        (BinaryOp::Implies, _) => quote!(!#l || #r),
        (BinaryOp::EagerImplies, _) => quote!(!#l | #r),
        (BinaryOp::Equal, _) => quote!(#l == #r),
        (BinaryOp::NotEqual | BinaryOp::Xor, _) => quote!(#l != #r),
        (BinaryOp::Less, _) => quote!(#l < #r),
        (BinaryOp::LessOrEqual, _) => quote!(#l <= #r),
        (BinaryOp::Greater, _) => quote!(#l > #r),
        (BinaryOp::GreaterOrEqual, _) => quote!(#l >= #r),
        (BinaryOp::Add, true) => quote!(#l + #r),
        (BinaryOp::Subtract, true) => quote!(#l - #r),
        (BinaryOp::Multiply, true) => quote!(#l * #r),
        (BinaryOp::Divide, true) => quote!(#l / eval::divisor(#r)?),
        (BinaryOp::Power, true) => quote!(eval::float_power(#l, #r)?),
        (BinaryOp::Add, false) => quote!(eval::add(#l, #r)?),
        (BinaryOp::Subtract, false) => quote!(eval::subtract(#l, #r)?),
        (BinaryOp::Multiply, false) => quote!(eval::multiply(#l, #r)?),
        (BinaryOp::Divide, false) => quote!(eval::divide(#l, #r)?),
        (BinaryOp::Remainder, _) => quote!(eval::remainder(#l, #r)?),
        (BinaryOp::Power, false) => quote!(eval::power(#l, #r)?),
    }
}
