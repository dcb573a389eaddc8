//! Clauses as Rust that gives an `Outcome`: whether the clause holds, and which of its
//! [parts](crate::parts) were exercised.

use std::collections::BTreeSet;

use hyperstep_model::{BinaryOp, Expr, ExprKind, FunctionId};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::expr::{Scope, parenthesize};
use super::number;
use crate::Glue;
use crate::clauses::Reads;
use crate::parts::{Form, Role, Splitter};

/// Writes clauses, and then the variants of the functions that they call.
pub struct Outcomes<'a> {
    glue: &'a Glue<'a>,
    splitter: Splitter<'a>,
    /// The functions that are called in a role in which they have parts.
    called: BTreeSet<(FunctionId, Role)>,
}

impl<'a> Outcomes<'a> {
    pub fn new(glue: &'a Glue<'a>) -> Self {
        Self { glue, splitter: Splitter::new(glue.system), called: BTreeSet::new() }
    }

    /// The code of an expression in a role. A condition's outcome holds if it has the value that
    /// its role asks for.
    pub fn of(&mut self, expr: &Expr, role: Role, scope: &mut Scope<'_>) -> TokenStream {
        let glue = self.glue;
        if self.count(expr, role) == 0 {
            let truth = self.truth(expr, role, scope);
            return match role {
                Role::Condition(_) => quote!(outcome::partless(#truth)),
                Role::Guarantee | Role::Assumption => quote!(outcome::plainly(#truth)),
            };
        }
        match (self.splitter.form(expr, role), &expr.kind) {
            (Form::Like(inner, role), _) => self.of(inner, role, scope),
            (Form::Implication(left, right), kind) => {
                let is_eager = matches!(kind, ExprKind::Binary(BinaryOp::EagerImplies, ..));
                self.implication([left, right], is_eager, role, scope)
            }
            (Form::Both(sides @ [(left, first), _]), _) => {
                let is_condition = matches!(role, Role::Condition(_));
                let parts = number(self.count(left, first).max((!is_condition).into()));
                let [left, right] = sides.map(|(side, role)| self.of(side, role, scope));
                decided(quote!(outcome::both(#left, #parts, || Ok(#right))?), role)
            }
            (Form::Either(sides @ [(left, first), (right, _)]), _) => {
                let parts = number(self.count(left, first).max(1));
                let choose = if self.is_harmless(right) { quote!(either) } else { quote!(first) };
                let [left, right] = sides.map(|(side, role)| self.side(side, role, scope));
                quote!(outcome::#choose(#left, #parts, || Ok(#right))?)
            }
            (Form::Branches(test, branches), _) => {
                let (test, parts) =
                    (parenthesize(glue.expr(test, scope)), number(self.count(branches[0], role)));
                let [then, otherwise] = branches.map(|it| self.of(it, role, scope));
                quote!((if #test { #then } else { outcome::after(#parts, #otherwise) }))
            }
            (Form::Each(body), ExprKind::Quantified(it)) => decided(
                glue.quantify(quote!(outcome::each), it, scope, |it| self.of(body, role, it)),
                role,
            ),
            (Form::Some(body), ExprKind::Quantified(it)) => {
                glue.quantify(quote!(outcome::some), it, scope, |scope| self.of(body, role, scope))
            }
            (Form::Call(id, body, arguments), _) => {
                self.called.insert((id, role));
                let mut call = glue.call(self.name(id, role), arguments, scope);
                let mut parts = self.splitter.of_function(id, body, role).len();
                let is_demand = !matches!(role, Role::Condition(_)) && parts > 0;
                for (index, role) in self.splitter.conditions(id, body, role) {
                    let (before, sides) = (number(parts), self.count(&arguments[index], role));
                    if sides > 0 {
                        let argument = self.of(&arguments[index], role, scope);
                        call =
                            quote!(outcome::passed(#call, #is_demand, #before, || Ok(#argument))?);
                    }
                    parts += sides;
                }
                call
            }
            _ => unreachable!("nothing else has parts"),
        }
    }

    /// The functions that the code so far calls, however indirectly.
    pub fn functions(mut self) -> TokenStream {
        let (glue, mut written, mut items) = (self.glue, BTreeSet::new(), TokenStream::new());
        while let Some(&(id, role)) = self.called.difference(&written).next() {
            written.insert((id, role));
            let (name, (parameters, mut scope)) = (self.name(id, role), glue.parameters(id));
            let body = glue.system[id].body.as_ref().expect("only a body has parts");
            let body = self.of(body, role, &mut scope);
            items.extend(
                quote!(fn #name(#parameters) -> eval::Eval<outcome::Outcome> { Ok(#body) }),
            );
        }
        items
    }

    fn name(&self, id: FunctionId, role: Role) -> Ident {
        let role = match role {
            Role::Guarantee => "guaranteed",
            Role::Assumption => "assumed",
            Role::Condition(true) => "is_true",
            Role::Condition(false) => "is_false",
        };
        format_ident!("{}_{role}", self.glue.function_name(id))
    }

    fn count(&mut self, expr: &Expr, role: Role) -> usize {
        self.splitter.parts(expr, role).len()
    }

    /// The Boolean that says whether an expression meets its role.
    fn truth(&self, expr: &Expr, role: Role, scope: &mut Scope<'_>) -> TokenStream {
        let value = self.glue.expr(expr, scope);
        if role != Role::Condition(false) {
            return value;
        }
        let value = parenthesize(value);
        quote!(!#value)
    }

    /// One side of a choice, which is a part itself if it has none.
    fn side(&mut self, side: &Expr, role: Role, scope: &mut Scope<'_>) -> TokenStream {
        if self.count(side, role) > 0 {
            return self.of(side, role, scope);
        }
        let truth = self.truth(side, role, scope);
        quote!(outcome::plainly(#truth))
    }

    fn implication(
        &mut self,
        [left, right]: [&Expr; 2],
        is_eager: bool,
        role: Role,
        scope: &mut Scope<'_>,
    ) -> TokenStream {
        let (sides, rest) = (self.count(left, Role::Condition(true)), self.count(right, role));
        let right = self.of(right, role, scope);
        if sides == 0 {
            let left = parenthesize(self.glue.expr(left, scope));
            return match is_eager {
                true => quote!(outcome::when(#left, #right)),
                false => quote!(if #left { #right } else { outcome::Outcome::VACUOUS }),
            };
        }
        let left = self.of(left, Role::Condition(true), scope);
        let shift = if rest > 1 { number(sides) } else { number(0) };
        match is_eager {
            true => quote!(outcome::given(#left, #shift, #right)),
            false => quote! {
                match #left {
                    met if met.holds => outcome::given(met, #shift, #right),
                    _ => outcome::Outcome::VACUOUS,
                }
            },
        }
    }

    /// Whether an operand may be evaluated although its guard would skip it. One that runs the
    /// user's code could panic, and one that loops as often as a value says could all but hang.
    fn is_harmless(&self, operand: &Expr) -> bool {
        let system = self.glue.system;
        let mut functions = Reads::of(operand).all_functions(system).into_iter();
        !has_open_loop(operand)
            && functions.all(|id| system[id].body.as_ref().is_some_and(|it| !has_open_loop(it)))
    }
}

/// Takes the parts from a condition that is not met: a side decides nothing then.
fn decided(outcome: TokenStream, role: Role) -> TokenStream {
    if matches!(role, Role::Condition(_)) { quote!(#outcome.if_met()) } else { outcome }
}

fn has_open_loop(expr: &Expr) -> bool {
    let is_open = match &expr.kind {
        ExprKind::Quantified(it) => !is_constant(&it.low) || !is_constant(&it.high),
        ExprKind::Binary(BinaryOp::Power, base, power) => base.ty.is_float() && !is_constant(power),
        _ => false,
    };
    is_open || expr.operands().into_iter().any(has_open_loop)
}

fn is_constant(expr: &Expr) -> bool {
    !matches!(expr.kind, ExprKind::Read(_) | ExprKind::HasEvent(_))
        && expr.operands().into_iter().all(is_constant)
}
