//! Values as the bytes that a domain has for them.

use alloc::vec::Vec;

use crate::domains::Span;

/// Data that can be read from a domain's memory and written to it: integers, floats, `bool`, arrays
/// of plain data, and structs that are declared with [`plain!`](crate::plain).
#[diagnostic::on_unimplemented(note = "declare a struct of plain data inside `crate::plain!`")]
pub trait Plain: Sized {
    /// The value that these bytes stand for. There are `size_of::<Self>()` of them.
    fn from_bytes(bytes: &[u8]) -> Self;

    /// Writes the value into as many bytes.
    fn to_bytes(&self, bytes: &mut [u8]);
}

/// The span of a `T` at this offset, and zeroed bytes for it.
pub fn blank<T>(offset: Option<usize>) -> (Span, Vec<u8>) {
    let bytes = size_of::<T>();
    (Span { offset, bytes, kind: core::any::type_name::<T>() }, alloc::vec![0; bytes])
}

macro_rules! numbers {
    ($($number:ty)*) => {$(
        impl Plain for $number {
            #[inline]
            fn from_bytes(bytes: &[u8]) -> Self {
                Self::from_le_bytes(bytes.try_into().expect("there are as many bytes as it has"))
            }

            #[inline]
            fn to_bytes(&self, bytes: &mut [u8]) {
                bytes.copy_from_slice(&self.to_le_bytes());
            }
        }
    )*};
}

numbers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64);

/// As in C, any byte but 0 is true.
impl Plain for bool {
    fn from_bytes(bytes: &[u8]) -> Self {
        bytes[0] != 0
    }

    fn to_bytes(&self, bytes: &mut [u8]) {
        bytes[0] = (*self).into();
    }
}

impl<T: Plain, const N: usize> Plain for [T; N] {
    fn from_bytes(bytes: &[u8]) -> Self {
        core::array::from_fn(|index| {
            T::from_bytes(&bytes[index * size_of::<T>()..][..size_of::<T>()])
        })
    }

    fn to_bytes(&self, bytes: &mut [u8]) {
        for (index, item) in self.iter().enumerate() {
            item.to_bytes(&mut bytes[index * size_of::<T>()..][..size_of::<T>()]);
        }
    }
}

/// Declares structs of [`Plain`](crate::Plain) data, with C's layout. They are `Copy`,
/// `Debug` and `PartialEq`, and their padding is written as zeros.
///
/// ```
/// use hyperstep_shipped::plain;
/// use hyperstep_shipped::Plain;
///
/// plain! {
///     struct Sample {
///         is_valid: bool,
///         levels: [u16; 2],
///     }
/// }
/// assert_eq!(Sample::from_bytes(&[1, 9, 2, 0, 0, 1]), Sample { is_valid: true, levels: [2, 256] });
/// ```
#[macro_export]
macro_rules! plain {
    ($($(#[$about:meta])* $vis:vis struct $name:ident {
        $($(#[$doc:meta])* $field_vis:vis $field:ident: $kind:ty),* $(,)?
    })*) => {$(
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[repr(C)]
        $vis struct $name { $($(#[$doc])* $field_vis $field: $kind),* }

        impl $crate::Plain for $name {
            fn from_bytes(bytes: &[u8]) -> Self {
                Self { $($field: <$kind as $crate::Plain>::from_bytes(
                    &bytes[::core::mem::offset_of!(Self, $field)..][..::core::mem::size_of::<$kind>()]
                )),* }
            }

            fn to_bytes(&self, bytes: &mut [u8]) {
                $($crate::Plain::to_bytes(
                    &{ self.$field },
                    &mut bytes[::core::mem::offset_of!(Self, $field)..][..::core::mem::size_of::<$kind>()],
                );)*
            }
        }
    )*};
}
