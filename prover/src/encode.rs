//! Turns contract expressions into terms, with the meaning that the observers give them.
//!
//! An expression becomes a value and a term that says whether it is defined. Where it is not, the
//! value is arbitrary.

mod data;
mod number;

use std::collections::HashMap;

use hyperstep_model::{
    BinaryOp, Expr, ExprKind, FunctionId, PortId, Quantified, System, Type, Variable,
};
use hyperstep_term::{FloatOp, Sort, Term, UNBOUNDED};

pub use data::{Symbolic, decode, leaf_types, part_types, range};
use data::{precision, sort};
use number::{at_most, constant, on_floats, within};

/// How many instances of quantifiers' bodies are written out, at most, for one outermost
/// quantifier. Past that the solver gets the quantifier itself.
const UNROLLED: i128 = 1 << 14;

/// An expression as terms.
#[derive(Clone)]
pub struct Encoded {
    /// Its value, if it is defined.
    pub value: Symbolic,
    /// Whether it is defined.
    pub defined: Term,
}

impl Encoded {
    /// A value that is always defined.
    pub fn total(value: Symbolic) -> Self {
        Self { value, defined: Term::bool(true) }
    }

    fn scalar(value: Term, defined: Term) -> Self {
        Self { value: Symbolic::Scalar(value), defined }
    }

    /// That a Boolean is defined and true.
    pub fn holds(&self) -> Term {
        self.defined & self.value.term()
    }
}

/// What the free names of an expression stand for.
pub trait Binding {
    /// A port, a state variable or the subject. An absent event's payload is undefined.
    fn read(&self, variable: Variable) -> Encoded;
    /// Whether an event is on a port.
    fn has_event(&self, port: PortId) -> Term;
}

/// The binding of an invariant or an integration clause.
pub struct Subject<'a>(pub &'a Symbolic);

impl Binding for Subject<'_> {
    fn read(&self, variable: Variable) -> Encoded {
        assert_eq!(variable, Variable::Subject, "the clause reads its subject alone");
        Encoded::total(self.0.clone())
    }

    fn has_event(&self, _: PortId) -> Term {
        Term::bool(true)
    }
}

struct Scope<'a> {
    binding: &'a dyn Binding,
    parameters: &'a [Symbolic],
    bound: Vec<Term>,
}

/// Encodes the expressions of one question to the solver, and declares the values that they read.
pub struct Encoder<'a> {
    system: &'a System,
    /// What is assumed of the values that have been declared.
    facts: Vec<Term>,
    /// How many symbols have been named after each hint.
    name_counts: HashMap<String, usize>,
    calls: HashMap<(FunctionId, Vec<Symbolic>), Encoded>,
    /// Inside [`Self::for_any_values`], each variable that it binds, and that it is of its type.
    variables: Option<Vec<(Term, Term)>>,
    /// How many times the unrolled quantifiers around the current expression repeat it.
    copies: i128,
    has_unknown_functions: bool,
}

impl<'a> Encoder<'a> {
    /// An encoder that has declared nothing.
    pub fn new(system: &'a System) -> Self {
        let (facts, name_counts, calls, variables, has_unknown_functions) = Default::default();
        Self { system, facts, name_counts, calls, variables, copies: 1, has_unknown_functions }
    }

    /// What is assumed of the declared values. A question about them must assert all of it.
    pub fn facts(&self) -> &[Term] {
        &self.facts
    }

    /// Adds to the [`Self::facts`].
    pub fn assume(&mut self, fact: Term) {
        self.facts.extend((!fact.is_true()).then_some(fact));
    }

    /// That the term which `build` returns holds for all the values that it declares, if they meet
    /// what it assumes. `encoder` finds this encoder in `owner`.
    pub fn for_any_values<T>(
        owner: &mut T,
        encoder: impl Fn(&mut T) -> &mut Self,
        build: impl FnOnce(&mut T) -> Term,
    ) -> Term {
        let this = encoder(owner);
        let (outer, fact_count) = (this.variables.replace(Vec::new()), this.facts.len());
        let term = build(owner);
        let this = encoder(owner);
        let mut variables = std::mem::replace(&mut this.variables, outer).expect("it was set");
        let body = Term::all(this.facts.drain(fact_count..)).implies(term);
        // A large array has many elements that no clause reads, and each would slow the solver.
        let used = Vec::from_iter(body.free_variables());
        variables.retain(|(variable, _)| used.binary_search(variable).is_ok());
        let (variables, are_of_type): (Vec<_>, Vec<_>) = variables.into_iter().unzip();
        Term::all(are_of_type).implies(body).for_all(variables)
    }

