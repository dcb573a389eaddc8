//! Saving and restoring the system under test.
//!
//! The controller copies what lies in shared memory. Each thread copies its own statics and heap,
//! when it next runs.

use hyperstep_board::snapshot::Level;
use hyperstep_board::{Bytes, Unit, copy, map};
use hyperstep_ports::Orders;
use hyperstep_scheduler::Verb;

use crate::session::Session;

impl Session {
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
            // The header comes first, since it says which values are the last.
            piece(queue.header().bytes());
            for age in 0..connection.inspector.depth() as u64 {
                piece(queue.value(queue.sent().wrapping_sub(age)));
            }
        }
    }

    fn orders(&self) -> impl Iterator<Item = Orders> {
        (0..self.plan.system.threads.len()).map(|index| Orders::of(Unit::thread(index)))
    }

    pub fn save(&mut self, level: Level) {
        self.each_piece(level, copy);
        self.ledger.saved[level as usize] = self.status();
        // Each thread took its own snapshot at the end of its initialization.
        if level == Level::Property {
            self.orders().for_each(Orders::save);
        }
    }

    pub fn restore(&mut self, level: Level) {
        self.each_piece(level, |live, saved| copy(saved, live));
        self.orders().for_each(|orders| orders.restore(level));
        self.batch.clear();
        let saved = self.ledger.saved[level as usize];
        self.control.saved.set(saved);
        let status = self.control.request(Verb::Restore, 0, 0);
        assert_eq!(status, saved, "a halted thread could not be started again");
    }
}
