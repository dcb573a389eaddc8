//! What generated code tells the search about a system.

pub use hyperstep_protocol::call::Function;

/// What to drive, and what to watch.
pub struct Plan {
    /// The ways in which the search may stir the system.
    pub lanes: &'static [Lane],
    /// The stand-in and the channel of each end that takes calls. Each call is answered, with zeros
    /// unless a lane gives another answer.
    pub servers: &'static [(u32, u32)],
    /// The same for each end that can be notified.
    pub listeners: &'static [(u32, u32)],
    /// Each real domain.
    pub domains: &'static [Domain],
    /// How many bytes at the start of each region are watched.
    pub regions: &'static [u32],
}

/// One function on one channel, interrupt, region or UART.
#[derive(Clone, Copy)]
pub struct Lane {
    /// The function.
    pub function: Function,
    /// The index of its stand-in, domain, region or UART.
    pub owner: u32,
    /// Its channel or interrupt, or its region's size.
    pub number: u32,
    /// The index of a real domain that it reaches.
    pub peer: usize,
}

/// What is known of a real domain's ELF.
pub struct Domain {
    /// The numbers that its code compares with, and some others that it uses.
    pub constants: &'static [u64],
    /// The address and the size of each part of its statics that is watched.
    pub variables: &'static [(u64, usize)],
}
