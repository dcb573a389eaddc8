//! What the controller knows about a fault, and how a failure words it.

use core::fmt::{self, Display};

use hyperstep_board::Bytes;
use hyperstep_board::outbox::Death;
use hyperstep_protocol::Trace;
use hyperstep_scheduler::Cause;

use crate::line::{Draft, Lossy};

/// Whose code was running at a fault.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// That of the thread with this name.
    Thread(&'static str),
    /// That of the shipped domain with this name.
    Domain(&'static str),
    /// That of some shipped domain, which could not be found out.
    Domains,
    /// The test's own.
    Test,
    /// The controller's, inside a call that the test made or between tests.
    Controller,
}

impl Origin {
    /// The name of the thread or the domain, if it was one.
    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Thread(name) | Self::Domain(name) => Some(name),
            Self::Domains | Self::Test | Self::Controller => None,
        }
    }
}

/// Which unit the scheduler halted, why and where.
pub struct FaultReport {
    pub origin: Origin,
    /// What the scheduler saw.
    pub cause: Cause,
    /// The reason that the unit gave, if it ended itself.
    pub death: Option<Death>,
    /// The message that it left with that reason.
    pub message: &'static Bytes,
    /// The address of a bad memory access.
    pub address: u64,
    pub is_stack_overflow: bool,
    pub trace: Option<Trace>,
    /// Whether the user's own build made the code. In what Hyperstep builds, only a library's paths
    /// are absolute.
    pub is_shipped: bool,
}

impl FaultReport {
    /// Whether the running test's time was up.
    pub fn is_timeout(&self) -> bool {
        self.cause == Cause::Timeout || self.death == Some(Death::Timeout)
    }

    /// Whether it was the test's own code that panicked, as its `should_panic` expects.
    pub fn is_expected_panic(&self) -> bool {
        (self.origin, self.death) == (Origin::Test, Some(Death::ExpectedPanic))
    }

    /// Where a test was when its time ran out, as the end of a sentence.
    pub fn timeout_place(&self) -> impl Display {
        fmt::from_fn(|f| {
            if let Origin::Thread(name) = self.origin {
                write!(f, ", waiting for thread {name}")?;
            }
            self.trace.iter().try_for_each(|trace| trace.fmt(f))
        })
    }
}

impl Display for FaultReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_domain = matches!(self.origin, Origin::Domain(_) | Origin::Domains);
        if is_domain && self.cause == Cause::Overrun {
            f.write_str("the system never became idle: ")?;
        }
        match self.origin {
            Origin::Thread(name) => write!(f, "thread {name} ")?,
            Origin::Domain(name) => write!(f, "domain {name} ")?,
            Origin::Domains => f.write_str("a domain ")?,
            Origin::Test => f.write_str("the test ")?,
            Origin::Controller => f.write_str("the controller ")?,
        }
        let bytes: heapless::Vec<u8, 1024> =
            self.message.iter().take(1024).map(|byte| byte.get()).collect();
        let message = Draft::of(Lossy(&bytes));
        let message = message.as_str();
        match (self.death, self.cause) {
            (Some(Death::Panic | Death::ExpectedPanic), _)
                if !self.is_shipped && !message.starts_with('/') =>
            {
                return write!(f, "panicked at {message}");
            }
            // The panic is in a library, so the trace follows to show which of the user's lines
            // led to it.
            (Some(Death::Panic | Death::ExpectedPanic), _) => {
                write!(f, "panicked at {}", from_its_crate(message))
            }
            (Some(Death::OutOfMemory), _) => write!(f, "exhausted its heap ({message})"),
            (Some(Death::Timeout), _) | (_, Cause::Timeout) => f.write_str("ran out of time"),
            (_, Cause::Overrun) if is_domain => f.write_str("was still running"),
            (_, Cause::Overrun) => f.write_str("overran its slot's watchdog"),
            (_, Cause::Memory) if self.is_stack_overflow => f.write_str("overflowed its stack"),
            (_, Cause::Memory) => {
                write!(f, "crashed on a bad memory access at {:#x}", self.address)
            }
            (_, Cause::Instruction) if is_domain => {
                f.write_str("panicked, trapped or ran an illegal instruction")
            }
            (_, Cause::Instruction) => f.write_str("crashed on an illegal instruction"),
            (_, Cause::SystemCall) => f.write_str("crashed on a bad system call"),
            (_, Cause::Arithmetic) => f.write_str("crashed on a division by zero"),
        }?;
        self.trace.iter().try_for_each(|trace| trace.fmt(f))
    }
}

/// Shortens the path at the start of a panic's message, so that it starts at its crate's folder.
fn from_its_crate(message: &str) -> &str {
    let place = message.split_once(": ").map_or(message, |(place, _)| place);
    let above = place.rsplit_once("/src/").and_then(|(folder, _)| folder.rfind('/'));
    &message[above.map_or(0, |slash| slash + 1)..]
}
