//! Values as bytes, in C's layout.

use hyperstep_board::Bytes;

/// A type that can cross a port. Its bytes are those of its `repr(C)` form.
///
/// Values are decoded rather than cast, because a C thread can send an enum or a `bool` that has no
/// Rust value.
pub trait Wire: Copy {
    /// The value of zeroed bytes: zeros, and each enum's first member.
    const ZERO: Self;
    /// Whether all bytes are some value.
    const IS_DENSE: bool;

    /// Reads the value at the start of `bytes`, if there is one.
    fn decode(bytes: &Bytes) -> Option<Self>;

    /// Writes the value at the start of `bytes`.
    fn encode(&self, bytes: &Bytes);
}

macro_rules! numbers {
    ($($ty:ty)*) => {$(
        impl Wire for $ty {
            const ZERO: Self = 0 as Self;
            const IS_DENSE: bool = true;

            #[inline]
            fn decode(bytes: &Bytes) -> Option<Self> {
                let bytes = &bytes[..size_of::<Self>()];
                Some(Self::from_ne_bytes(core::array::from_fn(|i| bytes[i].get())))
            }

            #[inline]
            fn encode(&self, bytes: &Bytes) {
                for (cell, byte) in bytes[..size_of::<Self>()].iter().zip(self.to_ne_bytes()) {
                    cell.set(byte);
                }
            }
        }
    )*};
}

numbers!(i8 i16 i32 i64 u8 u16 u32 u64 f32 f64);

impl Wire for bool {
    const ZERO: Self = false;
    const IS_DENSE: bool = false;

    #[inline]
    fn decode(bytes: &Bytes) -> Option<Self> {
        [false, true].get(usize::from(bytes[0].get())).copied()
    }

    #[inline]
    fn encode(&self, bytes: &Bytes) {
        bytes[0].set(u8::from(*self));
    }
}

impl<T: Wire, const N: usize> Wire for [T; N] {
    const ZERO: Self = [T::ZERO; N];
    const IS_DENSE: bool = T::IS_DENSE;

    fn decode(bytes: &Bytes) -> Option<Self> {
        let mut array = Self::ZERO;
        let chunks = bytes[..size_of::<Self>()].chunks_exact(size_of::<T>());
        for (element, chunk) in array.iter_mut().zip(chunks) {
            *element = T::decode(chunk)?;
        }
        Some(array)
    }

    fn encode(&self, bytes: &Bytes) {
        let chunks = bytes[..size_of::<Self>()].chunks_exact(size_of::<T>());
        for (element, chunk) in self.iter().zip(chunks) {
            element.encode(chunk);
        }
    }
}

/// Implements [`Wire`] and `Default` for a `repr(C)` struct or enum.
#[macro_export]
macro_rules! wire {
    (struct $name:ident { $($field:ident: $ty:ty),+ $(,)? }) => {
        impl $crate::Wire for $name {
            const ZERO: Self = Self { $($field: <$ty as $crate::Wire>::ZERO),+ };
            const IS_DENSE: bool = $(<$ty as $crate::Wire>::IS_DENSE)&&+;

            #[inline]
            fn decode(bytes: &$crate::board::Bytes) -> ::core::option::Option<Self> {
                ::core::option::Option::Some(Self {
                    $($field: $crate::Wire::decode(&bytes[::core::mem::offset_of!(Self, $field)..])?),+
                })
            }

            #[inline]
            fn encode(&self, bytes: &$crate::board::Bytes) {
                $($crate::Wire::encode(&self.$field, &bytes[::core::mem::offset_of!(Self, $field)..]);)+
            }
        }
        $crate::wire!(default $name);
    };
    (enum $name:ident { $($member:ident),+ $(,)? }) => {
        impl $crate::Wire for $name {
            const ZERO: Self = [$(Self::$member),+][0];
            const IS_DENSE: bool = false;

            #[inline]
            fn decode(bytes: &$crate::board::Bytes) -> ::core::option::Option<Self> {
                let index = <u32 as $crate::Wire>::decode(bytes)?;
                [$(Self::$member),+].get(index as usize).copied()
            }

            #[inline]
            fn encode(&self, bytes: &$crate::board::Bytes) {
                $crate::Wire::encode(&(*self as u32), bytes);
            }
        }
        $crate::wire!(default $name);
    };
    (default $name:ident) => {
        impl ::core::default::Default for $name {
            fn default() -> Self {
                <Self as $crate::Wire>::ZERO
            }
        }
    };
}

#[cfg(test)]
mod tests {
    use core::cell::Cell;

    use super::*;

    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    enum Mode {
        Idle,
        Busy,
    }
    wire!(
        enum Mode {
            Idle,
            Busy,
        }
    );

    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    struct Reading {
        valid: bool,
        levels: [i16; 2],
        mode: Mode,
    }
    wire!(
        struct Reading {
            valid: bool,
            levels: [i16; 2],
            mode: Mode,
        }
    );

    const BYTES: [u8; 12] = [1, 0, 0xfe, 0xff, 3, 0, 0, 0, 1, 0, 0, 0];

    #[test]
    fn a_struct_has_the_layout_of_c() {
        let reading = Reading { valid: true, levels: [-2, 3], mode: Mode::Busy };
        let cells = [0; 12].map(Cell::new);
        assert_eq!(Reading::decode(&cells), Some(Reading::default()));
        reading.encode(&cells);
        assert_eq!(cells, BYTES.map(Cell::new));
        assert_eq!(Reading::decode(&cells), Some(reading));
    }

    #[test]
    fn bytes_that_are_no_value_are_refused() {
        for at in [0, 8, 11] {
            let cells = BYTES.map(Cell::new);
            cells[at].set(2);
            assert_eq!(Reading::decode(&cells), None, "byte {at}");
        }
    }
}
