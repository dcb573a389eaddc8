//! A checked program. Expressions have no effects, and every address and conversion is spelled out.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use hyperstep_term::{Bitwise, Term};

use crate::source::{Place, Refusal};
use crate::spec::{Application, Assertion, Contract, Logic};
use crate::types::{Records, Scalar, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct VariableId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FunctionId(pub usize);

#[derive(Default)]
pub struct Program {
    pub records: Records,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// The functions that other translation units can call.
    pub exported: BTreeMap<String, FunctionId>,
    pub logic: Logic,
    pub static_invariants: Vec<Assertion>,
    /// The lines at which the state can be shown.
    pub lines: BTreeSet<Place>,
    /// The types whose pointers are converted to or from `void *`.
    pub untyped: Vec<Type>,
}

pub struct Variable {
    /// Its name, or `None` for an object that the lowering made.
    pub name: Option<String>,
    pub ty: Type,
    /// Whether a pointer to it is ever made.
    pub escapes: bool,
    pub storage: Option<Static>,
}

/// What is particular to a variable that lasts for the whole run.
pub struct Static {
    pub address: Term,
    pub is_const: bool,
    /// What is stored in it once it is zeroed, unless it is defined elsewhere.
    pub initializer: Option<Result<Vec<Stmt>, Refusal>>,
}

pub struct Function {
    pub name: String,
    pub place: Place,
    pub result: Type,
    /// The parameters' types, or `None` if it is variadic or has no prototype.
    pub parameters: Option<Rc<[Type]>>,
    pub contract: Option<Contract>,
    pub body: Option<Result<Body, Refusal>>,
    /// Whether it is defined in the file itself, and not in a header.
    pub is_own: bool,
}

pub struct Body {
    pub parameters: Vec<VariableId>,
    /// Where `return` stores its value.
    pub result: Option<VariableId>,
    pub statements: Vec<Stmt>,
    /// The closing brace.
    pub end: Place,
}

/// Some source text that a condition can be about.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub place: Place,
    pub text: String,
}

pub type At = Rc<Site>;

#[derive(Clone)]
pub enum Expr {
    Int(i128),
    Address(VariableId),
    /// The address of a member, by its record and its index there.
    Member(Box<Expr>, usize, usize),
    /// An address plus so many elements of a size and a type.
    Offset(Box<[Expr; 2]>, usize, Type),
    /// Its operand, which must pass a test.
    Checked(Box<Expr>, Check, At),
    Load(Box<Expr>, Scalar, At),
    Convert(Box<Expr>, Scalar),
    /// Both operands have the type, but for a shift's count.
    Binary(Operator, Box<[Expr; 2]>, Scalar, At),
}

#[derive(Clone)]
pub enum Check {
    /// It is an index from 0 up to this, which is left out.
    Below(usize),
    /// It is an index from 0 up to this, which is the one past the end.
    UpTo(usize),
    NotNull,
    /// It leads to a struct of this record, and not just past one.
    Struct(usize),
    /// It can reach only an array of so many dimensions, which may be a row of a larger one.
    Row(usize),
    /// It was converted to lead to this type, and keeps no trace of the type that it had.
    Converted(Type),
    /// It is an offset that leads to an object that is owned, or just past one.
    InObject,
    /// It was a `void *`, and must have the alignment of the type that it now leads to.
    Retyped(Type),
    /// It becomes a `void *`, and is known to have the alignment of the type that it led to.
    Untyped(Type),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Left,
    Right,
    Bits(Bitwise),
    Less,
    Equal,
    /// How many elements of a size one pointer lies past another.
    Distance(usize),
}

#[derive(Clone)]
pub enum Stmt {
    /// Where the state can be shown, `before` or `after` a statement of the source.
    Line(Place, &'static str),
    /// A block, with the variables that end when it does.
    Block(Vec<VariableId>, Vec<Stmt>, Place),
    Declare(VariableId),
    /// A `const` variable has its first value, and must not be written again.
    MakeConst(VariableId),
    Evaluate(Expr),
    /// Runs statements only to record their conditions, and goes on from the state before them.
    CheckOnly(Vec<Stmt>),
    Store {
        address: Expr,
        scalar: Scalar,
        value: Expr,
        at: At,
    },
    Copy {
        to: Expr,
        from: Expr,
        ty: Type,
        at: At,
    },
    Zero(VariableId, At),
    Call(Call),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    /// Each arm has the values that lead to it, with `None` for `default`, and falls into the next.
    Switch(Expr, Vec<(Vec<Option<i128>>, Vec<Stmt>)>),
    Loop(Rc<Loop>),
    Break,
    Continue,
    Return(Place),
    Assert(Assertion),
    Apply(Application),
}

#[derive(Clone)]
pub struct Call {
    pub function: FunctionId,
    /// A struct is given by its address. Each has its type from before any conversion to `void *`.
    pub arguments: Vec<(Expr, Type)>,
    pub result: Option<VariableId>,
    pub at: At,
}

/// It runs `body` and then `step`, to which `continue` leads, until one of them breaks.
pub struct Loop {
    pub invariant: Option<Assertion>,
    pub body: Vec<Stmt>,
    pub step: Vec<Stmt>,
    pub place: Place,
}

impl Expr {
    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Int(_) | Self::Address(_) => &[],
            Self::Offset(pair, ..) | Self::Binary(_, pair, ..) => &**pair,
            Self::Member(one, ..)
            | Self::Checked(one, ..)
            | Self::Load(one, ..)
            | Self::Convert(one, _) => std::slice::from_ref(one),
        }
    }

    /// The struct and the index of the innermost member that this address lies in, if it shows one.
    pub fn member(&self) -> Option<(usize, usize)> {
        match self {
            &Self::Member(_, record, index) => Some((record, index)),
            Self::Offset(..) | Self::Checked(..) => self.operands()[0].member(),
            _ => None,
        }
    }

    /// The variable that this address lies in, if no pointer leads to it.
    pub fn variable(&self) -> Option<VariableId> {
        match self {
            &Self::Address(variable) => Some(variable),
            Self::Member(..) | Self::Offset(..) | Self::Checked(..) => {
                self.operands()[0].variable()
            }
            _ => None,
        }
    }
}

impl std::ops::Index<VariableId> for Program {
    type Output = Variable;

    fn index(&self, id: VariableId) -> &Variable {
        &self.variables[id.0]
    }
}

impl std::ops::Index<FunctionId> for Program {
    type Output = Function;

    fn index(&self, id: FunctionId) -> &Function {
        &self.functions[id.0]
    }
}
