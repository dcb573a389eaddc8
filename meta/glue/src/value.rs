//! Values of the model's types, and the bytes that hold them on a target.

use hyperstep_model::{Shape, Type};

use crate::Glue;

/// A value of one of the model's types. It does not record which, so callers pass the type too.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A Boolean.
    Bool(bool),
    /// An integer or a character.
    Int(i128),
    /// A float of either width.
    Float(f64),
    /// A member of an enum, by index.
    Member(usize),
    /// A struct's fields, or an array's elements.
    Parts(Vec<Value>),
}

impl Glue<'_> {
    /// How many bytes a value takes.
    pub fn size(&self, ty: Type) -> usize {
        self.layout.size(ty)
    }

    /// The offset and type of each field or element. Any other type has none.
    pub fn parts(&self, ty: Type) -> Vec<(usize, Type)> {
        let Type::Data(id) = ty else { return Vec::new() };
        let types = match &self.system[id].shape {
            Shape::Enum(_) => Vec::new(),
            Shape::Struct(fields) => fields.iter().map(|field| field.ty).collect(),
            &Shape::Array { element, length } => vec![element; length],
        };
        let mut end: usize = 0;
        let place = |ty| {
            let facts = self.layout.facts(ty);
            let offset = end.next_multiple_of(facts.align);
            end = offset + facts.size;
            (offset, ty)
        };
        types.into_iter().map(place).collect()
    }

    /// Decodes a value of type `ty`. `None` if the bytes are too few or are invalid.
    pub fn decode(&self, ty: Type, bytes: &[u8]) -> Option<Value> {
        let bytes = bytes.get(..self.size(ty))?;
        let bits = || bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        Some(match ty {
            Type::Bool => Value::Bool((bits() < 2).then(|| bits() == 1)?),
            Type::Int(int) if int.signed => {
                let unused = 64 - int.bits;
                Value::Int(((bits() as i64) << unused >> unused).into())
            }
            Type::Char | Type::Int(_) => Value::Int(bits().into()),
            Type::Integer => return None,
            Type::F32 => Value::Float(f32::from_bits(bits() as u32).into()),
            Type::F64 => Value::Float(f64::from_bits(bits())),
            Type::Data(id) if let Shape::Enum(members) = &self.system[id].shape => {
                Value::Member(Some(bits() as usize).filter(|&index| index < members.len())?)
            }
            Type::Data(_) => {
                let parts = self.parts(ty).into_iter();
                let parts = parts.map(|(offset, ty)| self.decode(ty, &bytes[offset..]));
                Value::Parts(parts.collect::<Option<_>>()?)
            }
        })
    }

    /// The bytes of a value of this type, with zeros for padding.
    pub fn encode(&self, ty: Type, value: &Value) -> Vec<u8> {
        let mut bytes = match value {
            &Value::Bool(truth) => vec![truth.into()],
            Value::Int(number) => number.to_le_bytes().to_vec(),
            &Value::Float(number) if ty == Type::F32 => (number as f32).to_le_bytes().to_vec(),
            Value::Float(number) => number.to_le_bytes().to_vec(),
            Value::Member(index) => index.to_le_bytes().to_vec(),
            Value::Parts(values) => {
                let mut bytes = Vec::new();
                for ((offset, ty), value) in self.parts(ty).into_iter().zip(values) {
                    bytes.resize(offset, 0);
                    bytes.extend(self.encode(ty, value));
                }
                bytes
            }
        };
        bytes.resize(self.size(ty), 0);
        bytes
    }
}