    /// Whether any expression so far has called a function of which nothing is known.
    pub fn has_unknown_functions(&self) -> bool {
        self.has_unknown_functions
    }

    /// An SMT-LIB symbol that resembles `hint`, and that this encoder has not used.
    fn new_name(&mut self, hint: &str) -> String {
        let mut name = hint.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "_");
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            name.insert(0, 'v');
        }
        let count = self.name_counts.entry(name.clone()).or_default();
        *count += 1;
        format!("{name}!{count}")
    }

    /// Declares an unknown value of a type. It is within its ranges, but may break its invariants.
    pub fn declare(&mut self, hint: &str, ty: Type) -> Symbolic {
        Symbolic::build(self.system, ty, &mut |ty| {
            if self.variables.is_some() {
                let variable = Term::variable(hint, sort(ty));
                let fits = self.fits(variable, ty);
                self.variables.get_or_insert_default().push((variable, fits));
                return variable;
            }
            let bounds = range(self.system, ty).filter(|(low, high)| low <= high);
            let symbol = Term::named(&self.new_name(hint), sort(ty), bounds.unwrap_or(UNBOUNDED));
            // Bounds cannot express an empty range, or that of a 128-bit integer.
            self.assume(self.fits(symbol, ty));
            symbol
        })
    }

    /// That a value meets the invariants of its type and of all its parts.
    pub fn invariants(&mut self, value: &Symbolic, ty: Type) -> Term {
        let (system, mut terms) = (self.system, Vec::new());
        if let Type::Data(id) = ty {
            for clause in &system[id].invariants {
                terms.push(self.encode(&clause.expr, &Subject(value)).holds());
            }
        }
        for (part, ty) in value.parts().iter().zip(part_types(system, ty)) {
            terms.push(self.invariants(part, ty));
        }
        Term::all(terms)
    }

    /// An unknown function's result. The same `name`, a plain symbol, is the same function.
    pub fn uninterpreted(&mut self, name: &str, arguments: &[Symbolic], result: Type) -> Symbolic {
        self.has_unknown_functions = true;
        let leaves = Vec::from_iter(arguments.iter().flat_map(Symbolic::leaves));
        let mut index = 0;
        Symbolic::build(self.system, result, &mut |ty| {
            index += 1;
            let value = Term::uninterpreted(&format!("{name}!f{index}"), leaves.clone(), sort(ty));
            // 0 is in every range, so this keeps the result in its type without an axiom.
            self.fits(value, ty).choose(value, Term::int(0))
        })
    }

    /// Encodes an expression.
    pub fn encode(&mut self, expr: &Expr, binding: &dyn Binding) -> Encoded {
        self.expr(expr, &mut Scope { binding, parameters: &[], bound: Vec::new() })
    }

    /// Whether a scalar is in the range of a type.
    fn fits(&self, term: Term, ty: Type) -> Term {
        range(self.system, ty).map_or(Term::bool(true), |(low, high)| within(term, low, high))
    }

    /// Whether an operand can be stored as a `ty`.
    fn can_store(&self, value: &Symbolic, ty: Type) -> Term {
        if ty.is_integer() { self.fits(value.term(), ty) } else { Term::bool(true) }
    }

    fn expr(&mut self, expr: &Expr, scope: &mut Scope<'_>) -> Encoded {
        match &expr.kind {
            &ExprKind::Binary(
                op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Implies),
                ref l,
                ref r,
            ) => guarded(op, &self.expr(l, scope), &self.expr(r, scope)),
            ExprKind::If(condition, then, otherwise) => {
                let [condition, then, otherwise] =
                    [condition, then, otherwise].map(|operand| self.expr(operand, scope));
                let test = condition.value.term();
                let value = Symbolic::choose(test, &then.value, &otherwise.value);
                let branch = test.choose(then.defined, otherwise.defined);
                Encoded { value, defined: condition.defined & branch }
            }
            ExprKind::Quantified(quantified) => self.quantify(quantified, scope),
            _ => {
                let operands = expr.operands().into_iter().map(|it| self.expr(it, scope));
                let (values, mut defined): (Vec<_>, Vec<_>) =
                    operands.map(|it| (it.value, it.defined)).unzip();
                let result = self.strict(expr, values, scope);
                defined.push(result.defined);
                Encoded { value: result.value, defined: Term::all(defined) }
            }
        }
    }

    /// An operation that evaluates all its operands, given that they are defined.
    fn strict(&mut self, expr: &Expr, values: Vec<Symbolic>, scope: &Scope<'_>) -> Encoded {
        let total = |term| Encoded::total(Symbolic::Scalar(term));
        let ty = expr.ty;
        match &expr.kind {
            &ExprKind::Bool(truth) => total(Term::bool(truth)),
            &ExprKind::Int(number) => total(Term::int(number)),
            &ExprKind::Float(number) => total(Term::float(number, precision(ty))),
            &ExprKind::Member(_, index) => total(Term::int(index as i128)),
            &ExprKind::Read(Variable::Bound(depth)) => total(scope.bound[depth]),
            &ExprKind::Read(Variable::Parameter(index)) => {
                Encoded::total(scope.parameters[index].clone())
            }
            &ExprKind::Read(variable) => scope.binding.read(variable),
            &ExprKind::HasEvent(port) => total(scope.binding.has_event(port)),
            &ExprKind::Field(_, index) => Encoded::total(values[0].parts()[index].clone()),
            ExprKind::Index(..) => {
                let (elements, index) = (values[0].parts(), values[1].term());
                let defined = within(index, 0, elements.len() as i128 - 1);
                Encoded { value: select(elements, 0, index), defined }
            }
            ExprKind::Construct(..) => {
                let parts = values.iter().zip(part_types(self.system, ty));
                let defined = Term::all(parts.map(|(value, ty)| self.can_store(value, ty)));
                Encoded { value: Symbolic::Parts(values), defined }
            }
            ExprKind::Cast(operand) => self.cast(values[0].term(), operand.ty, ty),
            ExprKind::Not(_) => total(!values[0].term()),
            ExprKind::Negate(_) if ty.is_float() => total(FloatOp::Negate.of([values[0].term()])),
            ExprKind::Negate(_) => {
                self.on_integers(BinaryOp::Subtract, Term::int(0), values[0].term())
            }
            ExprKind::Binary(BinaryOp::EagerImplies, ..) => {
                total(values[0].term().implies(values[1].term()))
            }
            ExprKind::Binary(BinaryOp::Equal, ..) => total(equal(&values[0], &values[1])),
            ExprKind::Binary(BinaryOp::NotEqual | BinaryOp::Xor, ..) => {
                total(!equal(&values[0], &values[1]))
            }
            ExprKind::Binary(op, left, _) if left.ty.is_float() => {
                on_floats(*op, values[0].term(), values[1].term(), left.ty)
            }
            ExprKind::Binary(op, ..) => self.on_integers(*op, values[0].term(), values[1].term()),
            &ExprKind::Call(id, _) => self.call(id, values, scope.binding),
            ExprKind::If(..) | ExprKind::Quantified(_) => unreachable!("it has a guard"),
        }
    }

    fn call(&mut self, id: FunctionId, arguments: Vec<Symbolic>, binding: &dyn Binding) -> Encoded {
        let (function, key) = (&self.system[id], (id, arguments));
        if let Some(known) = self.calls.get(&key) {
            return known.clone();
        }
        let result = if let Some(body) = &function.body {
            self.expr(body, &mut Scope { binding, parameters: &key.1, bound: Vec::new() })
        } else {
            let types = function.parameters.iter().map(|parameter| parameter.ty);
            let typed = key.1.iter().zip(types);
            let defined = Term::all(typed.map(|(value, ty)| self.can_store(value, ty)));
            let value = self.uninterpreted(&format!("spec{}", id.0), &key.1, function.result);
            Encoded { value, defined }
        };
        self.calls.insert(key, result.clone());
        result
    }

    /// A quantifier's body at one index. That of an `exists` is negated, so that either kind of
    /// search goes on while the value is true.
    fn instance(&mut self, each: &Quantified, index: Term, scope: &mut Scope<'_>) -> Encoded {
        scope.bound.push(index);
        let body = self.expr(&each.body, scope);
        scope.bound.pop();
        if each.universal { body } else { Encoded::scalar(!body.value.term(), body.defined) }
    }

    fn quantify(&mut self, each: &Quantified, scope: &mut Scope<'_>) -> Encoded {
        let [low, high] = [&each.low, &each.high].map(|end| self.expr(end, scope));
        let (first, last) = (low.value.term(), high.value.term());
        let count = |(first, last): (i128, i128)| last.saturating_sub(first).saturating_add(1);
        let ends = constant(first).zip(constant(last));
        let all = match ends.filter(|&ends| count(ends) <= UNROLLED / self.copies) {
            Some(ends) => {
                let outer = self.copies;
                self.copies *= count(ends).max(1);
                let instances =
                    (ends.0..=ends.1).map(|it| self.instance(each, Term::int(it), scope));
                let instances = Vec::from_iter(instances);
                self.copies = outer;
                guarded_all(&instances)
            }
            None => self.for_all(each, first, last, scope),
        };
        let value = if each.universal { all.value.term() } else { !all.value.term() };
        Encoded::scalar(value, Term::all([low.defined, high.defined, all.defined]))
    }

    /// A quantifier that is not unrolled. Like [`Self::instance`], it negates an `exists`.
    fn for_all(
        &mut self,
        each: &Quantified,
        first: Term,
        last: Term,
        scope: &mut Scope<'_>,
    ) -> Encoded {
        let index = Term::variable("i", Sort::Int);
        let body = self.instance(each, index, scope);
        let up_to = |last: Term, index: Term, term: Term| {
            (at_most(first, index) & at_most(index, last)).implies(term).for_all([index])
        };
        let value = up_to(last, index, body.value.term());
        if body.defined.is_true() {
            return Encoded::scalar(value, body.defined);
        }
        // The body need be defined only at an index that the search reaches.
        let stop = Term::variable("i", Sort::Int);
        let is_reached = up_to(stop - Term::int(1), index, body.value.term());
        let is_defined = body.defined.substitute(&[(index, stop)]);
        Encoded::scalar(value, up_to(last, stop, is_reached.implies(is_defined)))
    }
}

