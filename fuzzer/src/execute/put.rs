//! Does what an input asks at one site, as far as the contracts allow.
//!
//! A producer whose outputs are driven still runs, and is still checked. What it sent is then
//! replaced, if its guarantees would hold of the replacement too.

use hyperstep_board::Bytes;
use hyperstep_controller::drive;
use hyperstep_protocol::fuzz::{LINE_BYTES, Line};

use super::{Cause, End, Executor};
use crate::input::{LEAVE, PUT, WITHHOLD};
use crate::legal::{self, cells};
use crate::plan::{Lane, Plan, Site};
use crate::search::tell;

impl Executor {
    pub(super) fn drive(&mut self, site: &Site) -> Result<(), End> {
        let (plan, lanes) = (self.plan, site.lanes.clone());
        for index in lanes.clone() {
            self.done[index] = self.choose(site, index);
        }
        let is_touched =
            |lane: usize| self.done[lane] != LEAVE || self.was_driven[plan.lanes[lane].connection];
        if (site.is_initial || lanes.clone().any(is_touched))
            && let Some(clause) = self.broken_promise(site)
        {
            self.obstruct(lanes.clone(), 3 * site.slot, clause);
            self.done[lanes].fill(LEAVE);
            // A data port may still hold what was put earlier.
            let still = self.broken_promise(site);
            return still.map_or(Ok(()), |clause| Err(End::Discarded(Cause::Clause(clause))));
        }
        lanes.for_each(|index| self.apply(site, index));
        Ok(())
    }

    /// The action to take on a lane: the one that the input asks for, or `LEAVE` if that is not
    /// allowed.
    fn choose(&mut self, site: &Site, index: usize) -> u8 {
        let lane = &self.plan.lanes[index];
        let connection = self.connection(lane);
        match self.frame[lane.offset] {
            PUT => {
                let value = cells(&mut self.frame[lane.value()]);
                // A consumer's get would drop an invalid value, so it cannot stand for one that was
                // sent.
                if !connection.inspector.queue.is_valid(value) {
                    return LEAVE;
                }
                let refusal = legal::value(self.plan.system, connection, value);
                self.fates[index].offer(refusal);
                if refusal.is_none() { PUT } else { LEAVE }
            }
            WITHHOLD if self.can_withhold(site, lane) => WITHHOLD,
            _ => LEAVE,
        }
    }

    /// Whether a lane has a pending event that the search may remove. An event from an earlier
    /// dispatch must stay, since a guarantee may have obliged the producer to send it.
    fn can_withhold(&self, site: &Site, lane: &Lane) -> bool {
        let connection = self.connection(lane);
        connection.is_event
            && !(lane.is_extra || lane.is_ownerless || self.is_empty(connection))
            && (site.producer.is_none() || self.was_empty[lane.connection])
    }

    fn apply(&mut self, site: &Site, index: usize) {
        let (lane, action) = (&self.plan.lanes[index], self.done[index]);
        let (connection, frame) = (self.connection(lane), self.feedback.frame.get());
        if action == LEAVE {
            let is_sent = !(lane.is_extra || connection.is_event && self.is_empty(connection));
            if let Some(recording) = self.recording.as_mut().filter(|_| is_sent) {
                let frame = recording.frame_mut(frame as usize);
                frame[lane.offset] = PUT;
                lane.copy(connection.inspector.queue.latest(), &mut frame[lane.value()]);
            }
            return;
        }
        if (action == WITHHOLD && lane.is_aliased) || lane.is_late {
            self.mute();
        }
        // In a queue of one, a put replaces the producer's event. A deeper queue must be cleared
        // first.
        let is_deep = connection.inspector.depth() > 1;
        if action == WITHHOLD || (is_deep && self.can_withhold(site, lane)) {
            let Plan { subject, .. } = self.plan;
            for &(thread, port) in connection.consumers {
                if subject.is_none_or(|subject| subject == thread) {
                    drive::clear(thread, port);
                }
            }
            if self.is_printing {
                tell(Line::Clear { frame: frame as usize, lane: index });
            }
        }
        if action == PUT {
            let value = cells(&mut self.frame[lane.value()]);
            drive::put(lane.connection, value);
            self.fates[index].number = Some(connection.inspector.queue.sent());
            if self.is_printing {
                print_put(frame, index, value);
            }
        }
        self.was_driven[lane.connection] = true;
    }

    /// Turns the system assertions off, since what they see is no longer what the threads see.
    pub(super) fn mute(&self) {
        if drive::mute() && self.is_printing {
            tell(Line::Mute(self.feedback.frame.get() as usize));
        }
    }
}

fn print_put(frame: u32, lane: usize, value: &Bytes) {
    tell(Line::Put { frame: frame as usize, lane });
    for (line, bytes) in value.chunks(LINE_BYTES).enumerate() {
        if bytes.iter().any(|byte| byte.get() != 0) {
            tell(Line::Bytes(line * LINE_BYTES, bytes.iter().map(|it| it.get()).collect()));
        }
    }
}
