//! Assumptions in parts, so that a search can tell which part rejected a dispatch.

use hyperstep_model::{BinaryOp, Expr, ExprKind, Split, ThreadId, Variable};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::number;
use crate::clauses::{self, Reads};
use crate::{Glue, layout};

/// What a conjunct demands once its guards are left out.
fn demand(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Binary(BinaryOp::Implies | BinaryOp::EagerImplies, _, right) => demand(right),
        _ => expr,
    }
}

fn name(thread: ThreadId, clause: usize, part: usize) -> Ident {
    format_ident!("CONJUNCT_{}_{clause}_{part}", thread.0)
}

impl Glue<'_> {
    /// For the `observers` crate, the parts of each assumption that has several.
    pub(super) fn conjunct_items(&self) -> TokenStream {
        let mut items = TokenStream::new();
        for thread in layout::threads(self.system) {
            for (index, clause) in clauses::assumes(self.system, thread).iter().enumerate() {
                let parts = clause.expr.conjuncts(Split::Finest);
                for (part, expr) in parts.iter().enumerate().filter(|_| parts.len() > 1) {
                    let item = name(thread, index, part);
                    let outcome = self.predicate(expr, None, &|it| self.own_cell(it), |scope| {
                        let truth = self.expr(expr, scope);
                        quote!(outcome::plainly(#truth))
                    });
                    items.extend(quote! {
                        pub static #item: Clause =
                            Clause { name: "", place: "", outcome: #outcome, counters: 0..0, queue: None };
                    });
                }
            }
        }
        items
    }

    /// For a search's plan, the parts of each of a thread's assumptions.
    pub(super) fn assumed(&self, thread: ThreadId) -> TokenStream {
        let clauses = clauses::assumes(self.system, thread);
        let clauses = clauses.iter().enumerate().map(|(index, clause)| {
            let parts = clause.expr.conjuncts(Split::Finest);
            let entries = parts.iter().enumerate().map(|(part, expr)| {
                let item = name(thread, index, part);
                let clause =
                    if parts.len() > 1 { quote!(Some(&::observers::#item)) } else { quote!(None) };
                let [reads, demands] = [expr, demand(expr)].map(|it| self.connections_read(it));
                quote!(Conjunct { clause: #clause, reads: #reads, demands: #demands })
            });
            quote!(&[#(#entries),*])
        });
        quote!(&[#(#clauses),*])
    }

    fn connections_read(&self, expr: &Expr) -> TokenStream {
        let reads = Reads::of(expr).variables.into_iter().filter_map(|variable| match variable {
            Variable::Port(port) => Some(number(self.connection_index(port))),
            _ => None,
        });
        quote!(&[#(#reads),*])
    }
}
