//! What generated code tells the controller about a system of HAMR threads.

use hyperstep_observers::Layers;
use hyperstep_observers::table::System;
use hyperstep_scheduler::MAX_SCHEDULE_SLOTS;

use crate::declared::Node;

/// One image's system and tests.
pub struct Plan {
    /// The system under test.
    pub system: &'static System,
    /// Its schedule, as tests see it.
    pub schedule: TestSchedule,
    /// The layers of checks that the model has.
    pub layers: Layers,
    /// The size of one saved copy of the shared memory.
    pub archive_bytes: usize,
    /// The size of the controller's stack.
    pub stack_bytes: usize,
    /// The tests.
    pub tests: Node,
}

/// The static schedule.
#[derive(Clone, Copy, Debug)]
pub struct TestSchedule {
    /// How many slots it has.
    pub num_timeslices: u32,
    /// Each slot's channel, or 0 for padding.
    pub timeslice_ch: [u32; MAX_SCHEDULE_SLOTS],
    /// Each slot's budget in nanoseconds.
    pub timeslices: [u64; MAX_SCHEDULE_SLOTS],
    /// Whether each slot runs a thread.
    pub is_user_partition: [bool; MAX_SCHEDULE_SLOTS],
}

impl TestSchedule {
    #[doc(hidden)]
    pub const fn of(system: &System) -> Self {
        let mut schedule = Self {
            num_timeslices: system.slots.len() as u32,
            timeslice_ch: [0; MAX_SCHEDULE_SLOTS],
            timeslices: [0; MAX_SCHEDULE_SLOTS],
            is_user_partition: [false; MAX_SCHEDULE_SLOTS],
        };
        let mut index = 0;
        while index < system.slots.len() {
            schedule.timeslices[index] = system.slots[index].nanos;
            if let Some(thread) = system.slots[index].thread {
                schedule.timeslice_ch[index] = system.threads[thread].channel;
                schedule.is_user_partition[index] = true;
            }
            index += 1;
        }
        schedule
    }
}
