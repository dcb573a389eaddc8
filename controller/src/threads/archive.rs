//! Saving and restoring the threads.
//!
//! The controller copies what lies in shared memory. Each thread copies its own statics and heap,
//! when it next runs.

use hyperstep_board::snapshot::Level;
use hyperstep_board::{Bytes, Unit, copy, map};
use hyperstep_ports::Orders;
use hyperstep_scheduler::TestStatus;

use super::schedule::Schedule;
use crate::plan::Plan;

/// The scheduler's status at each level.
pub type SavedStatus = [TestStatus; 2];

/// A saved state of the system for each [`Level`].
pub struct Archive {
    plan: &'static Plan,
    status: &'static mut SavedStatus,
}

impl Archive {
    pub fn new(plan: &'static Plan, status: &'static mut SavedStatus) -> Self {
        Self { plan, status }
    }

    pub fn save(&mut self, level: Level, schedule: Schedule) {
        self.each_piece(level, copy);
        self.status[level as usize] = schedule.status();
        // For `Level::Boot`, each thread took its own snapshot at the end of its initialization.
        if level == Level::Property {
            self.orders().for_each(Orders::save);
        }
    }

    pub fn restore(&self, level: Level, schedule: Schedule) {
        self.each_piece(level, |live, saved| copy(saved, live));
        self.orders().for_each(|orders| orders.restore(level));
        schedule.restore(self.status[level as usize]);
    }

    /// Visits each live piece of shared memory with its copy in the archive.
    fn each_piece(&self, level: Level, visit: impl Fn(&Bytes, &Bytes)) {
        let size = self.plan.archive_bytes;
        let (archive, mut offset) = (map::ARCHIVE.part(level as usize * size, size), 0);
        let mut piece = |live: &Bytes| {
            visit(live, archive.part(offset, live.len()).bytes());
            offset += live.len().next_multiple_of(8);
        };
        let system = self.plan.system;
        piece(system.tracking.bytes());
        system.threads.iter().for_each(|thread| piece(thread.mailbox.bytes()));
        for connection in system.connections {
            let queue = &connection.inspector.queue;
            // The header comes first, since it says where in the queue the latest values lie.
            piece(queue.header().bytes());
            for age in 0..connection.inspector.depth() as u64 {
                piece(queue.value(queue.sent().wrapping_sub(age)));
            }
        }
    }

    fn orders(&self) -> impl Iterator<Item = Orders> {
        (0..self.plan.system.threads.len()).map(|index| Orders::of(Unit::thread(index)))
    }
}
