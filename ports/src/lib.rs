//! Port queues in shared memory, and the shim around a user's thread. Of Hyperstep's crates it uses
//! only `board`.
//!
//! | Memory | Written by | Read by |
//! |---|---|---|
//! | A [`Queue`] | its producer, and the controller | its consumers, and the controller |
//! | A thread's mailbox: [`Orders`], each [`Input`]'s own part, each [`Variable`] | the thread, and the controller | the same |

#![cfg_attr(not(test), no_std)]

#[doc(hidden)]
pub mod c;
mod queue;
mod state;
pub mod thread;
mod undefined;
mod validity;
mod wire;

pub use hyperstep_board as board;
pub use queue::{Input, Queue};
pub use state::Variable;
pub use thread::Orders;
pub use validity::Rule;
pub use wire::Wire;
