//! Values of the model's types as trees of scalar terms.

use hyperstep_glue::Value;
use hyperstep_model::{Shape, System, Type};
use hyperstep_term::{Precision, Sort, Term};

use crate::solver::Sexp;

/// A value as terms. It does not record its type.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Symbolic {
    /// A Boolean, a number or a member of an enum.
    Scalar(Term),
    /// A struct's fields, or an array's elements.
    Parts(Vec<Symbolic>),
}

impl Symbolic {
    /// A known value.
    pub fn of(system: &System, ty: Type, value: &Value) -> Self {
        Self::Scalar(match value {
            &Value::Bool(truth) => Term::bool(truth),
            &Value::Int(number) => Term::int(number),
            &Value::Float(number) => Term::float(number, precision(ty)),
            &Value::Member(index) => Term::int(index as i128),
            Value::Parts(values) => {
                let parts = part_types(system, ty).into_iter().zip(values);
                return Self::Parts(parts.map(|(ty, it)| Self::of(system, ty, it)).collect());
            }
        })
    }

    /// A value whose scalars `leaf` gives, in order.
    pub fn build(system: &System, ty: Type, leaf: &mut impl FnMut(Type) -> Term) -> Self {
        match &part_types(system, ty)[..] {
            [] => Self::Scalar(leaf(ty)),
            parts => Self::Parts(parts.iter().map(|&ty| Self::build(system, ty, leaf)).collect()),
        }
    }

    /// `then` if `test` holds, and else `otherwise`. Both must have the same type.
    pub(super) fn choose(test: Term, then: &Self, otherwise: &Self) -> Self {
        match then {
            &Self::Scalar(then) => Self::Scalar(test.choose(then, otherwise.term())),
            Self::Parts(parts) => {
                let pairs = parts.iter().zip(otherwise.parts());
                Self::Parts(pairs.map(|(a, b)| Self::choose(test, a, b)).collect())
            }
        }
    }

    /// A scalar's term.
    pub fn term(&self) -> Term {
        match self {
            &Self::Scalar(term) => term,
            Self::Parts(_) => unreachable!("the checker gave a scalar's type to an aggregate"),
        }
    }

    /// Its fields or elements. A scalar has none.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Scalar(_) => &[],
            Self::Parts(parts) => parts,
        }
    }

    /// Its scalars, in order.
    pub fn leaves(&self) -> Vec<Term> {
        match self {
            Self::Scalar(term) => vec![*term],
            Self::Parts(parts) => parts.iter().flat_map(Self::leaves).collect(),
        }
    }
}

/// The precision of a float type.
pub(super) fn precision(ty: Type) -> Precision {
    if ty == Type::F32 { Precision::Single } else { Precision::Double }
}

/// The sort of a scalar type. A member of an enum is its index.
pub(super) fn sort(ty: Type) -> Sort {
    match ty {
        Type::Bool => Sort::Bool,
        Type::F32 | Type::F64 => Sort::Float(precision(ty)),
        _ => Sort::Int,
    }
}

/// The type of each field or element. A scalar has none.
pub fn part_types(system: &System, ty: Type) -> Vec<Type> {
    let Type::Data(id) = ty else { return Vec::new() };
    match &system[id].shape {
        Shape::Enum(_) => Vec::new(),
        Shape::Struct(fields) => fields.iter().map(|field| field.ty).collect(),
        &Shape::Array { element, length } => vec![element; length],
    }
}

/// The type of each of [`Symbolic::leaves`].
pub fn leaf_types(system: &System, ty: Type) -> Vec<Type> {
    match &part_types(system, ty)[..] {
        [] => vec![ty],
        parts => parts.iter().flat_map(|&ty| leaf_types(system, ty)).collect(),
    }
}

/// The least and the greatest value of an integer type or an enum.
pub fn range(system: &System, ty: Type) -> Option<(i128, i128)> {
    match ty {
        Type::Char => Some((0, 255)),
        Type::Int(int) => Some(int.values().into_inner()),
        Type::Integer => Some((i128::MIN, i128::MAX)),
        Type::Data(id) if let Shape::Enum(members) = &system[id].shape => {
            Some((0, members.len() as i128 - 1))
        }
        _ => None,
    }
}

/// Takes one value from what the solver gave for its [`Symbolic::leaves`].
pub fn decode(system: &System, ty: Type, leaves: &mut impl Iterator<Item = Sexp>) -> Option<Value> {
    let parts = part_types(system, ty);
    if !parts.is_empty() {
        let parts = parts.into_iter().map(|ty| decode(system, ty, leaves));
        return parts.collect::<Option<_>>().map(Value::Parts);
    }
    let leaf = leaves.next()?;
    match ty {
        Type::Bool => leaf.boolean().map(Value::Bool),
        Type::F32 | Type::F64 => leaf.float().map(Value::Float),
        Type::Data(_) => {
            let (index, (low, high)) = (leaf.integer()?, range(system, ty)?);
            (low..=high).contains(&index).then_some(Value::Member(index as usize))
        }
        _ => leaf.integer().map(Value::Int),
    }
}
