//! The syntax of GUMBO blocks.

mod lexer;
mod parser;

pub(crate) use parser::parse;

use crate::BinaryOp;
use crate::error::Fault;
use crate::source::{Name, NamePath, Span};

/// The error for a block on something that cannot carry one.
pub(crate) fn misplaced(span: Span, place: &str) -> Fault {
    Fault::new(
        span,
        format!("a GUMBO block is not supported on {place}"),
        "move it to a thread, a data type or a system, or make it a package's `library`",
    )
}

/// One `language "GUMBO"` block, with the items of its sections.
#[derive(Debug, Default)]
pub(crate) struct Block {
    /// `language "GUMBO"`.
    pub head: Span,
    /// The keyword of each section.
    pub sections: Vec<Name>,
    pub state: Vec<Declaration>,
    pub functions: Vec<Function>,
    pub invariants: Vec<Clause>,
    pub integration: Vec<Clause>,
    pub initialize: Clauses,
    pub compute: Clauses,
    pub handlers: Vec<(Name, Clauses)>,
    pub compositions: Vec<Composition>,
    /// Its syntax errors. The items that hold them are missing above.
    pub faults: Vec<Fault>,
}

/// A state variable or a parameter.
#[derive(Debug)]
pub(crate) struct Declaration {
    pub name: Name,
    pub ty: NamePath,
}

#[derive(Debug)]
pub(crate) struct Function {
    pub name: Name,
    pub parameters: Vec<Declaration>,
    pub result: NamePath,
    pub body: Option<Expr>,
    /// Everything that the body calls.
    pub callees: Vec<NamePath>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Clause {
    pub is_assumption: bool,
    pub name: Name,
    pub description: Option<String>,
    pub expr: Expr,
    pub span: Span,
}

/// The contents of `initialize`, `compute` or a handler.
#[derive(Debug, Default)]
pub(crate) struct Clauses {
    pub modifies: Option<Vec<Name>>,
    pub general: Vec<Clause>,
    /// Each case's assumption, and the rest of it.
    pub cases: Vec<(Option<Expr>, Clause)>,
}

#[derive(Debug)]
pub(crate) struct Composition {
    pub name: Name,
    pub components: Vec<Alias>,
    pub ports: Vec<Alias>,
    pub state: Vec<Alias>,
    pub schema: Vec<Step>,
    pub properties: Vec<Property>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Alias {
    pub name: Name,
    pub target: NamePath,
}

/// An element of a schema.
#[derive(Debug)]
pub(crate) enum Step {
    Component(Name),
    Label(Name),
    Split(Vec<Vec<Step>>),
}

#[derive(Debug)]
pub(crate) struct Property {
    pub is_abstract: bool,
    pub name: Name,
    pub bases: Vec<Name>,
    pub description: Option<String>,
    pub assertions: Vec<Assertion>,
    pub span: Span,
}

#[derive(Debug)]
pub(crate) struct Assertion {
    pub point: Point,
    /// Its name is that of the label or the component.
    pub clause: Clause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Point {
    At,
    Before,
    After,
}

impl Point {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::At => "at",
            Self::Before => "before",
            Self::After => "after",
        }
    }
}

#[derive(Debug)]
pub(crate) struct Expr {
    pub kind: Box<ExprKind>,
    pub span: Span,
    pub rigidity: Rigidity,
    /// The levels of the tree from here down.
    depth: usize,
}

/// How much an expression says about its own type. Of two operands, the more rigid one decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rigidity {
    /// Made of whole numbers with no suffix.
    AnyNumber,
    /// Made of numbers with no suffix, not all of them whole.
    AnyFloat,
    Fixed,
}

#[derive(Debug)]
pub(crate) enum ExprKind {
    Bool(bool),
    Number(Number),
    Name(NamePath),
    /// A field, a member of an enumeration, or a cast.
    Select(Expr, Name),
    Index(Expr, Expr),
    Call(NamePath, Vec<Expr>),
    Not(Expr),
    Negate(Expr),
    Binary(BinaryOp, Expr, Expr),
    Range(Expr, Expr),
    If(Expr, Expr, Expr),
    Quantified {
        universal: bool,
        range: Expr,
        variable: Name,
        body: Expr,
    },
}

#[derive(Debug)]
pub(crate) struct Number {
    /// As it is written, with its sign.
    pub digits: String,
    pub is_whole: bool,
    pub suffix: Option<Name>,
}
