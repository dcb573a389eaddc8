//! Queues that behave as HAMR's do: a put overwrites the oldest value, and each reader has its own
//! cursor and its own depth.

use core::cell::Cell;
use core::ops::RangeInclusive;

use hyperstep_board::{Bytes, Region};

use crate::Wire;

/// The values of one output, or of one unconnected input.
///
/// Values are numbered from 1. Value 0 is the zeros that a data port holds before any put.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Queue {
    /// Two words, `sent` and `inspected`, and then the slots.
    region: Region,
    size: usize,
    capacity: usize,
}

impl Queue {
    const HEADER: usize = 16;

    /// The room that a queue takes, for `capacity` values of `size` bytes.
    #[inline]
    pub const fn room(size: usize, capacity: usize) -> usize {
        Self::HEADER + size.next_multiple_of(8) * capacity
    }

    /// The queue at `offset` in `area`. Its capacity is a power of two.
    #[inline]
    pub const fn new(area: Region, offset: usize, size: usize, capacity: usize) -> Self {
        assert!(capacity.is_power_of_two());
        Self { region: area.part(offset, Self::room(size, capacity)), size, capacity }
    }

    /// How many values it keeps. That may be more than any reader sees, for the sake of checks.
    #[inline]
    pub const fn capacity(&self) -> usize {
        self.capacity
    }

    /// The memory of its counters.
    #[inline]
    pub const fn header(&self) -> Region {
        self.region.part(0, Self::HEADER)
    }

    /// How many values were ever put.
    #[inline]
    pub fn sent(&self) -> u64 {
        self.region.word(0).get()
    }

    /// The bytes of the value with this number, until it is overwritten.
    #[inline]
    pub fn value(&self, number: u64) -> &'static Bytes {
        let slot = number as usize & (self.capacity - 1);
        self.region.part(Self::room(self.size, slot), self.size).bytes()
    }

    /// The last value.
    #[inline]
    pub fn latest(&self) -> &'static Bytes {
        self.value(self.sent())
    }

    /// Adds a value, whose bytes the caller then writes.
    #[inline]
    pub fn push(&self) -> &'static Bytes {
        self.region.word(0).set(self.sent() + 1);
        self.latest()
    }

    /// Adds a value.
    #[inline]
    pub fn put<T: Wire>(&self, value: &T) {
        value.encode(self.push());
    }

    /// The reader through which a test sees the last `depth` values.
    pub const fn inspector(self, depth: usize) -> Input {
        Input::new(self, depth, self.region, 8)
    }
}

/// One reader of a queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Input {
    /// What it reads.
    pub queue: Queue,
    depth: usize,
    /// The number of the last value that it has taken or lost.
    cursor: Region,
}

impl Input {
    /// The room that its cursor takes.
    pub const ROOM: usize = 8;

    /// A reader that sees the last `depth` values, with its cursor at `offset` in `area`.
    #[inline]
    pub const fn new(queue: Queue, depth: usize, area: Region, offset: usize) -> Self {
        assert!(0 < depth && depth <= queue.capacity);
        Self { queue, depth, cursor: area.part(offset, Self::ROOM) }
    }

    /// How many values it sees.
    #[inline]
    pub const fn depth(&self) -> usize {
        self.depth
    }

    #[inline]
    fn cursor(&self) -> &'static Cell<u64> {
        self.cursor.word(0)
    }

    /// The numbers of the values that it has yet to take, oldest first.
    #[inline]
    pub fn pending(&self) -> RangeInclusive<u64> {
        let sent = self.queue.sent();
        let lost = sent.saturating_sub(self.depth as u64);
        self.cursor().get().max(lost).saturating_add(1)..=sent
    }

    /// Whether nothing is pending.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.pending().is_empty()
    }

    /// Takes the oldest pending value, and says how many were overwritten before it.
    #[inline]
    pub fn dequeue(&self) -> Option<(&'static Bytes, u64)> {
        let number = self.pending().next()?;
        let dropped = number - 1 - self.cursor().replace(number);
        Some((self.queue.value(number), dropped))
    }

    /// Discards all but the last `count` values.
    #[inline]
    pub fn keep_last(&self, count: u64) {
        self.cursor().set(self.queue.sent().saturating_sub(count));
    }

    /// Gets from an event data port.
    #[inline]
    #[track_caller]
    pub fn event<T: Wire>(&self) -> Option<T> {
        Some(valid(self.dequeue()?.0))
    }

    /// Gets from a data port.
    #[inline]
    #[track_caller]
    pub fn data<T: Wire>(&self) -> T {
        self.keep_last(0);
        valid(self.queue.latest())
    }
}

#[track_caller]
pub(crate) fn valid<T: Wire>(bytes: &Bytes) -> T {
    match T::decode(bytes) {
        Some(value) => value,
        None => panic!("a C thread wrote bytes that are no {}", core::any::type_name::<T>()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn memory() -> Region {
        Region::over(Vec::leak(vec![Cell::new(0); 64]))
    }

    #[test]
    fn each_reader_sees_its_own_depth_through_its_own_cursor() {
        let (queue, cursors) = (Queue::new(memory(), 0, 4, 4), memory());
        let shallow = Input::new(queue, 1, cursors, 0);
        let deep = Input::new(queue, 3, cursors, 8);
        (1..=5).for_each(|value: i32| queue.put(&value));

        assert_eq!([shallow.event(), shallow.event()], [Some(5), None]);
        let (oldest, dropped) = deep.dequeue().unwrap();
        assert_eq!((i32::decode(oldest), dropped), (Some(3), 2));
        assert_eq!([deep.event(), deep.event(), deep.event()], [Some(4), Some(5), None]);
    }

    #[test]
    fn a_data_port_holds_zeros_and_then_its_last_value() {
        let queue = Queue::new(memory(), 0, 4, 1);
        let reader = Input::new(queue, 1, memory(), 0);
        assert_eq!(reader.data::<i32>(), 0);
        queue.put(&7);
        assert_eq!([reader.data::<i32>(), reader.data()], [7, 7]);
    }

    #[test]
    fn a_clear_discards_only_what_was_sent_before_it() {
        let queue = Queue::new(memory(), 0, 4, 2);
        let reader = Input::new(queue, 2, memory(), 0);
        queue.put(&1);
        reader.keep_last(0);
        assert!(reader.is_empty());
        queue.put(&2);
        assert_eq!([reader.event(), reader.event()], [Some(2), None]);
        assert_eq!(queue.inspector(2).event(), Some(1));
    }
}
