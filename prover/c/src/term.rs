//! Terms over integers, lists and arrays, in which equal terms are one node.
//!
//! Nodes are never freed, so a [`Term`] is `Copy`. Each thread has its own.

mod bits;
mod integer;
mod logic;
mod sequence;
mod show;
pub mod smt;

use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

pub use bits::Bitwise;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Bool,
    Int,
    /// Finite, of integers.
    List,
    /// From integers to integers.
    Array,
}

/// The least and the greatest value that an integer can have, whatever is assumed.
pub type Bounds = (i128, i128);

/// Either end stands for no bound at all.
pub const UNBOUNDED: Bounds = (i128::MIN, i128::MAX);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// An unknown value.
    Value,
    /// The address of a variable of the program.
    Address,
    /// The address of an object that has no name in the program.
    Hidden,
    /// A variable that is to be bound, by a quantifier or by substitution.
    Open,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Its number is the id of its node.
    Symbol(&'static str, Role, usize),
    Bool(bool),
    Int(i128),
    /// Of two or more terms, none a sum. A constant comes last.
    Sum,
    Scale(i128),
    Product,
    /// These two are SMT-LIB's: the remainder is never negative.
    Div,
    Mod,
    /// On numbers that fit so many unsigned bits.
    Bits(Bitwise, u32),
    /// The address of a struct's member, which no arithmetic on another member's can reach.
    Field(&'static str, &'static str, usize),
    /// The operand is at most, or equal to, the constant.
    AtMost(i128),
    Is(i128),
    /// On lists.
    Equal,
    Not,
    And,
    /// A conjunction that keeps its order: the facts so far, and the next one.
    Then,
    /// Its operand, as a fact that need not be shown: it was checked, or the memory implies it.
    Implied,
    Ite,
    Nil,
    Cons,
    Head,
    Tail,
    Select,
    /// These bind their first operand in their second.
    Lambda,
    ForAll,
    /// A recursive function.
    Call(&'static str, Sort),
}

struct Node {
    id: usize,
    op: Op,
    operands: &'static [Term],
    sort: Sort,
    bounds: Bounds,
    /// Its free variables of [`Role::Open`].
    open: Vec<Term>,
    is_quantified: bool,
}

#[derive(Clone, Copy)]
pub struct Term(&'static Node, PhantomData<*const ()>);

#[derive(Default)]
struct Arena {
    nodes: HashMap<(Op, Vec<Term>), Term>,
    names: HashMap<String, usize>,
    count: usize,
}

thread_local!(static ARENA: RefCell<Arena> = RefCell::default());

impl Arena {
    fn add(&mut self, op: Op, operands: Vec<Term>, sort: Sort, bounds: Bounds) -> Term {
        let mut open = Vec::from_iter(operands.iter().flat_map(|it| it.open()));
        open.retain(|&it| !matches!(op, Op::Lambda | Op::ForAll) || it != operands[0]);
        open.sort();
        open.dedup();
        let is_quantified = op == Op::ForAll || operands.iter().any(|it| it.is_quantified());
        let (id, operands) = (self.count, &*operands.leak());
        self.count += 1;
        let node = Node { id, op, operands, sort, bounds, open, is_quantified };
        Term(Box::leak(Box::new(node)), PhantomData)
    }

    fn symbol(&mut self, name: String, role: Role, sort: Sort, bounds: Bounds) -> Term {
        self.add(Op::Symbol(name.leak(), role, self.count), Vec::new(), sort, bounds)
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

    /// A new symbol. It gets a number after its name if that is taken.
    pub fn symbol(name: &str, role: Role, sort: Sort, bounds: Bounds) -> Self {
        ARENA.with_borrow_mut(|arena| {
            let uses = arena.names.entry(name.to_owned()).or_default();
            *uses += 1;
            let name = if *uses == 1 { name.to_owned() } else { format!("{name}#{uses}") };
            arena.symbol(name, role, sort, bounds)
        })
    }

    /// A new integer in a range.
    pub fn unknown(name: &str, bounds: Bounds) -> Self {
        Self::symbol(name, Role::Value, Sort::Int, bounds)
    }

    pub fn variable(name: &str, sort: Sort) -> Self {
        ARENA.with_borrow_mut(|arena| arena.symbol(name.to_owned(), Role::Open, sort, UNBOUNDED))
    }

    /// A new symbol with a variable's name and sort.
    pub fn fresh(self, role: Role) -> Self {
        match role {
            Role::Open => Self::variable(self.name(), self.sort()),
            _ => Self::symbol(self.name(), role, self.sort(), UNBOUNDED),
        }
    }

    /// Lets new symbols have the names of those so far, which must not be shown beside them.
    pub fn forget_names() {
        ARENA.with_borrow_mut(|arena| arena.names.clear());
    }

    /// A term's is greater than its operands'.
    pub fn id(self) -> usize {
        self.0.id
    }

    pub fn op(self) -> Op {
        self.0.op
    }

    pub fn operands(self) -> &'static [Self] {
        self.0.operands
    }

    pub fn sort(self) -> Sort {
        self.0.sort
    }

    pub fn bounds(self) -> Bounds {
        self.0.bounds
    }

    pub fn is_quantified(self) -> bool {
        self.0.is_quantified
    }

    /// A symbol's name.
    pub fn name(self) -> &'static str {
        if let Op::Symbol(name, ..) = self.op() { name } else { "" }
    }

    pub fn role(self) -> Option<Role> {
        if let Op::Symbol(_, role, _) = self.op() { Some(role) } else { None }
    }

    /// Its free variables.
    pub fn open(self) -> impl Iterator<Item = Self> {
        self.0.open.iter().copied().chain((self.role() == Some(Role::Open)).then_some(self))
    }

    pub fn is_closed(self) -> bool {
        self.open().next().is_none()
    }

    /// All that these terms are made of, each once and after its operands.
    pub fn parts(terms: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let (mut seen, mut stack) = (HashSet::new(), Vec::from_iter(terms));
        while let Some(term) = stack.pop() {
            if seen.insert(term) {
                stack.extend(term.operands());
            }
        }
        let mut parts = Vec::from_iter(seen);
        parts.sort();
        parts
    }

    /// Replaces free variables, and simplifies.
    pub fn with(self, values: &[(Self, Self)]) -> Self {
        self.replace(values, &mut HashMap::new())
    }

    fn replace(self, values: &[(Self, Self)], done: &mut HashMap<Self, Self>) -> Self {
        let Some(&(_, value)) = values.iter().find(|it| self.open().any(|open| open == it.0))
        else {
            return self;
        };
        if let Some(&known) = done.get(&self) {
            return known;
        }
        let result = match (self.op(), self.operands()) {
            (Op::Symbol(..), _) => value,
            (Op::Lambda | Op::ForAll, &[bound, body]) => {
                // A new variable can capture nothing.
                let renamed = bound.fresh(Role::Open);
                self.rebuilt(vec![renamed, body.with(&[&[(bound, renamed)], values].concat())])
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
            (Op::ForAll, &[bound, body]) => body.for_all([bound]),
            (op, _) => Self::new(op, operands, self.sort(), self.bounds()),
        }
    }

    pub fn call(name: &'static str, operands: Vec<Self>, sort: Sort) -> Self {
        Self::new(Op::Call(name, sort), operands, sort, UNBOUNDED)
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
