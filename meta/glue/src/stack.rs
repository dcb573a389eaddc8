//! How much stack the controller needs. Checks and tests hold whole values on it.

use hyperstep_board::map;
use hyperstep_meta::{fit, pages};
use hyperstep_model::{Expr, ExprKind, Shape, System, Type};

use crate::Error;
use crate::clauses::{self, Reads};
use crate::layout::{self, Layout};

/// The stack for the tests' own code and for small values.
const BASE: usize = 2 << 20;
/// If values need less stack than this, [`BASE`] is taken to have room for them.
const SMALL: usize = BASE / 8;
/// How many copies of a value are on the stack: it is built in one place, and moved to another.
const COPIES: usize = 2;
/// How many of the largest value a test may hold at once.
const HELD_BY_TESTS: usize = 4;

struct Needs<'a> {
    system: &'a System,
    layout: &'a Layout,
}

/// The size of the controller's stack, which grows with the values that one clause reads and makes.
pub fn controller_stack(system: &System, layout: &Layout) -> Result<usize, Error> {
    let needs = Needs { system, layout };
    let stored = system.threads.iter().flat_map(|thread| {
        thread.ports.iter().map(layout::payload).chain(thread.state.iter().map(|it| it.ty))
    });
    let decoding = stored.clone().map(|ty| needs.decoding(ty)).max().unwrap_or(0);
    let largest = stored.map(|ty| layout.size(ty)).max().unwrap_or(0);

    let mut all = Vec::from_iter(system.types.iter().flat_map(|ty| ty.invariants.clone()));
    for id in layout::threads(system) {
        let contract = &system[id].contract;
        all.extend(contract.integration.iter().map(|it| it.clause.clone()));
        all.extend(contract.initialize.iter().cloned());
        all.extend(clauses::assumes(system, id).into_iter().chain(clauses::guarantees(system, id)));
    }
    let properties = system.compositions.iter().flat_map(|it| &it.properties);
    let assertions = properties.flat_map(|it| &it.assertions).map(|it| &it.clause);
    let widest = all.iter().chain(assertions).map(|it| (needs.clause(&it.expr), &it.name)).max();

    let need = HELD_BY_TESTS * largest + decoding + widest.map_or(0, |it| it.0);
    let bytes = if need < SMALL { BASE } else { pages(BASE + need) };
    let what = match widest {
        Some((need, name)) if need > decoding => format!("the stack that checks the clause {name}"),
        _ => "the stack that reads the largest port or state variable".to_owned(),
    };
    fit(what, bytes, map::MAX_STACK)?;
    Ok(bytes)
}

impl Needs<'_> {
    /// The stack that decoding a value takes. Each level of its type has a frame of its own.
    fn decoding(&self, ty: Type) -> usize {
        let Type::Data(id) = ty else { return 0 };
        let largest = match &self.system[id].shape {
            Shape::Enum(_) => None,
            Shape::Struct(fields) => {
                fields.iter().map(|it| it.ty).max_by_key(|&it| self.layout.size(it))
            }
            &Shape::Array { element, .. } => Some(element),
        };
        COPIES * self.layout.size(ty) + largest.map_or(0, |part| self.decoding(part))
    }

    fn clause(&self, expr: &Expr) -> usize {
        let reads = Reads::of(expr);
        let read = reads.variables.iter().map(|&it| layout::stored_type(self.system, it));
        let functions = reads.all_functions(self.system).into_iter().map(|id| &self.system[id]);
        let called = functions.map(|function| match &function.body {
            Some(body) => self.made(body),
            None => function.parameters.iter().map(|it| self.aggregate(it.ty)).sum(),
        });
        COPIES * (read.map(|ty| self.aggregate(ty)).chain(called).sum::<usize>() + self.made(expr))
    }

    /// The bytes of the values that an expression makes, as opposed to those that it points into.
    fn made(&self, expr: &Expr) -> usize {
        let makes =
            matches!(expr.kind, ExprKind::Construct(..) | ExprKind::If(..) | ExprKind::Call(..));
        let own = if makes { self.aggregate(expr.ty) } else { 0 };
        own + expr.operands().into_iter().map(|it| self.made(it)).sum::<usize>()
    }

    fn aggregate(&self, ty: Type) -> usize {
        if matches!(ty, Type::Data(_)) { self.layout.size(ty) } else { 0 }
    }
}
