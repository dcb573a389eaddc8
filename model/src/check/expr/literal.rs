//! Numbers and their suffixes.

use super::{Typer, typed};
use crate::check::Checked;
use crate::gumbo::Number;
use crate::source::Span;
use crate::{Expr, ExprKind, IntType, Type};

/// The type that a literal's suffix names, or a cast's name after its `to`.
pub(super) fn suffix_type(suffix: &str) -> Option<Type> {
    let suffix = suffix.to_ascii_lowercase();
    match suffix.split_at_checked(1)? {
        ("z", "") => Some(Type::Integer),
        ("f", "32") => Some(Type::F32),
        ("f", "64") => Some(Type::F64),
        (sign @ ("i" | "s" | "u"), bits @ ("8" | "16" | "32" | "64")) => {
            Some(Type::Int(IntType { signed: sign != "u", bits: bits.parse().ok()? }))
        }
        _ => None,
    }
}

impl Typer<'_, '_> {
    pub(super) fn number(
        &mut self,
        number: &Number,
        hint: Option<Type>,
        span: Span,
    ) -> Checked<Expr> {
        let ty = match (&number.suffix, hint) {
            (Some(suffix), _) => suffix_type(&suffix.text).ok_or_else(|| {
                let help = "use `i`, `s` or `u` with 8, 16, 32 or 64, or `f32` or `f64`";
                self.checker.error(suffix.span, format!("unknown suffix `{suffix}`"), help)
            })?,
            (None, Some(float)) if float.is_float() => float,
            (None, _) if number.is_whole => Type::Integer,
            (None, _) => Type::F64,
        };
        let digits = &number.digits;
        let finite = |value: f64| value.is_finite().then_some(ExprKind::Float(value));
        let kind = match ty {
            // Going through `f64` would round twice.
            Type::F32 => digits.parse::<f32>().ok().map(f64::from).and_then(finite),
            Type::F64 => digits.parse().ok().and_then(finite),
            Type::Int(int) => {
                digits.parse().ok().filter(|value| int.values().contains(value)).map(ExprKind::Int)
            }
            _ => digits.parse().ok().map(ExprKind::Int),
        };
        kind.map(|kind| typed(kind, ty, span)).ok_or_else(|| {
            let message = format!("this number is not a value of `{}`", self.checker.type_name(ty));
            self.checker.error(span, message, "change the number or its suffix")
        })
    }
}
