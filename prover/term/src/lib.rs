//! The typed terms that the system prover and the C prover share, and their SMT-LIB.
//!
//! A [`Term`] is simplified as it is built, and equal terms are one node. A [`Script`] prints terms
//! for the solver, and `Display` prints one for a user, in the syntax of C annotations.
//!
//! Nodes are never freed, so a term is `Copy`. Each thread has its own nodes, so a term cannot be
//! sent to another.
//!
//! It may use no other crate of Hyperstep's: it knows nothing of models or of the solver's process.

#![forbid(unsafe_code)]

mod bits;
mod float;
mod integer;
mod logic;
mod sequence;
mod show;
mod smt;

use std::cell::RefCell;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use rustc_hash::{FxHashMap, FxHashSet};

pub use bits::Bitwise;
pub use float::{FloatOp, Precision};
pub use integer::Linear;
pub use smt::Script;

/// The type of a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    /// True or false.
    Bool,
    /// A mathematical integer, which never overflows.
    Int,
    /// An IEEE 754 float.
    Float(Precision),
    /// A finite list of integers.
    List,
    /// A map from every integer to an integer.
    Array,
}

/// The least and the greatest value that an integer can have, whatever is assumed.
pub type Bounds = (i128, i128);

/// No bounds. As a bound, `i128::MIN` or `i128::MAX` means that there is none on that side.
pub const UNBOUNDED: Bounds = (i128::MIN, i128::MAX);

/// What a symbol stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// An unknown value.
    Value,
    /// An unknown value that keeps its name in a script. See [`Term::named`].
    Named,
    /// The address of a variable of the program.
    Address,
    /// The address of an object that has no name in the program.
    Anonymous,
    /// A variable that is to be bound, by a quantifier or by substitution.
    Variable,
}

