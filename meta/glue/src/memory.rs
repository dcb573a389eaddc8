//! The memory that each unit needs, and the memory that units share.

use hyperstep_board::{Unit, map};
use hyperstep_meta::Region;
use hyperstep_model::Direction;
use hyperstep_ports::Queue;

use crate::Glue;
use crate::layout::{CONTROLLER_HEAP, THREAD_HEAP};

/// The controller or a thread, before it is linked.
pub struct UnitPlan {
    /// The name of its domain and of its files.
    pub name: String,
    /// The size of its stack.
    pub stack_bytes: usize,
    /// The size of its heap, if it turns out to use one.
    pub heap_bytes: usize,
}

impl Glue<'_> {
    /// Each unit, by its number.
    pub fn units(&self) -> Vec<UnitPlan> {
        let controller = UnitPlan {
            name: "controller".to_owned(),
            stack_bytes: self.controller_stack,
            heap_bytes: CONTROLLER_HEAP,
        };
        let threads = self.system.threads.iter().enumerate().map(|(index, thread)| UnitPlan {
            // Microkit keeps 63 bytes of a name. The number keeps shortened names distinct, and
            // avoids names that are reserved.
            name: format!("t{}_{:.56}", index + 1, thread.name),
            stack_bytes: self.layout.stack_bytes[index],
            heap_bytes: THREAD_HEAP,
        });
        [controller].into_iter().chain(threads).collect()
    }

    /// The observers' memory, the queues and the threads' mailboxes.
    pub fn regions(&self) -> Vec<Region> {
        let (layout, controller) = (&self.layout, (Unit::CONTROLLER, true));
        let region = |kind, address, bytes, users| Region { kind, address, bytes, users };
        let mut regions = vec![
            region("tracking", map::TRACKING.address(), layout.tracking_bytes, vec![controller]),
            region("archive", map::ARCHIVE.address(), 2 * layout.archive_bytes, vec![controller]),
        ];
        for connection in &layout.connections {
            let port = connection.port;
            let writer = (self.system[port].direction == Direction::Out)
                .then(|| (Unit::thread(port.thread.0), true));
            let readers =
                connection.consumers.iter().map(|input| (Unit::thread(input.thread.0), false));
            let users = writer.into_iter().chain([controller]).chain(readers).collect();
            let bytes = Queue::room(connection.size, connection.capacity);
            regions.push(region("queue", map::QUEUES.address() + connection.offset, bytes, users));
        }
        for (index, &bytes) in layout.mailbox_bytes.iter().enumerate() {
            let unit = Unit::thread(index);
            let users = vec![(unit, true), controller];
            regions.push(region("mailbox", unit.mailbox().address(), bytes, users));
        }
        regions
    }
}
