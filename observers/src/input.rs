//! What the checks see of an input.
//!
//! In a queue of one, an event counts only at the first dispatch after it arrived, whether or not the
//! thread then takes it. The checks have a cursor of their own for that, as HAMR's do: the stamp of
//! the input's cell. A deeper queue shows all that its thread has yet to take.

use core::ops::RangeInclusive;

use hyperstep_board::Bytes;
use hyperstep_ports::Input;

use crate::table::Port;

impl Port<Input> {
    /// Discards all but the last `count` values, for the thread and for its checks.
    pub fn keep_last(&self, count: u64) {
        self.end.keep_last(count);
        self.cell.stamp().set(self.end.queue.sent().saturating_sub(count));
    }

    /// Loads the input's cell for the checks of a dispatch. It consumes nothing, so it may be
    /// called again before [`close`](Self::close).
    #[inline]
    pub(crate) fn open(&self) {
        if self.end.depth() > 1 {
            self.cell.stamp().set(self.end.pending().start() - 1);
        }
        self.cell.set(self.first());
    }

    /// Marks the input's events as seen, once the thread has had its slot. A rejected dispatch
    /// skips this, so its events are checked again.
    #[inline]
    pub(crate) fn close(&self) {
        self.cell.stamp().set(self.end.queue.sent());
    }

    /// The numbers of the events that the dispatch begins with, oldest first.
    #[inline]
    pub fn events(&self) -> RangeInclusive<u64> {
        let sent = self.end.queue.sent();
        self.cell.stamp().get().max(sent.saturating_sub(self.end.depth() as u64)) + 1..=sent
    }

    /// The value that a clause reads: a data port's value, or the first pending event. An invalid
    /// event counts as absent, since the thread's get would drop it.
    #[inline]
    pub(crate) fn first(&self) -> Option<&'static Bytes> {
        match self.is_event {
            true => self.end.queue.valid_value(self.events().next()?),
            false => Some(self.end.held()),
        }
    }
}
