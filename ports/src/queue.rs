//! Queues that behave as HAMR's do: a put overwrites the oldest value, and each reader has its own
//! cursor and its own depth. A get drops an invalid value, and counts it.

use core::cell::Cell;
use core::ops::RangeInclusive;

use hyperstep_board::{Bytes, Region, copy};

use crate::Wire;
use crate::validity::{Rule, Rules};
use crate::wire::valid;

/// The values of one output, or of one unconnected input.
///
/// Values are numbered from 1. Value 0 is the zeros that a data port holds before any put.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Queue {
    /// The count of values that were sent, the inspector's own part, and then the slots.
    region: Region,
    size: usize,
    capacity: usize,
    rules: Rules,
}

impl Queue {
    const HEADER: usize = 8 + Input::room(0);

    /// The size of a queue for `capacity` values of `size` bytes.
    #[inline]
    pub const fn room(size: usize, capacity: usize) -> usize {
        Self::HEADER + size.next_multiple_of(8) * capacity
    }

    /// The queue at `offset` in `area`. Its capacity is a power of two.
    #[inline]
    pub const fn new(area: Region, offset: usize, size: usize, capacity: usize) -> Self {
        assert!(capacity.is_power_of_two());
        let region = area.part(offset, Self::room(size, capacity));
        Self { region, size, capacity, rules: Rules::new(&[]) }
    }

    /// Adds validity rules, for a type in which some bit patterns are invalid.
    #[inline]
    pub const fn with_rules(self, rules: &'static [Rule]) -> Self {
        Self { rules: Rules::new(rules), ..self }
    }

    /// Whether any value could be invalid.
    #[inline]
    pub const fn has_rules(&self) -> bool {
        !self.rules.is_empty()
    }

    /// Whether a get would deliver this value.
    #[inline]
    pub fn is_valid(&self, value: &Bytes) -> bool {
        self.rules.allow(value)
    }

    /// How many values the queue keeps. That may be more than any reader sees, so that each of a
    /// dispatch's puts can be checked.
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

    /// The bytes of the value with this number, or `None` if the value is invalid.
    #[inline]
    pub fn valid_value(&self, number: u64) -> Option<&'static Bytes> {
        Some(self.value(number)).filter(|value| self.is_valid(value))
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

    /// Counts values that were put and overwritten at once.
    #[inline]
    pub fn skip(&self, count: u64) {
        self.region.word(0).set(self.sent() + count);
    }

    /// Adds a value.
    #[inline]
    pub fn put<T: Wire>(&self, value: &T) {
        value.encode(self.push());
    }

    /// The reader through which a test sees the last `depth` values.
    pub const fn inspector(self, depth: usize) -> Input {
        Input::new(self, depth, self.region.part(8, Input::room(0)))
    }
}

/// One reader of a queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Input {
    /// The queue that it reads.
    pub queue: Queue,
    depth: usize,
    /// Its cursor, its count of invalid values, and for a data port the last valid value it got.
    own: Region,
}

impl Input {
    /// The size of a reader's own part. A data port whose queue has rules keeps its last valid
    /// value there, in `kept_bytes`.
    #[inline]
    pub const fn room(kept_bytes: usize) -> usize {
        16 + kept_bytes.next_multiple_of(8)
    }

    /// A reader that sees the last `depth` values. `own` is its own part, of [`room`](Self::room)
    /// bytes.
    #[inline]
    pub const fn new(queue: Queue, depth: usize, own: Region) -> Self {
        assert!(0 < depth && depth <= queue.capacity);
        Self { queue, depth, own }
    }

    /// How many values it sees.
    #[inline]
    pub const fn depth(&self) -> usize {
        self.depth
    }

