//! The things that a test does to the system, and the journal of them.

use alloc::format;
use alloc::vec::Vec;
use core::fmt::{self, Display};

use hyperstep_board::map::shipped;
use hyperstep_controller::supervisor;
use hyperstep_supervisor::uart::{self, MAX_INPUT};

use super::calls::Message;
use super::plan::{Domain, End, Interrupt, Region, Symbol, Uart};
use super::visit::store;
use super::{Domains, Error};

/// How much of the controller's heap the journal may take.
const JOURNAL_BYTES: usize = 1 << 20;

/// One thing that changes the system's state.
#[derive(Clone)]
pub enum Action {
    Notify(&'static End),
    Call(&'static End, Message),
    Answer(&'static End, Message),
    Interrupt(&'static Domain, &'static Interrupt),
    /// Writes these bytes at an offset in the symbol.
    WriteSymbol(&'static Domain, &'static Symbol, usize, Vec<u8>),
    /// Writes these bytes at an offset in the region.
    WriteRegion(&'static Region, usize, Vec<u8>),
    Type(&'static Uart, u8),
}

impl Action {
    fn heap_bytes(&self) -> usize {
        match self {
            Self::Call(_, message) | Self::Answer(_, message) => 8 * message.words.len(),
            Self::WriteSymbol(.., bytes) | Self::WriteRegion(.., bytes) => bytes.len(),
            Self::Notify(_) | Self::Interrupt(..) | Self::Type(..) => 0,
        }
    }
}

impl Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Notify(End { stand_in, id, .. }) => write!(f, "{stand_in} notifies channel {id}"),
            Self::Call(End { stand_in, id, .. }, Message { label, words }) => {
                write!(f, "{stand_in} calls channel {id} with label {label} and {words:?}")
            }
            Self::Answer(End { stand_in, id, .. }, Message { label, words }) => {
                write!(f, "{stand_in} answers channel {id} with label {label} and {words:?}")
            }
            Self::Interrupt(domain, it) => write!(f, "{} gets interrupt {}", domain.name, it.id),
            Self::WriteSymbol(domain, symbol, offset, bytes) => {
                write!(
                    f,
                    "{}'s {} gets, at offset {offset}, the bytes {bytes:02x?}",
                    domain.name, symbol.name
                )
            }
            Self::WriteRegion(region, offset, bytes) => {
                write!(f, "{} gets, at offset {offset}, the bytes {bytes:02x?}", region.name)
            }
            Self::Type(uart, byte) => write!(f, "{} receives '{}'", uart.name, byte.escape_ascii()),
        }
    }
}

/// The actions since initialization, by which a state that cannot be copied is reached again.
#[derive(Default)]
pub struct Journal {
    actions: Vec<Action>,
    /// Past [`JOURNAL_BYTES`], actions are counted here and not kept.
    bytes: usize,
}

/// A moment of a [`Journal`].
#[derive(Clone, Copy, Default)]
pub struct Bookmark {
    count: usize,
    bytes: usize,
}

impl Journal {
    #[inline]
    pub fn add(&mut self, action: Action) {
        self.bytes += size_of::<Action>() + action.heap_bytes();
        if self.is_whole() {
            self.actions.push(action);
        }
    }

    /// Notes that something was done which cannot be done again.
    #[inline]
    pub fn give_up(&mut self) {
        self.bytes = JOURNAL_BYTES + 1;
    }

    #[inline]
    pub fn is_whole(&self) -> bool {
        self.bytes <= JOURNAL_BYTES
    }

    pub fn bookmark(&self) -> Bookmark {
        Bookmark { count: self.actions.len(), bytes: self.bytes }
    }

    /// Forgets the actions after a bookmark.
    pub fn rewind(&mut self, Bookmark { count, bytes }: Bookmark) {
        self.actions.truncate(count);
        self.bytes = bytes;
    }

    pub fn get(&self, index: usize) -> Option<Action> {
        self.actions.get(index).cloned()
    }
}

impl Region {
    /// Its contents.
    pub(crate) fn contents(&self) -> &'static hyperstep_board::Bytes {
        shipped::REGIONS.part(self.offset, self.bytes).bytes()
    }
}

impl Domains {
    /// Does an action, and waits until the system is idle.
    #[inline]
    pub(super) fn perform(&mut self, action: &Action) -> Result<(), Error> {
        let started = supervisor::ticks();
        match action {
            Action::Notify(end) => self.notify(end)?,
            Action::Call(end, message) => self.begin_call(end, message)?,
            Action::Answer(end, message) => self.answer(end, message)?,
            Action::Interrupt(domain, interrupt) => {
                self.seen.owed[domain.index] |= 1 << interrupt.id;
                self.seen.owes_any = true;
            }
            Action::WriteSymbol(domain, symbol, offset, bytes) => {
                self.write_memory(domain, symbol.address + *offset as u64, bytes)?;
            }
            Action::WriteRegion(region, offset, bytes) => {
                store(bytes, &region.contents()[*offset..])
            }
            Action::Type(Uart { name, index, .. }, byte) => {
                let mut state = uart::state(*index).get();
                if !state.receive(*byte) {
                    let why =
                        format!("the driver of {name} has left {MAX_INPUT} typed bytes unread");
                    return Err(Error::Misuse(why));
                }
                uart::state(*index).set(state);
            }
        }
        self.settle()?;
        self.slowest_ticks = self.slowest_ticks.max(supervisor::ticks() - started);
        Ok(())
    }

    /// Takes the system from idle to having nothing left to do.
    #[inline]
    pub(super) fn settle(&mut self) -> Result<(), Error> {
        self.check_alarm()?;
        if self.seen.owes_any || !self.plan.uarts.is_empty() {
            self.deliver_interrupts()?;
        }
        Ok(())
    }
}
