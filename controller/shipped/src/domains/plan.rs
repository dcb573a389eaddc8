//! What generated code tells the controller about a system of shipped domains.

use hyperstep_controller::Node;
use hyperstep_supervisor::kernel::{Channel, Context, Thread};
use hyperstep_supervisor::watch::Trap;

/// One image's system and tests.
pub struct Plan {
    /// The real domains, in the order in which Microkit starts them.
    pub domains: &'static [Domain],
    /// The domains that tests play.
    pub stand_ins: &'static [StandIn],
    /// The domains that make and take the stand-ins' calls.
    pub agents: &'static [Agent],
    /// The regions that are RAM.
    pub regions: &'static [Region],
    /// The regions that are emulated UARTs.
    pub uarts: &'static [Uart],
    /// Each mapping of an emulated UART.
    pub traps: &'static [Trap],
    /// How long the domains may run before they must be idle.
    pub watchdog_ms: u64,
    /// Whether the kernel has a console, or a domain drives the board's UART.
    pub can_print: bool,
    /// Whether a domain drives the board's UART.
    pub shares_uart: bool,
    /// The size of the controller's stack.
    pub stack_bytes: usize,
    /// The tests.
    pub tests: Node,
}

/// One of the user's domains, which runs its own ELF.
pub struct Domain {
    /// Its name.
    pub name: &'static str,
    /// Its place among the plan's domains.
    pub index: usize,
    /// Its ID as the supervisor's child, unless its parent is another of the user's domains.
    pub child: Option<u64>,
    /// The index of that parent.
    pub parent: Option<usize>,
    /// Whether a domain has a capability by which it can change this one's priority.
    pub is_steered: bool,
    /// The address of each instruction with which it makes a system call.
    pub system_calls: &'static [u64],
    /// Its thread.
    pub thread: Thread,
    /// Its scheduling context, if it is passive or may lend that to a domain that is.
    pub context: Option<Context>,
    /// Whether it is passive.
    pub is_passive: bool,
    /// Its priority.
    pub priority: u8,
    /// Whether it takes turns with another domain of that priority.
    pub takes_turns: bool,
    /// Whether it may use floating-point registers.
    pub has_fpu: bool,
    /// A channel from the controller to it.
    pub channel: Channel,
    /// That channel's ID at its own end.
    pub channel_id: u8,
    /// Where it has the stub.
    pub stub: u64,
    /// The size of its stack.
    pub stack_bytes: u64,
    /// The address and size of each run of pages that its ELF has made writable.
    pub statics: &'static [(u64, u64)],
    /// The variables of its ELF.
    pub symbols: &'static [Symbol],
    /// Its interrupts.
    pub interrupts: &'static [Interrupt],
    /// Each channel on which it can call a real domain, with that domain's index.
    pub servers: &'static [(u8, usize)],
}

/// A variable in an ELF.
pub struct Symbol {
    /// Its name, which for Rust is a path.
    pub name: &'static str,
    /// Its address.
    pub address: u64,
    /// Its size.
    pub bytes: usize,
    /// Whether it lies in writable memory.
    pub is_writable: bool,
}

/// One `<irq>`.
pub struct Interrupt {
    /// Its channel.
    pub id: u8,
    /// Where it comes from.
    pub source: Source,
}

/// Where an interrupt comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// Only from tests, through the interrupt controller and with this number.
    Line(u32),
    /// Only from tests, which write it into the domain's registers. Nothing masks it.
    Registers,
    /// From a real device. Tests can raise it too, as for `Registers`.
    Device,
}

/// A domain that tests play.
pub struct StandIn {
    /// Its name.
    pub name: &'static str,
    /// Its ends of the channels to real domains.
    pub ends: &'static [End],
}

/// A stand-in's end of a channel.
pub struct End {
    /// The stand-in's name.
    pub stand_in: &'static str,
    /// The channel's ID at this end.
    pub id: u8,
    /// The index of the domain at the other end.
    pub peer: usize,
    /// What the description lets this end do.
    pub own: Rights,
    /// What it lets the other end do.
    pub peers: Rights,
    /// Who really has this end.
    pub holder: Holder,
}

/// What one end of a channel may do.
#[derive(Clone, Copy)]
pub struct Rights {
    /// Whether it may notify.
    pub notifies: bool,
    /// Whether it may make protected calls.
    pub calls: bool,
}

/// Who has a stand-in's end of a channel.
#[derive(Clone, Copy)]
pub enum Holder {
    /// The controller itself. The channel carries no calls.
    Controller(Channel),
    /// The agent with this index, as its channel with this ID.
    Agent(usize, u8),
}

/// A domain that makes all of one stand-in's calls, or takes those on one channel.
pub struct Agent {
    /// Its thread.
    pub thread: Thread,
    /// Its scheduling context, if it may lend that to a passive domain.
    pub context: Option<Context>,
    /// The controller's channel to it.
    pub channel: Channel,
}

/// A memory region that is RAM.
pub struct Region {
    /// Its name.
    pub name: &'static str,
    /// Its size.
    pub bytes: usize,
    /// Where it lies in the memory map's area for regions.
    pub offset: usize,
    /// Where its copy for each level of snapshot lies there.
    pub copies: [usize; 2],
}

/// A memory region that is an emulated PL011.
pub struct Uart {
    /// Its name.
    pub name: &'static str,
    /// Its place among the plan's UARTs.
    pub index: usize,
    /// The index of the domain that gets its interrupt, and that interrupt's ID.
    pub interrupt: Option<(usize, u8)>,
}

impl Plan {
    /// Whether a real device may wake a domain at any time.
    pub(crate) fn has_device_interrupts(&self) -> bool {
        self.domains.iter().flat_map(|it| it.interrupts).any(|it| it.source == Source::Device)
    }

    /// Every stand-in's ends.
    pub(crate) fn ends(&self) -> impl Iterator<Item = &'static End> + use<> {
        self.stand_ins.iter().flat_map(|stand_in| stand_in.ends)
    }
}

impl End {
    /// The index of its agent. Every end of a channel that carries calls has one.
    pub(crate) fn agent(&self) -> usize {
        match self.holder {
            Holder::Agent(index, _) => index,
            Holder::Controller(_) => unreachable!("the channel carries no calls"),
        }
    }
}