    /// The number of the last value that it has taken or lost.
    #[inline]
    fn cursor(&self) -> &'static Cell<u64> {
        self.own.word(0)
    }

    /// How many invalid values its gets have dropped.
    #[inline]
    pub fn num_invalid(&self) -> u64 {
        self.own.word(1).get()
    }

    #[inline]
    fn kept(&self) -> &'static Bytes {
        self.own.part(Self::room(0), self.queue.size).bytes()
    }

    /// The numbers of the values that it has yet to take, oldest first.
    #[inline]
    pub fn pending(&self) -> RangeInclusive<u64> {
        let sent = self.queue.sent();
        let lost = sent.saturating_sub(self.depth as u64);
        self.cursor().get().max(lost).saturating_add(1)..=sent
    }

    /// How many values it has neither taken nor found to be lost.
    pub fn lag(&self) -> u64 {
        self.queue.sent().saturating_sub(self.cursor().get())
    }

    /// Whether nothing is pending.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.pending().is_empty()
    }

    /// Takes the oldest pending value, valid or not, and says how many were overwritten before it.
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

    /// Like [`dequeue`](Self::dequeue), but an invalid value is counted and returned as `None`.
    #[inline]
    pub fn take(&self) -> Option<(Option<&'static Bytes>, u64)> {
        let (value, dropped) = self.dequeue()?;
        let is_valid = self.queue.is_valid(value);
        if !is_valid {
            self.own.word(1).update(|count| count.saturating_add(1));
        }
        Some((is_valid.then_some(value), dropped))
    }

    /// What a get from a data port would give: the latest value, or else the last valid one it got.
    #[inline(always)]
    pub fn held(&self) -> &'static Bytes {
        self.queue.valid_value(self.queue.sent()).unwrap_or_else(|| self.kept())
    }

    /// Gets from a data port, and says whether the value is new.
    #[inline]
    pub fn sample(&self) -> (&'static Bytes, bool) {
        let Some((Some(value), _)) = self.take() else {
            return (self.held(), false);
        };
        if self.queue.has_rules() {
            copy(value, self.kept());
        }
        (value, true)
    }

    /// Gets from an event data port.
    #[inline]
    #[track_caller]
    pub fn event<T: Wire>(&self) -> Option<T> {
        Some(valid(self.take()?.0?))
    }

    /// Gets from a data port.
    #[inline]
    #[track_caller]
    pub fn data<T: Wire>(&self) -> T {
        valid(self.sample().0)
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
        let queue = Queue::new(memory(), 0, 4, 4);
        let shallow = Input::new(queue, 1, memory());
        let deep = Input::new(queue, 3, memory());
        (1..=5).for_each(|value: i32| queue.put(&value));

        assert_eq!([shallow.event(), shallow.event()], [Some(5), None]);
        let (oldest, dropped) = deep.dequeue().unwrap();
        assert_eq!((i32::decode(oldest), dropped), (Some(3), 2));
        assert_eq!([deep.event(), deep.event(), deep.event()], [Some(4), Some(5), None]);
    }

    #[test]
    fn a_data_port_holds_zeros_and_then_its_last_value() {
        let queue = Queue::new(memory(), 0, 4, 1);
        let reader = Input::new(queue, 1, memory());
        assert_eq!(reader.data::<i32>(), 0);
        queue.put(&7);
        assert_eq!([reader.data::<i32>(), reader.data()], [7, 7]);
    }

    fn queue_of_digits(capacity: usize) -> Queue {
        Queue::new(memory(), 0, 4, capacity).with_rules(&[Rule::Enum { offset: 0, members: 10 }])
    }

    #[test]
    fn a_get_drops_one_invalid_event_and_reports_nothing() {
        let queue = queue_of_digits(4);
        let [reader, other] = [(); 2].map(|()| Input::new(queue, 3, memory()));
        [10, 1, 11, 2].iter().for_each(|value: &u32| queue.put(value));
        assert_eq!([(); 4].map(|()| reader.event()), [Some(1), None, Some(2), None]);
        assert_eq!([reader.num_invalid(), other.num_invalid()], [1, 0]);
    }

    #[test]
    fn a_data_port_keeps_the_last_valid_value_that_it_got() {
        let queue = queue_of_digits(1);
        let [reader, late] = [(); 2].map(|()| Input::new(queue, 1, memory()));
        queue.put(&7);
        assert!(reader.sample().1);
        queue.put(&10);
        assert!(!reader.sample().1);
        assert_eq!([reader.data::<u32>(), late.data()], [7, 0]);
        assert_eq!([reader.num_invalid(), late.num_invalid()], [1, 1]);
    }

    #[test]
    fn a_clear_discards_only_what_was_sent_before_it() {
        let queue = Queue::new(memory(), 0, 4, 2);
        let reader = Input::new(queue, 2, memory());
        queue.put(&1);
        reader.keep_last(0);
        assert!(reader.is_empty());
        queue.put(&2);
        assert_eq!([reader.event(), reader.event()], [Some(2), None]);
        assert_eq!(queue.inspector(2).event(), Some(1));
    }
}
