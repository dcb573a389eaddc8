//! The size of a data type.

use crate::{Shape, Type, TypeId};

/// A type as C lays it out, and how many types deep it is.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub bytes: usize,
    align: usize,
    pub depth: usize,
}

impl Layout {
    /// `named` gives the layout of a type that the shape contains.
    pub fn of(shape: &Shape, named: impl Fn(TypeId) -> Self) -> Self {
        let inner = match shape {
            Shape::Enum(_) => Self::scalar(4),
            &Shape::Array { element, length } => {
                let element = Self::of_type(element, named);
                Self { bytes: element.bytes.saturating_mul(length), ..element }
            }
            Shape::Struct(fields) => fields
                .iter()
                .map(|field| Self::of_type(field.ty, &named))
                .fold(Self { bytes: 0, align: 1, depth: 0 }, |before, field| Self {
                    bytes: before.bytes.next_multiple_of(field.align) + field.bytes,
                    align: before.align.max(field.align),
                    depth: before.depth.max(field.depth),
                }),
        };
        Self { bytes: inner.bytes.next_multiple_of(inner.align), depth: inner.depth + 1, ..inner }
    }

    fn of_type(ty: Type, named: impl Fn(TypeId) -> Self) -> Self {
        match ty {
            Type::Data(id) => named(id),
            scalar => Self::scalar(scalar.bytes(&[])),
        }
    }

    fn scalar(bytes: usize) -> Self {
        Self { bytes, align: bytes, depth: 0 }
    }
}
