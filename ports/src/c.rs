//! The functions that a C thread's generated glue and the small C library call.
//! `c/include/hyperstep.h` declares them.
//!
//! Callers must pass each `to` or `from` as a pointer to a value of the port's or the variable's
//! own type. That is what makes the unsafe blocks below sound.

#![expect(unsafe_code, reason = "the interface to C")]

use core::ffi::{CStr, c_char};
use core::fmt::Write;
use core::slice;

use hyperstep_board::outbox::{Death, Outbox};
use hyperstep_board::{Bytes, copy, meter, unit};

use crate::{Input, Queue, Rule, Variable};

unsafe extern "C" {
    safe fn hyperstep_initialize();
    safe fn hyperstep_dispatch();
}

pub fn initialize() {
    hyperstep_initialize();
}

pub fn dispatch() {
    hyperstep_dispatch();
}

/// The bytes of the C caller's value, which must be as large as `like`.
unsafe fn callers_value<'a>(value: *const u8, like: &Bytes) -> &'a Bytes {
    // SAFETY: the caller's value has this size. Padding is copied but never interpreted.
    unsafe { slice::from_raw_parts(value.cast(), like.len()) }
}

#[unsafe(no_mangle)]
pub extern "C" fn hyperstep_is_empty(input: &Input) -> bool {
    input.is_empty()
}

#[unsafe(no_mangle)]
pub extern "C" fn hyperstep_num_invalid(input: &Input) -> u64 {
    input.num_invalid()
}

#[unsafe(no_mangle)]
pub extern "C" fn hyperstep_discard(input: &Input) {
    input.keep_last(0);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hyperstep_dequeue(input: &Input, dropped: &mut u64, to: *mut u8) -> bool {
    let Some((value, lost)) = input.take() else {
        return false;
    };
    *dropped = lost;
    let Some(value) = value else {
        return false;
    };
    // SAFETY: the glue passes a pointer to a value of the port's type.
    copy(value, unsafe { callers_value(to, value) });
    true
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hyperstep_sample(input: &Input, to: *mut u8) -> bool {
    let (value, is_fresh) = input.sample();
    // SAFETY: the glue passes a pointer to a value of the port's type.
    copy(value, unsafe { callers_value(to, value) });
    is_fresh
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hyperstep_put(queue: &Queue, from: *const u8) -> bool {
    let slot = queue.push();
    // SAFETY: the glue passes a pointer to a value of the port's type.
    copy(unsafe { callers_value(from, slot) }, slot);
    true
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hyperstep_publish(variable: &Variable, from: *const u8) -> bool {
    let slot = variable.expose();
    // SAFETY: the glue passes a pointer to a value of the variable's type.
    copy(unsafe { callers_value(from, slot) }, slot);
    true
}

#[unsafe(no_mangle)]
pub extern "C" fn hyperstep_log(byte: u8) {
    Outbox::of(unit::identity().unit).log().append(&[byte]);
}

#[unsafe(no_mangle)]
pub extern "C" fn hyperstep_apart(work: extern "C" fn(*mut u8), argument: *mut u8) {
    meter::apart(0, || work(argument));
}

/// The digits of a float's magnitude, for `printf`.
#[repr(C)]
pub struct Digits {
    len: usize,
    text: [u8; 400],
}

#[unsafe(no_mangle)]
pub extern "C" fn hyperstep_digits(value: f64, precision: u8, exponent: bool, to: &mut Digits) {
    let mut text = heapless::String::<400>::new();
    let precision = usize::from(precision);
    // Digits that do not fit are dropped.
    let _ = match exponent {
        true => write!(text, "{value:.precision$e}"),
        false => write!(text, "{value:.precision$}"),
    };
    to.len = text.len();
    to.text[..text.len()].copy_from_slice(text.as_bytes());
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hyperstep_assert_failed(
    condition: *const c_char,
    file: *const c_char,
    line: u32,
) -> ! {
    // SAFETY: the `assert` macro passes string literals.
    let [condition, file] = [condition, file].map(|text| unsafe { CStr::from_ptr(text) });
    let [condition, file] = [condition, file].map(|text| text.to_str().unwrap_or("?"));
    unit::die(Death::Panic, format_args!("{file}:{line}: assertion failed: {condition}"))
}

const _: () = {
    assert!(size_of::<Queue>() == 48 && size_of::<Input>() == 72 && size_of::<Variable>() == 24);
    assert!(size_of::<Rule>() == 20);
    assert!(size_of::<unit::Identity>() == 16 && size_of::<Digits>() == 408);
};
