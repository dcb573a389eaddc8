//! The crate through its public interface: models go in, and systems or errors come out.

mod compositions;
mod contracts;
mod data;
mod expressions;
mod files;
mod limits;
mod mutation;
mod shared;
mod shipped;
mod structure;
mod support;
