//! Replaces the crate `sel4` in a thread's own code, since the real one needs nightly Rust and a
//! kernel. What it prints goes to the thread's log. It uses only `board`.

#![no_std]

#[doc(hidden)]
pub use hyperstep_board::outbox::print as __print;

/// Prints to the thread's log.
#[macro_export]
macro_rules! debug_print {
    ($($argument:tt)*) => { $crate::__print(::core::format_args!($($argument)*)) };
}

/// Prints a line to the thread's log.
#[macro_export]
macro_rules! debug_println {
    () => { $crate::debug_print!("\n") };
    ($($argument:tt)*) => { $crate::debug_print!("{}\n", ::core::format_args!($($argument)*)) };
}

/// Adds one byte to the thread's log.
pub fn debug_put_char(byte: u8) {
    use hyperstep_board::{outbox::Outbox, unit};

    Outbox::of(unit::identity().unit).log().append(&[byte]);
}
