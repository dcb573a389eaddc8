//! Turns SysML v2 and GUMBO text into one checked, instantiated [`System`].
//!
//! [`Model::load`] parses files into a tree of declarations. [`Model::instantiate`] checks what one
//! root system uses, and nothing else. Whatever would change behaviour and is not supported is an
//! error: a contract is never skipped.
//!
//! Of Hyperstep's crates it may use only `text`. It generates no code and prints nothing.

#![forbid(unsafe_code)]

mod check;
mod error;
mod gumbo;
mod library;
pub mod limits;
mod model;
mod names;
mod source;
mod sysml;
mod system;

pub use error::{Error, Errors};
pub use model::{Model, Options};
pub use system::*;
