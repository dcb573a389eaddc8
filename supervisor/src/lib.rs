//! What runs beside a system's shipped ELFs, and the controller's side of each part.
//!
//! | Part | Is | Its code in `c/` | Its side here |
//! |---|---|---|---|
//! | The supervisor | The parent of all, above every domain | `supervisor.c` | [`watch`], [`uart`] |
//! | An agent | A domain that makes or takes a stand-in's calls | `agent.c` | [`agent`] |
//! | The stub | A page of code in each of the user's domains | `stub.S` | [`stub`] |
//! | The scheduler's machine | What steps HAMR's ELFs, inside the controller | `turns.c` | [`turns`] |
//! | The kernel | | `kernel.c` | [`kernel`] |
//!
//! It holds no policy: `hyperstep-shipped` decides what is done. Of Hyperstep's crates this
//! uses only `board`.

#![no_std]
#![expect(unsafe_code, reason = "this crate wraps the kernel and shared pages in safe types")]

pub mod agent;
pub mod kernel;
pub mod qemu;
mod shared;
pub mod stub;
pub mod turns;
pub mod uart;
pub mod watch;
