//! Contract expressions as SMT-LIB, with the meaning that the observers give them.
//!
//! An expression becomes a value and a term that says whether it is defined. Where it is not, the
//! value is arbitrary.

mod block;
mod data;
mod number;
pub mod term;

use std::collections::{BTreeSet, HashMap};

use hyperstep_model::{
    BinaryOp, Expr, ExprKind, FunctionId, PortId, Quantified, System, Type, Variable,
};

use block::{Block, Bound};
pub use data::{Symbolic, decode, leaf_types, part_types, range};
pub use term::Term;
use term::{and, apply, at_most, boolean, implies, integer, ite, not, or, same, sort, within};

/// How many instances of quantifiers' bodies are written out, at most, for one outermost
/// quantifier. Past that the solver gets the quantifier itself.
const UNROLLED: i128 = 1 << 14;

/// An expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Encoded {
    /// Its value, if it is defined.
    pub value: Symbolic,
    /// Whether it is defined.
    pub defined: Term,
}

impl Encoded {
    /// A value that is always defined.
    pub fn total(value: Symbolic) -> Self {
        Self { value, defined: boolean(true) }
    }

    fn scalar(value: Term, defined: Term) -> Self {
        Self { value: Symbolic::Scalar(value), defined }
    }

    /// That a Boolean is defined and true.
    pub fn holds(&self) -> Term {
        and([self.defined.clone(), self.value.term().to_owned()])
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
        boolean(true)
    }
}

struct Scope<'a> {
    binding: &'a dyn Binding,
    parameters: &'a [Symbolic],
    bound: Vec<Term>,
}

/// Writes the declarations and definitions that its terms need. Its own names have a `!`.
#[derive(Clone)]
pub struct Encoder<'a> {
    system: &'a System,
    script: String,
    declared: BTreeSet<String>,
    names: HashMap<Term, Term>,
    calls: HashMap<(FunctionId, Vec<Symbolic>), Encoded>,
    /// The variables of the SMT quantifiers around the term that is being written.
    quantified: Vec<Term>,
    /// Inside [`Self::for_any_values`], what stands in for the script, the innermost last.
    blocks: Vec<Block>,
    copies: i128,
    count: usize,
}

impl<'a> Encoder<'a> {
    /// An encoder with an empty script.
    pub fn new(system: &'a System) -> Self {
        let (script, declared, names, calls, quantified, blocks) = Default::default();
        Self { system, script, declared, names, calls, quantified, blocks, copies: 1, count: 0 }
    }

    /// All that has been declared, defined and asserted.
    pub fn script(&self) -> &str {
        &self.script
    }

    /// Adds a line to the script.
    pub fn command(&mut self, command: &str) {
        self.script.extend([command, "\n"]);
    }

    /// Adds an assertion to the script.
    pub fn assert(&mut self, term: &str) {
        match self.blocks.last_mut() {
            _ if term == "true" => {}
            Some(block) => block.facts.push(term.to_owned()),
            None => self.command(&format!("(assert {term})")),
        }
    }

    /// That the term which `write` gives holds whatever the values that it declares, if they meet
    /// what it asserts. `encoder` finds this encoder in `owner`.
    pub fn for_any_values<T>(
        owner: &mut T,
        encoder: impl Fn(&mut T) -> &mut Self,
        write: impl FnOnce(&mut T) -> Term,
    ) -> Term {
        let this = encoder(owner);
        let outside = (this.names.clone(), this.calls.clone());
        this.blocks.push(Block::default());
        let term = write(owner);
        let this = encoder(owner);
        (this.names, this.calls) = outside;
        this.blocks.pop().expect("it was pushed").for_all(&term)
    }

    /// Whether any term so far has a function of which nothing is known.
    pub fn has_unknown_functions(&self) -> bool {
        self.script.contains("(declare-fun ")
    }

