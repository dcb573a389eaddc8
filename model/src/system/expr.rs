//! Typed contract expressions.
//!
//! An expression has a value or is *undefined*. Integers are mathematical: arithmetic never wraps,
//! and an integer keeps its value when it is passed to or returned from a function with a body.
//! An operand that is undefined makes the whole undefined, unless a guard skips it.

use super::{FunctionId, PortId, StateId, Type, TypeId};

/// An expression with its type.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    /// What it computes.
    pub kind: ExprKind,
    /// Its type. `Char`, `Int` and `Integer` operands mix freely; no other types do.
    pub ty: Type,
    /// Its bytes in the file of the clause or function that holds it.
    pub span: std::ops::Range<usize>,
}

impl Expr {
    /// The expressions that it is directly made of, in the order in which they are written.
    pub fn operands(&self) -> Vec<&Self> {
        use ExprKind::*;
        match &self.kind {
            Bool(_) | Int(_) | Float(_) | Member(..) | Read(_) | HasEvent(_) => Vec::new(),
            Field(operand, _) | Cast(operand) | Not(operand) | Negate(operand) => vec![operand],
            Index(left, right) | Binary(_, left, right) => vec![left, right],
            If(condition, then, otherwise) => vec![condition, then, otherwise],
            Construct(_, operands) | Call(_, operands) => operands.iter().collect(),
            Quantified(quantified) => vec![&quantified.low, &quantified.high, &quantified.body],
        }
    }
}

/// What an expression computes. `MustSend`, `NoSend`, `MaySend` and `size` are spelled out in these.
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// `true` or `false`.
    Bool(bool),
    /// An integer.
    Int(i128),
    /// A finite float, already rounded to the expression's type.
    Float(f64),
    /// A member of an enum, by index.
    Member(TypeId, usize),
    /// A variable's value. An event data port's is undefined when no event is there.
    Read(Variable),
    /// Whether an event is on an event or event data port.
    HasEvent(PortId),
    /// A struct's field, by index.
    Field(Box<Expr>, usize),
    /// An array's element. Undefined when the index is out of range.
    Index(Box<Expr>, Box<Expr>),
    /// A struct from its fields or an array from its elements, all of them, in order. Undefined
    /// when an integer is outside its field's or element's range.
    Construct(TypeId, Vec<Expr>),
    /// A number converted to the expression's type. A float is truncated toward zero to make an
    /// integer. Undefined when the result is outside an integer type's range, or when a finite
    /// float would become infinite.
    Cast(Box<Expr>),
    /// Boolean negation.
    Not(Box<Expr>),
    /// Arithmetic negation.
    Negate(Box<Expr>),
    /// An operator with two operands.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// The condition, the value when it holds and the value when it does not.
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// A call. Every argument is evaluated.
    Call(FunctionId, Vec<Expr>),
    /// A quantifier over integers.
    Quantified(Box<Quantified>),
}

/// Something that an expression reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Variable {
    /// A data or event data port, of the clause's thread or through a composition's alias.
    Port(PortId),
    /// A state variable after the entry point, or at a place of a composition.
    State(StateId),
    /// A state variable before the dispatch: `In(x)`, or `x` in an assumption.
    PreState(StateId),
    /// The value that an invariant or an integration clause is about.
    Subject,
    /// The enclosing function's parameter, by index.
    Parameter(usize),
    /// A quantifier's variable, by depth: 0 is the outermost in its clause or function.
    Bound(usize),
}

/// An operator with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    /// `and` or `&`. Guards its right side.
    And,
    /// `or` or `|`. Guards its right side.
    Or,
    /// `implies`, `'-->:'` or `'___>:'`. Guards its right side.
    Implies,
    /// `'->:'` or `'__>:'`. Evaluates both sides, so its right side must always be defined.
    EagerImplies,
    /// `xor`.
    Xor,
    /// `==`, by structure, and by IEEE 754 on floats.
    Equal,
    /// `!=`.
    NotEqual,
    /// `<`.
    Less,
    /// `<=`.
    LessOrEqual,
    /// `>`.
    Greater,
    /// `>=`.
    GreaterOrEqual,
    /// `+`.
    Add,
    /// `-`.
    Subtract,
    /// `*`.
    Multiply,
    /// `/`. Truncates integers toward zero. Undefined for a zero divisor.
    Divide,
    /// `%`, on integers, with the dividend's sign. Undefined for a zero divisor.
    Remainder,
    /// `**` or `^`, with an integer exponent. Undefined for a negative one.
    Power,
}

/// `forAll` or `exists`. It tries the integers in ascending order and stops at the first that
/// decides it, so it is undefined only if the body is undefined before that.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantified {
    /// `forAll`, or else `exists`.
    pub universal: bool,
    /// The variable's name in the model.
    pub name: String,
    /// The first integer.
    pub low: Expr,
    /// The last integer, which is included.
    pub high: Expr,
    /// What is tested.
    pub body: Expr,
}
