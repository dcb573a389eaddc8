//! Data types.

use super::{Clause, Location, TypeId};

/// The type of a port, a variable or an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// `Boolean`.
    Bool,
    /// `Character`: one unsigned byte, and an integer in a contract.
    Char,
    /// A machine integer. The range limits what is stored, not a contract's arithmetic.
    Int(IntType),
    /// An integer with no range. Only expressions and functions have this type.
    Integer,
    /// `Float_32`.
    F32,
    /// `Float_64`.
    F64,
    /// An enum, struct or array. `Base_Types::String` is an array of `Character`.
    Data(TypeId),
}

/// A machine integer's representation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntType {
    /// Whether it holds negative values.
    pub signed: bool,
    /// 8, 16, 32 or 64.
    pub bits: u8,
}

/// A named type.
#[derive(Clone, Debug)]
pub struct DataType {
    /// Its package. Nested packages are joined by `_`.
    pub package: String,
    /// Its name in the package.
    pub name: String,
    /// What it holds.
    pub shape: Shape,
    /// The bytes of one value, as C pads it on AArch64.
    pub bytes: usize,
    /// Its own invariants, over [`Variable::Subject`](super::Variable::Subject).
    pub invariants: Vec<Clause>,
    /// Its definition, unless it is built in.
    pub location: Option<Location>,
}

/// What a named type holds.
#[derive(Clone, Debug)]
pub enum Shape {
    /// At least one member, counted from 0.
    Enum(Vec<String>),
    /// At least one field, in HAMR's order: those with no keyword, then parts, then attributes,
    /// and in each group the type's own before those that it inherits.
    Struct(Vec<Field>),
    /// A fixed number of elements, at least one.
    Array {
        /// The type of each.
        element: Type,
        /// How many.
        length: usize,
    },
}

/// A name with a type: a struct's field, a state variable or a function's parameter.
#[derive(Clone, Debug)]
pub struct Field {
    /// Its name in the model.
    pub name: String,
    /// Its type.
    pub ty: Type,
}

impl Type {
    /// The bytes of one stored value. `types` are those of its system.
    pub fn bytes(self, types: &[DataType]) -> usize {
        match self {
            Self::Bool | Self::Char => 1,
            Self::Int(int) => usize::from(int.bits / 8),
            Self::F32 => 4,
            Self::F64 | Self::Integer => 8,
            Self::Data(id) => types[id.0].bytes,
        }
    }

    /// Whether it is `Char`, `Int` or `Integer`.
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Char | Self::Int(_) | Self::Integer)
    }

    /// Whether it is `F32` or `F64`.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    /// Whether it is an integer or a float.
    pub fn is_number(self) -> bool {
        self.is_integer() || self.is_float()
    }

    /// Whether a contract may use a value of this type where it wants the other.
    pub fn mixes_with(self, other: Self) -> bool {
        self == other || self.is_integer() && other.is_integer()
    }
}

impl IntType {
    /// The values that it holds.
    pub fn values(self) -> std::ops::RangeInclusive<i128> {
        let count = 1 << self.bits;
        if self.signed { -count / 2..=count / 2 - 1 } else { 0..=count - 1 }
    }
}
