//! What GCC's sanitizer calls when a C thread does something that C leaves undefined.
//!
//! A trap would need no such functions. But it does not say what went wrong, and GCC merges the
//! traps of a function, which loses their lines.

#![expect(unsafe_code, reason = "the interface to C")]

use core::ffi::{CStr, c_char};

use hyperstep_board::outbox::Death;
use hyperstep_board::unit;

/// The source location of a check. Each handler's first argument starts with one.
#[repr(C)]
struct Place {
    file: *const c_char,
    line: u32,
    column: u32,
}

impl Place {
    fn fail(&self, what: &str) -> ! {
        // SAFETY: only GCC makes a `Place`, and its file is a string literal or null.
        let file = (!self.file.is_null()).then(|| unsafe { CStr::from_ptr(self.file) });
        let file = file.and_then(|file| file.to_str().ok()).unwrap_or("?");
        unit::die(Death::Panic, format_args!("{file}:{}: {what}", self.line))
    }
}

macro_rules! handlers {
    ($($name:ident: $what:literal,)*) => {$(
        #[unsafe(export_name = concat!("__ubsan_handle_", stringify!($name)))]
        extern "C" fn $name(place: &Place) -> ! {
            place.fail($what)
        }
    )*};
}

handlers! {
    add_overflow_abort: "attempt to add with overflow",
    sub_overflow_abort: "attempt to subtract with overflow",
    mul_overflow_abort: "attempt to multiply with overflow",
    negate_overflow_abort: "attempt to negate with overflow",
    shift_out_of_bounds_abort: "attempt to shift out of range, or to shift a negative value left",
    out_of_bounds_abort: "index out of bounds",
    type_mismatch_v1_abort: "access through a pointer that is misaligned, or outside its object",
    pointer_overflow_abort: "pointer arithmetic with overflow",
    float_cast_overflow_abort: "conversion of a float that the integer type cannot hold",
    load_invalid_value_abort: "read of a bool that is neither 0 nor 1",
    vla_bound_not_positive_abort: "the length of an array is not positive",
    invalid_builtin_abort: "attempt to count the leading or trailing zeros of 0",
    nonnull_arg_abort: "null passed for an argument that is declared nonnull",
    builtin_unreachable: "reached __builtin_unreachable",
}

#[unsafe(no_mangle)]
extern "C" fn __ubsan_handle_nonnull_return_v1_abort(_attribute: &Place, place: &Place) -> ! {
    place.fail("null returned by a function that is declared returns_nonnull")
}

#[repr(C)]
struct Division {
    place: Place,
    /// The operands' kind, and then twice the logarithm of their bits, plus 1 if they are signed.
    operands: &'static [u16; 2],
}

/// GCC passes an operand by value if it fits a word, and by address if it is wider.
#[unsafe(no_mangle)]
unsafe extern "C" fn __ubsan_handle_divrem_overflow_abort(
    division: &Division,
    _dividend: *const u128,
    divisor: *const u128,
) -> ! {
    let is_zero = match 1 << (division.operands[1] >> 1) > usize::BITS {
        // SAFETY: GCC passes the address of a 128-bit integer.
        true => unsafe { divisor.read_unaligned() == 0 },
        false => divisor.is_null(),
    };
    division.place.fail(match is_zero {
        true => "attempt to divide by zero",
        false => "attempt to divide with overflow",
    })
}
