//! Says who died, why and where.

use core::fmt::{self, Display, Write};
use core::sync::atomic::Ordering::Relaxed;

use hyperstep_board::Unit;
use hyperstep_board::outbox::{Death, Outbox};
use hyperstep_board::stack::Stack;
use hyperstep_protocol::Trace;
use hyperstep_scheduler::{Cause, Control, Fault};

use crate::line::Lossy;
use crate::plan::Plan;

/// Not on the heap, which the running test may have filled.
type String = heapless::String<1024>;

/// The end of one unit.
pub struct Obituary {
    pub cause: Cause,
    unit: Unit,
    /// The thread's name, unless it was the controller.
    pub thread: Option<&'static str>,
    death: Option<Death>,
    /// Whether the controller was in its runtime, rather than in the test's own code.
    was_busy: bool,
    is_overflow: bool,
    address: u64,
    roots: &'static [&'static str],
    trace: heapless::Vec<u64, { Trace::DEPTH }>,
}

impl Obituary {
    /// The unit that the scheduler has just halted, if any.
    #[inline]
    pub fn of_last_fault(plan: &Plan) -> Option<Self> {
        let fault = Control::shared().fault.get();
        Some(Self::new(plan, fault.cause()?, fault))
    }

    fn new(plan: &Plan, cause: Cause, Fault { unit, site, .. }: Fault) -> Self {
        let unit = Unit::numbered(unit as usize);
        let thread = unit.thread_index().map(|index| &plan.system.threads[index]);
        let stack = Stack::of(unit, thread.map_or(plan.stack_bytes, |thread| thread.stack_bytes));
        let trace = [site.pc, site.caller].into_iter().chain(stack.backtrace(site.frame));
        Self {
            cause,
            unit,
            thread: thread.map(|thread| thread.name),
            death: Outbox::of(unit).take_death(),
            was_busy: Control::shared().busy.load(Relaxed) != 0,
            is_overflow: cause == Cause::Memory && stack.is_overflow(site.address),
            address: site.address,
            roots: plan.roots,
            trace: trace.take(Trace::DEPTH).collect(),
        }
    }

    pub fn is_timeout(&self) -> bool {
        self.cause == Cause::Timeout || self.death == Some(Death::Timeout)
    }

    fn last_words(&self) -> String {
        let words = Outbox::of(self.unit).last_words().bytes();
        let words: heapless::Vec<u8, 1024> = words.iter().map(|byte| byte.get()).collect();
        let mut text = String::new();
        // An error only means that the rest would not fit on a line anyway.
        let _ = write!(text, "{}", Lossy(&words));
        text
    }

    /// Whether it was the test's own code that panicked, as its `should_panic` expects.
    pub fn is_expected_panic(&self) -> bool {
        (self.thread, self.death, self.was_busy) == (None, Some(Death::ExpectedPanic), false)
    }

    /// Where a test was when its time ran out.
    pub fn whereabouts(&self) -> impl Display {
        fmt::from_fn(|f| {
            self.thread.map_or(Ok(()), |name| write!(f, ", waiting for thread {name}"))?;
            self.trace().fmt(f)
        })
    }

    /// Where it was, for the driver to turn into a function and a line.
    fn trace(&self) -> Trace {
        Trace { unit: self.unit.number(), addresses: self.trace.clone(), is_cut: false }
    }
}

impl Display for Obituary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.thread {
            Some(name) => write!(f, "thread {name} ")?,
            None if self.was_busy => f.write_str("the controller ")?,
            None => f.write_str("the test ")?,
        }
        let words = self.last_words();
        match (self.death, self.cause) {
            (Some(Death::Panic | Death::ExpectedPanic), _)
                if self.roots.iter().any(|root| words.starts_with(root)) =>
            {
                return write!(f, "panicked at {words}");
            }
            // A library's line does not say which of the user's led to it, so the trace follows.
            (Some(Death::Panic | Death::ExpectedPanic), _) => {
                write!(f, "panicked at {}", from_its_crate(&words))
            }
            (Some(Death::OutOfMemory), _) => write!(f, "exhausted its heap ({words})"),
            (Some(Death::Timeout), _) | (_, Cause::Timeout) => f.write_str("ran out of time"),
            (_, Cause::Overrun) => f.write_str("overran its slot's watchdog"),
            (_, Cause::Memory) if self.is_overflow => f.write_str("overflowed its stack"),
            (_, Cause::Memory) => {
                write!(f, "crashed on a bad memory access at {:#x}", self.address)
            }
            (_, Cause::Instruction) => f.write_str("crashed on an illegal instruction"),
            (_, Cause::Arithmetic) => f.write_str("crashed on a division by zero"),
        }?;
        self.trace().fmt(f)
    }
}

/// A panic's words, without the folders above the crate of its file.
fn from_its_crate(words: &str) -> &str {
    let place = words.split_once(": ").map_or(words, |(place, _)| place);
    let above = place.rsplit_once("/src/").and_then(|(folder, _)| folder.rfind('/'));
    &words[above.map_or(0, |slash| slash + 1)..]
}