/// GUMBO's `==`, which compares floats as IEEE 754 does.
fn equal(left: &Symbolic, right: &Symbolic) -> Term {
    let pairs = left.leaves().into_iter().zip(right.leaves());
    Term::all(pairs.map(|(left, right)| match left.sort() {
        Sort::Float(_) => FloatOp::Equal.of([left, right]),
        _ => left.equals(right),
    }))
}

/// The element at `index`, found by bisection. The first of `elements` has the index `first`.
fn select(elements: &[Symbolic], first: usize, index: Term) -> Symbolic {
    if let [only] = elements {
        return only.clone();
    }
    let (low, high) = elements.split_at(elements.len() / 2);
    let middle = first + low.len();
    let is_high = at_most(Term::int(middle as i128), index);
    match is_high.as_bool() {
        Some(true) => select(high, middle, index),
        Some(false) => select(low, first, index),
        None => Symbolic::choose(is_high, &select(high, middle, index), &select(low, first, index)),
    }
}

/// The conjunction of terms that each guard the next, balanced so that it is not deep.
fn guarded_all(terms: &[Encoded]) -> Encoded {
    match terms {
        [] => Encoded::scalar(Term::bool(true), Term::bool(true)),
        [only] => only.clone(),
        _ => {
            let (left, right) = terms.split_at(terms.len() / 2);
            guarded(BinaryOp::And, &guarded_all(left), &guarded_all(right))
        }
    }
}

/// `and`, `or` or `implies`, whose right side is evaluated only if the left does not decide it.
fn guarded(op: BinaryOp, left: &Encoded, right: &Encoded) -> Encoded {
    let (l, r) = (left.value.term(), right.value.term());
    let (value, evaluates_right) = match op {
        BinaryOp::And => (l & r, l),
        BinaryOp::Or => (l | r, !l),
        _ => (l.implies(r), l),
    };
    Encoded::scalar(value, left.defined & evaluates_right.implies(right.defined))
}
