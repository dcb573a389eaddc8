//! Reads and writes the scalars in a value's bytes. A *leaf* says where a scalar, or an array of
//! them, lies in the value.

/// What a scalar is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An enum or a Boolean, with its number of values.
    Choice(u32),
    /// A signed integer.
    Signed,
    /// An unsigned integer or a character.
    Unsigned,
    /// A float.
    Float,
}

/// One scalar, or several of one kind side by side.
#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    /// The offset of the first scalar in the value.
    pub offset: usize,
    /// The size of each scalar.
    pub bytes: usize,
    /// The kind of each scalar.
    pub kind: Kind,
    /// How many there are.
    pub count: usize,
}

/// The low `bytes` of `bits`, as a signed number.
pub(crate) fn extend(bits: u64, bytes: usize) -> i64 {
    let unused = 64 - 8 * bytes;
    (bits as i64) << unused >> unused
}

/// Splits a value's leaves into one leaf for each scalar.
pub(crate) fn scalars(leaves: &[Leaf]) -> impl Iterator<Item = Leaf> {
    leaves.iter().flat_map(|leaf| (0..leaf.count).map(|index| leaf.nth(index)))
}

impl Leaf {
    pub(crate) fn nth(self, index: usize) -> Self {
        Self { offset: self.offset + index * self.bytes, count: 1, ..self }
    }

    /// An integer's value, a choice's index or a float's bits.
    pub(crate) fn get(self, value: &[u8]) -> i128 {
        let bytes = value[self.offset..][..self.bytes].iter().rev();
        let bits = bytes.fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        if self.kind == Kind::Signed { extend(bits, self.bytes).into() } else { bits.into() }
    }

    /// Writes the scalar. A number that is out of range wraps, so the bytes are always valid.
    pub(crate) fn set(self, value: &mut [u8], number: i128) {
        let bits = match self.kind {
            Kind::Choice(count) => number as u64 % u64::from(count),
            _ => number as u64,
        };
        value[self.offset..][..self.bytes].copy_from_slice(&bits.to_le_bytes()[..self.bytes]);
    }

    pub(crate) fn float(self, bits: i128) -> f64 {
        match self.bytes {
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits as u64),
        }
    }

    /// The bits of a float at this leaf's size. Every NaN becomes the standard one, since a
    /// generated test can write no other.
    pub(crate) fn bits(self, float: f64) -> i128 {
        match (self.bytes, float.is_nan()) {
            (4, true) => f32::NAN.to_bits().into(),
            (4, false) => (float as f32).to_bits().into(),
            (_, true) => f64::NAN.to_bits().into(),
            (_, false) => float.to_bits().into(),
        }
    }

    /// Writes the scalar as `set` does, but first turns any NaN into the standard one.
    pub(crate) fn store(self, value: &mut [u8], number: i128) {
        let is_float = self.kind == Kind::Float;
        self.set(value, if is_float { self.bits(self.float(number)) } else { number });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_is_stored_is_a_value_that_a_test_can_spell() {
        let stored = |kind, bytes, number| {
            let (leaf, mut value) = (Leaf { offset: 1, bytes, kind, count: 2 }.nth(1), [0; 17]);
            leaf.store(&mut value, number);
            assert!(value[..1 + bytes].iter().all(|&byte| byte == 0));
            leaf.get(&value)
        };
        assert_eq!(stored(Kind::Signed, 2, 0x8000), -0x8000);
        assert_eq!(stored(Kind::Unsigned, 8, -1), u64::MAX.into());
        assert_eq!(stored(Kind::Choice(3), 4, 5), 2);
        assert_eq!(stored(Kind::Float, 4, 0xffff_ffff), f32::NAN.to_bits().into());
    }
}