    fn fresh(&mut self, hint: &str) -> Term {
        self.count += 1;
        let hint = hint.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "_");
        let guard = if hint.starts_with(|c: char| c.is_ascii_alphabetic()) { "" } else { "v" };
        format!("{guard}{hint}!{}", self.count)
    }

    /// Any value of a type: within its ranges, whatever its invariants say.
    pub fn declare(&mut self, hint: &str, ty: Type) -> Symbolic {
        Symbolic::build(self.system, ty, &mut |ty| {
            let name = self.fresh(hint);
            let (fits, sort) = (self.fits(&name, ty), sort(ty));
            if let Some(block) = self.blocks.last_mut() {
                block.variables.push(Bound { name: name.clone(), sort, fits });
            } else {
                self.command(&format!("(declare-const {name} {sort})"));
                self.assert(&fits);
            }
            name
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
        and(terms)
    }

    /// An unknown function's result. The same `name`, a plain symbol, is the same function.
    pub fn uninterpreted(
        &mut self,
        name: &str,
        arguments: &[(Symbolic, Type)],
        result: Type,
    ) -> Symbolic {
        let system = self.system;
        let types = arguments.iter().flat_map(|&(_, ty)| leaf_types(system, ty));
        let sorts = Vec::from_iter(types.map(sort)).join(" ");
        let leaves = Vec::from_iter(arguments.iter().flat_map(|(value, _)| value.leaves()));
        let mut index = 0;
        Symbolic::build(system, result, &mut |ty| {
            index += 1;
            let name = format!("{name}!f{index}");
            if self.declared.insert(name.clone()) {
                self.command(&format!("(declare-fun {name} ({sorts}) {})", sort(ty)));
            }
            let value = self.share(apply(&name, &leaves), ty);
            // Every range has 0, and this needs no axiom.
            self.share(ite(&self.fits(&value, ty), &value, "0"), ty)
        })
    }

    /// Names a long term, so that using it twice does not double the script.
    pub fn share(&mut self, term: Term, ty: Type) -> Term {
        if term.len() <= 60 {
            return term;
        }
        if let Some(name) = self.names.get(&term) {
            return name.clone();
        }
        let mut name = self.fresh("t");
        if let Some(block) = self.blocks.last_mut() {
            block.definitions.push((name.clone(), term.clone()));
        } else {
            let parameters = self.quantified.iter().map(|it| format!("({it} Int)"));
            let parameters = String::from_iter(parameters);
            self.command(&format!("(define-fun {name} ({parameters}) {} {term})", sort(ty)));
            name = apply(&name, &self.quantified);
        }
        self.names.insert(term, name.clone());
        name
    }

    /// Encodes an expression.
    pub fn encode(&mut self, expr: &Expr, binding: &dyn Binding) -> Encoded {
        self.expr(expr, &mut Scope { binding, parameters: &[], bound: Vec::new() })
    }

    fn fits(&self, term: &str, ty: Type) -> Term {
        range(self.system, ty).map_or(boolean(true), |(low, high)| within(term, low, high))
    }

    /// Whether an operand can be stored as a `ty`.
    fn narrows(&self, value: &Symbolic, ty: Type) -> Term {
        if ty.is_integer() { self.fits(value.term(), ty) } else { boolean(true) }
    }

    fn expr(&mut self, expr: &Expr, scope: &mut Scope<'_>) -> Encoded {
        let Encoded { value, defined } = match &expr.kind {
            &ExprKind::Binary(
                op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Implies),
                ref l,
                ref r,
            ) => guarded(op, &self.expr(l, scope), &self.expr(r, scope)),
            ExprKind::If(condition, then, otherwise) => {
                let [condition, then, otherwise] =
                    [condition, then, otherwise].map(|operand| self.expr(operand, scope));
                let test = condition.value.term();
                let value = self.choose(test, &then.value, &otherwise.value, expr.ty);
                let branch = ite(test, &then.defined, &otherwise.defined);
                Encoded { value, defined: and([condition.defined, branch]) }
            }
            ExprKind::Quantified(quantified) => self.quantify(quantified, scope),
            _ => {
                let operands = expr.operands().into_iter().map(|it| self.expr(it, scope));
                let (values, mut defined): (Vec<_>, Vec<_>) =
                    operands.map(|it| (it.value, it.defined)).unzip();
                let result = self.strict(expr, values, scope);
                defined.push(result.defined);
                Encoded { value: result.value, defined: and(defined) }
            }
        };
        let value = match value {
            Symbolic::Scalar(term) => Symbolic::Scalar(self.share(term, expr.ty)),
            parts => parts,
        };
        Encoded { value, defined: self.share(defined, Type::Bool) }
    }

    /// An operation that evaluates all its operands, given that they are defined.
    fn strict(&mut self, expr: &Expr, values: Vec<Symbolic>, scope: &Scope<'_>) -> Encoded {
        let total = |term| Encoded::total(Symbolic::Scalar(term));
        let ty = expr.ty;
        match &expr.kind {
            &ExprKind::Bool(truth) => total(boolean(truth)),
            &ExprKind::Int(number) => total(integer(number)),
            &ExprKind::Float(number) => total(term::float(number, ty)),
            ExprKind::Member(_, index) => total(index.to_string()),
            &ExprKind::Read(Variable::Bound(depth)) => total(scope.bound[depth].clone()),
            &ExprKind::Read(Variable::Parameter(index)) => {
                Encoded::total(scope.parameters[index].clone())
            }
            &ExprKind::Read(variable) => scope.binding.read(variable),
            &ExprKind::HasEvent(port) => total(scope.binding.has_event(port)),
            &ExprKind::Field(_, index) => Encoded::total(values[0].parts()[index].clone()),
            ExprKind::Index(..) => {
                let (elements, index) = (values[0].parts(), values[1].term());
                let defined = within(index, 0, elements.len() as i128 - 1);
                Encoded { value: self.select(elements, 0, index, ty), defined }
            }
            ExprKind::Construct(..) => {
                let parts = values.iter().zip(part_types(self.system, ty));
                let defined = and(parts.map(|(value, ty)| self.narrows(value, ty)));
                Encoded { value: Symbolic::Parts(values), defined }
            }
            ExprKind::Cast(operand) => self.cast(values[0].term(), operand.ty, ty),
            ExprKind::Not(_) => total(not(values[0].term())),
            ExprKind::Negate(_) if ty.is_float() => total(format!("(fp.neg {})", values[0].term())),
            ExprKind::Negate(_) => self.on_integers(BinaryOp::Subtract, "0", values[0].term()),
            ExprKind::Binary(BinaryOp::EagerImplies, ..) => {
                total(implies(values[0].term(), values[1].term()))
            }
            ExprKind::Binary(BinaryOp::Equal, left, _) => total(self.equal(&values, left.ty)),
            ExprKind::Binary(BinaryOp::NotEqual | BinaryOp::Xor, left, _) => {
                total(not(&self.equal(&values, left.ty)))
            }
            ExprKind::Binary(op, left, _) if left.ty.is_float() => {
                self.on_floats(*op, values[0].term(), values[1].term(), left.ty)
            }
            ExprKind::Binary(op, ..) => self.on_integers(*op, values[0].term(), values[1].term()),
            &ExprKind::Call(id, _) => self.call(id, values, scope.binding),
            ExprKind::If(..) | ExprKind::Quantified(_) => unreachable!("it has a guard"),
        }
    }

    fn equal(&self, values: &[Symbolic], ty: Type) -> Term {
        let pairs = values[0].leaves().into_iter().zip(values[1].leaves());
        and(pairs.zip(leaf_types(self.system, ty)).map(|((left, right), ty)| {
            if ty.is_float() { format!("(fp.eq {left} {right})") } else { same(&left, &right) }
        }))
    }

    /// `then` if `test` holds, and else `otherwise`.
    pub fn choose(
        &mut self,
        test: &str,
        then: &Symbolic,
        otherwise: &Symbolic,
        ty: Type,
    ) -> Symbolic {
        let mut pairs = then.leaves().into_iter().zip(otherwise.leaves());
        Symbolic::build(self.system, ty, &mut |ty| {
            let (then, otherwise) = pairs.next().expect("both have the type");
            self.share(ite(test, &then, &otherwise), ty)
        })
    }

    /// The element at `index`, by halves. The first of `elements` has the index `first`.
    fn select(&mut self, elements: &[Symbolic], first: usize, index: &str, ty: Type) -> Symbolic {
        if let [only] = elements {
            return only.clone();
        }
        let (low, high) = elements.split_at(elements.len() / 2);
        let middle = first + low.len();
        match at_most(&middle.to_string(), index).as_str() {
            "true" => self.select(high, middle, index, ty),
            "false" => self.select(low, first, index, ty),
            test => {
                let high = self.select(high, middle, index, ty);
                let low = self.select(low, first, index, ty);
                self.choose(test, &high, &low, ty)
            }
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
            let typed = Vec::from_iter(key.1.iter().cloned().zip(types));
            let defined = and(typed.iter().map(|(value, ty)| self.narrows(value, *ty)));
            let value = self.uninterpreted(&format!("spec{}", id.0), &typed, function.result);
            Encoded { value, defined }
        };
        self.calls.insert(key, result.clone());
        result
    }

    /// Whether the search goes on past `index`, and whether the body is defined there.
    fn instance(&mut self, each: &Quantified, index: Term, scope: &mut Scope<'_>) -> Encoded {
        scope.bound.push(index);
        let body = self.expr(&each.body, scope);
        scope.bound.pop();
        if each.universal { body } else { Encoded::scalar(not(body.value.term()), body.defined) }
    }

    fn quantify(&mut self, each: &Quantified, scope: &mut Scope<'_>) -> Encoded {
        let [low, high] = [&each.low, &each.high].map(|end| self.expr(end, scope));
        let (first, last) = (low.value.term(), high.value.term());
        let count = |(first, last): (i128, i128)| last.saturating_sub(first).saturating_add(1);
        let ends = term::constant(first).zip(term::constant(last));
        let all = match ends.filter(|&ends| count(ends) <= UNROLLED / self.copies) {
            Some(ends) => {
                let outer = self.copies;
                self.copies *= count(ends).max(1);
                let instances = (ends.0..=ends.1).map(|it| self.instance(each, integer(it), scope));
                let instances = Vec::from_iter(instances);
                self.copies = outer;
                self.in_turn(&instances)
            }
            None => self.for_all(each, first, last, scope),
        };
        let value = if each.universal { all.value.term().into() } else { not(all.value.term()) };
        Encoded::scalar(value, and([low.defined, high.defined, all.defined]))
    }

    /// The conjunction of terms that each guard the next, balanced so that it is not deep.
    fn in_turn(&mut self, terms: &[Encoded]) -> Encoded {
        match terms {
            [] => Encoded::scalar(boolean(true), boolean(true)),
            [only] => only.clone(),
            _ => {
                let (left, right) = terms.split_at(terms.len() / 2);
                let both = guarded(BinaryOp::And, &self.in_turn(left), &self.in_turn(right));
                let value = self.share(both.value.term().to_owned(), Type::Bool);
                Encoded::scalar(value, self.share(both.defined, Type::Bool))
            }
        }
    }

    fn for_all(
        &mut self,
        each: &Quantified,
        first: &str,
        last: &str,
        scope: &mut Scope<'_>,
    ) -> Encoded {
        let (index, stop) = (self.fresh("i"), self.fresh("stop"));
        // What is named inside takes the variable, and so means nothing outside.
        let outside = (self.names.clone(), self.calls.clone());
        self.quantified.push(index.clone());
        self.blocks.extend((!self.blocks.is_empty()).then(Block::default));
        let mut body = self.instance(each, index.clone(), scope);
        if let Some(block) = self.blocks.pop() {
            body = Encoded::scalar(block.around(body.value.term()), block.around(&body.defined));
        }
        self.quantified.pop();
        (self.names, self.calls) = outside;
        let up_to = |last: &str, term: &str| {
            format!("(forall (({index} Int)) (=> (<= {first} {index} {last}) {term}))")
        };
        let value = up_to(last, body.value.term());
        if body.defined == "true" {
            return Encoded::scalar(value, body.defined);
        }
        let reached = up_to(&format!("(- {stop} 1)"), body.value.term());
        let defined = format!(
            "(forall (({stop} Int)) (=> (<= {first} {stop} {last}) {reached} (let (({index} {stop})) {})))",
            body.defined
        );
        Encoded::scalar(value, defined)
    }
}

fn guarded(op: BinaryOp, left: &Encoded, right: &Encoded) -> Encoded {
    let (l, r) = (left.value.term(), right.value.term());
    let (value, goes_on) = match op {
        BinaryOp::And => (and([l.into(), r.into()]), l.into()),
        BinaryOp::Or => (or([l.into(), r.into()]), not(l)),
        _ => (implies(l, r), l.into()),
    };
    Encoded::scalar(value, and([left.defined.clone(), implies(&goes_on, &right.defined)]))
}
