//! The prover gives C the meaning that a compiler does.

mod corners;
mod differential;
mod generate;
mod native;