/// What a term does with its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A symbol, with its name, its role and the id of its node.
    Symbol(&'static str, Role, usize),
    /// `true` or `false`.
    Bool(bool),
    /// An integer constant.
    Int(i128),
    /// The sum of two or more terms, of which none is a sum. A constant comes last.
    Sum,
    /// The operand times a constant.
    Scale(i128),
    /// The product of two terms.
    Product,
    /// SMT-LIB's division, which leaves a remainder that is never negative.
    Div,
    /// The remainder of [`Op::Div`].
    Mod,
    /// A bitwise operation on two numbers that fit so many unsigned bits.
    Bits(Bitwise, u32),
    /// An operation that takes or gives floats.
    Float(FloatOp),
    /// The address of a member of the struct at the operand, with the struct's name, the member's
    /// name and the struct's index. No arithmetic on another member's address can reach it.
    Field(&'static str, &'static str, usize),
    /// Whether the operand is at most the constant.
    AtMost(i128),
    /// Whether the operand equals the constant.
    Is(i128),
    /// Whether two lists, arrays or floats are identical.
    Equal,
    /// Negation.
    Not,
    /// The conjunction of two or more terms, in the order of their ids.
    And,
    /// A conjunction that keeps its order: the facts of a path so far, and the next one.
    Then,
    /// The operand, marked as a fact that messages leave out: it was checked, or the memory
    /// implies it.
    Implied,
    /// If the first operand then the second, and else the third.
    Ite,
    /// The empty list.
    Nil,
    /// An integer in front of a list.
    Cons,
    /// The first element of a list.
    Head,
    /// A list without its first element.
    Tail,
    /// The element of an array at an index.
    Select,
    /// The array that maps the first operand, a variable, to the second.
    Lambda,
    /// That the last operand holds for all values of the others, which are variables.
    ForAll,
    /// A call of a recursive function, which [`Script::function`] must declare.
    Call(&'static str, Sort),
    /// A call of a function of which nothing is known. A script declares it on its first use.
    Uninterpreted(&'static str, Sort),
}

impl Op {
    /// Whether its operands are variables, and then a body in which it binds them.
    fn is_binder(self) -> bool {
        matches!(self, Self::Lambda | Self::ForAll)
    }
}

struct Node {
    id: usize,
    op: Op,
    operands: &'static [Term],
    sort: Sort,
    bounds: Bounds,
    /// The free variables of its operands, sorted, less those that it binds.
    free: Vec<Term>,
    is_quantified: bool,
}

/// A term. Two are equal if they are the same node, and they are ordered by when they were made.
#[derive(Clone, Copy)]
pub struct Term(&'static Node, PhantomData<*const ()>);

#[derive(Default)]
struct Arena {
    nodes: FxHashMap<(Op, Vec<Term>), Term>,
    /// How many symbols have asked for each name.
    names: FxHashMap<String, usize>,
    named_symbols: FxHashMap<(&'static str, Sort, Bounds), Term>,
    strings: FxHashSet<&'static str>,
    count: usize,
}

thread_local!(static ARENA: RefCell<Arena> = RefCell::default());

impl Arena {
    fn add(&mut self, op: Op, operands: Vec<Term>, sort: Sort, bounds: Bounds) -> Term {
        let mut free = Vec::from_iter(operands.iter().flat_map(|it| it.free_variables()));
        free.sort();
        free.dedup();
        if let (true, [variables @ .., _]) = (op.is_binder(), &operands[..]) {
            let bound = FxHashSet::<_>::from_iter(variables);
            free.retain(|it| !bound.contains(it));
        }
        let is_quantified = op == Op::ForAll || operands.iter().any(|it| it.is_quantified());
        let (id, operands) = (self.count, &*operands.leak());
        self.count += 1;
        let node = Node { id, op, operands, sort, bounds, free, is_quantified };
        Term(Box::leak(Box::new(node)), PhantomData)
    }

    fn symbol(&mut self, name: &str, role: Role, sort: Sort, bounds: Bounds) -> Term {
        let name = self.intern(name);
        self.add(Op::Symbol(name, role, self.count), Vec::new(), sort, bounds)
    }

    fn intern(&mut self, text: &str) -> &'static str {
        self.strings.get(text).copied().unwrap_or_else(|| {
            let text = &*text.to_owned().leak();
            self.strings.insert(text);
            text
        })
    }
}

impl Term {
    fn new(op: Op, operands: Vec<Self>, sort: Sort, bounds: Bounds) -> Self {
        ARENA.with_borrow_mut(|arena| {
            let key = (op, operands);
            if let Some(&known) = arena.nodes.get(&key) {
                return known;
            }
            let term = arena.add(op, key.1.clone(), sort, bounds);
            arena.nodes.insert(key, term);
            term
        })
    }

    /// A new symbol. If its name is taken, a number is added to it.
    pub fn symbol(name: &str, role: Role, sort: Sort, bounds: Bounds) -> Self {
        ARENA.with_borrow_mut(|arena| {
            let uses = arena.names.entry(name.to_owned()).or_default();
            *uses += 1;
            let name = if *uses == 1 { name.to_owned() } else { format!("{name}#{uses}") };
            arena.symbol(&name, role, sort, bounds)
        })
    }

    /// The unknown value with this name, sort and bounds. Each call gives the same term, so that
    /// questions about the same values share their nodes.
    ///
    /// A script prints the name as it is. It must be a simple SMT-LIB symbol of the form
    /// `word!number`, which none of the script's own names has.
    pub fn named(name: &str, sort: Sort, bounds: Bounds) -> Self {
        ARENA.with_borrow_mut(|arena| {
            let key = (arena.intern(name), sort, bounds);
            arena.named_symbols.get(&key).copied().unwrap_or_else(|| {
                let term = arena.symbol(name, Role::Named, sort, bounds);
                arena.named_symbols.insert(key, term);
                term
            })
        })
    }

    /// A new unknown integer within these bounds.
    pub fn unknown(name: &str, bounds: Bounds) -> Self {
        Self::symbol(name, Role::Value, Sort::Int, bounds)
    }

    /// A new variable, for a quantifier or for [`Self::substitute`].
    pub fn variable(name: &str, sort: Sort) -> Self {
        ARENA.with_borrow_mut(|arena| arena.symbol(name, Role::Variable, sort, UNBOUNDED))
    }

    /// A new symbol with this symbol's name and sort, and no bounds.
    pub fn fresh(self, role: Role) -> Self {
        match role {
            Role::Variable => Self::variable(self.name(), self.sort()),
            _ => Self::symbol(self.name(), role, self.sort(), UNBOUNDED),
        }
    }

    /// Lets new symbols reuse the names of earlier ones. No message may then show both.
    pub fn forget_names() {
        ARENA.with_borrow_mut(|arena| arena.names.clear());
    }

    /// The number of its node. It is greater than those of the term's operands.
    pub fn id(self) -> usize {
        self.0.id
    }

    /// Its outermost operation.
    pub fn op(self) -> Op {
        self.0.op
    }

    /// The operands of its outermost operation.
    pub fn operands(self) -> &'static [Self] {
        self.0.operands
    }

    /// Its type.
    pub fn sort(self) -> Sort {
        self.0.sort
    }

    /// The range that an integer term is in, whatever is assumed.
    pub fn bounds(self) -> Bounds {
        self.0.bounds
    }

    /// Whether it has a quantifier anywhere in it.
    pub fn is_quantified(self) -> bool {
        self.0.is_quantified
    }

    /// A symbol's name. That of any other term is empty.
    pub fn name(self) -> &'static str {
        if let Op::Symbol(name, ..) = self.op() { name } else { "" }
    }

    /// Its role, if it is a symbol.
    pub fn role(self) -> Option<Role> {
        if let Op::Symbol(_, role, _) = self.op() { Some(role) } else { None }
    }

    /// The variables in it that no quantifier in it binds, in the order of their ids.
    pub fn free_variables(self) -> impl Iterator<Item = Self> {
        self.0.free.iter().copied().chain((self.role() == Some(Role::Variable)).then_some(self))
    }

    /// Whether it has no free variable.
    pub fn is_closed(self) -> bool {
        self.free_variables().next().is_none()
    }

    /// These terms and all that they are made of, each once and after its operands.
    pub fn subterms(terms: impl IntoIterator<Item = Self>) -> Vec<Self> {
        Self::subterms_through(terms, |_| true)
    }

    /// Like [`Self::subterms`], but visits the operands only of terms that `is_entered` accepts.
    fn subterms_through(
        terms: impl IntoIterator<Item = Self>,
        is_entered: impl Fn(Self) -> bool,
    ) -> Vec<Self> {
        let (mut seen, mut stack) = (FxHashSet::default(), Vec::from_iter(terms));
        while let Some(term) = stack.pop() {
            if seen.insert(term) && is_entered(term) {
                stack.extend(term.operands());
            }
        }
        let mut parts = Vec::from_iter(seen);
        parts.sort();
        parts
    }

    /// Replaces each free variable that is first in a pair by the second, and simplifies.
    pub fn substitute(self, values: &[(Self, Self)]) -> Self {
        self.replace(values, &mut FxHashMap::default())
    }

    fn replace(self, values: &[(Self, Self)], done: &mut FxHashMap<Self, Self>) -> Self {
        let Some(&(_, value)) =
            values.iter().find(|it| self.free_variables().any(|free| free == it.0))
        else {
            return self;
        };
        if let Some(&known) = done.get(&self) {
            return known;
        }
        let result = match (self.op(), self.operands()) {
            (Op::Symbol(..), _) => value,
            (Op::Lambda | Op::ForAll, [bound @ .., body]) => {
                // The bound variables are replaced by new ones, which no value can mention.
                let renamed =
                    Vec::from_iter(bound.iter().map(|&it| (it, it.fresh(Role::Variable))));
                let body = body.substitute(&[&renamed, values].concat());
                self.rebuilt(renamed.iter().map(|it| it.1).chain([body]).collect())
            }
            (Op::Ite, &[test, then, otherwise])
                if let Some(truth) = test.replace(values, done).as_bool() =>
            {
                if truth { then } else { otherwise }.replace(values, done)
            }
            (_, operands) => {
                self.rebuilt(operands.iter().map(|it| it.replace(values, done)).collect())
            }
        };
        done.insert(self, result);
        result
    }

    /// The same operation on other operands, simplified.
    fn rebuilt(self, operands: Vec<Self>) -> Self {
        match (self.op(), &operands[..]) {
            (Op::Sum, _) => operands.into_iter().fold(Self::int(0), |sum, it| sum + it),
            (Op::Scale(factor), &[term]) => term * Self::int(factor),
            (Op::Product, &[left, right]) => left * right,
            (Op::Div, &[left, right]) => left.floor_div(right),
            (Op::Mod, &[left, right]) => left.modulo(right),
            (Op::Bits(op, bits), &[left, right]) => left.on_unsigned(op, right, bits),
            (Op::AtMost(limit), &[term]) => term.le(Self::int(limit)),
            (Op::Is(value), &[term]) => term.equals(Self::int(value)),
            (Op::Equal, &[left, right]) => left.equals(right),
            (Op::Not, &[term]) => !term,
            (Op::And | Op::Then, _) => Self::all(operands),
            (Op::Ite, &[test, then, otherwise]) => test.choose(then, otherwise),
            (Op::Head, &[list]) => list.head(),
            (Op::Tail, &[list]) => list.tail(),
            (Op::Select, &[array, index]) => array.select(index),
            (Op::ForAll, [bound @ .., body]) => body.for_all(bound.iter().rev().copied()),
            (op, _) => Self::new(op, operands, self.sort(), self.bounds()),
        }
    }

    /// A call of a recursive function.
    pub fn call(name: &'static str, operands: Vec<Self>, sort: Sort) -> Self {
        Self::new(Op::Call(name, sort), operands, sort, UNBOUNDED)
    }

    /// A call of a function of which nothing is known. The same name is the same function. A script
    /// prints the name as it is, so it must be a simple SMT-LIB symbol with a `!` in it.
    pub fn uninterpreted(name: &str, operands: Vec<Self>, sort: Sort) -> Self {
        let name = ARENA.with_borrow_mut(|arena| arena.intern(name));
        Self::new(Op::Uninterpreted(name, sort), operands, sort, UNBOUNDED)
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl Eq for Term {}

impl PartialOrd for Term {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Term {
    fn cmp(&self, other: &Self) -> Ordering {
        self.id().cmp(&other.id())
    }
}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}
