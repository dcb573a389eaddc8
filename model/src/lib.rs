//! SysML v2 and GUMBO text to one checked, instantiated [`System`].

#![forbid(unsafe_code)]

mod system;

pub use system::*;
