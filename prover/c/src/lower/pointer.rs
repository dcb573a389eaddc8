//! Pointers that are made or converted, with the checks that go with them.

use super::expr::Value;
use super::{Lowerer, Result};
use crate::arithmetic::constant;
use crate::program::{At, Check, Expr};
use crate::types::Type;

fn checked(expr: Expr, check: Check, at: &At) -> Expr {
    Expr::Checked(expr.into(), check, at.clone())
}

/// Adds checks to an address that becomes a pointer value, since no read or write follows to show
/// that it is valid.
pub fn checked_address(address: Expr, at: &At) -> Expr {
    match address {
        Expr::Member(whole, record, index) => {
            let mut whole = checked_address(*whole, at);
            let is_object = match &whole {
                Expr::Address(_) | Expr::Member(..) => true,
                Expr::Offset(pair, ..) => matches!(pair[1], Expr::Checked(_, Check::Below(_), _)),
                _ => false,
            };
            if whole.variable().is_none() {
                whole = checked(whole, Check::NotNull, at);
            }
            if !is_object {
                whole = checked(whole, Check::Struct(record), at);
            }
            Expr::Member(whole.into(), record, index)
        }
        Expr::Offset(pair, size, ty) => {
            let [base, index] = *pair;
            // A pointer's type is no evidence that there is such an array.
            let is_checked = matches!(index, Expr::Checked(_, Check::Below(_) | Check::UpTo(_), _))
                && matches!(base, Expr::Address(_) | Expr::Member(..));
            let offset = Expr::Offset([checked_address(base, at), index].into(), size, ty);
            if is_checked { offset } else { checked(offset, Check::InObject, at) }
        }
        other => other,
    }
}

/// A `void *` that is taken for bytes, which may run from one row of an array into the next.
pub fn across_rows(pointer: Expr) -> Expr {
    match pointer {
        Expr::Checked(inner, Check::Row(_), _)
            if matches!(*inner, Expr::Checked(_, Check::Untyped(_), _)) =>
        {
            *inner
        }
        other => other,
    }
}

/// A `void *` that is only compared or taken for bytes, without what its conversion would check.
pub fn unaligned(pointer: Expr) -> Expr {
    match across_rows(pointer) {
        Expr::Checked(pointer, Check::Untyped(_), _) => *pointer,
        other => other,
    }
}

impl Lowerer<'_> {
    pub(super) fn pointer_to(&mut self, address: Expr, ty: &Type, at: &At) -> Result<Value> {
        self.require_lasting(&address, &at.place)?;
        if let Some(id) = address.variable() {
            self.program.variables[id.0].escapes = true;
        }
        Ok(Value { expr: checked_address(address, at), ty: ty.pointer() })
    }

    /// The address of an array, for a pointer to its elements, which must not leave it.
    pub(super) fn row(&self, address: Expr, ty: &Type, at: &At) -> Expr {
        let declared = match address {
            Expr::Address(id) => Some(&self.program[id].ty),
            Expr::Member(_, record, index) => Some(&self.program.records.members(record)[index].1),
            _ => None,
        };
        if declared == Some(ty) {
            return address;
        }
        checked(checked_address(address, at), Check::Row(ty.dimensions()), at)
    }

    /// Makes a pointer to `from` into one to `to`, which is another type.
    pub(super) fn convert_pointer(
        &mut self,
        pointer: Expr,
        from: &Type,
        to: &Type,
        at: &At,
    ) -> Result<Expr> {
        let pointer = match (from.element(), to.element()) {
            (from, to) if from == to => pointer,
            (from, to) if from.is_compatible(to) => {
                checked(pointer, Check::Converted(to.innermost().clone()), at)
            }
            (ty, Type::Void) | (Type::Void, ty) => {
                if !self.program.untyped.contains(ty) {
                    self.program.untyped.push(ty.clone());
                }
                let check = if *to == Type::Void { Check::Untyped } else { Check::Retyped };
                checked(pointer, check(ty.clone()), at)
            }
            (Type::Unsupported(what), _) | (_, Type::Unsupported(what)) => {
                return at.place.unsupported(what);
            }
            _ => return at.place.unsupported("a conversion between pointers to different types"),
        };
        Ok(if let Type::Array(..) = from { checked(pointer, Check::Row(1), at) } else { pointer })
    }

    /// Converts as a cast does. Only a cast can take one struct with no tag for another like it.
    pub(super) fn cast(&mut self, value: Value, to: &Type, at: &At) -> Result<Expr> {
        let is_same_struct =
            matches!(to.innermost(), Type::Struct(_)) && to.innermost() == value.ty.innermost();
        let expr = self.convert(value, to, at)?;
        Ok(if is_same_struct && to.scalar().is_some() && constant(&expr).is_none() {
            checked(expr, Check::Converted(to.innermost().clone()), at)
        } else {
            expr
        })
    }
}
