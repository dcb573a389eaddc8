//! HAMR's queues: a count of the values sent, and then one more slot than the queue's depth.

use hyperstep_board::map::shipped;
use hyperstep_board::{Bytes, Region, copy};
use hyperstep_ports::Queue;

/// More puts than any one dispatch has time for.
const TOO_MANY: u64 = 1 << 32;

/// One queue, at the start of a region.
#[derive(Clone, Copy)]
pub struct Ring {
    region: Region,
    depth: u64,
}

impl Ring {
    /// The ring in one of the plan's regions.
    pub const fn new(region: &crate::plan::Region, depth: u64) -> Self {
        Self { region: shipped::REGIONS.part(region.offset, region.bytes), depth }
    }

    /// How many values were ever put.
    #[inline]
    pub(super) fn sent(&self) -> u64 {
        self.region.word(0).get()
    }

    /// The slot of the value with this number, counted from 1, unless it lies past the region's end.
    #[inline]
    fn slot(&self, number: u64, bytes: usize) -> Option<&'static Bytes> {
        let start = 8 + (number.wrapping_sub(1) % (self.depth + 1)) as usize * bytes;
        self.region.bytes().get(start..start + bytes)
    }

    /// Puts a value, if the region has room for it.
    pub(super) fn put(&self, value: &Bytes) -> Option<()> {
        let number = self.sent().wrapping_add(1);
        copy(value, self.slot(number, value.len())?);
        self.region.word(0).set(number);
        Some(())
    }
}

/// Brings Hyperstep's queue up to date with an output's rings. An error says what the thread has done
/// to its port.
///
/// A value that was overwritten within the dispatch can reach no reader. The oldest that is left
/// takes its place.
#[inline]
pub fn take_in(rings: &[Ring], queue: &Queue) -> Result<(), &'static str> {
    let [others @ .., deepest] = rings else { unreachable!("each output has a ring") };
    let (sent, bytes) = (deepest.sent(), queue.latest().len());
    let new = sent.wrapping_sub(queue.sent());
    if new >= TOO_MANY {
        return Err("has damaged the count of the values sent on");
    } else if others.iter().any(|ring| ring.sent() != sent) {
        return Err("has sent to only some of the readers of");
    }
    queue.skip(new);
    // The last value is copied even if it is old, since readers would see a stray write to it.
    let kept = new.clamp(1, queue.capacity() as u64).min(sent);
    for number in sent - kept + 1..=sent {
        let slot = deepest.slot(number.max(sent.saturating_sub(deepest.depth)), bytes);
        copy(slot.ok_or("has written past the end of the region of")?, queue.value(number));
    }
    Ok(())
}
