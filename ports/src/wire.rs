//! Values as bytes, in C's layout.

#![expect(unsafe_code, reason = "checked bytes are read as a value")]

use hyperstep_board::Bytes;

/// A type that can cross a port. Its bytes are those of its `repr(C)` form.
///
/// Bytes are checked before they are read, because a C thread can send an enum or a `bool` that has
/// no Rust value.
///
/// # Safety
///
/// Whatever [`is_value`](Self::is_value) accepts must be a value of the type, as it lies in memory.
pub unsafe trait Wire: Copy {
    /// The value of zeroed bytes: zeros, and each enum's first member.
    const ZERO: Self;
    /// Whether every bit pattern is a valid value.
    const IS_DENSE: bool;

    /// Whether `bytes` start with a value.
    fn is_value(bytes: &Bytes) -> bool;

    /// Reads the value at the start of `bytes`, if there is one.
    #[inline]
    fn decode(bytes: &Bytes) -> Option<Self> {
        if Self::is_value(bytes) { Some(valid(bytes)) } else { None }
    }

    /// Writes the value at the start of `bytes`.
    fn encode(&self, bytes: &Bytes);
}

/// Reads the value at the start of `bytes`, and panics if they are invalid.
///
/// It is copied once, straight to where the caller wants it, so it takes no more of a thread's stack
/// than the thread's own variable does.
#[inline(always)]
#[track_caller]
pub(crate) fn valid<T: Wire>(bytes: &Bytes) -> T {
    let bytes = &bytes[..size_of::<T>()];
    if !T::is_value(bytes) {
        panic!("a C thread wrote bytes that are no {}", core::any::type_name::<T>());
    }
    // SAFETY: there are enough bytes, and `Wire` vouches that they are a value.
    unsafe { bytes.as_ptr().cast::<T>().read_unaligned() }
}

macro_rules! numbers {
    ($($ty:ty)*) => {$(
        // SAFETY: all bytes are a number.
        unsafe impl Wire for $ty {
            const ZERO: Self = 0 as Self;
            const IS_DENSE: bool = true;

            #[inline]
            fn is_value(_: &Bytes) -> bool {
                true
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

// SAFETY: `false` is 0, and `true` is 1.
unsafe impl Wire for bool {
    const ZERO: Self = false;
    const IS_DENSE: bool = false;

    #[inline]
    fn is_value(bytes: &Bytes) -> bool {
        bytes[0].get() <= 1
    }

    #[inline]
    fn encode(&self, bytes: &Bytes) {
        bytes[0].set(u8::from(*self));
    }
}

// SAFETY: an array is its elements, and each is checked.
unsafe impl<T: Wire, const N: usize> Wire for [T; N] {
    const ZERO: Self = [T::ZERO; N];
    const IS_DENSE: bool = T::IS_DENSE;

    #[inline]
    fn is_value(bytes: &Bytes) -> bool {
        T::IS_DENSE || bytes[..size_of::<Self>()].chunks_exact(size_of::<T>()).all(T::is_value)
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
        #[allow(unsafe_code)]
        // SAFETY: each field is checked where it lies. `ZERO` would not compile without one.
        unsafe impl $crate::Wire for $name {
            const ZERO: Self = Self { $($field: <$ty as $crate::Wire>::ZERO),+ };
            const IS_DENSE: bool = $(<$ty as $crate::Wire>::IS_DENSE)&&+;

            #[inline]
            fn is_value(bytes: &$crate::board::Bytes) -> bool {
                $(<$ty as $crate::Wire>::is_value(&bytes[::core::mem::offset_of!(Self, $field)..]))&&+
            }

            #[inline]
            fn encode(&self, bytes: &$crate::board::Bytes) {
                $($crate::Wire::encode(&self.$field, &bytes[::core::mem::offset_of!(Self, $field)..]);)+
            }
        }
        $crate::wire!(default $name);
    };
    (enum $name:ident { $($member:ident),+ $(,)? }) => {
        #[allow(unsafe_code)]
        // SAFETY: only a member's own number is accepted, and the enum has that number's size.
        unsafe impl $crate::Wire for $name {
            const ZERO: Self = [$(Self::$member),+][0];
            const IS_DENSE: bool = false;

            #[inline]
            fn is_value(bytes: &$crate::board::Bytes) -> bool {
                const { ::core::assert!(::core::mem::size_of::<Self>() == 4) };
                let number = <u32 as $crate::Wire>::decode(bytes);
                number.is_some_and(|number| $(number == Self::$member as u32)||+)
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
