//! Integer, character and string literals.

use lang_c::ast::{Constant, Integer, IntegerBase, IntegerSize};

use super::expr::Value;
use super::{Lowerer, Result};
use crate::program::{At, Expr};
use crate::source::Place;
use crate::types::{CHAR, INT, LONG, SIZE, Scalar, Type, UNSIGNED};

fn integer(Integer { base, number, suffix }: &Integer) -> Option<(i128, Scalar)> {
    let radix = match base {
        IntegerBase::Binary => 2,
        IntegerBase::Octal => 8,
        IntegerBase::Decimal => 10,
        IntegerBase::Hexadecimal => 16,
    };
    let value = i128::from_str_radix(number, radix).ok().filter(|_| !suffix.imaginary)?;
    let is_allowed = |ty: &Scalar| {
        let has_sign =
            if ty.is_signed() { !suffix.unsigned } else { suffix.unsigned || radix != 10 };
        has_sign && (ty.size() == 8 || suffix.size == IntegerSize::Int) && value <= ty.range().1
    };
    Some((value, [INT, UNSIGNED, LONG, SIZE].into_iter().find(is_allowed)?))
}

/// The bytes between two quotes, unless it is wide or has an escape that is not plain C.
fn unquote(text: &str) -> Option<Vec<u8>> {
    let mut rest = text.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?.as_bytes();
    let mut bytes = Vec::new();
    while let [first, ..] = *rest {
        let (start, radix, most) = match rest {
            [b'\\', b'x', ..] => (2, 16, usize::MAX),
            [b'\\', b'0'..=b'7', ..] => (1, 8, 3),
            [b'\\', letter, ..] => {
                let index = b"abfnrtv\\'\"?".iter().position(|it| it == letter)?;
                bytes.push(b"\x07\x08\x0c\n\r\t\x0b\\'\"?"[index]);
                rest = &rest[2..];
                continue;
            }
            _ => {
                bytes.push(first);
                rest = &rest[1..];
                continue;
            }
        };
        let digits =
            rest[start..].iter().take(most).take_while(|&&it| char::from(it).is_digit(radix));
        let (digits, after) = rest[start..].split_at(digits.count());
        bytes.push(u8::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()?);
        rest = after;
    }
    Some(bytes)
}

pub fn constant(constant: &Constant, at: &At) -> Result<Value> {
    let typed = match constant {
        Constant::Float(_) => return at.place.unsupported("floating point"),
        Constant::Integer(it) => integer(it),
        Constant::Character(text) => match unquote(text).as_deref() {
            Some(&[byte]) => Some((byte.into(), INT)),
            _ => None,
        },
    };
    match typed {
        Some((value, scalar)) => Ok(Value::number(Expr::Int(value), scalar)),
        None => at.place.unsupported(format_args!("the constant {}", at.text)),
    }
}

/// The bytes of a string literal, with the NUL that ends it.
pub fn string(parts: &[String], place: &Place) -> Result<Vec<u8>> {
    // The preprocessor's output was read as UTF-8, so other bytes are no longer known.
    let parts = parts.iter().map(|part| unquote(part).filter(|_| !part.contains('\u{fffd}')));
    match parts.chain([Some(vec![0])]).collect::<Option<Vec<_>>>() {
        Some(parts) => Ok(parts.concat()),
        None => place.unsupported("a string that is wide, is not UTF-8 or has such an escape"),
    }
}

impl Lowerer<'_> {
    pub(super) fn store_bytes(&mut self, to: &Expr, bytes: &[u8], at: &At) {
        let ty = Type::Number(CHAR);
        for (index, &byte) in bytes.iter().enumerate() {
            let address =
                Expr::Offset([to.clone(), Expr::Int(index as i128)].into(), 1, ty.clone());
            self.store(address, &ty, Expr::Int(byte.into()), at);
        }
    }

    pub(super) fn string_object(&mut self, bytes: &[u8], at: &At) -> Value {
        let ty = Type::Array(Type::Number(CHAR).into(), Some(bytes.len()));
        let id = self.new_static(None, ty.clone(), true);
        self.define_static(id, &at.place, |this| {
            this.store_bytes(&Expr::Address(id), bytes, at);
            Ok(())
        });
        Value { expr: Expr::Address(id), ty }
    }
}
