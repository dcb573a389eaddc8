//! SysML v2 and GUMBO text to one checked, instantiated [`System`].
//!
//! [`Model::load`] parses files into a tree of declarations. [`Model::instantiate`] judges what one
//! root system uses, and nothing else. Whatever would change behaviour and is not supported is an
//! error: a contract is never skipped.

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
