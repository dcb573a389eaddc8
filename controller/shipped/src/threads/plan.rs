//! What generated code tells the controller about a HAMR system's shipped ELFs.

use hyperstep_supervisor::kernel::Channel;

pub use super::ring::Ring;

/// One image's system and tests.
pub struct Plan {
    /// The system as its model has it.
    pub threads: &'static hyperstep_controller::Plan,
    /// The system as Microkit has it.
    pub domains: &'static crate::plan::Plan,
    /// Each thread's ELF. A stand-in has none.
    pub programs: &'static [Option<Program>],
    /// The rings that each connection's values are put in, the deepest last. There is one for each
    /// depth among its readers.
    pub rings: &'static [&'static [Ring]],
}

/// One thread's ELF.
pub struct Program {
    /// The index of its domain.
    pub domain: usize,
    /// The controller's end of the channel on which its `_MON` notifies it.
    pub channel: Channel,
    /// The addresses at which its panic handler loops.
    pub panic_loops: &'static [u64],
    /// Its inputs.
    pub inputs: &'static [Reader],
    /// The connection of each of its outputs.
    pub outputs: &'static [usize],
    /// The pieces of each of its state variables, unless that cannot be reached.
    pub state: &'static [Option<&'static [Piece]>],
}

/// An input.
pub struct Reader {
    /// The ring that the description maps for it.
    pub ring: Ring,
    /// The address of its count of the values that it has taken or lost.
    pub cursor: u64,
}

/// Some bytes of a state variable. An optimizer may scatter a variable's fields.
pub struct Piece {
    /// Where they lie in the value.
    pub offset: usize,
    /// How many they are.
    pub bytes: usize,
    /// Where the thread keeps them.
    pub place: Place,
}

/// Where a thread keeps a piece.
#[derive(Clone, Copy)]
pub enum Place {
    /// At this address.
    Memory(u64),
    /// It is only ever one of these two numbers, and the byte at this address says which.
    Flag(u64, [u64; 2]),
}
