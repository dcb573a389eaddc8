//! Runs the units and the scheduler of a `bare` or `host` image in one address space.
//!
//! Each unit is a coroutine, and the scheduler says which one has the turn. This is not a kernel:
//! it isolates nothing. It only notices a fault or a tick, and abandons the unit if the scheduler
//! halts it. Of Hyperstep's crates it uses `board` and `scheduler`.

#![no_std]
#![expect(unsafe_code, reason = "it switches stacks and handles faults")]

#[cfg_attr(target_os = "none", path = "bare.rs")]
#[cfg_attr(not(target_os = "none"), path = "host.rs")]
mod board;
mod context;
mod image;
mod turns;

use core::fmt::{self, Write};

struct Console;

impl Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        board::write(text.as_bytes());
        Ok(())
    }
}

/// Ends the run for a reason that no test can be blamed for.
pub fn fatal(why: fmt::Arguments<'_>) -> ! {
    let _ = writeln!(Console, "\nHYPERSTEP|FATAL: {why}");
    board::exit(false)
}

/// # Safety
///
/// `bytes` must point to `len` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn hyperstep_console(bytes: *const u8, len: usize) {
    // SAFETY: the caller's obligation.
    board::write(unsafe { core::slice::from_raw_parts(bytes, len) });
}

#[unsafe(no_mangle)]
extern "C" fn hyperstep_console_input() -> u8 {
    board::read()
}

/// # Safety
///
/// `why` must be a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn platform_fatal(why: *const core::ffi::c_char) {
    // SAFETY: the caller's obligation.
    let why = unsafe { core::ffi::CStr::from_ptr(why) };
    fatal(format_args!("{why:?}"))
}
